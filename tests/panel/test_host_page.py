"""The plugin in the host's own page: the Settings entries, and the strip in the chat."""

import re

import pytest
from playwright.sync_api import expect

from rigs.panel import new_page, open_entry, open_host_page, open_settings, open_site, press
from rigs.reference import ReferenceServer

LIGHT, DARK = "rgb(255, 255, 255)", "rgb(44, 44, 46)"
RULE = "From now on, always use pnpm."


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with ReferenceServer(tmp_path_factory.mktemp("server") / "data") as running:
        yield running


@pytest.fixture(scope="module")
def running_site(tmp_path_factory, server):
    with open_site(tmp_path_factory.mktemp("panel"), server.url) as site:
        yield site


@pytest.fixture
def store(running_site):
    """Not emptied between tests, since they share one conversation."""
    return running_site.store


@pytest.fixture(scope="module")
def host_page(browser, running_site):
    """One window for all tests, on one conversation: the host's page takes long to load."""
    running_site.chat_to_the_end("Good morning, shop", cwd=running_site.home.workspace)
    window = new_page(browser, running_site.web, width=1280)
    open_host_page(window, running_site.web, conversation="Good morning, shop")
    yield window
    window.context.close()


@pytest.fixture
def page(host_page):
    yield host_page
    if host_page.get_by_role("dialog").count():
        host_page.mouse.click(5, 5)


def say(page, text):
    page.get_by_role("textbox").last.fill(text)
    page.keyboard.press("Enter")


def test_a_new_rule_is_shown_in_the_chat_and_undone_there(page, store):
    strip = page.get_by_role("status", name="Memory")
    say(page, RULE)
    expect(strip).to_contain_text(re.compile("New rule.*always use pnpm"), timeout=90_000)
    press(strip, "Undo")
    expect(strip).to_contain_text("Moved to the trash")
    assert store.texts() == [] and len(store.texts("trashed")) == 1
    press(strip, "OK")
    expect(strip).to_have_count(0)


def test_the_chat_says_when_memory_is_down_and_when_it_is_back(page, server):
    strip = page.get_by_role("status", name="Memory")
    server.kill()
    try:
        say(page, "Which database do we use?")
        expect(strip).to_contain_text("Memory is down")
    finally:
        server.start()
    say(page, "Which cache do we use?")
    expect(strip).to_contain_text("Memory is back")
    press(strip, "OK")


def test_settings_opens_on_the_hosts_conversation_and_its_project(page, running_site):
    site = running_site
    site.store.project(site.home.root / "blog")
    site.chat("A later conversation", cwd=site.home.root / "blog")
    frame = open_settings(page, "Memory")
    expect(frame.get_by_role("combobox", name="Project")).to_have_text(site.home.workspace.name)
    press(frame, "Context", "tab")
    expect(frame.get_by_role("combobox", name="Conversation", exact=True)).to_have_text("Good morning, shop")


def test_typed_text_survives_escape_a_click_beside_settings_and_another_entry(page, store):
    frame = open_settings(page, "Instructions")
    text = frame.get_by_role("textbox", name="Instruction", exact=True)
    press(frame, "Add an instruction")
    text.fill("Answer in ve")
    for _ in range(3):
        page.keyboard.press("Escape")
    press(frame, "Keep editing")
    expect(text).to_have_value("Answer in ve")

    page.mouse.click(5, 5)
    expect(page.get_by_role("dialog")).to_have_count(0)
    open_settings(page, "Instructions")
    expect(text).to_have_value("Answer in ve")
    press(page.get_by_role("dialog"), "General")
    open_entry(page, "Instructions")
    expect(text).to_have_value("Answer in ve")
    text.fill("Answer in verse.")
    press(frame, "Save")
    expect(frame.get_by_role("button", name="Answer in verse.")).to_be_visible()

    frame = open_entry(page, "Memory")
    expect(frame.get_by_role("tab", name="Project")).to_be_visible()
    expect(frame.get_by_role("dialog")).to_have_count(0)


def test_both_entries_fit_and_follow_the_hosts_theme_and_language(page, store):
    store.add("I drink oolong tea.")
    store.instructions.add("Answer in short sentences.")
    frame = open_settings(page, "Memory")
    settings = page.get_by_role("dialog")
    label = settings.get_by_text("Instructions", exact=True)
    assert label.evaluate("label => label.scrollWidth <= label.clientWidth")
    expect(frame.get_by_text("I drink oolong tea.")).to_be_visible()
    expect(frame.locator("html")).to_have_css("background-color", LIGHT)
    page.emulate_media(color_scheme="dark")
    expect(frame.locator("html")).to_have_css("background-color", DARK)

    for button in "General", "Light", "English":
        press(settings, button)
    page.get_by_role("menuitem", name="中文").click()
    frame = open_entry(page, "指令记忆")
    expect(frame.get_by_role("button", name="Answer in short sentences.")).to_be_visible()
    expect(frame.locator("html")).to_have_css("background-color", LIGHT)
    expect(frame.get_by_role("tab")).to_have_count(0)
    for language, mute in ("en", "Mute"), ("zh-CN", "静音"):  # an open panel follows too
        page.evaluate("language => { document.documentElement.lang = language }", language)
        opened = page.get_by_role("dialog").frame_locator("iframe")
        expect(opened.get_by_role("combobox", name=mute, exact=True)).to_be_visible()
    press(frame, "静音", "combobox")
    page.keyboard.press("Escape")
    expect(frame.get_by_role("listbox")).to_have_count(0)
    expect(settings).to_be_visible()
    page.keyboard.press("Escape")
    expect(settings).to_have_count(0)
