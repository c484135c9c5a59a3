"""The Instructions view, in the real `dsh web`."""

import json
import re

import pytest
from playwright.sync_api import expect

from rigs import wait_until
from rigs.panel import pick, press

SHORT, TABS = "Answer in short sentences.", "Indent with tabs."


def rows(page):
    return page.locator(".entries .text")


def saved(store, *keys):
    return [tuple(entry[key] for key in keys) for entry in store.instructions.snapshot()["entries"]]


def start_editing(page, old, new):
    page.get_by_role("button", name=old).click()
    page.get_by_role("dialog").get_by_label("Instruction", exact=True).fill(new)
    return page.get_by_role("dialog")


def upload(page, content):
    with page.expect_file_chooser() as chooser:
        press(page, "Import")
    chooser.value.set_files({"name": "mine.json", "mimeType": "application/json", "buffer": content})


def test_an_added_instruction_reaches_the_model_just_as_the_preview_shows(visit, site, store):
    page = visit("instructions")
    expect(page.get_by_text("No instructions yet")).to_be_visible()
    box = start_editing(page, "Add an instruction", "Keep {{name}} and <b>tags</b>.")
    pick(box, "Applies", "In a scenario")
    box.get_by_label("Scenario").fill("writing templates")
    pick(box, "Priority", "High")
    box.get_by_label("Tags").fill("code, web")
    page.keyboard.press("Enter")
    expect(page.locator(".entries")).to_contain_text("When: writing templates")
    assert saved(store, "mode", "priority", "tags") == [("auto", 2, ["code", "web"])]
    press(page, "Add a profile")
    box.get_by_role("textbox", name="About you").fill("I am a nurse.")
    press(box, "Save")
    page.get_by_text("Preview what the model gets").click()
    expect(page.locator("pre")).to_contain_text("I am a nurse.")
    preview = page.locator("pre").text_content()
    expect(page.get_by_role("img", name=f"{len(preview)} of 4,000 characters used")).to_be_visible()
    site.chat("Hello there")
    assert "Keep {{name}} and <b>tags</b>." in preview
    assert preview in wait_until(lambda: site.home.model.requests, "the model's request")[-1].system


def test_priority_orders_the_list_and_the_budget_leaves_out_the_last(visit, store):
    first, second = "A" * 400, "B" * 400
    store.instructions.add(second)
    store.instructions.add(first)
    page = visit("instructions")
    expect(rows(page)).to_have_text([first, second])
    page.get_by_role("combobox", name="Priority: BBB").click()
    press(page, "High", "option")
    expect(rows(page)).to_have_text([second, first])
    press(page, "Change the budget")
    page.get_by_role("textbox", name="Budget").fill("5")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("The budget is 800 to 40,000 characters, not 5.")
    page.get_by_role("textbox", name="Budget").fill("800")
    page.keyboard.press("Enter")
    expect(page.locator(".entries li", has_text=first)).to_contain_text("Left out: over the budget")
    page.get_by_role("switch", name="Enabled: BBB").click()
    expect(page.get_by_text("Left out")).to_have_count(0)
    assert first in store.instructions.prompt().text


def test_mute_and_the_switch_stop_all_instructions(visit, store):
    store.instructions.add(SHORT)
    page = visit("instructions")
    pick(page, "Mute", "For 1 hour")
    expect(page.get_by_text("Muted until")).to_be_visible()
    assert store.instructions.prompt().text == ""
    press(page, "Unmute")
    expect(page.get_by_text("Sent on every turn")).to_be_visible()
    assert SHORT in store.instructions.prompt().text
    press(page, "Send instructions", "switch")
    expect(page.get_by_text("Switched off")).to_be_visible()
    assert store.instructions.prompt().text == ""


def test_a_set_is_copied_edited_renamed_used_and_removed(visit, store):
    store.instructions.add(SHORT)
    page = visit("instructions")

    def name_it(button, name):
        press(page, button)
        page.get_by_role("textbox", name="Name").fill(name)
        page.keyboard.press("Enter")
        expect(page.get_by_role("combobox", name="Set", exact=True)).to_have_text(name)

    name_it("Copy", "Work")
    press(start_editing(page, SHORT, TABS), "Save")
    expect(rows(page)).to_have_text([TABS])
    assert TABS not in store.instructions.prompt().text
    name_it("Rename", "Office")
    press(page, "Use this set")
    expect(page.get_by_text("Set in use")).to_be_visible()
    assert TABS in store.instructions.prompt().text
    pick(page, "Set", "Default")
    press(page, "Remove")
    press(page.get_by_role("dialog"), "Remove")
    expect(rows(page)).to_have_text([TABS])
    assert saved(store, "content") == [(TABS,)]


