"""The Context and Runtime status views, on real turns of the real `dsh web`."""

import re

from playwright.sync_api import expect

from dsh_neatmem.curation import distil
from dsh_neatmem.ledger.conversations import default_mode, mode_of
from dsh_neatmem.recall.audit import latest_recalls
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


def test_a_tried_prompt_shows_what_it_would_recall_and_records_nothing(visit, store):
    store.add("My telescope is a Dobsonian.")
    page = visit("context")
    trial = page.get_by_role("region", name="Try a prompt")
    trial.get_by_role("textbox").fill("Which telescope do I have?")
    page.keyboard.press("Enter")
    expect(trial.locator(".entries li", has_text="Dobsonian")).to_contain_text("Matches the prompt")
    assert latest_recalls(store.context) == []
    assert "injections" not in store.user_ledger.counted()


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
