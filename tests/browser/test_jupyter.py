"""The dashboard as Binder serves it: Voila as an extension of a Jupyter server, under a prefix and with a token."""

import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect

from benchmarks.visitor import leave, settle, until

ROOT = Path(__file__).parents[2]


@pytest.fixture
def jupyter(tmp_path):
    options = [f"--config={ROOT}/binder/jupyter_server_config.py", f"--ServerApp.root_dir={ROOT}", "--allow-root"]
    options += ["--ip=127.0.0.1", "--ServerApp.base_url=/user/x/", "--IdentityProvider.token=secret"]
    command = [sys.executable, "-m", "jupyter_server", *options]
    with subprocess.Popen(command, env=os.environ | {"JUPYTER_RUNTIME_DIR": str(tmp_path)}) as process:
        try:
            until(lambda: list(tmp_path.glob("jpserver-*.html")))
            yield json.loads(next(tmp_path.glob("jpserver-*.json")).read_text())["url"]
        finally:
            process.terminate()


def test_the_dashboard_draws_and_frees_its_kernel(visit, jupyter):
    def kernels():
        with urlopen(f"{jupyter}api/kernels?token=secret") as response:
            return len(json.load(response))

    page = visit(f"{jupyter}voila/render/notebooks/dashboard.ipynb?token=secret&theory.channel=noiseless")
    expect(page.locator(".bl-answer:visible")).to_contain_text("All three curves coincide")
    settle(page)
    assert kernels() == 1
    leave(page)
    until(lambda: kernels() == 0)
