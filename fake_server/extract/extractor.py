"""Turns pending messages into memories, one exchange at a time.

An exchange is read with the store unlocked, since that may run the model. The write then checks that its
messages are still as they were, so several processes can extract from one store.
"""

import logging
import sqlite3
import threading
from collections.abc import Sequence

from fake_server.extract import echoes, storing
from fake_server.extract.exchange import Statement
from fake_server.extract.models import Models, Understanding
from fake_server.extract.outdating import Outdating
from fake_server.extract.reading import read_exchange
from fake_server.extract.storing import Findings
from fake_server.priority import Priority
from fake_server.store import exchanges, messages, retention
from fake_server.store.database import Database
from fake_server.store.exchanges import StoredExchange
from fake_server.store.memories import Json
from fake_server.store.scopes import Owner

log = logging.getLogger("fake_server")


class Extractor:
    def __init__(self, database: Database, models: Models, outdating: Outdating, priority: Priority) -> None:
        self._database = database
        self._models = models
        self._outdating = outdating
        self._priority = priority
        self._extracting = threading.Lock()  # A second thread would only read the same exchange in vain.

    def extract_next(self, owner: Owner) -> tuple[int, int]:
        """Extract a thread's oldest pending exchange. Returns the counts of its messages and memories."""
        understanding = self._models.understanding()
        with self._extracting:
            while True:
                with self._database.read() as db:
                    group = messages.first_exchange(messages.pending(db, owner))
                if not group:
                    return 0, 0
                added = self._extract(group, {}, understanding, awaits_model=understanding.lacks_model)
                if added is not None:
                    return len(group), len(added)

    def extract_these(self, user_id: str, message_ids: Sequence[str], metadata: Json) -> list[sqlite3.Row]:
        """Extract just these messages, now, and return the new memories."""
        understanding = self._models.understanding()
        added: list[sqlite3.Row] = []
        with self._extracting:
            while True:
                with self._database.read() as db:
                    pending = [row for row in messages.by_ids(db, user_id, message_ids) if row["pending"]]
                if not pending:
                    return added
                same_thread = [row for row in pending if row["thread"] == pending[0]["thread"]]
                group = messages.first_exchange(same_thread)
                added += self._extract(group, metadata, understanding, awaits_model=False) or []

    def _extract(
        self,
        group: Sequence[sqlite3.Row],
        metadata: Json,
        understanding: Understanding,
        *,
        awaits_model: bool,
    ) -> list[sqlite3.Row] | None:
        """The new memories, or None if someone else has changed the messages meanwhile."""
        self._priority.give_way()
        with self._database.read() as db:
            exchange = exchanges.gather(db, group)
        with self._priority.yielding():
            findings = self._read(exchange, group, understanding) if exchange else Findings()
        self._priority.give_way()
        with self._database.write(durable=False) as db:
            if not exchanges.are_unchanged(db, [*group, *(exchange.messages if exchange else [])]):
                return None
            added = storing.store(db, exchange, findings, metadata) if exchange else []
            for message in group:
                retention.mark_extracted(db, message, awaits_model=awaits_model)
            retention.release_thread(db, group[0]["thread"], is_resting=False)
            messages.advance_cursor(db, group[0]["thread"], group[-1]["seq"])
        # At once, since the next exchange may say again what this one has outdated.
        self._outdating.compare([row["doc"] for row in added], self._priority.give_way)
        return added

    def _read(
        self, exchange: StoredExchange, group: Sequence[sqlite3.Row], understanding: Understanding
    ) -> Findings:
        try:
            reading = read_exchange(exchange.as_read(), understanding.judge)
        except Exception as error:  # One message must not hold up all that is said after it.
            log.warning("Message %s could not be read, and is passed over: %s", group[0]["seq"], type(error))
            return Findings()
        findings = Findings(rejects_previous=reading.rejects_previous)
        roles = {message["role"] for message in group}
        for statement in reading.statements:
            if statement.source not in roles:  # It was stored when that message came.
                continue
            if not self._is_echo(statement, exchange, findings, understanding):
                findings.statements.append(statement)
        return findings

    def _is_echo(
        self, statement: Statement, exchange: StoredExchange, findings: Findings, understanding: Understanding
    ) -> bool:
        """Notes in `findings` which stored memory it echoes."""
        if statement.source == "user" or exchange.reply is None:
            return False

        def repeats(known: str) -> bool:
            return echoes.is_echo(statement.claim, known, understanding.closeness)

        if any(repeats(said.text) for said in findings.statements if said.source == "user"):
            return True
        with self._database.read() as db:
            nearest = echoes.nearest_statements(db, exchange.reply["user_id"], statement.claim)
        if statement.announces_change:  # It may be a change back to what had been outdated.
            nearest = [row for row in nearest if not row["outdated_by"]]
        echoed_ids = [row["id"] for row in nearest if repeats(row["text"])]
        findings.echoed_ids += echoed_ids
        return bool(echoed_ids)
