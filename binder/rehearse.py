"""Build and launch this checkout as Binder does, without Docker, and use it in Chromium: `make binder`.

It needs Linux and micromamba, and takes about 20 minutes, of which 12 are a reader's pause.
"""

import argparse
import json
import os
import platform
import random
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

import psutil
from playwright.sync_api import Page, expect

from benchmarks.visitor import PATIENCE, Server, chromium, figures, go_to, leave, peak_memory, settle, until

ROOT = Path(__file__).parents[1]
MEGABYTES = 2000
PREFIX = "/binder/jupyter/user/rehearsal/"
IDLE = 600  # seconds
CHECK_EVERY = 60  # seconds
MYBINDER = {
    "ServerApp": {"allow_origin": "*", "trust_xheaders": True, "shutdown_no_activity_timeout": IDLE},
    "MappingKernelManager": {"cull_idle_timeout": IDLE, "cull_interval": CHECK_EVERY, "cull_connected": True},
}
OUR_OWN_SETTINGS = ("PYTHON", "BOUNDLIB_", "NUMBA_", "JUPYTER_", "XDG_", "OMP_", "OPENBLAS_", "VIRTUAL_ENV")


def run(*command: object, **options) -> None:
    print("+", *command, flush=True)
    subprocess.run([str(word) for word in command], check=True, **options)


def base_environment(folder: Path, unlock: list[str]) -> None:
    """repo2docker's locked environment. With `unlock`, any build of the locked versions but for those packages."""
    run(sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder, "jupyter-repo2docker")
    system = {"x86_64": "64"}.get(platform.machine(), platform.machine())
    with zipfile.ZipFile(max(folder.glob("jupyter_repo2docker-*.whl"))) as wheel:
        lock = wheel.read(f"repo2docker/buildpacks/conda/environment.py-3.11-linux-{system}.lock").decode()
    if unlock:
        pins = re.findall(r"/([^/]+)-([^-/]+)-[^-/]+#", lock)
        lock = "\n".join(f"{name}=={version}" for name, version in pins if name not in unlock)
    (folder / "base.txt").write_text(lock)
    run("micromamba", "create", "-y", "-c", "conda-forge", "-p", folder / "env", "--file", folder / "base.txt")
    (folder / "env/conda-meta/history").write_text("")  # as repo2docker does, so that nothing stays pinned


def build(folder: Path) -> dict[str, str]:
    """Our environment on top of the base, then postBuild. Returns the launch's environment variables."""
    home, prefix = folder / "home", folder / "env"
    shutil.rmtree(home, ignore_errors=True)
    for name in subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")[:-1]:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, home / name)
    variables = {name: value for name, value in os.environ.items() if not name.startswith(OUR_OWN_SETTINGS)}
    run("micromamba", "env", "update", "-y", "-p", prefix, "--file", home / "binder/environment.yml", env=variables)
    variables |= {"HOME": str(home), "PATH": f"{prefix}/bin:{variables['PATH']}", "CONDA_PREFIX": str(prefix)}
    run(home / "binder/postBuild", cwd=home, env=variables)

    # mybinder's settings are in /etc/jupyter, which ranks under the environment's own. So does the home folder here.
    (home / ".jupyter").mkdir(exist_ok=True)
    for name in ("jupyter_server_config.json", "jupyter_notebook_config.json"):
        (home / ".jupyter" / name).write_text(json.dumps(MYBINDER))
    return variables | {"JUPYTER_PREFER_ENV_PATH": "1"}


@contextmanager
def launch(variables: dict[str, str], log: Path) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token = secrets.token_hex(16)
    one_core = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0)))]
    lab = ["jupyter-lab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    command = [*one_core, "binder/start", *lab, f"--ServerApp.base_url={PREFIX}", f"--IdentityProvider.token={token}"]
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=variables["HOME"], env=variables, stdout=output, stderr=output) as process,
    ):
        try:
            until(lambda: "is running at" in log.read_text())
            address = f"http://127.0.0.1:{port}{PREFIX}voila/render/notebooks/dashboard.ipynb?token={token}"
            yield Server(address, psutil.Process(process.pid))
        finally:
            process.terminate()


