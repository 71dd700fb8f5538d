"""A kernel for each page: how it is started, and when it is freed."""

import asyncio
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import EntryPoint
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

import psutil
from jupyter_client.connect import KernelConnectionInfo
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.provisioning import KernelProvisionerFactory, LocalProvisioner
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager

ABANDONED = 180  # seconds for which a kernel with no page is kept, in case the connection returns
FORK = sys.platform == "linux"  # Windows cannot fork, and the system libraries of macOS do not survive it
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # its idle threads spin, and take the cores from the page
    "PLOTLY_RENDERER": "plotly_mimetype",  # imported outside a kernel, plotly would open a browser on the server
    "PYDEVD_DISABLE_FILE_VALIDATION": "1",  # or the debugger, which nobody can reach, prints warnings
}


class _WarmParent:
    """The server's line to `boundlib.dashboard.warm`, which is started when first asked, and again if it dies."""

    def __init__(self) -> None:
        self.queue = ThreadPoolExecutor(1)
        self._line: Connection | None = None

    def _start(self) -> Connection:
        line, far = Pipe()
        with far:
            self._process = subprocess.Popen(
                [sys.executable, "-Pc", "from boundlib.dashboard.warm import main; main()", str(far.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[far.fileno()],
                env=os.environ | _ENVIRONMENT,
                start_new_session=True,
            )
        return line

    def ask(self, *request: object) -> int:
        """The process id of a new kernel. An empty request only waits until the parent is warm."""
        if self._line:
            with suppress(ConnectionError, EOFError):  # it has died, perhaps only just now
                return _exchange(self._line, request)
        self._line = self._start()
        return _exchange(self._line, request)


def _exchange(line: Connection, request: tuple) -> int:
    line.send_bytes(json.dumps(request).encode())
    return line.recv()


WARM_PARENT = _WarmParent()


class _Forked(psutil.Process):
    """What a provisioner asks of a `Popen`, for a process that is another's child."""

    stdin = stdout = stderr = None

    def poll(self) -> int | None:
        return None if self.is_running() else 0

    def send_signal(self, signal: int) -> None:
        if self.is_running():
            os.kill(self.pid, signal)


class ForkingProvisioner(LocalProvisioner):
    """Starts a kernel as a copy of the warm parent."""

    async def launch_kernel(self, cmd: list[str], **options: Any) -> KernelConnectionInfo:
        forking = WARM_PARENT.queue.submit(WARM_PARENT.ask, cmd[cmd.index("-f") :], options["env"], options["cwd"])
        self.pid = self.pgid = await asyncio.wrap_future(forking)
        self.process = _Forked(self.pid)
        return self.connection_info


KernelProvisionerFactory.provisioners["forking"] = EntryPoint("forking", f"{__name__}:ForkingProvisioner", "")


class OwnPython(KernelSpecManager):
    """Kernels run the server's own Python, whatever other kernels the user has installed, and keep no history."""

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_dirs=[], **options)

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        spec = super().get_kernel_spec(kernel_name)
        spec.argv = [*spec.argv, "--HistoryManager.enabled=False", "--IPKernelApp.log_level=ERROR"]
        spec.env = _ENVIRONMENT
        if FORK:
            spec.metadata["kernel_provisioner"] = {"provisioner_name": "forking"}
        return spec


class Kernels(AsyncMappingKernelManager):
    """A page says when it closes, unless it crashes or loses its network. Then its kernel is freed here."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.visitors = 0  # counted on arrival, since a kernel starts later or was started before
        self.building = 0  # pages that are still being sent, and so cannot have connected yet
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
        if self.building or self.kernel_model(kernel_id)["connections"]:
            await super().cull_kernel_if_idle(kernel_id)
        elif time.monotonic() - since > ABANDONED:
            await self.shutdown_kernel(kernel_id)
        else:
            self._alone_since[kernel_id] = since
