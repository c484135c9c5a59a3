"""The Settings entries, themes, languages, narrow windows and accessibility."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from dsh_neatmem.panel.app import STATIC
from rigs.panel import open_entry, open_settings, pick, press
from tests.panel import demo

CONFIG = demo.CONFIG
LIGHT, DARK = "rgb(255, 255, 255)", "rgb(44, 44, 46)"


def test_both_settings_entries_follow_the_hosts_theme_and_language(site, store, window):
    store.add("I drink oolong tea.")
    store.instructions.add("Answer in short sentences.")
    page = window(site.web, is_ours=False, width=1280)
    frame = open_settings(page, site.web, "Memory")
    press(frame, "Memories", "tab")
    expect(frame.get_by_text("I drink oolong tea.")).to_be_visible()
    expect(frame.locator("html")).to_have_css("background-color", LIGHT)
    page.emulate_media(color_scheme="dark")
    expect(frame.locator("html")).to_have_css("background-color", DARK)

    settings = page.get_by_role("dialog")
    for button in "General", "Light", "English":
        press(settings, button)
    page.get_by_role("menuitem", name="中文").click()
    frame = open_entry(page, "指令记忆")
    expect(frame.get_by_role("button", name="Answer in short sentences.")).to_be_visible()
    expect(frame.locator("html")).to_have_css("background-color", LIGHT)
    expect(frame.get_by_role("tab")).to_have_count(0)
    press(frame, "静音", "combobox")
    page.keyboard.press("Escape")
    expect(frame.get_by_role("listbox")).to_have_count(0)
    expect(settings).to_be_visible()
    page.keyboard.press("Escape")
    expect(settings).to_have_count(0)


def test_on_its_own_the_page_keeps_a_chosen_theme_and_language_and_tabs_take_arrow_keys(visit):
    page = visit("context")
    pick(page, "Theme", "Dark")
    page.get_by_role("tab", name="Context").press("ArrowLeft")
    expect(page.get_by_role("tab", selected=True)).to_have_text("Instructions")
    expect(page.get_by_role("tab", selected=True)).to_be_focused()
    pick(page, "Language", "中文")
    expect(page.get_by_text("还没有指令")).to_be_visible()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


@pytest.mark.parametrize(("theme", "locale", "width"), [("light", "en-US", 320), ("dark", "zh-CN", 564)])
def test_every_view_fits_passes_axe_and_loads_nothing_from_elsewhere(site, window, theme, locale, width):
    demo.fill(site)
    page, axe, asked = window(site.web, color_scheme=theme, locale=locale, width=width), Axe(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{site.web.url}/nexus")
    faults = []

    def check(place):
        # No preload: axe would fetch the style sheets, and from inside the page.
        found = axe.run(page, options={"resultTypes": ["violations"], "preload": 0}).response["violations"]
        faults.extend((place, each["id"], [node["html"] for node in each["nodes"]]) for each in found)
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
        if view in ("memories", "instructions"):
            page.locator(".list .plain").first.click()
            page.get_by_role("dialog").wait_for()
            check(f"{view} dialog")
            page.keyboard.press("Escape")
    assert faults == []
    assert [url for url in asked if not url.startswith(f"{site.web.url}/nexus")] == []


def test_every_text_has_a_chinese_one_with_the_same_placeholders():
    scripts = "".join(path.read_text("utf-8") for path in STATIC.rglob("*.js"))
    chinese = dict(
        re.findall(r"^  '(.+)': '(.+)',$", (STATIC / "lib/zh.js").read_text("utf-8"), re.MULTILINE)
    )
    assert set(re.findall(r"\bt\(\s*'([^']+)'", scripts)) == chinese.keys()
    for english, text in chinese.items():
        assert set(re.findall(r"\{\w+\}", english)) == set(re.findall(r"\{\w+\}", text)), english
