"""The Context and Status views, on real turns of the real `dsh web`."""

import json
import re

from playwright.sync_api import expect

from dsh_neatmem.curation import distil
from dsh_neatmem.curation.erase import erase
from dsh_neatmem.ledger.conversations import Conversation, default_mode, known, mode_of, set_mode
from dsh_neatmem.model.scopes import session_owner
from dsh_neatmem.recall.audit import latest_recalls, record, record_skipped
from dsh_neatmem.recall.gather import Prompt, gather
from rigs import wait_until
from rigs.panel import pick, press
from tests.panel import demo

CONFIG = demo.CONFIG


def test_the_bar_shows_what_the_model_got_and_names_a_large_entry_and_each_omission(visit, site, store):
    site.home.model.requests.clear()
    demo.fill(site)
    [request] = wait_until(lambda: site.home.model.requests, "the model's request")
    [recall] = latest_recalls(store.context)
    page = visit("context")
    shown = page.locator(".entries .text")
    expect(
        page.get_by_text(f"{len([x for x in recall.lines if not x.reason])} entries injected")
    ).to_be_visible()
    assert all(text in "".join(request.texts("user")) for text in shown.all_text_contents())
    expect(page.get_by_role("img", name=f"{1500 - recall.chars} of 1,500 characters left")).to_be_visible()
    drawn = sum(part.bounding_box()["width"] for part in page.locator(".bar span").all())
    assert abs(drawn / page.locator(".bar").bounding_box()["width"] - recall.chars / 1500) < 0.01

    expect(page.locator("li.large")).to_have_text(
        re.compile(r"To deploy the shop.*Large: 3\d% of the budget")
    )
    expect(page.locator(".bar .large")).to_have_css("background-color", "rgb(245, 158, 11)")
    page.get_by_text("What stayed out, and why").click()
    expect(page.locator("details li", has_text="The blog is deployed")).to_contain_text("another project")
    expect(page.locator("details li", has_text="Jenkins")).to_contain_text("Inactive")


def test_the_view_follows_new_turns_until_a_conversation_is_chosen(visit, site, store):
    store.add(
        "The kiln fires at 1200 degrees.",
        "The ferry leaves at noon.",
        owner=store.project(site.home.workspace),
    )
    page = visit("context")
    shown = page.locator(".entries")
    expect(page.get_by_text("No conversation yet")).to_be_visible()
    first = site.chat("How hot is kiln firing?")
    expect(shown).to_contain_text("1200 degrees")
    site.chat("When does my ferry leave?")
    expect(shown).to_contain_text("at noon")
    pick(page, "Conversation", "How hot")
    expect(shown).to_contain_text("1200 degrees")
    site.chat("And what about that ferry?", first)
    expect(shown).to_contain_text("at noon")
    pick(page, "Turn", "How hot")
    expect(shown).to_contain_text("1200 degrees")
    pick(page, "Mode of this conversation", "Paused")
    expect(page.get_by_role("combobox", name="Mode of this conversation")).to_have_text("Paused")
    assert (mode_of(store.user_ledger, first), default_mode(store.user_ledger)) == ("pause", "read-write")

    pick(page, "Turn", "that ferry")
    site.chat("What was that about the kiln?", first)
    expect(page.get_by_text("Memory is paused for this turn")).to_be_visible()
    pick(page, "Mode of this conversation", "Default: Read and write")
    expect(page.get_by_role("combobox", name="Mode of this conversation")).to_contain_text("Default")
    assert known(store.user_ledger, first).mode is None


def test_a_picker_opens_although_the_view_changes_while_it_fetches_its_options(visit, site, store):
    store.do(record_skipped, Conversation("first"), "down")
    page, held = visit("context"), []
    page.route("**/api/conversations?", lambda route: held.append(route))
    with page.expect_request("**/api/conversations?"):
        press(page, "Conversation", "combobox")
    with page.expect_response(lambda answer: "/api/recall" in answer.url and "second" in answer.text()):
        store.do(record_skipped, Conversation("second"), "paused")
    held[0].continue_()
    expect(page.get_by_role("option")).to_have_count(2)


def test_conversations_and_turns_past_the_newest_fifty_can_be_chosen(visit, site, store):
    oldest = Conversation("oldest", site.home.workspace)
    store.do(record, oldest, store.do(gather, Prompt(oldest, "The very first prompt")), keep_query=True)
    for conversation in [oldest] * 55 + [Conversation(f"later-{n}") for n in range(55)]:
        store.do(record_skipped, conversation, "down")
    page = visit("context")
    for picker in "Conversation", "Turn":
        pick(page, picker, "Older…")
        expect(page.get_by_role("option")).to_have_count(56)
        page.get_by_role("option").last.click()
        if picker == "Conversation":
            expect(page.get_by_text("Memory was down, so nothing was recalled.")).to_be_visible()
    expect(page.get_by_text("0 entries injected")).to_be_visible()


