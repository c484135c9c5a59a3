"""The Memories and Clean-up views, in the real `dsh web`."""

import re
import time

from playwright.sync_api import expect

from dsh_neatmem.curation import edits, projections
from rigs import wait_until
from rigs.panel import pick, press

TEA, PORT, BIKE = "I drink oolong tea.", "The API listens on port 8080.", "I ride a bike to work."


def rows(page):
    return page.locator(".memories .text")


def select(page, *texts):
    for text in texts:
        page.get_by_role("checkbox", name=f"Select: {text}").check()


def test_an_empty_memory_says_what_to_do_and_takes_a_first_one(visit, site, store):
    shop = store.project(site.home.root / "shop")
    site.chat("Hello there", cwd=site.home.root / "shop")
    page = visit("memories")
    expect(page.get_by_text("Memories appear as you chat")).to_be_visible()
    press(page, "Add a memory")
    box = page.get_by_role("dialog")
    press(box, "Save")
    expect(box).to_contain_text("A memory cannot be empty.")
    box.get_by_label("Text").fill(PORT)
    pick(box, "Scope", "Project shop")
    press(box, "Save")
    expect(rows(page)).to_have_text([PORT])
    assert [entry.owner for entry in store.entries()] == [shop]
    projection = projections.paths(store.context)["MEMORY"]
    wait_until(lambda: projection.exists() and PORT in projection.read_text("utf-8"), "MEMORY.md")


def test_search_and_the_filters_narrow_the_list(visit, site, store):
    [tea] = store.add(TEA)
    store.add(PORT, owner=store.project(site.home.root / "shop"), kind="rule")
    store.add("The blog goes out on Tuesdays.", owner=store.project(site.home.root / "blog"))
    store.add(BIKE, state="archived")
    page = visit("memories")
    expect(rows(page)).to_have_count(3)
    for query, hit in ("oolong", TEA), ("Tues", "The blog goes out on Tuesdays."), (tea[:8], TEA):
        page.get_by_role("searchbox").fill(query)
        expect(rows(page)).to_have_text([hit])
    page.get_by_role("searchbox").fill("")
    pick(page, "Kind", "Rule")
    expect(rows(page)).to_have_text([PORT])
    pick(page, "Kind", "All kinds")
    pick(page, "Scope", "Project")
    expect(rows(page)).to_have_count(2)
    pick(page, "Project", "shop")
    expect(rows(page)).to_have_text([PORT])
    pick(page, "State", "Archived")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    pick(page, "Project", "All projects")
    expect(page.get_by_role("combobox", name="Scope")).to_have_text("All scopes")
    expect(rows(page)).to_have_text([BIKE])
    expect(page.locator("select")).to_have_count(0)


def test_a_long_list_is_paged_and_keeps_its_pages_and_selection_through_a_change(visit, store):
    store.add(*(f"Fact number {n}." for n in range(60)))
    page = visit("memories")
    expect(rows(page)).to_have_count(50)
    press(page, "Show more")
    select(page, "Fact number 0.")
    store.add(TEA)
    expect(rows(page)).to_have_count(61)
    ticked = page.get_by_role("checkbox", name="Select: Fact number 0.")
    expect(ticked).to_be_checked()
    expect(ticked).to_be_focused()


def test_an_edit_shows_in_the_history_and_never_overwrites_one_made_meanwhile(visit, store):
    [tea] = store.add(TEA, session="session-1")
    page = visit("memories")
    press(page, TEA)
    box = page.get_by_role("dialog")
    expect(box).to_contain_text(re.compile("From a conversation.*session-1"))
    press(box, "Edit")
    box.get_by_label("Text").fill("I drink green tea.")
    store.do(edits.edit, store.find(tea), "I drink black tea.")
    press(box, "Save")
    expect(box).to_contain_text(re.compile("changed elsewhere.*I drink black tea."))
    assert store.texts() == ["I drink black tea."]
    press(box, "Save")
    press(page, "I drink green tea.")
    expect(box.locator(".history .text")).to_have_text(["I drink green tea.", "I drink black tea.", TEA])


def test_many_are_pinned_moved_and_archived_at_once(visit, site, store):
    shop = store.project(site.home.root / "shop")
    store.add(PORT, owner=shop)
    ids = store.add(TEA, BIKE)
    page = visit("memories")
    select(page, TEA, BIKE)
    press(page, "Pin")
    expect(page.locator(".pin[aria-pressed=true]")).to_have_count(2)
    press(page, f"Pin: {BIKE}")
    expect(page.locator(".pin[aria-pressed=true]")).to_have_count(1)
    select(page, TEA, BIKE)
    pick(page, "Change scope", "Project shop")
    expect(page.get_by_text("Moved 2 memories")).to_be_visible()
    assert [(e.owner, e.record.pinned) for e in map(store.find, ids)] == [(shop, True), (shop, False)]
    page.get_by_role("checkbox", name="Select all shown").check()
    press(page, "Archive")
    expect(rows(page)).to_have_count(0)
    press(page, "Undo")
    expect(rows(page)).to_have_count(3)


