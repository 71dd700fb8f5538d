"""Voila, set up to serve the dashboard and the lessons, and nothing else."""

import asyncio
import ipaddress
import logging
import os
import re
import secrets
import socket
import time
import webbrowser
from collections.abc import AsyncIterator
from typing import Any

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from tornado.ioloop import IOLoop
from traitlets.config import Config
from voila.app import Voila
from voila.tornado.handler import TornadoVoilaHandler
from voila.tornado.kernel_websocket_handler import VoilaKernelWebsocketHandler

from boundlib.dashboard.folders import WEB, notebooks_folder
from boundlib.errors import InputError
from boundlib.plots.assets import STYLESHEET, plotly_script

PORT = 8866
VISITORS = 30
PREHEATED = 1  # kernels that have run the dashboard and wait for a visitor
ABANDONED = 180  # seconds for which a kernel with no page is kept, in case the connection returns
IDLE = 2 * 3600  # seconds for which an open page may go untouched
CHECK_EVERY = 20  # seconds
DASHBOARD = "dashboard.ipynb"
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; frame-ancestors 'self'"


def configure(config: Config) -> None:
    """The settings that our own server shares with a Jupyter server that runs Voila as an extension."""
    folders = [str(WEB), str(STYLESHEET.parent), os.environ.get("JUPYTER_PATH")]  # where templates are looked for
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, folders))
    config.VoilaConfiguration.template = "boundlib"
    config.VoilaConfiguration.strip_sources = False  # the template decides where code is shown
    config.VoilaConfiguration.extension_denylist = ["jupyterlab-plotly"]  # it would bring a second plotly.js
    config.VoilaExecutor.startup_timeout = 300  # a whole class may arrive at once


class _OwnPython(KernelSpecManager):
    """Kernels run the server's own Python, whatever other kernels the user has installed, and keep no history."""

    def _kernel_dirs_default(self) -> list[str]:
        return []

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        spec = super().get_kernel_spec(kernel_name)
        spec.argv = [*spec.argv, "--HistoryManager.enabled=False", "--IPKernelApp.log_level=ERROR"]
        spec.env = {"OPENBLAS_NUM_THREADS": "1"} | spec.env  # its idle threads spin, and take the cores from the page
        return spec


class _Kernels(AsyncMappingKernelManager):
    """A page says when it closes, unless it crashes or loses its network. Then its kernel is freed here."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.visitors = 0  # counted on arrival, since a kernel starts later or was started before
        self._alone_since: dict[str, float] = {}

    def remove_kernel(self, kernel_id: str) -> Any:
        if kernel_id in self:
            self.visitors -= 1
        self._alone_since.pop(kernel_id, None)
        return super().remove_kernel(kernel_id)

    async def shutdown_kernel(self, kernel_id: str, **_: Any) -> None:  # type: ignore[override]
        """At once, however busy the kernel is: it has nothing to save."""
        await super().shutdown_kernel(kernel_id, now=True)

    async def shutdown_all(self, now: bool = True) -> None:  # type: ignore[override]
        await super().shutdown_all(now=True)

    async def cull_kernel_if_idle(self, kernel_id: str) -> None:
        since = self._alone_since.pop(kernel_id, time.monotonic())
        if self.kernel_model(kernel_id)["connections"]:
            await super().cull_kernel_if_idle(kernel_id)
        elif time.monotonic() - since > ABANDONED:
            await self.shutdown_kernel(kernel_id)
        else:
            self._alone_since[kernel_id] = since


class _Page(TornadoVoilaHandler):
    async def get_generator(self, path: str | None = None) -> AsyncIterator[str]:
        kernels, room = self.kernel_manager, self.settings["visitors"]
        if kernels.visitors >= room:
            await asyncio.sleep(2)  # a page that reloads asks for its new place just before it gives up the old one
        if kernels.visitors >= room:
            self.set_status(503)
            self.set_header("Retry-After", "30")
            yield self.render_template("busy.html", visitors=room)
            return
        kernels.visitors += 1
        try:
            async for html in super().get_generator(path or DASHBOARD):
                yield html
        except Exception:
            kernels.visitors -= 1
            raise


class _Socket(VoilaKernelWebsocketHandler):
    async def open(self, kernel_id: str) -> None:
        self.set_nodelay(True)  # or TCP holds a drawing back for 40 ms, behind the small messages before it
        await super().open(kernel_id)


class _Server(Voila):
    def init_handlers(self) -> list:
        """Voila's own routes, but with a list of pages in place of its routes to any file or notebook."""
        handlers = super().init_handlers()
        options = {name: value for name, value in handlers[-1][2].items() if name != "notebook_path"}
        folder = notebooks_folder()
        pages = [file.relative_to(folder).as_posix() for file in folder.glob("lessons/*.ipynb")]
        kept = [handler for handler in handlers[:-1] if not re.search("/voila/(files|query)/", handler[0])]
        socket_route = next(handler[0] for handler in kept if handler[1] is VoilaKernelWebsocketHandler)
        return [
            (socket_route, _Socket),
            *kept,
            ("/({})".format("|".join(map(re.escape, ["", DASHBOARD, *pages]))), _Page, options),
        ]


