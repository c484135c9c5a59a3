"""A `dsh web` with the plugin, a browser, and a second way into the same memory, as a shell would have."""

import json
import os
import re
import subprocess
import time
import uuid
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import psutil
import pytest
from anyio.from_thread import start_blocking_portal
from playwright.sync_api import expect, sync_playwright

import rigs.guard.sitecustomize as guard
from dsh_neatmem.capture import catch_up
from dsh_neatmem.capture.intake import enqueue
from dsh_neatmem.capture.turns import Said, Turn
from dsh_neatmem.config import load_settings
from dsh_neatmem.context import open_context
from dsh_neatmem.curation import catalog
from dsh_neatmem.curation.entries import new_record
from dsh_neatmem.curation.sync import syncing
from dsh_neatmem.dsh.profile import PATCH_FILE, ROW_ID
from dsh_neatmem.instructions import Instructions
from dsh_neatmem.ledger import notes, records
from dsh_neatmem.ledger.conversations import Conversation
from dsh_neatmem.model.scopes import USER, View
from dsh_neatmem.recall.audit import recalls_of
from rigs import stop, wait_until
from rigs.browser import QUIET, chromium_path
from rigs.host import CLI, Home, Web
from rigs.scripted_model import ScriptedModel

EVERYTHING = View(everything=True)
PATIENCE_MS = 30_000
_WIPED_TABLES = (
    "memories",
    "conflicts",
    "holds",
    "recalls",
    "conversations",
    "conversation_records",
    "counters",
)


class SameMemory:
    """The operations, called in a thread: Playwright has this one's event loop."""

    def __init__(self, portal, context):
        self._portal, self.context, self.user_ledger = portal, context, context.user_ledger
        self.instructions = Instructions(context.home)

    def run(self, operation, *arguments, **options):
        return self._portal.call(partial(operation, *arguments, **options))

    def do(self, operation, *arguments, **options):
        return self.run(operation, self.context, *arguments, **options)

    def add(self, *texts, owner=USER, source="conversation", at=None, speaker="user", **fields):
        """Returns the ids."""
        records = [
            replace(new_record(text, owner, source, at=at), speaker=speaker, **fields) for text in texts
        ]
        if fields.get("state", "active") != "active":
            records = [replace(record, id=str(uuid.uuid4())) for record in records]

        async def put():
            async with syncing(self.context) as writer:
                for record in records:
                    writer.put(record)
            return [writer.named.get(record.id, record.id) for record in records]

        return self.run(put)

    def say(self, text):
        """A turn that the server extracts, with no host."""
        turn = Turn(Conversation("said"), [Said("user", text, time.time(), str(uuid.uuid4()))])
        self.run(enqueue, self.user_ledger, self.context.settings, turn)
        assert self.do(catch_up, PATIENCE_MS / 1000)

    def entries(self, state="active"):
        return self.do(catalog.every, catalog.Where(EVERYTHING, state))

    def texts(self, state="active"):
        return sorted(entry.record.text for entry in self.entries(state))

    def find(self, memory_id):
        return self.do(catalog.find, EVERYTHING, [memory_id])[0]

    def project(self, folder):
        folder.mkdir(exist_ok=True)
        return self.context.view(folder).project[0]

    def wipe(self):
        """Empty the memory under a running host, which is much quicker than starting another."""
        self.do(catch_up)
        self.run(self.context.client.delete_all)
        ledger = self.context.ledger
        for [table] in ledger.rows("SELECT name FROM sqlite_schema WHERE type = 'table'"):
            if table in _WIPED_TABLES:
                self.run(ledger.execute, f"DELETE FROM {table}")
        self.run(ledger.execute, "DELETE FROM notes WHERE key IN ('mode', 'distil route')")
        self.run(self.user_ledger.save_note, notes.CHANGED, time.time_ns())
        for path in self.instructions.path.parent.glob("memory.json*"):
            path.unlink()


@contextmanager
def open_store(home, server="bundled", model="none", **config):
    row = {"server": "bundled"} if server == "bundled" else {"baseUrl": server}
    settings = load_settings(row | {"embeddingModel": model} | config, env={})
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(open_context(home.path, settings)) as context,
    ):
        yield SameMemory(portal, context)


