"""Messages to memories: add what is new, update what is replaced, and pass over what is repeated."""

import json
import re
import sqlite3
from collections.abc import Iterator

from fake_server import clock
from fake_server.extract import passages
from fake_server.extract.passages import Passage
from fake_server.extract.replacing import find_replaced
from fake_server.store import memories
from fake_server.store.memories import Draft, Json
from fake_server.store.scopes import Owner
from fake_server.text.claims import is_negative
from fake_server.text.lexicon import words
from fake_server.text.terms import HAN, gist, meaningful

_LABEL = re.compile(
    rf"([A-Z]\w{{0,20}}(?:[ -][A-Z\d]\w{{0,20}}){{0,2}}|[a-z]\w{{2,20}}): (?=\S)|([{HAN}]{{2,4}})[：:] ?"
)
_HEADINGS = words("""
    note remember important update correction error warning todo fyi btw ps question answer task goal context
    rule decision fact preference reminder tip example summary bug fix edit also convention user 记住 请记住
    切记 記住 注意 备注 更正 问题 任务 背景 规则 约定 决定 提示 错误 报错 别忘了 另外 补充
""")
_NEARBY = 10


def extract(db: sqlite3.Connection, message: sqlite3.Row, metadata: Json) -> Iterator[Json]:
    """Store what one message says, and yield each memory that it added or updated."""
    if message["role"] not in ("user", "assistant"):
        return
    earlier = db.execute(
        "SELECT role, name, content FROM messages WHERE thread = ? AND seq < ? ORDER BY seq DESC LIMIT 1",
        (message["thread"], message["seq"]),
    ).fetchone()
    speaker, found = _read(db, message)
    replies = earlier and found and _voice(earlier) != _voice(message)
    question = passages.asked(earlier["content"]) if replies else ""
    for place, passage in enumerate(found):
        about = {
            "timestamp": message["event_at"] or clock.to_iso(message["created"]),
            "kind": passage.kind,
            "speaker": speaker,
        }
        owner = Owner(message["user_id"], message["agent_id"], message["run_id"])
        draft = Draft(
            passage.text, owner, about | metadata, turn=message["seq"], answers=question * (place < 2)
        )
        row = _repeated(db, message, passage)
        if row is None:
            row, event = _store(db, message["scope"], draft)
            yield memories.to_json(row) | {"event": event}
        db.execute("INSERT OR IGNORE INTO sources VALUES (?, ?)", (row["id"], message["seq"]))


def _voice(message: sqlite3.Row) -> tuple[str, str | None, str | None]:
    label = _LABEL.match(message["content"])
    return message["role"], message["name"], label[0] if label else None


def _read(db: sqlite3.Connection, message: sqlite3.Row) -> tuple[str, list[Passage]]:
    """Who speaks, and what is worth keeping."""
    content = message["content"]
    if message["role"] == "assistant":
        return message["name"] or "assistant", passages.from_assistant(content)
    label = _LABEL.match(content)
    if label and _is_speaker(db, message, label):
        found = passages.from_transcript(content[label.end() :])
        return label[1] or label[2], [Passage(label[0] + p.text, p.kind, p.last) for p in found]
    return message["name"] or "user", passages.from_user(content)


def _is_speaker(db: sqlite3.Connection, message: sqlite3.Row, label: re.Match[str]) -> bool:
    """ "Ana: …" names a speaker when labels take turns in the messages around it, as in a conversation."""
    nearby = db.execute(
        "SELECT * FROM (SELECT seq, substr(content, 1, 60) FROM messages WHERE thread = ?1 AND seq < ?2"
        " ORDER BY seq DESC LIMIT ?3) UNION ALL SELECT * FROM"
        " (SELECT seq, substr(content, 1, 60) FROM messages"
        " WHERE thread = ?1 AND seq >= ?2 ORDER BY seq LIMIT ?3)",
        (message["thread"], message["seq"], _NEARBY),
    )
    labels = [match[0] for _, start in nearby if (match := _LABEL.match(start))]
    talk = labels.count(label[0]) > 1 and len(set(labels)) > 1
    said = message["content"][label.end() :]
    setting = said.isascii() and len(said.split()) == 1 and meaningful(said)  # "Port: 22"
    return talk and not setting and (label[1] or label[2]).lower() not in _HEADINGS


def _repeated(db: sqlite3.Connection, message: sqlite3.Row, passage: Passage) -> sqlite3.Row | None:
    """The memory that already says this.

    An assistant that adds no word to a fact of any scope has recalled it, and a copy would outlive the fact.
    """
    same = db.execute(
        "SELECT * FROM memories WHERE scope = ? AND gist = ?", (message["scope"], gist(passage.text))
    )
    # When the user confirms what the assistant said, it is a fact for the first time.
    row: sqlite3.Row | None = next(
        (r for r in same if passage.kind == "episode" or r["kind"] != "episode"), None
    )
    if row is None and message["role"] == "assistant" and 1 < len(terms := meaningful(passage.text)) < 20:
        row = db.execute(
            "SELECT memories.* FROM words CROSS JOIN memories ON doc = words.rowid"
            " WHERE words MATCH ? AND user_id = ? AND kind != 'episode' LIMIT 1",
            (" ".join(f'"{term}"' for term in terms), message["user_id"]),
        ).fetchone()
        if row and is_negative(row["text"]) != is_negative(passage.text):
            return None
    return row


def _store(db: sqlite3.Connection, scope: int, draft: Draft) -> tuple[sqlite3.Row, str]:
    about = draft.metadata
    if about["kind"] == "fact" and (replaced := find_replaced(db, scope, str(about["speaker"]), draft.text)):
        old, slot = replaced
        # A turn that is delivered late must not undo what was said after it.
        if (clock.from_iso(about["timestamp"]) or 0) >= old["said"]:
            draft.metadata, draft.slot = json.loads(old["metadata"] or "{}") | about, slot
            return memories.replace(db, old, draft), "UPDATE"
    return memories.add(db, draft), "ADD"
