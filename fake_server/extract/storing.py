"""Stores the reading of one exchange: adds what is new, counts what is repeated, and marks a wrong guess."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field

from dsh_neatmem.text.similar import same_claim
from fake_server import clock
from fake_server.extract.exchange import ASSISTANT, USER, Statement, Verdict
from fake_server.store import links, memories, messages, rivals, sources
from fake_server.store.exchanges import StoredExchange
from fake_server.store.memories import Draft, Json
from fake_server.store.scopes import Owner, find_scope

_LASTING = ("rule", "fact")


@dataclass
class Findings:
    """What an exchange gave, worked out before the store is locked."""

    statements: list[Statement] = field(default_factory=list)
    echoed_ids: list[str] = field(default_factory=list)  # memories that the reply only said again
    rejects_previous: bool = False


def filing(judged: Statement | Verdict) -> Json:
    """The metadata that says what a memory is."""
    metadata: Json = {"kind": judged.kind, "speaker": judged.speaker}
    if judged.kind == "rule":
        metadata["strength"] = round(judged.strength, 2)
    if judged.expires_at:
        metadata["expires_at"] = judged.expires_at.isoformat()
    return metadata


def store(
    db: sqlite3.Connection, exchange: StoredExchange, findings: Findings, metadata: Json
) -> list[sqlite3.Row]:
    """Returns the new memories. `metadata` is laid over that of each."""
    added = []
    for statement in findings.statements:
        message = exchange.said if statement.source == "user" else exchange.reply
        if message is None:
            continue
        draft = _draft(statement, message, metadata)
        twin = _twin(db, draft, message)
        if twin:
            _note_repeat(db, twin, draft, message)
        else:
            added.append(memories.add(db, draft))
            sources.add(db, added[-1]["id"], _sources(statement, exchange))
    for memory_id in findings.echoed_ids:
        if exchange.reply and memories.find(db, memory_id):
            sources.add_mention(db, memory_id, exchange.reply)
    if findings.rejects_previous and exchange.previous_reply and exchange.said:
        _mark_wrong(db, exchange.previous_reply, exchange.said, added)
    return added


def _draft(statement: Statement, message: sqlite3.Row, metadata: Json) -> Draft:
    about = {"timestamp": messages.said_at(message)} | filing(statement)
    if message["name"] and statement.speaker in (USER, ASSISTANT):
        about["speaker"] = message["name"]
        if statement.kind == "rule":  # Only the user's own word is followed.
            about["kind"] = "fact"
    reach_ids = {"user": message["user_agent_id"], "session": message["session_agent_id"]}
    agent_id = reach_ids.get(statement.reach) or message["agent_id"]
    return Draft(
        statement.text,
        Owner(message["user_id"], agent_id, message["run_id"]),
        about | metadata,
        turn=message["seq"],
        context=statement.context,
        announces_change=statement.announces_change,
    )


def _sources(statement: Statement, exchange: StoredExchange) -> list[sqlite3.Row]:
    """Its own message, and those that it takes words from: an outcome's task, or a decision's question."""
    own = exchange.said if statement.source == "user" else exchange.reply
    assert own is not None
    borrowed = [word for word in statement.text.split() if word not in own["content"]]
    if statement.source == "assistant":
        quoted = [exchange.said]
    elif borrowed:
        quoted = [exchange.previous_reply]
    else:
        quoted = []
    opening = statement.context[:40]
    quoted += [message for message in exchange.earlier if opening and opening in message["content"]][-1:]
    return [own, *filter(None, quoted)]


def _twin(db: sqlite3.Connection, draft: Draft, message: sqlite3.Row) -> sqlite3.Row | None:
    """The memory that already says this, and still holds."""
    candidates = memories.saying(db, draft.owner, draft.text)
    if message["user_agent_id"]:  # What holds everywhere need not be kept for one project as well.
        candidates += memories.saying(db, draft.owner._replace(agent_id=message["user_agent_id"]), draft.text)
    scope = find_scope(db, draft.owner)
    if scope and draft.metadata["kind"] in _LASTING:
        alike = memories.by_docs(db, rivals.on_topic(db, scope, draft.text))
        candidates += [row for row in alike if same_claim(row["text"], draft.text)]
    return next((row for row in candidates if _stands_for(db, row, draft)), None)


def _stands_for(db: sqlite3.Connection, row: sqlite3.Row, draft: Draft) -> bool:
    about = draft.metadata
    if row["turn"] == draft.turn or about["speaker"] == ASSISTANT:
        return True
    if (row["speaker"] or USER) != about["speaker"]:  # Once the user says it, it is the user's word.
        return False
    if row["kind"] == "chatter" or (row["kind"] == "episode" and about["kind"] in _LASTING):
        return False
    if row["expires"] and row["expires"] != clock.from_iso(about.get("expires_at")):
        return False
    if row["outdated_by"]:  # Said again after its successor, it is a change back: npm, pnpm, npm.
        successor = memories.get(db, row["outdated_by"])
        return (clock.from_iso(about["timestamp"]) or 0) < links.last_said(successor)
    return True


def _note_repeat(db: sqlite3.Connection, twin: sqlite3.Row, draft: Draft, message: sqlite3.Row) -> None:
    is_new_mention = sources.add_mention(db, twin["id"], message)
    if message["role"] != "user":
        return
    about = draft.metadata
    metadata = memories.metadata_of(twin)
    is_read_again = twin["turn"] == draft.turn
    if (is_read_again or about["kind"] == "rule") and not memories.has_chosen_kind(metadata):
        strength = max(_number(metadata.get("strength")), _number(about.get("strength")))
        metadata |= {"kind": about["kind"], "speaker": about["speaker"]}
        if about["kind"] == "rule":
            metadata["strength"] = strength
    if is_new_mention:
        metadata["repeats"] = int(_number(metadata.get("repeats"))) + 1
        if (clock.from_iso(about["timestamp"]) or 0) > links.last_said(twin):
            metadata["repeated_at"] = about["timestamp"]
    memories.set_metadata(db, twin, metadata)


def _number(value: object) -> float:
    """Any client may have stored anything in a memory's metadata."""
    return value if isinstance(value, int | float) else 0


def _mark_wrong(
    db: sqlite3.Connection, reply: sqlite3.Row, reaction: sqlite3.Row, added: Sequence[sqlite3.Row]
) -> None:
    """The user says that `reply` was wrong. What came next outdates it; with nothing next, it expires."""
    for guess in sources.said_in(db, reply):
        links.step_aside(db, guess)  # What it claimed to have changed still holds.
        if added:
            links.link(db, guess, added[-1]["id"])
        elif not guess["outdated_by"]:
            memories.set_metadata(
                db, guess, memories.metadata_of(guess) | {"expires_at": messages.said_at(reaction)}
            )
            memories.touch(db, guess)
