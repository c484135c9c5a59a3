"""The store's counters."""

import sqlite3

from fake_server.store import messages, queues
from fake_server.store.memories import Json


def all_memories(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(sum(facts + episodes), 0) FROM scopes").fetchone()[0])


def of_user(db: sqlite3.Connection, user_id: str) -> Json:
    scopes = db.execute(
        "SELECT nullif(agent_id, '') AS agent_id, facts, episodes FROM scopes"
        " WHERE user_id = ? AND facts + episodes ORDER BY 1",
        (user_id,),
    )
    days = db.execute("SELECT day, tokens, bytes FROM encoding WHERE user_id = ? ORDER BY day", (user_id,))
    backlogs = [backlog for backlog in messages.backlogs(db) if backlog.owner.user_id == user_id]
    return {
        "scopes": [dict(row) for row in scopes],
        "pending_messages": sum(backlog.size for backlog in backlogs),
        "encoding": {"days": [dict(row) for row in days]},
        **queues.sizes(db),
    }
