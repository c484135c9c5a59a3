"""The searches that the ranking is fitted on, each with its candidates' signs and the right answer.

They use only the tuning split: LoCoMo's first five conversations, our own sets outside cases/held-out, and
the histories that the quality benchmark does not hold out.
"""

import random
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

import fake_server
from benchmarks.plugin.stage import scratch
from benchmarks.replay import histories, measures, plugin
from benchmarks.server.suites import (
    MORE_STATEMENT_SETS,
    MORE_TALK_SETS,
    STATEMENT_SETS,
    TALK_SETS,
    TOP_K,
    Suite,
    SuiteQuestion,
    cases,
    holds,
    locomo,
    read_lines,
    talk,
)
from dsh_neatmem.context import data_folder
from dsh_neatmem.model.block import inert
from dsh_neatmem.privacy.sanitize import query_text
from fake_server.search.query import Query, read_query
from fake_server.service import Service
from fake_server.store import erasure, filters, memories, messages
from fake_server.store.scopes import Owner
from rigs import wait_until

UNLABELLED = -1.0
_CHATS = 5
_MIXED_TURNS = 150


@dataclass
class KnownSearch:
    """`gold` is each candidate's share of the right answer. Without one, nothing should be recalled."""

    group: str
    query: Query
    texts: list[str]
    signs: dict[str, np.ndarray]
    gold: np.ndarray | None


class SceneStore:
    def __init__(self, service: Service) -> None:
        self._service = service
        self.settle()

    def settle(self) -> None:
        def is_settled() -> bool:
            search = self._service.stats("", False)["search"]
            return search["mode"] == "hybrid" and not search["unembedded"]

        wait_until(is_settled, "the vectors", 600)

    def converse(self, suite: Suite) -> None:
        for run, turns in groupby(suite.turns, lambda turn: turn.run):
            owner = Owner(suite.name, "", run)
            with self._service.database.write(durable=False) as db:
                messages.add(db, owner, None, [messages.Incoming("user", t.text, None, t.at) for t in turns])
            self._service.flush(owner)

    def note(self, user: str, texts: list[str]) -> None:
        """Store them as they are: with an arrow, as the assistant's episode, and else as the user's fact."""
        with self._service.database.write(durable=False) as db:
            for text in texts:
                kind, speaker = ("episode", "assistant") if "→" in text else ("fact", "user")
                memories.add(
                    db, memories.Draft(text, Owner(user, "", ""), {"kind": kind, "speaker": speaker})
                )
        self._service.embedder.await_new(len(texts))

    def drop_run(self, run: str) -> None:
        with self._service.database.write(durable=False) as db:
            for row in db.execute("SELECT * FROM memories WHERE run_id = ?", (run,)).fetchall():
                erasure.delete_memory(db, row)

    def ask(
        self, group: str, user: str, prompt: str, gold: Callable[[list[str]], list[float]] | None
    ) -> list[KnownSearch]:
        """The example, or none if the search has no candidate."""
        query = read_query(query_text(prompt))
        with self._service.database.read() as db:
            docs, signs = self._service.searcher.examine(db, query, filters.parse({"user_id": user}), TOP_K)
            text_of = dict(db.execute("SELECT doc, text FROM memories WHERE user_id = ?", (user,)))
        texts = [text_of[doc] for doc in docs]
        if not texts:
            return []
        return [KnownSearch(group, query, texts, signs, np.array(gold(texts)) if gold else None)]


@contextmanager
def opened(folder: Path) -> Iterator[SceneStore]:
    service = Service(folder, fake_server.DEFAULT_MODEL)
    try:
        yield SceneStore(service)
    finally:
        service.close()


def _evidence(wanted: list[str], shows: Callable[[str, str], bool]) -> Callable[[list[str]], list[float]]:
    """Each wanted text's share is split between the candidates that show it."""

    def gold(texts: list[str]) -> list[float]:
        showing = np.array([[shows(text, each) for text in texts] for each in wanted], float)
        return list((showing / showing.sum(axis=1, keepdims=True).clip(1)).mean(axis=0))

    return gold


