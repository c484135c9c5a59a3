"""Comparing what was said in a host with what a server holds."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

import httpx

from benchmarks.plugin.stage import USER_ID, post

FAULTS = ("lost", "doubled", "out of order", "wrong time", "never said")
_PAGE = 1000
_ROUNDING_S = 0.001


@dataclass(frozen=True)
class Said:
    speaker: int  # whose conversations follow one another, so that their order is known
    session: str
    role: str
    text: str
    earliest: float
    latest: float  # equal to `earliest` where the host reported the time
    counts: bool = True  # False if the host was killed before the turn's end: it may arrive, once


def held_messages(http: httpx.Client) -> list[dict[str, Any]]:
    """In the order in which the server took them."""
    held: list[dict[str, Any]] = []
    query = {"user_id": USER_ID, "order": "asc", "limit": _PAGE}
    while page := post(http, "/v1/messages/query/", **query, offset=len(held))["messages"]:
        held += page
    return held


def held_in_store(folder: Path) -> list[dict[str, Any]]:
    """Like `held_messages`, for the bundled server, which lists only the messages whose text it has kept."""
    sql = "SELECT message_id, agent_id, run_id, role, event_at FROM whole_messages ORDER BY seq"
    with closing(sqlite3.connect(folder / "server.sqlite")) as store:
        store.row_factory = sqlite3.Row
        return [dict(row) for row in store.execute(sql)]


def with_texts(http: httpx.Client, said: Sequence[Said], held: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The bundled server knows a message again by its digest, and answers with the id that it gave it.

    So all that was said is sent again, which tells what each held message said.
    """
    texts = {}
    for agent, run in {(each["agent_id"], each["run_id"]) for each in held}:
        times_said = Counter((each.role, each.text) for each in said if each.session == run)
        again = [
            {"role": role, "content": text + _repeat_mark(repeat)}
            for (role, text), times in times_said.items()
            for repeat in range(times + 1)  # one more, so that a double is known as one
        ]
        reply = post(http, "/v1/messages/add/", user_id=USER_ID, agent_id=agent, run_id=run, messages=again)
        for message, result in zip(again, reply["results"], strict=True):
            texts[result["message_id"]] = message["content"]
    return [each | {"content": texts.get(each["message_id"], "")} for each in held]


def _repeat_mark(repeat: int) -> str:
    """The whitespace by which the plugin sets apart something said again: its number, in binary."""
    return f"{repeat:b}".replace("0", " ").replace("1", "\t") if repeat else ""


def unextracted(http: httpx.Client, held: Iterable[dict[str, Any]]) -> int:
    threads = {(each["agent_id"], each["run_id"]) for each in held}
    return sum(
        post(http, "/v1/messages/next-batch/", user_id=USER_ID, agent_id=agent, run_id=run)["pending_count"]
        for agent, run in threads
    )


def compare(said: Sequence[Said], held: Iterable[dict[str, Any]]) -> list[tuple[str, object]]:
    """Each fault, as one of FAULTS with the message that it concerns. Equal texts are told apart by time."""
    alike: dict[tuple[str, str, str], list[int]] = defaultdict(list)
    for number, each in enumerate(said):
        alike[each.session, each.role, each.text].append(number)
    faults: list[tuple[str, object]] = []
    arrived: Counter[int] = Counter()
    for message in held:
        numbers = alike[message["run_id"], message["role"], message["content"].rstrip()]
        at = datetime.fromisoformat(message["event_at"]).timestamp() if message["event_at"] else 0
        on_time = [n for n in numbers if said[n].earliest - _ROUNDING_S <= at <= said[n].latest + _ROUNDING_S]
        number = min(on_time or numbers, key=lambda n: arrived[n], default=None)
        if number is None:
            faults.append(("never said", message))
            continue
        if arrived[number] or not on_time:
            faults.append(("doubled" if arrived[number] else "wrong time", message))
        arrived[number] += 1
    faults += [("lost", each) for number, each in enumerate(said) if each.counts and not arrived[number]]
    for speaker in {each.speaker for each in said}:
        order = [number for number in arrived if said[number].speaker == speaker]
        faults += [("out of order", said[later]) for first, later in pairwise(order) if later < first]
    return faults
