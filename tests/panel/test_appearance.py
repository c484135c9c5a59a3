"""Themes, languages, narrow windows and accessibility."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from rigs.panel import pick
from tests.panel import demo

CONFIG = demo.CONFIG
HEADING_IS_SQUEEZED = "[...document.querySelectorAll('h2')].some((h) => h.scrollWidth > h.clientWidth + 1)"


def test_on_its_own_the_page_keeps_a_chosen_theme_and_language_and_tabs_take_arrow_keys(visit):
    page = visit("project")
    pick(page, "Theme", "Dark")
    page.get_by_role("tab", name="Project").press("ArrowLeft")
    expect(page.get_by_role("tab", selected=True)).to_have_text("Instructions")
    expect(page.get_by_role("tab", selected=True)).to_be_focused()
    pick(page, "Language", "中文")
    expect(page.get_by_text("还没有指令")).to_be_visible()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


@pytest.mark.parametrize(("theme", "locale", "width"), [("light", "en-US", 320), ("dark", "zh-CN", 390)])
def test_every_view_fits_passes_axe_and_loads_nothing_from_elsewhere(site, window, theme, locale, width):
    demo.fill(site)
    site.store.instructions.rename_set("Default", "W" * 30)
    page, axe, asked = window(site.web, color_scheme=theme, locale=locale, width=width), Axe(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{site.web.url}/nexus")
    faults = []

    def check(place):
        # No preload: axe would fetch the style sheets, and from inside the page.
        found = axe.run(page, options={"resultTypes": ["violations"], "preload": 0}).response["violations"]
        faults.extend((place, each["id"], [node["html"] for node in each["nodes"]]) for each in found)
        if page.evaluate(HEADING_IS_SQUEEZED):
            faults.append((place, "a heading is covered"))
        if page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth"):
            faults.append((place, "wider than the window"))

    for view in demo.VIEWS:
        demo.turn_to(page, view)
        for summary in page.locator("summary").all():
            summary.click()
        if view == "memories":
            page.get_by_role("checkbox").first.check()
        if view == "status":
            page.locator("main .picker").first.click()
        check(view)
        if view in ("project", "memories", "instructions"):
            page.locator(".list .plain").first.click()
            page.get_by_role("dialog").wait_for()
            check(f"{view} dialog")
            page.keyboard.press("Escape")
    assert faults == []
    assert [url for url in asked if not url.startswith(f"{site.web.url}/nexus")] == []