def test_a_hand_edit_of_the_file_refreshes_the_page_and_spares_a_half_typed_edit(visit, store):
    store.instructions.add(SHORT)
    page = visit("instructions")
    box = start_editing(page, SHORT, "Answer in ve")
    stored = json.loads(store.instructions.path.read_text("utf-8"))
    stored["entries"].append({"content": TABS, "priority": "low"})
    store.instructions.path.write_text(json.dumps(stored), "utf-8")
    expect(rows(page)).to_have_text([SHORT, TABS])
    page.keyboard.type("rse.")
    press(box, "Save")
    expect(rows(page)).to_have_text(["Answer in verse.", TABS])


def test_two_windows_editing_one_entry_get_a_conflict(visit, store):
    store.instructions.add(SHORT)
    one, two = visit("instructions"), visit("instructions")
    first, second = (
        start_editing(one, SHORT, "Answer in French."),
        start_editing(two, SHORT, "Answer in Greek."),
    )
    press(first, "Save")
    expect(rows(two)).to_have_text(["Answer in French."])
    press(second, "Save")
    expect(second).to_contain_text(re.compile("changed elsewhere.*Answer in Greek.*Answer in French."))
    assert saved(store, "content") == [("Answer in French.",)]
    press(second, "Save what is chosen")
    expect(rows(one)).to_have_text(["Answer in Greek."])

    start_editing(one, "Answer in Greek.", "Answer in Latin.")
    press(start_editing(two, "Answer in Greek.", ""), "Remove")
    press(two.get_by_role("dialog", name="Remove"), "Remove")
    expect(rows(two)).to_have_count(0)
    press(first, "Save")
    press(first, "Save as new")
    expect(rows(two)).to_have_text(["Answer in Latin."])
    assert "Greek" not in store.instructions.prompt().text


def test_a_conflict_shows_every_field_that_differs_and_keeps_the_chosen_side_of_each(visit, store):
    [short] = store.instructions.add(SHORT, when="chatting", tags="old").ids
    page = visit("instructions")
    box = start_editing(page, SHORT, SHORT)
    box.get_by_label("Scenario").fill("reviewing")
    store.instructions.edit(short, TABS, when="coding", tags="theirs")
    press(box, "Save")
    expect(box.locator("tbody tr")).to_have_text(
        [f"Text{SHORT}{TABS}", "AppliesWhen: reviewingWhen: coding", "Tagsoldtheirs"]
    )
    box.get_by_role("radio", name=SHORT).check()
    box.get_by_role("textbox", name="Tags").fill("typed since")
    box.get_by_role("radio", name="When: coding").check()
    press(box, "Save what is chosen")
    expect(box).to_have_count(0)
    assert saved(store, "content", "when", "tags") == [(SHORT, "coding", ["typed since"])]


def test_escape_during_a_save_that_then_conflicts_drops_nothing(visit, store):
    [short] = store.instructions.add(SHORT).ids
    page, held = visit("instructions"), []
    box = start_editing(page, SHORT, "Answer in Greek.")
    store.instructions.edit(short, TABS)
    page.route("**/instructions/edit", lambda route: held.append(route))
    with page.expect_request("**/instructions/edit"):
        press(box, "Save")
    page.keyboard.press("Escape")
    expect(box).to_contain_text("Discard what you typed?")
    held[0].continue_()
    expect(box).to_contain_text("changed elsewhere")
    expect(box.get_by_label("Instruction", exact=True)).to_have_value("Answer in Greek.")


def test_what_is_saved_applies_as_the_form_shows(visit, store):
    store.instructions.add(SHORT)
    store.instructions.add(TABS, when="writing Go")
    page = visit("instructions")
    box = start_editing(page, SHORT, SHORT)
    pick(box, "Applies", "In a scenario")
    box.get_by_label("Scenario").fill("chatting")
    pick(box, "Applies", "Always")
    press(box, "Save")
    start_editing(page, TABS, TABS).get_by_label("Scenario").fill("")
    press(box, "Save")
    expect(page.locator(".entries .meta")).to_contain_text(["Always", "When relevant"])


def test_a_rule_of_a_file_without_ids_is_changed_elsewhere_not_removed(visit, store):
    def write(*contents):
        store.instructions.path.parent.mkdir(exist_ok=True)
        store.instructions.path.write_text(json.dumps({"entries": contents}), "utf-8")

    write("First.", SHORT, "Last.")
    page = visit("instructions")
    box = start_editing(page, SHORT, "Answer in Greek.")
    write("A new one.", "First.", "Answer in French.", "Last.")
    press(box, "Save")
    expect(box).to_contain_text(re.compile("changed elsewhere.*Answer in French."))
    press(box, "Save what is chosen")
    expect(box).to_have_count(0)
    assert sorted(saved(store, "content")) == [
        ("A new one.",),
        ("Answer in Greek.",),
        ("First.",),
        ("Last.",),
    ]


