"""The plugin at its default config: in this process for speed, or in the real host."""

import json
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from anyio.from_thread import BlockingPortal, start_blocking_portal

from benchmarks.replay.added import Added
from benchmarks.replay.histories import History, PastExchange
from dsh_neatmem.capture import delivery, intake
from dsh_neatmem.capture.flush import flush_conversations
from dsh_neatmem.capture.turns import Said, Turn
from dsh_neatmem.config import load_settings
from dsh_neatmem.context import Context, open_context
from dsh_neatmem.curation.reconcile import reconcile
from dsh_neatmem.history import records
from dsh_neatmem.ledger.conversations import Conversation
from dsh_neatmem.recall.gather import Prompt, gather
from rigs import wait_until
from rigs.host import Home, Host, recalls
from rigs.scripted_model import ScriptedModel, ToolCall

_SETTLE_S = 300


class PluginInProcess:
    """Capture and recall as the worker calls them, without the host and its pipe."""

    def __init__(self, portal: BlockingPortal, context: Context, project: Path) -> None:
        self._portal, self._context, self._project = portal, context, project

    def replay(self, history: History) -> None:
        self._portal.call(self._context.visit, self._project)
        for number, exchanges in enumerate(history.conversations):
            self._portal.call(self._converse, history.conversation_id(number), exchanges)

    def settle(self) -> None:
        """Wait until the bundled server has its models, and a vector for every memory."""
        if self._context.settings.server == "bundled":
            wait_until(lambda: self._portal.call(self._is_settled), "the vectors", _SETTLE_S, 0.2)

    def added_to(self, prompt: str) -> Added:
        conversation = Conversation(str(uuid.uuid4()), self._project)
        recall = self._portal.call(gather, self._context, Prompt(conversation, prompt))
        return Added.from_block(recall.decision.text)

    def memories(self) -> list[str]:
        return self._portal.call(self._memories)

    async def _converse(self, conversation_id: str, exchanges: list[PastExchange]) -> None:
        context, conversation = self._context, Conversation(conversation_id, self._project)
        for exchange in exchanges:
            said = [Said("user", exchange.user, time.time(), str(uuid.uuid4()))]
            said += [Said("assistant", text, time.time()) for text in exchange.assistant]
            prepared = await intake.enqueue(context.user_ledger, context.settings, Turn(conversation, said))
            if prepared and prepared.is_kept:
                await records.note_turn(context, prepared)
        await delivery.deliver(context)
        await flush_conversations(context)
        await reconcile(context)

    async def _is_settled(self) -> bool:
        stats = await self._context.client.stats()
        search = stats["search"]
        has_vectors = not search["model"] or (search["mode"] == "hybrid" and not search["unembedded"])
        return has_vectors and not stats["uncompared"]

    async def _memories(self) -> list[str]:
        lines = []
        async for memory in self._context.client.memories():
            metadata = memory.metadata
            tags = [memory.agent_id.partition(":")[0], metadata.get("kind"), metadata.get("speaker")]
            if metadata.get("outdated_by"):
                tags.append("earlier")
            lines.append(f"[{' '.join(filter(None, tags))}] {memory.text!r}")
        return lines[::-1]


@contextmanager
def _opened(root: Path, config: dict) -> Iterator[PluginInProcess]:
    project = root / "workspace"
    project.mkdir(parents=True, exist_ok=True)
    opening = open_context(root / "home", load_settings(config, env={}))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(opening) as context:
        yield PluginInProcess(portal, context, project)


@contextmanager
def in_process(stores: Path, config: dict, history: History) -> Iterator[PluginInProcess]:
    """A store that an earlier run left whole in `stores` is used again."""
    root = stores / history.name
    replayed = root / "replayed"
    if not replayed.exists():
        shutil.rmtree(root, ignore_errors=True)
    # NeatMem serves every history of a run, so each has a user of its own.
    with _opened(root, config | {"userId": history.name}) as plugin:
        plugin.settle()
        if not replayed.exists():
            plugin.replay(history)
            plugin.settle()
            replayed.touch()
        yield plugin


class PluginInHost:
    def __init__(self, home: Home, host: Host) -> None:
        self._home, self._host = home, host

    def added_to(self, prompt: str) -> Added:
        return Added.from_block("\n".join(recalls(self._host.run(prompt))))

    def memories(self) -> list[str]:
        listed = json.loads(self._home.cli("list", "--json", "--limit", 100_000).stdout)["memories"]
        return [f"[{each['kind']} {each['speaker']}] {each['text']!r}" for each in reversed(listed)]


def _replay_in_host(home: Home, history: History) -> None:
    with home.open() as host:
        for exchanges in history.conversations:
            session = host.start_session()
            for exchange in exchanges:
                *narration, answer = exchange.assistant or ("ok",)
                home.model.script += [ToolCall("glob", {"pattern": "*.md"}, text) for text in narration]
                home.model.script.append(answer)
                session.run(exchange.user)
                home.model.requests.clear()


@contextmanager
def in_host(stores: Path, config: dict, history: History) -> Iterator[PluginInHost]:
    root = stores / f"{history.name}-host"
    shutil.rmtree(root, ignore_errors=True)
    with ScriptedModel() as model:
        home = Home(root, model)
        home.install()
        home.configure(**config)
        _replay_in_host(home, history)
        with _opened(root, config) as plugin:
            plugin.settle()
        home.configure(**config, captureEnabled=False)
        with home.open() as host:
            yield PluginInHost(home, host)