def check(page: Page, what: str) -> None:
    expect(page.locator("[data-kind=error]:visible, dialog[open]")).to_have_count(0)
    print("ok:", what, flush=True)


def tour(page: Page) -> None:
    for title in page.locator(".bl-header nav a").all_inner_texts():
        go_to(page, title)
        if title not in ("Your data", "Lessons"):
            settle(page)
            assert figures(page), f"{title} has no figure"
        check(page, title)
    with page.context.expect_page() as opened:
        page.locator("a[href*='lessons/']").first.click()
    settle(opened.value)
    check(opened.value, "a lesson")
    opened.value.goto("about:blank")
    opened.value.close()


def upload(page: Page, folder: Path) -> None:
    """A table whose `code` may name a patient, or a diagnosis. Nothing else in it tells the outcome."""
    draw = random.Random(0)
    codes = [draw.randrange(60) for _ in range(900)]
    rows = [f"K{code},{draw.gauss():.3f},{draw.gauss():.3f},{('well', 'ill')[code % 2]}" for code in codes]
    (folder / "visits.csv").write_text("\n".join(["code,pulse,weight,label", *rows]))
    go_to(page, "Your data")
    page.locator(".bl-upload:visible input[name=files]").first.set_input_files(folder / "visits.csv")
    page.get_by_role("button", name="Analyse").click()
    verdict, question = page.locator(".bl-result .bl-answer").first, page.locator(".bl-doubt:visible")
    expect(question).to_contain_text("code")
    settle(page)
    before = verdict.inner_text()
    check(page, f"an upload asks: {question.inner_text()!r}")
    question.get_by_role("button").first.click()
    expect(question).to_have_count(0)
    expect(verdict).not_to_have_text(before, use_inner_text=True)
    settle(page)
    check(page, f"one click settles it: {verdict.inner_text()!r}")


def pause(page: Page, server: Server) -> None:
    """A reader's kernel outlasts the idle limit, and that of a visitor who never connected does not."""
    go_to(page, "Theory check")
    settle(page)
    until(lambda: len(server.kernels()) == 1)
    (reader,) = server.kernels()
    with urlopen(server.url) as response:
        response.read()
    print(f"waiting {IDLE + 2 * CHECK_EVERY} s", flush=True)
    page.wait_for_timeout(1000 * (IDLE + 2 * CHECK_EVERY))
    assert server.kernels() == [reader]
    before = figures(page)
    page.locator("input[type=range]:visible").first.press("ArrowRight")
    until(lambda: figures(page) != before)
    check(page, "the page works after a pause")


def rehearse(folder: Path, unlock: list[str]) -> None:
    if not (folder / "env").exists():
        base_environment(folder, unlock)
    expect.set_options(timeout=PATIENCE * 1000)
    faults: list[object] = []
    with launch(build(folder), folder / "server.log") as server, chromium() as browser, peak_memory(server) as sizes:
        context = browser.new_context(viewport={"width": 1440, "height": 900})
        context.set_default_timeout(PATIENCE * 1000)
        context.on("weberror", lambda error: faults.append(error.error))
        page = context.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        start = time.monotonic()
        page.goto(server.url)
        settle(page)
        check(page, f"the first page, in {time.monotonic() - start:.1f} s")
        try:
            tour(page)
            upload(page, folder)
            pause(page, server)
        finally:
            page.screenshot(path=folder / "last.png", full_page=True)
        leave(page)
        until(lambda: not server.kernels())
    assert not faults, faults
    assert max(sizes) < MEGABYTES, f"{max(sizes):,.0f} MB would have stopped the launch"
    print(f"The rehearsal passed, in at most {max(sizes):,.0f} MB.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keep the environment, the log and a last screenshot here")
    parser.add_argument("--unlock", nargs="+", default=[], metavar="PACKAGE", help="those that your mirror lacks")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rehearse((given.folder or Path(scratch)).absolute(), given.unlock)
