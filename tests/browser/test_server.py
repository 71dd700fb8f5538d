"""The server's guards, and what becomes of kernels. Everything here stays on loopback."""

import html
import json
import re
import socket
import sys
from contextlib import suppress
from http.client import HTTPConnection
from urllib.parse import urljoin, urlsplit
from urllib.request import urlopen

import nbformat
import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.visitor import PATIENCE, Server, figures, go_to, leave, serving, settle, until
from boundlib.dashboard import examples
from boundlib.dashboard.server import serve


def status(server, path, **headers):
    connection = HTTPConnection(urlsplit(server.url).netloc, timeout=120)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        response.read()
        return response.status


def write_notebook(path, *cells):
    path.parent.mkdir(exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells]), path)


def printed(server, path="/"):
    """What a page's cells print, as JSON."""
    with urlopen(urljoin(server.url, path), timeout=PATIENCE) as response:
        return [
            json.loads(html.unescape(text)) for text in re.findall('"bl-printed">([^<]*)', response.read().decode())
        ]


def test_only_loopback_and_only_our_pages(server):
    assert {each.laddr.ip for each in server.process.net_connections() if each.status == "LISTEN"} == {"127.0.0.1"}
    assert status(server, "/", Host="example.invalid") == 403
    for path in ["/your-data.ipynb", "/voila/files/dashboard.ipynb", "/voila/tree", "/api/kernels", "/lessons/../x"]:
        assert status(server, path) == 404


def test_behind_a_proxy_under_a_prefix_with_windows_types(visit):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    setup = "import mimetypes; mimetypes.add_type('text/plain', '.js')"
    with serving(setup, port=port, url="https://class.example.invalid/floor") as public:
        address, token = public.url.split("?")
        assert address == "https://class.example.invalid/floor/"
        inner = Server(f"http://127.0.0.1:{port}/floor/?{token}", public.process)
        script = "/floor/voila/static/voila.js"
        with urlopen(urljoin(inner.url, script)) as response:
            assert response.headers.get_content_type() == "text/javascript"
        assert status(inner, f"/floor/?{token}", Host="class.example.invalid") == 200
        assert status(inner, f"/floor/?{token}", Host="other.example.invalid") == 403
        assert status(inner, "/floor/") == status(inner, "/floor/?token=wrong") == 403
        assert status(inner, f"/?{token}") == status(inner, f"/floor/login?{token}") == status(inner, "/login") == 404

        settle(page := visit(inner.url.replace("/?", "?")))
        page.evaluate("""document.body.insertAdjacentHTML("afterbegin", '<a id="on" href="lessons/1.ipynb">On</a>')""")
        page.focus("#on")
        expect(page.locator("#on")).to_have_attribute("href", inner.url.replace("?", "lessons/1.ipynb?"))
        leave(page)


def test_another_address_demands_the_token(tmp_path):
    write_notebook(tmp_path / "dashboard.ipynb", "print(1)")
    setup = "server._is_loopback = lambda host: False; server.FORK = kernels.FORK = False"
    with serving(setup, notebooks=tmp_path) as guarded:
        assert status(guarded, "/") == status(guarded, "/?token=wrong") == 403
        assert printed(guarded, guarded.url) == [1]


