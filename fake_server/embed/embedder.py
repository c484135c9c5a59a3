"""Keeps a vector for every memory: works through the store's queue, newest first."""

import logging
import os
import sqlite3
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date
from functools import cached_property, partial
from typing import TYPE_CHECKING

from fake_server.embed.loader import Loader, Readiness
from fake_server.priority import Priority
from fake_server.store.database import Database
from fake_server.store.memories import Json

if TYPE_CHECKING:
    from filelock import FileLock

    from fake_server.embed.encoder import Encoder
    from fake_server.embed.network import Floats

log = logging.getLogger("fake_server")

_BATCH = 32
# Texts are embedded side by side, on half the cores of a larger machine. Several in one run of a model would
# be quicker, but the 8-bit models scale a run as a whole, so each vector would depend on the others.
_THREADS = min(max((os.cpu_count() or 1) // 2, 2), 4)
_POLL_S = 2
_TURN_POLL_S = 0.05
_LOAD_AFTER_S = 0.3  # so that a quick command neither competes with the load nor waits for it to end
_SEARCHES_WAIT_S = 2  # of the 3 that a turn waits for its recall
_AWAITED_MEMORIES = 200
_AWAIT_S = 5
_KEPT_MODELS = 2


class Embedder:
    """`on_ready` gets each encoder that is loaded, with its number in the store."""

    def __init__(
        self, database: Database, model: str, priority: Priority, on_ready: Callable[["Encoder", int], None]
    ) -> None:
        self._database, self._model, self._priority, self._on_ready = database, model, priority, on_ready
        self._encoder: Encoder | None = None
        self._number = 0
        self._searches_wait_until = 0.0
        self._closing = threading.Event()
        self._work = threading.Event()
        self._progress = threading.Condition()
        self._loader = Loader(model, self._closing, self._work.set)
        self._helpers = ThreadPoolExecutor(_THREADS, "memory-embedding")
        self._thread = threading.Thread(target=self._run, name="memory-embedding", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._work.set()
        self._thread.join()
        self._helpers.shutdown()
        self._loader.join()

    @property
    def encoder(self) -> "Encoder | None":
        """The encoder, once it has every model of the setting."""
        return self._loader.complete_encoder

    def readiness(self) -> Readiness:
        return self._loader.readiness()

    def wait_until_loaded(self, timeout: float) -> None:
        """Wait for models that are on disk to load. It does not wait for a download."""
        if self._loader.is_due:
            self._work.set()
            self._loader.wait(timeout)

    def wait_for_search(self) -> None:
        """Like `wait_until_loaded`, but all searches share one allowance, since a turn may make several."""
        if self._loader.is_due:
            self._searches_wait_until = self._searches_wait_until or time.monotonic() + _SEARCHES_WAIT_S
            self.wait_until_loaded(max(self._searches_wait_until - time.monotonic(), 0))

    def status(self, db: sqlite3.Connection) -> Json:
        return {
            "loading": self._loader.is_due,
            "mode": "hybrid" if self._number else "words",
            "model": self._model,
            "detail": self._loader.detail or "searching by words and by meaning",
            "unembedded": self._count_waiting(db) if self._loader.can_run else 0,
        }

    def _count_waiting(self, db: sqlite3.Connection) -> int:
        # Until the model is loaded, the one that was used last stands in for it.
        last_used = "SELECT model FROM models WHERE setting = ? ORDER BY used DESC"
        known = [self._number] if self._number else db.execute(last_used, (self._model,)).fetchone()
        if known:
            return int(
                db.execute("SELECT count(*) FROM unembedded WHERE model = ?", (known[0],)).fetchone()[0]
            )
        return int(db.execute("SELECT count(*) FROM memories").fetchone()[0])

    def await_new(self, written: int) -> None:
        """After a small write, wait briefly for its vectors, so that the next search finds it by meaning."""
        if self._number:
            self._work.set()
        if not self._number or not 0 < written <= _AWAITED_MEMORIES:
            return
        deadline = time.monotonic() + _AWAIT_S
        with self._database.connection() as db:
            last = db.execute("SELECT coalesce(max(doc), 0) FROM memories").fetchone()[0]
            query = "SELECT count(*) FROM unembedded WHERE model = ? AND doc > ? AND doc <= ?"
            while db.execute(query, (self._number, last - written, last)).fetchone()[0]:
                if self._closing.is_set() or time.monotonic() > deadline:
                    return
                with self._progress:
                    self._progress.wait(0.05)

    def _run(self) -> None:
        self._work.wait(_LOAD_AFTER_S)
        while self._loader.can_run:
            self._work.clear()
            if self._closing.is_set():
                return
            try:
                pause = self._step()
            except Exception as error:  # The store may be locked or full. Search goes on meanwhile.
                log.warning("Embedding failed and will be tried again: %s", error)
                pause = _POLL_S
            with self._progress:
                self._progress.notify_all()
            self._work.wait(pause)

    @cached_property
    def _turn(self) -> "FileLock":
        """Processes that share the store take turns, rather than all embedding the same memories."""
        from filelock import FileLock  # a quick command should not pay for the import

        return FileLock(self._database.path.with_name("embedding.lock"), mode=0o600)

    def _step(self) -> float:
        """Do what there is to do, and return how long to rest."""
        if self._loader.is_due:
            self._loader.load(self._adopt)
        if self._encoder is None:
            return _POLL_S
        with suppress(TimeoutError), self._turn.acquire(blocking=False):
            return 0 if self._embed_batch(self._encoder) else _POLL_S
        return _TURN_POLL_S

    def _adopt(self, encoder: "Encoder") -> None:
        number = self._register(encoder)
        self._on_ready(encoder, number)
        self._encoder, self._number = encoder, number

    def _register(self, encoder: "Encoder") -> int:
        """The model's number in the store. A new one queues every memory, and the least used makes way."""
        with self._database.write() as db:
            row = db.execute("SELECT model FROM models WHERE identity = ?", (encoder.identity,)).fetchone()
            if row is None:
                stale = "SELECT model FROM models ORDER BY used DESC LIMIT -1 OFFSET ?"
                db.execute(f"DELETE FROM models WHERE model IN ({stale})", (_KEPT_MODELS - 1,))
                added = "INSERT INTO models (identity, width) VALUES (?, ?) RETURNING model"
                row = db.execute(added, (encoder.identity, encoder.width)).fetchall()[0]
            db.execute(
                "UPDATE models SET used = ?, setting = ? WHERE model = ?", (time.time(), self._model, row[0])
            )
        return int(row[0])

    def _embed(self, encoder: "Encoder", text: str) -> "tuple[Floats, int] | None":
        if self._closing.is_set():
            return None
        with self._priority.yielding():
            return encoder.embed(text)

    def _embed_batch(self, encoder: "Encoder") -> bool:
        with self._database.read() as db:
            rows = db.execute(
                "SELECT doc, coalesce(user_id, ''), text FROM unembedded JOIN memories USING (doc) WHERE"
                " model = ?"
                " ORDER BY doc DESC LIMIT ?",
                (self._number, _BATCH),
            ).fetchall()
        results = self._helpers.map(partial(self._embed, encoder), [row["text"] for row in rows])
        done = [(row, result) for row, result in zip(rows, results, strict=True) if result]
        if not done:
            return False
        with self._database.write(durable=False) as db:
            for (doc, user_id, text), (vector, tokens) in done:
                # It may have been deleted meanwhile.
                if db.execute(
                    "DELETE FROM unembedded WHERE model = ? AND doc = ?", (self._number, doc)
                ).rowcount:
                    db.execute(
                        "INSERT OR REPLACE INTO vectors (model, doc, vector) VALUES (?, ?, ?)",
                        (self._number, doc, encoder.pack(vector)),
                    )
                db.execute(
                    "INSERT INTO encoding VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE"
                    " SET tokens = tokens + excluded.tokens, bytes = bytes + excluded.bytes",
                    (user_id, date.today().isoformat(), tokens, len(text.encode())),
                )
        return True