def test_a_picker_works_by_keyboard_and_tells_a_screen_reader_where_it_is(visit, store):
    store.add(TEA, state="trashed")
    page = visit("memories")
    state, active = page.get_by_role("combobox", name="State"), page.locator("[role=option].active:visible")
    state.press("ArrowDown")
    expect(state).to_have_attribute("aria-expanded", "true")
    expect(page.get_by_role("option", selected=True)).to_have_text("Active")
    for key, option in (
        ("ArrowDown", "Pending"),
        ("a", "Archived"),
        ("Home", "Active"),
        ("End", "In the trash"),
    ):
        page.keyboard.press(key)
        expect(active).to_have_text(option)
        assert state.get_attribute("aria-activedescendant") == active.get_attribute("id")
    page.keyboard.press("Escape")
    expect(state).to_have_text("Active")
    for key in "Space", "End", "Enter":
        page.keyboard.press(key)
    expect(rows(page)).to_have_text([TEA])
    expect(state).to_be_focused()
    expect(state).to_have_attribute("aria-expanded", "false")


def test_the_review_queue_settles_pending_contradicting_and_outdated_memories(visit, store):
    tea, moved = store.add(TEA, "The API listens on port 9090.")
    store.add(PORT, outdated_by=moved, at=time.time() - 3600)
    store.add("I drink coffee.", state="pending", conflict_with=tea)
    store.add(BIKE, "I own a boat.", state="pending")
    page = visit("memories")
    press(page, "To review · 3")
    page.reload()
    outdated = page.locator(".conflict", has_text="9090")
    expect(outdated.locator("mark")).to_have_text(["8080", "9090"])
    old, new = (side.bounding_box() for side in outdated.locator(".side").all())
    assert old["y"] == new["y"] and old["x"] + old["width"] < new["x"]
    for text, choice in ("9090", "Keep old"), ("coffee", "Keep new"), (BIKE, "Accept"), ("boat", "Reject"):
        item = page.get_by_role("listitem").filter(has_text=text)
        press(item, choice)
        expect(item).to_have_count(0)
    expect(page.locator(".empty")).to_contain_text("Nothing to review")
    assert store.texts() == ["I drink coffee.", BIKE, PORT]
    assert store.texts("archived") == [TEA, "I own a boat.", "The API listens on port 9090."]


def test_undo_is_offered_for_five_seconds(site, store, window):
    store.add(TEA)
    page = window(site.web)
    page.clock.install()
    page.goto(f"{site.web.url}/nexus#memories")
    select(page, TEA)
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 60)
    undo = page.get_by_role("button", name="Undo")
    press(page, "Archive")
    expect(undo).to_be_visible()
    page.clock.run_for(4900)
    expect(undo).to_be_visible()
    page.clock.run_for(100)
    expect(undo).to_have_count(0)


def test_true_deletion_is_from_the_trash_only_and_after_a_confirmation(visit, site, store):
    [archived, *_] = store.add(TEA, BIKE, PORT, state="archived")
    page = visit("cleanup")
    box = page.get_by_role("dialog")
    page.get_by_role("checkbox", name="Select all shown").check()
    expect(page.get_by_role("button", name="Delete for good")).to_have_count(0)
    refusal = site.post("trash/delete", ids=[archived])
    assert (refusal.status_code, len(store.texts("archived"))) == (400, 3)
    press(page, "Move to trash")
    press(page, "The trash · 3")
    select(page, TEA)
    press(page, "Delete for good")
    expect(box.get_by_role("button", name="Cancel")).to_be_focused()
    page.keyboard.press("Enter")
    assert len(store.texts("trashed")) == 3
    press(page, "Delete for good")
    press(box, "Delete for good")
    expect(rows(page)).to_have_count(2)
    assert store.texts("trashed") == [BIKE, PORT]

    expect(page.get_by_role("button", name="The trash · 2")).to_be_visible()
    press(page, "Empty the trash")
    store.add("Trashed while the question stood.", state="trashed")
    press(box, "Delete for good")
    expect(box).to_contain_text("nothing was deleted")
    press(box, "Cancel")
    expect(page.get_by_role("button", name="The trash · 3")).to_be_visible()
    press(page, "Empty the trash")
    press(box, "Delete for good")
    expect(page.get_by_text("The trash is empty")).to_be_visible()
    assert store.texts("trashed") == []


def test_markup_in_a_memory_stays_text(visit, store):
    text = '<b>bold</b> <img src="x" alt="y"> `code` {n} a|b &amp;'
    store.add(text, source="<i>source</i>")
    page = visit("memories")
    press(page, text)
    expect(page.get_by_role("dialog").locator(".whole")).to_have_text(text)
    expect(page.get_by_role("dialog")).to_contain_text("<i>source</i>")
    expect(page.locator("b, i, img, code")).to_have_count(0)
