"""`dsh-neatmem panel` on other servers, and when a server, the ledger or the panel itself is away."""

import re
import uuid

from playwright.sync_api import expect

from dsh_neatmem.ledger.conversations import Conversation
from dsh_neatmem.recall import audit
from dsh_neatmem.recall.gather import Prompt, gather
from rigs import stop
from rigs.panel import open_store, press, standalone

TEA, BIKE = "I drink oolong tea.", "I ride a bike to work."


def test_with_the_server_down_the_page_says_what_to_do_and_recovers_by_itself(home2, reference, window):
    home2.install(reference.url, profile="web")
    with open_store(home2, reference.url) as store, standalone(home2) as (child, address):
        store.add(TEA)
        store.add(BIKE, state="archived")
        chat = Conversation("chat", home2.workspace)
        store.do(audit.record, chat, store.do(gather, Prompt(chat, "Which tea?")), keep_query=True)
        reference.kill()
        page = window()
        page.goto(f"{address}#context")
        expect(page.locator(".notice.bad")).to_contain_text(re.compile("server is down.*Start it"))
        expect(page.get_by_text("1 entry injected")).to_be_visible()
        page.get_by_text("What stayed out, and why").click()
        expect(page.get_by_text("No search for near misses is possible")).to_be_visible()
        press(page, "Clean-up", "tab")
        page.get_by_role("checkbox", name="Select all shown").check()
        press(page, "Restore")
        expect(page.locator(".toast")).to_contain_text("The change is saved")
        press(page, "Memories", "tab")
        expect(page.get_by_text("This needs the memory server")).to_be_visible()

        reference.start()
        expect(page.locator(".memories .text")).to_have_text([BIKE, TEA])
        expect(page.locator(".notice.bad")).to_have_count(0)
        expect(page.locator(".toast")).to_have_count(0)
        stop(child)
        expect(page.locator(".notice.bad")).to_contain_text("The panel cannot be reached. Start DSH")


def test_a_hung_server_holds_back_nothing_that_the_ledger_knows_and_failing_searches_are_named(
    home2, reference, window
):
    home2.install(reference.url, profile="web")
    with open_store(home2, reference.url) as store, standalone(home2) as (_, address):
        store.add(TEA)
        chat = Conversation("chat", home2.workspace)
        store.do(audit.record, chat, store.do(gather, Prompt(chat, "Which tea?")), keep_query=True)
        reference.fault("hang")
        page = window()
        held = []  # Until these go on, the page has had no word of the server.
        page.route("**/api/server?", lambda route: held.append(route))
        page.goto(f"{address}#context")
        expect(page.get_by_text("1 entry injected")).to_be_visible()
        press(page, "Status", "tab")
        expect(page.get_by_role("heading", name="Cost")).to_be_visible()
        expect(page.get_by_text("Asking…")).to_be_visible()
        page.unroute("**/api/server?")
        page.reload()
        expect(page.locator(".notice.bad")).to_contain_text("It gave no answer in 3 s.")

        reference.fault("error", path="/v2/memories/search/")
        expect(page.locator(".notice.bad")).to_contain_text(re.compile("its searches fail.*500"))
        expect(page.get_by_text("Searches fail", exact=True)).to_be_visible()
        reference.fault(None)
        expect(page.get_by_text("Running", exact=True)).to_be_visible()


def test_instructions_work_without_a_ledger_and_memory_returns_once_it_is_mended(home2, window):
    home2.install(profile="web")
    ledger = home2.path / "neatmem" / "ledger.sqlite"
    ledger.parent.mkdir(exist_ok=True)
    ledger.write_bytes(b"not a database" * 100)
    with standalone(home2) as (_, address):
        page = window()
        page.goto(address)
        expect(page.locator(".notice.bad")).to_contain_text(re.compile("is damaged.*Instructions still work"))
        press(page, "Instructions", "tab")
        expect(page.get_by_text("No instructions yet")).to_be_visible()
        home2.cli("instructions", "add", "Answer in short sentences.")
        expect(page.locator(".entries")).to_contain_text("Answer in short sentences.")
        ledger.unlink()
        press(page, "Memories", "tab")
        expect(page.get_by_text("Nothing is remembered yet")).to_be_visible()


def test_on_neatmem_every_view_works_and_unreported_costs_are_unknown(home2, neatmem, window):
    home2.install(neatmem.url, profile="web")
    user = uuid.uuid4().hex
    home2.configure(profile="web", userId=user)
    with open_store(home2, neatmem.url, userId=user) as store, standalone(home2) as (_, address):
        page = window()
        page.goto(address)
        briefing, box = page.get_by_role("region", name="Briefing"), page.get_by_role("dialog")
        for text in TEA, "Always answer in English.":
            press(page, "Add a memory")
            box.get_by_label("Text").fill(text)
            press(box, "Save")
            expect(box).to_have_count(0)
        expect(briefing).to_contain_text("Your rules for all projectsAlways answer in English.")
        press(briefing, "Not a rule")
        expect(briefing).not_to_contain_text("Your rules")
        press(page, "Undo")
        expect(briefing).to_contain_text("Your rules")

        press(page, "Context", "tab")
        page.get_by_role("textbox", name="Try a prompt").fill("Which tea do I drink?")
        press(page, "Try")
        expect(page.locator(".entries")).to_contain_text("oolong")
        press(page, "Clean-up", "tab")
        press(page, "Look for junk")
        expect(page.get_by_text("No junk found.")).to_be_visible()
        press(page, "Memories", "tab")
        page.get_by_role("searchbox").fill("Engl")
        press(page, "Always answer in English.")
        press(box, "Move to trash")
        expect(page.get_by_text("Moved 1 memory to the trash.")).to_be_visible()

        for text in "port = 22", "port = 2200":  # NeatMem writes the second over the first
            store.say(text)
        page.get_by_role("button", name=re.compile("^To review")).click()
        expect(page.locator(".conflict mark")).to_have_text(["22", "2200"])
        press(page, "Keep old")
        expect(page.locator(".conflict")).to_have_count(0)
        assert store.texts() == [TEA, "port = 22"]
        press(page, "Status", "tab")
        expect(page.get_by_text("Running", exact=True)).to_be_visible()
        expect(page.locator("tbody tr", has_text="Encoding").locator("td")).to_have_text(4 * ["unknown"])
