"""Messages to memories."""

import re
import sqlite3
from collections.abc import Sequence

from fake_server import clock
from fake_server.store import memories
from fake_server.store.memories import Draft, Json
from fake_server.store.scopes import Owner
from fake_server.text.terms import gist, index_terms


def extract(db: sqlite3.Connection, messages: Sequence[sqlite3.Row], metadata: Json) -> list[Json]:
    results = []
    for message in messages:
        if message["role"] not in ("user", "assistant"):
            continue
        owner = Owner(message["user_id"], message["agent_id"], message["run_id"])
        for text in map(str.strip, re.split(r"\n|(?<=[.!?]) |(?<=[。！？])", message["content"])):
            if len(index_terms(text)) < 2 or text.endswith(("?", "？", "什么")):
                continue
            about = {
                "timestamp": message["event_at"] or clock.to_iso(message["created"]),
                "kind": "fact" if message["role"] == "user" else "episode",
                "speaker": message["name"] or message["role"],
            }
            draft = Draft(text, owner, about | metadata, turn=message["seq"])
            key = text.partition(" = ")[0] + " = "
            old = db.execute(
                "SELECT * FROM memories WHERE scope = ? AND (gist = ? OR instr(text, ?) = 1)",
                (message["scope"], gist(text), key),
            ).fetchone()
            row = old
            if old is None or old["gist"] != gist(text):
                row = memories.replace(db, old, draft) if old else memories.add(db, draft)
                results.append(memories.to_json(row) | {"event": "UPDATE" if old else "ADD"})
            db.execute("INSERT OR IGNORE INTO sources VALUES (?, ?)", (row["id"], message["seq"]))
    return results
