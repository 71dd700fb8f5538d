"""Voila, set up to serve the dashboard and the lessons, and nothing else."""

import asyncio
import ipaddress
import logging
import mimetypes
import os
import re
import secrets
import socket
import sys
import webbrowser
from collections.abc import AsyncIterator
from pathlib import Path
from typing import NoReturn
from urllib.parse import urlsplit

from tornado.ioloop import IOLoop
from tornado.web import HTTPError, RedirectHandler
from traitlets.config import Config
from voila.app import Voila
from voila.tornado.handler import TornadoVoilaHandler
from voila.tornado.kernel_websocket_handler import VoilaKernelWebsocketHandler

from boundlib.dashboard.folders import WEB, notebooks_folder
from boundlib.dashboard.kernels import FORK, WARM_PARENT, Kernels, OwnPython
from boundlib.errors import InputError
from boundlib.plots.assets import STYLESHEET, plotly_script

PORT = 8866
VISITORS = 30
PREHEATED = 1  # kernels that have run the dashboard and wait for a visitor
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
    config.VoilaConfiguration.extension_denylist = ["jupyterlab-plotly", "catboost-widget"]  # each is another plotly.js
    config.VoilaExecutor.startup_timeout = 300  # a whole class may arrive at once


class _Page(TornadoVoilaHandler):
    def get_login_url(self) -> NoReturn:
        """Jupyter's login page would let any visitor with the token set the teacher's Jupyter password."""
        raise HTTPError(403, reason="Open the whole link that you were given, with its token")

    async def get_generator(self, path: str | None = None) -> AsyncIterator[str]:
        kernels, room = self.kernel_manager, self.settings["visitors"]
        lessons = [f"lessons/{file.name}" for file in Path(kernels.root_dir).glob("lessons/*.ipynb")]
        if path not in ["", DASHBOARD, *lessons]:
            raise HTTPError(404)
        if kernels.visitors >= room:
            await asyncio.sleep(2)  # a page that reloads asks for its new place just before it gives up the old one
        if kernels.visitors >= room:
            self.set_status(503)
            self.set_header("Retry-After", "30")
            yield self.render_template("busy.html", visitors=room)
            return
        kernels.visitors += 1
        kernels.building += 1
        try:
            async for html in super().get_generator(path or DASHBOARD):
                yield html
        except Exception:
            kernels.visitors -= 1
            raise
        finally:
            kernels.building -= 1


class _Socket(VoilaKernelWebsocketHandler):
    async def open(self, kernel_id: str) -> None:
        self.set_nodelay(True)  # or TCP holds a drawing back for 40 ms, behind the small messages before it
        await super().open(kernel_id)


class _Server(Voila):
    def init_handlers(self) -> list:
        """Voila's own routes, but with our pages in place of its routes to any file or notebook."""
        *handlers, (everything, _, options) = super().init_handlers()
        del options["notebook_path"]
        kept = [handler for handler in handlers if not re.search("/voila/(files|query)/|^/log(in|out)$", handler[0])]
        socket_route = next(handler[0] for handler in kept if handler[1] is VoilaKernelWebsocketHandler)
        return [
            (socket_route, _Socket),
            *kept,
            (everything, _Page, options),
            (self.base_url.rstrip("/"), RedirectHandler, {"url": self.base_url}),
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


def _behind_proxy(url: str) -> tuple[str, dict[str, object]]:
    """The path prefix of the address that visitors use, and the settings that let its host in."""
    found = re.fullmatch(r"(https?://[\w.:\[\]-]+)((?:/[\w~-][\w.~-]*)*)/?", url, re.ASCII)
    if not found:
        raise InputError(f"the address {url!r} must be like https://example.org/ or https://example.org/floor/")
    origin, prefix = found.groups()
    return f"{prefix}/", {"local_hostnames": ["localhost", urlsplit(origin).hostname], "allow_origin": origin.lower()}


def serve(
    port: int | None = None,
    host: str = "127.0.0.1",
    browser: bool = True,
    visitors: int = VISITORS,
    notebooks: Path | str | None = None,
    url: str | None = None,
) -> None:
    """Serve the dashboard and the lessons until interrupted.

    Parameters
    ----------
    port : int, optional
        By default, the first free one from 8866.
    host : str
        On loopback, a request that names any other host is refused. On another address every request needs the token.
    browser : bool
        Whether to open the page.
    visitors : int
        Past this many open pages, a newcomer is told that the server is busy.
    notebooks : path, optional
        A folder whose ``dashboard.ipynb`` and ``lessons/*.ipynb`` are served in place of ours.
    url : str, optional
        The address that visitors use behind a proxy, with any path prefix. Every request then needs the token.
    """
    if visitors < 1:
        raise InputError(f"the number of visitors is {visitors}; it must be at least 1")
    dashboard = Path(notebooks or notebooks_folder()).absolute() / DASHBOARD
    if not dashboard.is_file():
        raise InputError(f"there is no {dashboard}; 'boundlib notebooks FOLDER' makes a folder to start from")
    prefix, proxy = _behind_proxy(url) if url else ("/", {})
    port, local = _free_port(host, port), _is_loopback(host)
    token = "" if local and not url else secrets.token_urlsafe(24)
    mimetypes.add_type("text/javascript", ".js")  # Windows may have these down as plain text, which browsers refuse
    mimetypes.add_type("text/css", ".css")
    config = Config()
    configure(config)
    config.VoilaConfiguration.update(
        preheat_kernel=True,
        default_pool_size=0 if notebooks else PREHEATED,  # a waiting kernel would miss an edit
        allow_template_override="NO",
        allow_theme_override="NO",
        kernel_spec_manager_class=OwnPython,
        multi_kernel_manager_class=Kernels,
    )
    config.MappingKernelManager.update(cull_idle_timeout=IDLE, cull_connected=True, cull_interval=CHECK_EVERY)
    config.MappingKernelManager.update(kernel_info_timeout=300)
    config.KernelRestarter.restart_limit = 0  # a restarted kernel would have no widgets
    config.VoilaKernelManager.fill_delay = 1  # the next kernel starts once this visitor's first figure is drawn
    config.ZMQChannelsWebsocketConnection.limit_rate = False
    if FORK:
        config.KernelManager.transport = "ipc"  # ports are chosen ahead, so a class's kernels could take each other's
        config.Voila.connection_dir_root = "/tmp"  # a socket's path must be short
        print("Starting...", file=sys.stderr)
        WARM_PARENT.ask()
    settings = {"allow_remote_access": not local, "headers": {"Content-Security-Policy": _POLICY}}
    server = _Server(
        config=config,
        notebook_path=str(dashboard),
        base_url=prefix,
        ip=host,
        port=port,
        port_retries=0,
        token=token,
        open_browser=False,
        log_level=logging.ERROR,
        config_file_paths=[],
        tornado_settings=settings | proxy | {"visitors": visitors, "log_function": lambda request: None},
    )
    server.initialize([])
    server.static_paths.append(str(plotly_script().parent))
    logging.getLogger("tornado").setLevel(logging.ERROR)
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    own = f"http://{name}:{port}{prefix}"
    link = (f"{url.rstrip('/')}/" if url else own) + (f"?token={token}" if token else "")
    IOLoop.current().add_callback(_announce, link, f"Have the proxy pass it to {own}\n" if url else "", browser)
    server.start()


def _announce(address: str, advice: str, browser: bool) -> None:
    print(f"The boundlib dashboard is at {address}\n{advice}Press Ctrl+C to stop it.", flush=True)
    if browser:
        IOLoop.current().run_in_executor(None, webbrowser.open, address)
