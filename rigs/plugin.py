"""The plugin's Python side in this process, for the many cases that need no host."""

import contextlib
import io
import json
import sys
import time
import uuid
from unittest import mock

import anyio

from dsh_neatmem import cli
from dsh_neatmem.capture import delivery, intake
from dsh_neatmem.capture.flush import flush_conversations
from dsh_neatmem.capture.turns import Said, Turn
from dsh_neatmem.commands.call import Call
from dsh_neatmem.config import load_settings
from dsh_neatmem.context import open_context
from dsh_neatmem.curation.reconcile import reconcile
from dsh_neatmem.history import records
from dsh_neatmem.ledger.conversations import Conversation
from dsh_neatmem.recall import audit
from dsh_neatmem.recall.gather import Prompt, gather
from dsh_neatmem.tools.run import run_tool
from dsh_neatmem.tools.specs import parse_call
from dsh_neatmem.worker.commands import answer_slash_command


def new_user():
    """Tests share one NeatMem, so each has a user of its own."""
    return f"user-{uuid.uuid4().hex[:8]}"


def user(text, at=None, **details):
    return Said("user", text, at or time.time(), str(uuid.uuid4()), **details)


def assistant(text, at=None):
    return Said("assistant", text, at or time.time(), str(uuid.uuid4()))


class Failed(Exception):
    """A command exited non-zero; the message is what it printed."""


class Plugin:
    """`server` is "bundled" or a URL. `env` holds its variables, and `folder` is the present project."""

    def __init__(self, root, server, user=None):
        self.home, self.folder = root / "home", root / "shop"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.env = {"DSH_HOME": str(self.home), "DSH_NEATMEM_USER_ID": user or new_user()}
        self.env |= {"DSH_NEATMEM_SERVER" if server == "bundled" else "DSH_NEATMEM_BASE_URL": server}
        self.env |= {"DSH_NEATMEM_EMBEDDING_MODEL": "none"}
        self.lowered_priority_by = []

    def shell(self, *words):
        """Run `dsh-neatmem` and return what it printed."""
        printed = io.StringIO()
        with (
            mock.patch.dict("os.environ", self.env),
            mock.patch.object(sys, "argv", ["dsh-neatmem", *map(str, words)]),
            mock.patch(
                "os.nice", self.lowered_priority_by.append, create=True
            ),  # it would outlast the command
            contextlib.chdir(self.folder),
            contextlib.redirect_stdout(printed),
            contextlib.redirect_stderr(printed),
        ):
            if cli.main():
                raise Failed(printed.getvalue())
        return printed.getvalue()

    def slash(self, line, session="s1"):
        """Run `/memory LINE` in a conversation and return its text."""

        async def work(context):
            async def opened():
                return context

            call = Call(self.home, self.folder, lambda: context.settings, opened, session=session)
            return await answer_slash_command(call, line)

        answer = self.run(work)
        if answer["kind"] == "error":
            raise Failed(answer["text"])
        return answer["text"]

    def json(self, *words):
        return json.loads(self.shell(*words, "--json"))

    def remember(self, text, *options):
        return self.json("remember", text, *options)["id"]

    def memories(self, state="active"):
        return self.json("list", "--state", state, "--limit", 1000)["memories"]

    def texts(self, state="active"):
        return sorted(memory["text"] for memory in self.memories(state))

    def id_of(self, text, state="active"):
        [found] = [memory["id"] for memory in self.memories(state) if memory["text"] == text]
        return found

    def run(self, work):
        """Await `work(context)`."""

        async def opened():
            async with open_context(self.home, load_settings(env=self.env)) as context:
                return await work(context)

        return anyio.run(opened)

    def queue(self, *texts, session="s1", reply=None, at=None, recalled=(), distil=False):
        """End one turn for each text."""

        def turns():
            for text in texts:
                said = [user(text, at), *([assistant(reply, at)] if reply else [])]
                yield Turn(Conversation(session, self.folder), said, list(recalled))

        self.take_in(turns(), distil=distil)

    def turn(self, *messages, session="s1", parent=None, **details):
        """End one turn, and return it as a PreparedTurn. `details` are fields of `Turn`."""
        conversation = Conversation(session, self.folder, parent, time.time())
        return self.take_in([Turn(conversation, list(messages), **details)])[0]

    def take_in(self, turns, *, distil=False):
        """What the worker does with each turn that the bridge hands over."""

        async def work(context):
            await context.visit(self.folder)
            taken = []
            for turn in turns:
                prepared = await intake.enqueue(context.user_ledger, context.settings, turn, distil=distil)
                if prepared and prepared.is_kept:
                    await records.note_turn(context, prepared)
                taken.append(prepared)
            return taken

        return self.run(work)

    def deliver(self, *, flush=True):
        async def work(context):
            await delivery.deliver(context)
            if flush:
                await flush_conversations(context)
                await reconcile(context)

        self.run(work)

    def say(self, *texts, **options):
        self.queue(*texts, **options)
        self.deliver()

    def queued(self):
        return [message["text"] for message in self.json("outbox", "list", "--limit", 10_000)["messages"]]

    def recall(self, text, session="later"):
        """The block that the first turn of a conversation gets."""

        async def work(context):
            conversation = Conversation(session, self.folder)
            recall = await gather(context, Prompt(conversation, text))
            await audit.record(context, conversation, recall, keep_query=True)
            return recall.decision.text

        return self.run(work)

    def tool(self, name, session="s1", **arguments):
        conversation = Conversation(session, self.folder)
        return self.run(lambda context: run_tool(context, conversation, parse_call(name, arguments)))

    def files_holding(self, text):
        files = (path for path in self.home.rglob("*") if path.is_file())
        return [path.name for path in files if text.encode() in path.read_bytes()]