def test_a_rule_or_a_set_is_removed_after_an_unrelated_change_elsewhere(visit, store):
    [short] = store.instructions.add(SHORT).ids
    store.instructions.create_set("Work")
    page = visit("instructions")
    press(start_editing(page, SHORT, SHORT), "Remove")
    store.instructions.edit(short, priority="high")
    press(page.get_by_role("dialog", name="Remove"), "Remove")
    expect(page.get_by_text("No instructions yet")).to_be_visible()
    pick(page, "Set", "Work")
    press(page, "Remove")
    store.instructions.add(TABS)
    press(page.get_by_role("dialog"), "Remove")
    expect(page.get_by_role("combobox", name="Set", exact=True)).to_have_text("Default")


def test_a_title_that_the_text_starts_with_is_shown(visit, store):
    store.instructions.add(SHORT, title="Answer")
    expect(visit("instructions").locator(".entries strong")).to_have_text("Answer")


def test_a_refusal_names_the_field_as_the_page_does_in_its_language(visit):
    page = visit("instructions", locale="zh-CN")
    page.locator("[data-key=add]").click()
    page.locator("textarea").fill("长" * 6001)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".problem")).to_have_text("指令未保存：内容有 6,001 个字符，上限为 6,000。")


@pytest.mark.parametrize(
    ("message", "chinese"),
    [
        ('That instruction is already saved, as "One. Two.".', '这条指令已经保存过了，即 "One. Two."。'),
        ("a.json is empty. It is neither used nor changed.", "a.json 是空的。它既不会被使用，也不会被修改。"),
        (
            "The memory server at x answered 500 to GET /: Oops.",
            "位于 x 的记忆服务对 GET / 返回了 500：Oops。",
        ),
        ("Nobody wrote this one down.", "Nobody wrote this one down."),
    ],
)
def test_pythons_messages_are_translated_around_their_values(visit, message, chinese):
    page = visit("instructions", locale="zh-CN")
    translate = "async (text) => (await import('/nexus/static/lib/i18n.js')).translated(text)"
    assert page.evaluate(translate, message) == chinese


def test_a_secret_is_saved_only_when_the_user_insists(visit, store):
    page = visit("instructions")
    box = start_editing(page, "Add an instruction", "Log in with password: Tr0ub4dor&3xq")
    press(box, "Save")
    expect(box).to_contain_text("This looks like a secret")
    assert saved(store) == []
    press(box, "Save anyway")
    expect(rows(page)).to_have_count(1)


def test_an_export_imports_again_and_a_broken_file_changes_nothing(visit, store, tmp_path):
    [short], [tabs] = store.instructions.add(SHORT).ids, store.instructions.add(TABS).ids
    page = visit("instructions")
    with page.expect_download() as download:
        press(page, "Export")
    exported = download.value.path().read_bytes()
    store.instructions.remove(short)
    store.instructions.edit(tabs, "Indent with spaces.")

    upload(page, exported[:-40])
    expect(page.locator(".toast")).to_contain_text("Nothing was imported: mine.json")
    upload(page, b"\xef\xbb\xbf" + exported.replace(b"\n", b"\r\n"))
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("1 added, 0 replaced, 1 skipped.*Differs"))
    expect(page.locator(".versions tbody tr")).to_have_text([f"TextIndent with spaces.{TABS}"])
    press(page, "Replace mine")
    expect(page.get_by_text("1 added, 1 replaced, 0 skipped.")).to_be_visible()
    assert sorted(saved(store, "content")) == [(SHORT,), (TABS,)]
    press(page, "Undo")
    expect(page.get_by_text("1 added, 0 replaced, 1 skipped.")).to_be_visible()
    assert sorted(saved(store, "content")) == [(SHORT,), ("Indent with spaces.",)]


def test_a_file_without_sets_is_imported_into_the_set_that_is_shown(visit, store):
    store.instructions.create_set("Work")
    page = visit("instructions")
    pick(page, "Set", "Work")
    upload(page, json.dumps({"version": 1, "entries": [{"content": TABS}]}).encode())
    expect(page.get_by_role("dialog")).to_contain_text('the set "Work", which is not in use')
    expect(rows(page)).to_have_text([TABS])
    assert store.instructions.prompt().text == ""
