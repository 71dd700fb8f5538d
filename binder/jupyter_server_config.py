"""Voila as an extension of Binder's Jupyter server, with the dashboard's own template."""

from boundlib.dashboard.server import configure

c = get_config()  # noqa: F821
configure(c)
# A launch has 2 GB, and each page has a kernel. Free the kernels of pages that closed without saying so.
c.MappingKernelManager.cull_idle_timeout = 300
c.MappingKernelManager.cull_interval = 60
# mybinder's own settings would also free the kernel of a reader who pauses.
c.MappingKernelManager.cull_connected = False