def _everyday_suites() -> Iterator[tuple[str, Suite]]:
    """Each of our sets alone, among a long chat, with long prompts, and in stores of a few memories."""
    draw, chats = random.Random(1), locomo(held_out=False)[:_CHATS]
    yield from (("locomo", chat) for chat in chats)
    for name in (*TALK_SETS, *MORE_TALK_SETS):
        yield name, talk(name, held_out=False)
    for name in (*STATEMENT_SETS, *MORE_STATEMENT_SETS):
        own = cases(name, held_out=False)

        def padded(text: str, own: Suite = own) -> str:
            return " ".join(draw.sample([text, *draw.sample(own.unrelated, 2)], 3))

        yield name, own
        yield (
            "mixed",
            Suite(f"{name} mixed", own.turns + chats[1].turns[:_MIXED_TURNS], own.questions, own.unrelated),
        )
        long = [SuiteQuestion(padded(question.text), question.evidence) for question in own.questions]
        yield "long", Suite(f"{name} long", own.turns, long, list(map(padded, own.unrelated)))
        for number, question in enumerate(own.questions):
            turns = [turn for turn in own.turns if turn.text in question.evidence]
            turns += draw.sample([turn for turn in own.turns if turn not in turns], draw.choice([0, 0, 2, 6]))
            yield "small", Suite(f"{name} {number}", turns, [question], draw.sample(own.unrelated, 8))


def everyday(folder: Path) -> Iterator[KnownSearch]:
    """Personal talk and single statements. What `folder` has already is not extracted again."""
    suites = list(_everyday_suites())
    with opened(folder) as store:
        for _, suite in suites:
            store.converse(suite)
        store.settle()
        for group, suite in suites:
            for question in suite.questions:
                yield from store.ask(
                    group, suite.name, question.text, _evidence(list(question.evidence), holds)
                )
            for prompt in suite.unrelated:
                yield from store.ask(group, suite.name, prompt, None)


def _other_prompts(real: list[histories.History], language: str, but: str = "") -> list[str]:
    others = [each for each in real if each.language == language and each.name != but]
    return read_lines(f"coding.{language}") + [each.user for other in others for each in other.exchanges]


def _real_histories(data: Path) -> list[histories.History]:
    return [each for each in histories.load(data, "conversations") if not each.is_held_out]


def written_projects(folder: Path, data: Path) -> Iterator[KnownSearch]:
    """Model-written memories of a project, with the prompts that they help and other projects' prompts."""
    is_filled = folder.exists()
    with opened(folder) as store:
        for language in ("en", "zh"):
            name = f"project.{language}"
            pairs = [line.split(" | ") for line in read_lines(name)]
            if not is_filled:
                store.note(name, [memory for memory, _ in pairs])
            store.settle()
            for memory, prompt in pairs:
                yield from store.ask(name, name, prompt, _evidence([memory], str.__eq__))
            for prompt in _other_prompts(_real_histories(data), language):
                yield from store.ask(name, name, prompt, None)


@contextmanager
def _replayed(stores: Path, history: histories.History) -> Iterator[SceneStore]:
    """A copy of the store that the history leaves."""
    with plugin.in_process(stores, {"server": "bundled"}, history):
        pass
    with scratch() as folder:
        shutil.copytree(data_folder(stores / history.name / "home"), folder / "store")
        with opened(folder / "store") as store:
            yield store


def _labelled(prompt: str, labels: dict[str, str]) -> Callable[[list[str]], list[float]]:
    worth = {"helps": 1.0, "distracts": 0.0, "misleads": 0.0, None: UNLABELLED}
    return lambda texts: [worth[labels.get(measures.label_key(prompt, inert(text)))] for text in texts]


def work(stores: Path, data: Path) -> Iterator[KnownSearch]:
    """Histories of work, replayed through the plugin."""
    real, labels = _real_histories(data), measures.read_labels()
    for history in real:
        with _replayed(stores, history) as store:
            for prompt in _other_prompts(real, history.language, but=history.name):
                yield from store.ask(f"stray.{history.language}", history.name, prompt, None)
            # Going backwards, each prompt meets what the conversations before its own had left.
            for number, exchanges in reversed(list(enumerate(history.conversations))):
                store.drop_run(history.conversation_id(number))
                for prompt in dict.fromkeys(exchange.user for exchange in exchanges):
                    yield from store.ask("later", history.name, prompt, _labelled(prompt, labels))
    for history in histories.load(data, "beam"):
        if not history.is_held_out:
            test = measures.EvidenceTest(history)
            with _replayed(stores, history) as store:
                for task in history.tasks:
                    yield from store.ask(
                        "beam", history.name, task["prompt"], _evidence(task["evidence"], test.shows)
                    )
