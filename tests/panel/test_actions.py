"""An action changes just what was shown, and can be undone."""

import re

import pytest
from playwright.sync_api import expect

from dsh_neatmem.curation import edits, states
from dsh_neatmem.model.scopes import USER
from rigs.panel import pick, press

TEA, COFFEE, JUICE = "I drink oolong tea.", "I drink coffee.", "I drink juice."
PORT, BIKE = "The API listens on port 8080.", "I ride a bike to work."
JUNK = ["[exit code: 127]", "npm ERR! missing script: lint"]


def found(page, name):
    return page.get_by_role("region", name=name).get_by_role("listitem")


def undo(page):
    press(page, "Undo")
    expect(page.locator(".toast")).to_have_text("Undone.")


def test_all_junk_is_listed_and_what_is_unticked_stays(visit, store):
    junk = [f"[exit code: {number}]" for number in range(100, 160)]
    store.add(TEA, *junk)
    page = visit("cleanup")
    expect(found(page, "Junk")).to_have_count(60)
    page.get_by_role("checkbox", name=f"Select: {junk[0]}").uncheck()
    press(page, "Archive and blacklist 59")
    expect(found(page, "Junk")).to_have_count(1)
    assert store.texts() == [TEA, junk[0]]
    assert [each.banned for each in store.context.tombstones.on_claim(junk[1], USER)] == [True]
    undo(page)
    assert store.texts() == [TEA, *junk]


def test_the_junk_list_follows_a_pin_a_deletion_and_new_junk(visit, store):
    pinned, trashed = store.add(*JUNK)
    page = visit("cleanup")
    expect(found(page, "Junk")).to_have_count(2)
    store.do(edits.pin, [store.find(pinned)], True)
    store.do(states.trash, [store.find(trashed)])
    expect(page.get_by_text("No junk found.")).to_be_visible()
    store.add("[exit code: 2]")
    expect(found(page, "Junk")).to_contain_text(["[exit code: 2]"])
    expect(page.get_by_role("button", name="Look again")).to_be_visible()


def test_a_purged_pending_memory_comes_back_pending(visit, store):
    store.add(JUNK[0], state="pending")
    page = visit("cleanup")
    press(page, "Archive and blacklist 1")
    page.get_by_role("checkbox", name="Select all shown").check()
    press(page, "Restore")
    expect(page.get_by_text("The archive is empty")).to_be_visible()
    assert store.texts("pending") == [JUNK[0]]


def test_duplicates_are_merged_as_previewed_and_a_group_can_be_opened_or_skipped(visit, site, store):
    ids = store.add(PORT, PORT.lower(), BIKE, BIKE.lower(), TEA, TEA.lower())
    page = visit("cleanup")
    page.get_by_role("button", name="Look for duplicates").dblclick(delay=150)
    groups = found(page, "Near-duplicates")
    expect(groups).to_have_count(3)
    assert store.texts("archived") == []

    press(groups, PORT)
    press(page.get_by_role("dialog"), "Edit")
    page.get_by_role("textbox", name="Text").fill("The admin page listens on port 9000.")
    press(page, "Save")
    expect(groups).to_have_count(2)
    stale = site.post("duplicates/merge", shown=[{ids[0]: PORT, ids[1]: PORT.lower()}])
    assert (stale.status_code, store.texts("archived")) == (400, [])

    groups.filter(has_text="bike").get_by_role("checkbox").uncheck()
    press(page, "Merge 1")
    expect(groups).to_have_count(1)
    assert store.texts("archived") == [TEA, TEA.lower()]
    undo(page)
    assert len(store.texts()) == 6