@pytest.mark.parametrize(
    ("options", "words"),
    [({"url": "example.org"}, "must be like"), ({"url": "http://a/(.*)"}, "must be like"), ({"notebooks": "?"}, "no ")],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(ValueError, match=words):
        serve(0, browser=False, **options)


def test_a_teachers_folder_is_served_as_it_stands_and_nothing_else(tmp_path):
    write_notebook(tmp_path / "dashboard.ipynb", "print(1)")
    write_notebook(tmp_path / "answers.ipynb", "print(2)")
    with serving("kernels.ABANDONED = 1; server.CHECK_EVERY = 1", notebooks=tmp_path) as own:
        assert printed(own) == [1]
        write_notebook(tmp_path / "dashboard.ipynb", "print(open('marks.txt').read())")
        write_notebook(tmp_path / "lessons/très lent.ipynb", "import time; time.sleep(4)", "print(4)")
        (tmp_path / "marks.txt").write_text("3")
        assert printed(own) == [3]
        assert printed(own, "/lessons/tr%C3%A8s%20lent.ipynb") == [4]  # although it takes longer than ABANDONED
        for path in ["answers.ipynb", "lessons/..%2Fanswers.ipynb", "marks.txt", "voila/files/marks.txt", "lessons/"]:
            assert status(own, f"/{path}") == 404


@pytest.mark.skipif(sys.platform != "linux", reason="kernels are forked only on Linux")
def test_forked_kernels_are_warm_and_apart(tmp_path):
    facts = "os.getpid(), np.random.random(), random.random(), os.environ['QUERY_STRING'], hasattr(np, 'secret')"
    write_notebook(
        tmp_path / "dashboard.ipynb",
        "import sys; print(int('sklearn' in sys.modules))",
        f"import json, os, random, numpy as np; print(json.dumps([{facts}])); np.secret = 1",
        "import plotly.io; print(json.dumps(plotly.io.renderers.default))",
    )
    with serving(notebooks=tmp_path) as own:
        (warm, first, renderer), (_, second, _) = printed(own, "/?a"), printed(own)
        assert warm
        assert renderer == "plotly_mimetype"
        assert all(one != other for one, other in zip(first[:3], second[:3], strict=True))
        assert [first[3:], second[3:]] == [["a", False], ["", False]]

        psutil.Process(first[0]).kill()
        until(lambda: [kernel.pid for kernel in own.kernels()] == [second[0]])
        (parent,) = own.process.children()
        parent.kill()
        until(lambda: not running(parent))
        assert printed(own)[0]

        left = own.process.children(recursive=True)
        own.process.kill()
        until(lambda: not any(map(running, left)))


def running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_the_opening_view_needs_no_widgets_and_gives_way_to_them(visit, server):
    page = visit("about:blank")
    page.route("**/voila.js", lambda request: request.fulfill(body=""))
    page.goto(server.url)
    expect(page.locator(".bl-plot .scatterlayer")).to_be_visible()
    sent = figures(page)
    page.get_by_role("link", name="Theory check", exact=True).click()
    expect(page.locator("#starting")).to_be_visible()
    expect(page.locator(".bl-still")).to_have_count(0)
    page.unroute("**/voila.js")
    page.goto(server.url)
    settle(page)
    assert figures(page) == sent
    expect(page.locator("h1")).to_have_count(1)


def test_the_warm_parent_holds_saved_studies_and_analyses_none(tmp_path, monkeypatch):
    monkeypatch.setenv("BOUNDLIB_CACHE", str(tmp_path))
    monkeypatch.setattr(examples, "_HELD", {})
    examples.example_study("iris")
    examples.hold_saved()
    assert examples.example_study("iris") is examples.example_study("iris")
    assert [file.stem for file in tmp_path.glob("*.study")] == ["iris"]


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ValueError, match="another --port"):
        serve(taken.getsockname()[1], browser=False)


@pytest.mark.skipif(sys.platform == "win32", reason="kernels are started through a launcher there")
def test_a_kernel_from_arrival_to_departure(visit):
    with serving("kernels.ABANDONED = 15; server.CHECK_EVERY = 1", visitors=1) as small:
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
        page.click("h1")  # a browser asks only those who have touched the page
        page.evaluate("document.body.dataset.unsaved = ''")
        page.on_leaving = "dismiss"
        with page.expect_event("dialog"):
            page.evaluate("setTimeout(() => location.reload())")
        go_to(page, "Theory check")
        settle(page)
        page.on_leaving = "accept"
        leave(page)
        until(lambda: len(small.kernels()) == 1)

        assert status(small, "/") == 200  # a visitor who never connects, and never says goodbye
        assert status(small, "/") == 503
        until(lambda: status(small, "/") == 200)
