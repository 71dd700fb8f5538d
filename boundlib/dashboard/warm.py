"""The warm parent: a process that pays once for imports and first figures, and then forks a kernel for each page.

It never sees a visitor's data. A forked kernel shares the parent's memory, and what it writes there stays its own.
"""

import gc
import json
import os
import pkgutil
import signal
import sys
import threading
from importlib import import_module
from multiprocessing.connection import Connection

import ipykernel.debugger  # noqa: F401  (every kernel loads it)
import ipywidgets
import numpy as np
from ipykernel.kernelapp import IPKernelApp

import boundlib
from boundlib.dashboard import Dashboard, theory_section
from boundlib.dashboard.examples import hold_saved

_NOT_FOR_KERNELS = ("boundlib.__main__", "boundlib.dashboard.server", "boundlib.dashboard.kernels")


def _warm_up() -> None:
    for module in pkgutil.walk_packages(boundlib.__path__, "boundlib."):
        if module.name not in _NOT_FOR_KERNELS:
            import_module(module.name)
    hold_saved()
    theory_section().wait()
    Dashboard()._repr_mimebundle_()
    for thread in set(threading.enumerate()) - {threading.current_thread()}:
        thread.join()  # a fork keeps a thread's locks, but not the thread
    ipywidgets.Widget.close_all()
    ipywidgets.register_comm_target()  # which its import does only inside a kernel
    gc.collect()
    gc.freeze()  # or each kernel's collector would write to, and so copy, all of this


def _become_kernel(arguments: list[str], environment: dict[str, str], folder: str) -> None:
    os.setsid()  # signals go to a kernel's whole group
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.chdir(folder)
    os.environ.update(environment)
    np.random.seed()  # noqa: NPY002  (or every visitor would draw the same numbers)
    IPKernelApp.launch_instance(arguments, parent_handle=os.getppid())


def main() -> None:
    """Answer each request of the server with a new kernel's process id, and end when the server does."""
    server = Connection(int(sys.argv[1]))
    _warm_up()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so the system clears ended kernels away
    while True:
        try:
            request = json.loads(server.recv_bytes())
            pid = os.fork() if request else os.getpid()
            if pid:
                server.send(pid)
                continue
        except (EOFError, ConnectionError):
            return
        server.close()
        return _become_kernel(*request)