def test_what_stayed_out_has_its_true_reason_and_says_when_no_search_is_possible(visit, site, store):
    store.add(
        *(f"I own a teapot from town number {n}, and it is " + "very " * 15 + "old." for n in range(16))
    )
    [doomed] = store.add("My laptop is called pebble.", state="trashed")
    session = site.chat("Refactor the invoice parser")
    page = visit("context")
    page.get_by_text("What stayed out, and why").click()
    expect(page.locator("details .badge").first).to_have_text("No room in the briefing’s budget")
    expect(page.locator("details")).not_to_contain_text("Evicted")
    site.chat("tea", session)
    expect(page.get_by_text("The prompt is too short to search.")).to_be_visible()

    site.chat("Rename the billing module", session)
    expect(page.get_by_text("The prompt is too short to search.")).to_have_count(0)
    store.do(erase, [store.find(doomed)])
    page.reload()
    page.get_by_text("What stayed out, and why").click()
    expect(page.get_by_text("no search for near misses is possible")).to_be_visible()
    expect(page.get_by_role("combobox", name="Conversation", exact=True)).to_contain_text("Refactor the")


def test_a_tried_prompt_gets_what_a_first_message_would_and_records_nothing(visit, site, store):
    session = site.chat_to_the_end("Remember that the project's telescope is a Dobsonian.")
    store.add("The telescope is on loan.", owner=session_owner(session))
    page = visit("context")
    trial = page.get_by_role("region", name="Try a prompt")
    expect(trial.get_by_role("combobox")).to_have_text(site.home.workspace.name)
    trial.get_by_role("textbox").fill("Which telescope does the project have?")
    page.keyboard.press("Enter")
    expect(trial.locator(".entries li", has_text="Matches the prompt")).to_contain_text(["Dobsonian"])
    expect(trial.locator(".entries")).not_to_contain_text("on loan")
    expect(trial).to_contain_text(f"in the project {site.home.workspace.name}")
    assert len(latest_recalls(store.context)) == 1

    store.run(set_mode, store.user_ledger, None, "pause")
    press(trial, "Try")
    expect(trial).to_contain_text("Memory is paused")
    expect(trial.locator(".entries")).to_have_count(0)


def test_today_and_the_costs_move_with_a_turn_without_a_reload(visit, site, store):
    store.add("My telescope is a Dobsonian.")
    page = visit("status")
    injections = page.locator(".counters .tile", has_text="Injections").locator("dd")
    expect(injections).to_have_text("0")
    expect(page.get_by_text("Running", exact=True)).to_be_visible()
    site.chat("Which telescope do I have?")
    expect(injections).to_have_text("1")
    counted = store.user_ledger.counted()
    cells = [f"≈{counted['injection_tokens']}", f"{counted['injection_bytes']} B"]
    expect(page.locator("tbody tr", has_text="Injection").locator("td")).to_have_text(2 * cells)
    expect(page.locator(".column").last.locator(".injection")).to_be_visible()
    expect(page.locator(".column .injection")).to_have_count(1)
    press(page, "Bytes")
    page.get_by_text("Figures by day").click()
    expect(page.locator("details tbody td").first).to_have_text(cells[1])


def test_the_default_mode_and_a_distillation_model_of_the_hosts_are_chosen(visit, site, store):
    site.web.start_session()
    route = wait_until(lambda: distil.routes(store.user_ledger), "the host's routes")[-1]
    page = visit("status")
    pick(page, "Default mode", "Read only")
    expect(page.get_by_role("combobox", name="Default mode")).to_have_text("Read only")
    assert default_mode(store.user_ledger) == "read-only"
    press(page, "Distillation model", "combobox")
    page.get_by_role("option").last.click()
    expect(page.get_by_text("tokens are left in today’s budget")).to_be_visible()
    assert distil.route(store.user_ledger, store.context.settings) == route
    pick(page, "Distillation model", re.compile("^Off$"))
    expect(page.get_by_role("combobox", name="Distillation model")).to_have_text("Off")
    assert distil.route(store.user_ledger, store.context.settings) is None


def test_what_distillation_spends_and_is_unsure_of_shows_without_a_reload(visit, site, store, monkeypatch):
    answer = json.dumps([{"text": "The team may adopt Rust.", "confidence": 0.6}])
    monkeypatch.setattr(
        site.home.model, "default", lambda asked: answer if "distil" in asked.system else "ok"
    )
    site.web.start_session()
    store.do(distil.choose, wait_until(lambda: distil.routes(store.user_ledger), "the host's routes")[-1])
    page = visit("status")
    spent = page.locator("tbody tr", has_text="Distillation").locator("td").first
    expect(spent).to_have_text("0")
    site.chat_to_the_end("Hmm, perhaps we move the parser to Rust?")
    site.chat("A new conversation ends the last one.")
    expect(page.locator("#tab-memories .count")).to_have_text("1")
    tokens = store.user_ledger.counted()["distillation_tokens"]
    assert tokens > 0
    expect(spent).to_have_text(str(tokens))
    left = store.context.settings.distill_daily_tokens - tokens
    expect(page.get_by_text(f"{left:,} tokens are left")).to_be_visible()
    expect(page.locator(".column .distillation")).to_have_count(1)
