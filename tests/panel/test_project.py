"""The opening view, in the real `dsh web`."""

import json
import re
import time

from playwright.sync_api import expect

from dsh_neatmem.model.scopes import USER
from rigs import wait_until
from rigs.panel import pick, press

CONFIG = {"captureEnabled": True, "briefingMaxChars": 900}
PNPM, BRIEF = "Always use pnpm.", "Keep your answers short."
OLD, NEW = "The backup runs at 02:15.", "The backup runs at 04:45."


def section(page, name):
    return page.get_by_role("region", name=name)


def row(page, text):
    return page.get_by_role("listitem").filter(has_text=text).first


def test_it_opens_on_the_briefing_as_the_model_gets_it_and_on_facts_with_what_they_outdated(
    visit, site, store
):
    shop, blog = (store.project(site.home.root / name) for name in ("shop", "blog"))
    store.add(PNPM, owner=shop, kind="rule")
    store.add(BRIEF, kind="rule")
    store.add("Never use tabs.", owner=blog, kind="rule")
    [new] = store.add(NEW, owner=shop)
    store.add(OLD, owner=shop, outdated_by=new, at=time.time() - 86400)
    site.home.model.requests.clear()
    site.chat("hi", cwd=site.home.root / "shop")
    page = visit("")
    shown = section(page, "Briefing").locator(".plain")
    expect(shown).to_have_text([BRIEF, PNPM])
    [request] = wait_until(lambda: site.home.model.requests, "the model's request")
    assert re.search(f"{BRIEF}.*{PNPM}", "".join(request.texts("user")), re.DOTALL)
    expect(section(page, "Briefing").get_by_role("img", name=re.compile("of 900 characters"))).to_be_visible()
    expect(section(page, "Decisions and facts").get_by_role("listitem")).to_have_text(
        [re.compile(f"{NEW}Earlier:{OLD}Said by you")]
    )
    pick(page, "Project", "blog")
    expect(shown).to_have_text([BRIEF, "Never use tabs."])


def test_one_click_changes_a_kind_or_a_scope_and_another_undoes_it(visit, site, store):
    shop = store.project(site.home.root / "shop")
    [pnpm] = store.add(PNPM, owner=shop)
    page = visit("project")
    press(row(page, PNPM), "Make it a rule")
    expect(section(page, "Briefing")).to_contain_text(f"Rules of this project{PNPM}")
    press(row(page, PNPM), "For all projects")
    expect(section(page, "Briefing")).to_contain_text(f"Your rules for all projects{PNPM}")
    assert (store.find(pnpm).owner, store.find(pnpm).record.kind) == (USER, "rule")
    press(page, "Undo")
    expect(section(page, "Briefing")).to_contain_text(f"Rules of this project{PNPM}")
    press(row(page, PNPM), "Not a rule")
    expect(section(page, "Decisions and facts")).to_contain_text(PNPM)


def test_a_pin_that_the_briefing_has_no_room_for_is_warned_of_at_once(visit, site, store):
    long = "The runbook is long. " + "Check the queue again. " * 50
    store.add(long, owner=store.project(site.home.root / "shop"))
    page = visit("memories")
    page.get_by_role("button", name="Pin: The runbook").click()
    expect(page.locator(".toast")).to_contain_text("The briefing has no room for 1 pinned memory")
    press(page, "Project", "tab")
    page.get_by_text("1 left out").click()
    expect(row(page, "The runbook")).to_contain_text("No room in the briefing’s budget")


def test_a_conversation_shows_what_it_left_and_where_it_was_said_and_is_forgotten(visit, site, store):
    store.add(PNPM, owner=store.project(site.home.workspace), kind="rule")
    site.chat_to_the_end("Remember that our staging database is called heron.")
    page = visit("project")
    record = section(page, "Recent conversations")
    record.get_by_text("Memories that it left").click()
    record.get_by_role("button", name="heron").click()
    box = page.get_by_role("dialog")
    expect(box).to_contain_text(
        re.compile("SpeakerSaid by you.*Where it was said.*Remember that our staging")
    )
    page.keyboard.press("Escape")
    press(record, "Forget")
    expect(box.get_by_role("listitem")).to_have_text([re.compile("heron")])
    press(box, "Forget")
    expect(record).to_contain_text("Each conversation leaves a short record here.")
    assert store.texts() == [PNPM]


def test_forgetting_a_project_takes_only_what_was_shown_and_can_be_undone(visit, site, store):
    shop = store.project(site.home.root / "shop")
    store.add(PNPM, owner=shop)
    store.add(BRIEF)
    page = visit("project")
    box = page.get_by_role("dialog")
    press(page, "Forget this project")
    expect(box.get_by_role("listitem")).to_have_text([PNPM])
    store.add(NEW, owner=shop)
    press(box, "Forget")
    expect(box).to_contain_text("nothing was forgotten")
    expect(box.get_by_role("listitem")).to_have_count(2)
    press(box, "Forget")
    expect(box).to_have_count(0)
    assert store.texts() == [BRIEF]
    press(page, "Undo")
    expect(page.locator(".toast")).to_have_text("Undone.")
    assert store.texts() == [PNPM, BRIEF, NEW]


def test_past_conversations_are_surveyed_learnt_and_taken_back(visit, site, store):
    log = site.home.root / "claude" / "projects" / "shop" / "0b1c5f0e-1111-4222-8333-444455556666.jsonl"
    log.parent.mkdir(parents=True)
    common = {"sessionId": log.stem, "cwd": str(site.home.workspace), "timestamp": "2026-03-01T10:00:00.000Z"}
    said = [("user", "From now on, always use pnpm."), ("assistant", [{"type": "text", "text": "I will."}])]
    lines = [
        common | {"type": role, "uuid": f"{role}-1", "message": {"role": role, "content": content}}
        for role, content in said
    ]
    log.write_text("".join(f"{json.dumps(line)}\n" for line in lines), "utf-8")
    page = visit("project")
    box = page.get_by_role("dialog")
    press(page, "Learn from the past")
    press(box, "Claude Code")
    expect(box).to_contain_text("New turns: 1. Conversations: 1.")
    assert store.texts() == []
    press(box, "Learn")
    expect(box).to_contain_text(re.compile("will follow these rules.*always use pnpm"))
    expect(section(page, "Briefing")).to_contain_text("always use pnpm")
    press(box, "Move to trash")
    press(box, "Undo")
    expect(page.locator(".toast")).to_have_text("Undone.")
    press(box, "Take it all back")
    press(page.get_by_role("dialog", name="Forget"), "Forget")
    expect(box).to_have_count(0)
    assert store.texts() == []
