"""The server's guards, and what becomes of kernels. Everything here stays on loopback."""

import socket
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.visitor import leave, serving, settle, until
from boundlib.dashboard.server import serve


def status(server, path, **headers):
    connection = HTTPConnection(urlsplit(server.url).netloc, timeout=120)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        response.read()
        return response.status


def test_only_loopback_and_only_our_pages(server):
    assert {each.laddr.ip for each in server.process.net_connections() if each.status == "LISTEN"} == {"127.0.0.1"}
    assert status(server, "/", Host="example.invalid") == 403
    for path in ["/your-data.ipynb", "/voila/files/dashboard.ipynb", "/voila/tree", "/api/kernels", "/lessons/../x"]:
        assert status(server, path) == 404


def test_another_address_demands_the_token(visit):
    with serving("server._is_loopback = lambda host: False") as guarded:
        assert status(guarded, "/") == status(guarded, "/?token=wrong") == 302
        settle(page := visit(guarded.url))
        leave(page)


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ValueError, match="another --port"):
        serve(taken.getsockname()[1], browser=False)


@pytest.mark.skipif(sys.platform == "win32", reason="kernels are started through a launcher there")
def test_a_kernel_from_arrival_to_departure(visit):
    with serving("server.ABANDONED = 20; server.CHECK_EVERY = 1", visitors=1) as small:
        until(small.kernels)
        (first,) = small.kernels()
        settle(page := visit(small.url))
        newcomer = visit(small.url)
        expect(newcomer.locator("h2")).to_have_text("The dashboard is busy")
        leave(newcomer)

        first.kill()
        page.get_by_role("button", name="Start again").click()
        expect(page.locator("dialog")).to_be_hidden()
        settle(page)

        until(lambda: len(small.kernels()) == 2)
        leave(page)
        until(lambda: len(small.kernels()) == 1)

        assert status(small, "/") == 200  # a visitor who never connects, and never says goodbye
        assert status(small, "/") == 503
        until(lambda: status(small, "/") == 200)