@pytest.mark.parametrize("choice", ["Keep old", "Accept", "Reject"])
def test_a_double_click_decides_one_row_and_is_undone(visit, store, choice):
    for number, old in enumerate(store.add(TEA, PORT)):
        store.add(f"Fact {number}.", state="pending", conflict_with=old if choice == "Keep old" else None)
    page = visit("memories/review")
    buttons = page.get_by_role("button", name=choice)
    expect(buttons).to_have_count(2)
    buttons.first.hover()
    for click_count in 1, 2:  # the second click comes when the next row has moved up
        page.mouse.down(click_count=click_count)
        page.mouse.up(click_count=click_count)
        expect(buttons).to_have_count(1)
    undo(page)
    expect(buttons).to_have_count(2)
    assert store.texts("pending") == ["Fact 0.", "Fact 1."]


def test_keep_new_hands_the_pin_on_and_leaves_the_other_conflict_open(visit, store):
    [tea] = store.add(TEA, pinned=True)
    coffee, _ = store.add(COFFEE, JUICE, state="pending", conflict_with=tea)
    page = visit("memories/review")
    press(page.locator(".conflict", has_text="coffee"), "Keep new")
    expect(page.locator(".conflict")).to_have_text([re.compile("juice")])
    assert [store.find(each).record.pinned for each in (coffee, tea)] == [True, False]


@pytest.mark.parametrize("action", ["archive", "merge"])
def test_a_conflict_stays_open_when_its_old_side_is_archived_and_restored_or_merged(visit, store, action):
    tea, _ = store.add(TEA, TEA.lower())
    store.add(COFFEE, state="pending", conflict_with=tea)
    page = visit("cleanup" if action == "merge" else "memories")
    if action == "merge":
        press(page, "Look for duplicates")
        press(page, "Merge 1")
        expect(page.get_by_text("No near-duplicates found.")).to_be_visible()
    else:
        press(page, TEA)
        press(page.get_by_role("dialog"), "Archive")
        undo(page)
    page.get_by_role("button", name="Remembered").click()
    expect(page.locator(".conflict")).to_have_text([re.compile("oolong.*coffee")])


def test_accepting_a_memory_in_conflict_shows_the_other_side_first(visit, store):
    store.add(COFFEE, state="pending", conflict_with=store.add(TEA)[0])
    page = visit("memories")
    pick(page, "State", "Pending")
    page.get_by_role("checkbox", name=f"Select: {COFFEE}").check()
    press(page, "Accept")
    box = page.get_by_role("dialog")
    expect(box.locator(".side")).to_contain_text([TEA, COFFEE])
    assert store.texts() == [TEA]
    press(box, "Keep new")
    expect(box).to_have_count(0)
    assert store.texts() == [COFFEE]


def test_moving_a_memory_to_a_scope_that_has_its_text_gives_one(visit, site, store):
    store.add(PORT)
    store.add(PORT, owner=store.project(site.home.root / "shop"))
    page = visit("memories")
    page.get_by_role("listitem").filter(has_text="Project shop").get_by_role("checkbox").check()
    pick(page, "Change scope", "User-wide")
    expect(page.locator(".memories li")).to_have_count(1)
    assert [entry.owner for entry in store.entries()] == [USER]


def test_an_edit_says_what_of_it_was_not_stored(visit, store):
    store.add(TEA)
    page = visit("memories")
    press(page, TEA)
    press(page, "Edit")
    page.get_by_role("textbox", name="Text").fill(f"{COFFEE} <private>With rum.</private>")
    press(page, "Save")
    expect(page.locator(".toast")).to_contain_text("Saved. Left out what <private> tags mark")
    assert store.texts() == [COFFEE]


def test_editing_a_memory_that_was_trashed_meanwhile_says_so_and_keeps_the_typed_text(visit, store):
    [tea] = store.add(TEA)
    page = visit("memories")
    press(page, TEA)
    press(page, "Edit")
    page.get_by_role("textbox", name="Text").fill(COFFEE)
    store.do(states.trash, [store.find(tea)])
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_contain_text("in the trash")
    expect(page.get_by_role("textbox", name="Text")).to_have_value(COFFEE)
    assert store.texts("trashed") == [TEA]
