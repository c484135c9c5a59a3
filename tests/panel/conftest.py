"""One host and one browser for each module. Each test starts with an empty memory and a new window."""

import pytest

from rigs.panel import new_page, open_browser, open_site


@pytest.fixture(scope="module")
def browser():
    with open_browser() as chromium:
        yield chromium


@pytest.fixture(scope="module")
def running_site(tmp_path_factory, request):
    """A module's `CONFIG` is the plugin's. Capture is off unless it says otherwise: turns add no memories."""
    config = getattr(request.module, "CONFIG", {"captureEnabled": False})
    with open_site(tmp_path_factory.mktemp("panel"), **config) as site:
        yield site


@pytest.fixture
def site(running_site):
    running_site.store.wipe()
    return running_site


@pytest.fixture
def store(site):
    return site.store


@pytest.fixture
def window(browser):
    """Opens windows as `new_page` does. A script error or a breach of the page's policy fails the test."""
    pages, faults = [], []

    def open_window(web=None, *, is_ours=True, **options):
        page = new_page(browser, web, **options)
        pages.append(page)
        if is_ours:
            page.on("pageerror", lambda error: faults.append(error.stack))
            page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
        return page

    yield open_window
    for page in pages:
        page.context.close()
    assert faults == []


@pytest.fixture
def visit(site, window):
    """Opens a view of /nexus in a new window, as wide as the host's Settings."""

    def open_view(view, **options):
        page = window(site.web, **options)
        page.goto(f"{site.web.url}/nexus#{view}")
        return page

    return open_view