def _free_port(host: str, port: int | None) -> int:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in range(PORT, PORT + 20) if port is None else [port]:
        try:
            with socket.create_server((host, candidate), family=family) as probe:
                return probe.getsockname()[1]
        except (OSError, OverflowError) as error:
            reason = str(error).split(" (while")[0]
    raise InputError(f"cannot listen on {host}, port {candidate} ({reason}); choose another --port or --host")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def serve(port: int | None = None, host: str = "127.0.0.1", browser: bool = True, visitors: int = VISITORS) -> None:
    """Serve until interrupted. Past `visitors` open pages, a newcomer is told that the server is busy.

    On loopback, a request that names any other host is refused. On another address every request needs the token.
    """
    if visitors < 1:
        raise InputError(f"the number of visitors is {visitors}; it must be at least 1")
    port, local = _free_port(host, port), _is_loopback(host)
    token = "" if local else secrets.token_urlsafe(24)
    config = Config()
    configure(config)
    config.VoilaConfiguration.update(
        preheat_kernel=True,
        default_pool_size=PREHEATED,
        allow_template_override="NO",
        allow_theme_override="NO",
        kernel_spec_manager_class=_OwnPython,
        multi_kernel_manager_class=_Kernels,
    )
    config.MappingKernelManager.update(cull_idle_timeout=IDLE, cull_connected=True, cull_interval=CHECK_EVERY)
    config.MappingKernelManager.update(kernel_info_timeout=300)
    config.KernelRestarter.restart_limit = 0  # a restarted kernel would have no widgets
    config.VoilaKernelManager.fill_delay = 2  # the next kernel starts once this visitor's page is drawn
    config.ZMQChannelsWebsocketConnection.limit_rate = False
    settings = {"allow_remote_access": not local, "headers": {"Content-Security-Policy": _POLICY}}
    server = _Server(
        config=config,
        notebook_path=str(notebooks_folder() / DASHBOARD),
        ip=host,
        port=port,
        port_retries=0,
        token=token,
        open_browser=False,
        log_level=logging.ERROR,
        config_file_paths=[],
        tornado_settings=settings | {"visitors": visitors, "log_function": lambda request: None},
    )
    server.initialize([])
    server.static_paths.append(str(plotly_script().parent))
    logging.getLogger("tornado").setLevel(logging.ERROR)
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    IOLoop.current().add_callback(_announce, f"http://{name}:{port}/" + (f"?token={token}" if token else ""), browser)
    server.start()


def _announce(address: str, browser: bool) -> None:
    print(f"The boundlib dashboard is at {address}\nPress Ctrl+C to stop it.", flush=True)
    if browser:
        IOLoop.current().run_in_executor(None, webbrowser.open, address)
