"""The book as ``make html`` builds it, and Chromium to read it with."""

import functools
import http.server
import shutil
import threading
from pathlib import Path

import pytest

from topicbook.book import build, generated
from topicbook.runs import folders


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The book, with one run of a user's whose folder and corpus have markup for names."""
    folder = tmp_path_factory.mktemp("book")
    markup = '<img src=x onerror="console.error(1)"> &lt;b&gt; `{{ 1 }}` $x$'
    run = shutil.copytree(Path(__file__).parents[1] / "fixtures/format-1/entm_ts", folder / markup)
    folders.update_results(run, names=[f"<script>console.error(2)</script>{markup}.csv"])
    write_all, write_contents = generated.write_all, build._write_contents
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(generated, "write_all", lambda source, _: write_all(source, {"mine": run}))
        patch.setattr(
            build, "_write_contents", lambda source, _: write_contents(source, {"mine": run})
        )
        return build.build_book(folder / "site", execute=False).parent


@pytest.fixture(scope="session")
def pages(built):
    """The address of every page, relative to the site."""
    files = sorted(file for file in built.rglob("*.html") if "_static" not in file.parts)
    assert len(files) > 40
    return [file.relative_to(built).as_posix() for file in files]


@pytest.fixture(scope="session")
def address(built):
    """Where a server on this machine offers the site."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=built)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, address):
    """A phone's screen. An error, a missing file or a request to another host fails the test."""
    faults, size = [], {"width": 390, "height": 800}
    page = browser.new_page(base_url=address, viewport=size, has_touch=True)
    page.route(
        lambda url: not url.startswith((address, "file:")),
        lambda route: (faults.append(route.request.url), route.abort()),
    )
    page.on("response", lambda response: response.status >= 400 and faults.append(response.url))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    yield page
    page.close()
    assert faults == []