@dataclass
class Site:
    home: Home
    web: Web
    store: SameMemory

    def post(self, path, **body):
        """A write, as the page makes it."""
        return self.web.http.post(f"/nexus/api/{path}", json=body, headers={"Origin": self.web.url})

    def chat(self, text, session=None, cwd=None):
        """One turn, until its recall is on record. Returns the conversation."""
        session = session or self.web.start_session(cwd)
        before = recalls_of(self.store.context, session, 1)
        self.web.prompt(session, text)
        wait_until(lambda: recalls_of(self.store.context, session, 1) != before, "the turn's recall")
        return session

    def chat_to_the_end(self, text, cwd=None):
        """A new conversation's first turn, until it has been captured."""
        session = self.chat(text, cwd=cwd)
        wait_until(lambda: records.of_session(self.store.user_ledger, session), "the turn's capture")
        return session


@contextmanager
def open_site(root, server="bundled", model="none", rows=(), address="127.0.0.1", **config):
    """`config` is the plugin's, and `rows` patch the host's own plugins.

    It outlives a test, so it cannot lean on the `isolated` fixture for its environment.
    """
    with ExitStack() as stack:
        home = Home(root, stack.enter_context(ScriptedModel()))
        home.env |= {"DSH_NEATMEM_EMBEDDING_MODEL": model, "PYTHONPATH": str(Path(guard.__file__).parent)}
        home.env |= {"CLAUDE_CONFIG_DIR": str(root / "claude"), "CODEX_HOME": str(root / "codex")}
        home.env["TEST_GUARD_LOG"] = str(attempts := root / "default-port.log")
        with pytest.MonkeyPatch.context() as patch:
            for name in [name for name in os.environ if name.upper().startswith(("DSH_", "DEEPSEEK_"))]:
                patch.delenv(name)
            patch.setenv("DSH_NEATMEM_EMBEDDING_MODEL", model)
            home.install(server, profile="web")
            patches = json.dumps([{"id": ROW_ID, "config": config}, *rows])
            (home.path / "profiles" / "web" / PATCH_FILE).write_text(patches, encoding="utf-8")
            web = stack.enter_context(home.web(address=address))
        site = Site(home, web, stack.enter_context(open_store(home, server, model)))
        wait_until(lambda: web.http.get("/nexus").status_code in (200, 403), "the panel")
        yield site
    assert not attempts.exists()


@contextmanager
def standalone(home, *arguments):
    """A running `dsh-neatmem panel`: its process, and the address that it printed."""
    options = {"env": os.environ | home.env, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([CLI, "panel", *arguments], encoding="utf-8", **options) as child:
        try:
            printed = re.search(r"http://\S+", child.stdout.readline())
            assert printed, child.stderr.read()
            yield child, printed[0]
        finally:
            stop(child)


@contextmanager
def open_browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)


def new_page(browser, web=None, *, width=564, height=720, locale="en-US", **options):
    """A window of its own, logged in to `web` if that is given."""
    context = browser.new_context(viewport={"width": width, "height": height}, locale=locale, **options)
    context.set_default_timeout(PATIENCE_MS)
    if web:
        context.add_cookies([{"name": k, "value": v, "url": web.url} for k, v in web.http.cookies.items()])
    return context.new_page()


def open_host_page(page, web, *, conversation=None, is_first_visit=True):
    """Load the host's own page, and open the conversation with that title."""
    page.goto(web.url, timeout=4 * PATIENCE_MS)
    if is_first_visit:  # the host shows a notice once, when its 13 MB of scripts have loaded
        page.get_by_role("button", name=re.compile("^(Continue|继续)$")).click(timeout=4 * PATIENCE_MS)
    if conversation:
        folder = page.get_by_role("treeitem").first
        if folder.get_attribute("aria-expanded") != "true":
            folder.click()
        page.get_by_role("treeitem", name=conversation).click()


def open_settings(page, entry):
    """Click through the host's own page to one of our entries. Returns the frame in it."""
    page.get_by_role("button", name=re.compile("Account menu|账号菜单")).click()
    page.get_by_role("menuitem", name=re.compile("Settings|设置")).click()
    return open_entry(page, entry)


def open_entry(page, entry):
    page.get_by_role("dialog").get_by_role("button", name=entry, exact=True).click()
    return page.frame_locator(f'iframe[title="{entry}"]')


def press(where, name, role="button"):
    where.get_by_role(role, name=name, exact=True).click()


def pick(where, picker, option):
    press(where, picker, "combobox")
    where.get_by_role("option", name=option).click()


def _command_line(process):
    try:
        return process.cmdline()
    except psutil.NoSuchProcess:
        return []


def panel_processes(web):
    children = psutil.Process(web.pid).children(recursive=True)
    return [child for child in children if "dsh_neatmem.panel" in _command_line(child)]
