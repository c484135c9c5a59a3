"""Keeps a vector for every memory: loads the model, and works through the store's queue, newest first."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from filelock import FileLock, Timeout

from fake_server.embed import cache
from fake_server.embed.fetcher import Fetcher
from fake_server.priority import Priority
from fake_server.store.database import Database
from fake_server.store.memories import Json

if TYPE_CHECKING:
    from fake_server.embed.encoder import Encoder

log = logging.getLogger("fake_server")

Readiness = Literal["ready", "loading", "downloading", "absent"]

_BATCH = 32
_POLL_S = 2
_LOAD_AFTER_S = 0.1  # so that a quick command neither competes with the load nor waits for it to end
_AWAITED_MEMORIES = 200
_AWAIT_S = 5
_KEPT_MODELS = 2


class Embedder:
    def __init__(
        self, database: Database, model: str, priority: Priority, on_ready: Callable[["Encoder", int], None]
    ) -> None:
        self._database, self._model, self._on_ready = database, model, on_ready
        self._priority, self._number = priority, 0
        self._problem = "the model is loading" if model else "no model is configured"
        self._closing, self._work, self._reload = threading.Event(), threading.Event(), threading.Event()
        self._progress = threading.Condition()
        self._wanted = threading.Event()
        self._loaded: Encoder | None = None
        self._is_loading = bool(cache.prepared(model))
        self._fetcher = Fetcher(model, self._closing, self._fetched)
        embedding = threading.Thread(target=self._run, name="memory-embedding", daemon=True)
        self._threads = [self._fetcher, embedding] if model else []
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        for event in (self._closing, self._reload, self._work, self._wanted):
            event.set()
        for thread in self._threads:
            thread.join()

    @property
    def encoder(self) -> "Encoder | None":
        """The encoder, once it has every embedding model of the setting."""
        loaded = self._loaded
        if loaded and len(loaded.models) + len(loaded.judges) == len(cache.names(self._model)):
            return loaded
        return None

    def readiness(self) -> Readiness:
        if self.encoder:
            return "ready"
        if self._is_loading:
            return "loading"
        if self._fetcher.is_fetching:
            return "downloading"
        return "absent"

    def wait_until_loaded(self, timeout: float) -> None:
        """Wait for models that are on disk to load. It does not wait for a download."""
        self._wanted.set()
        with self._progress:
            self._progress.wait_for(lambda: not self._is_loading or self._closing.is_set(), timeout)

    def _fetched(self) -> None:
        self._is_loading = bool(cache.prepared(self._model))
        self._reload.set()

    def _end_loading(self) -> None:
        with self._progress:
            self._is_loading = False
            self._progress.notify_all()

    def status(self, db: sqlite3.Connection) -> Json:
        if self._number:
            waiting = db.execute(
                "SELECT count(*) FROM unembedded WHERE model = ?", (self._number,)
            ).fetchone()[0]
        else:
            # Until the model is loaded, the one that was used last stands in for it.
            waiting = db.execute(
                "SELECT coalesce((SELECT (SELECT count(*) FROM unembedded WHERE model = models.model) FROM"
                " models"
                " WHERE setting = ? ORDER BY used DESC), (SELECT total(facts + episodes) FROM scopes))",
                (self._model,),
            ).fetchone()[0]
        return {
            "mode": "hybrid" if self._number else "words",
            "model": self._model,
            "loading": self.readiness() == "loading",
            "detail": self._fetcher.state or self._problem or "searching by words and by meaning",
            "unembedded": int(waiting) if self._model else 0,
        }

    def await_new(self, written: int) -> None:
        """After a small write, wait briefly for its vectors, so that the next search finds it by meaning."""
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
        """Use the models that are ready, and start over whenever more of them may be."""
        self._wanted.wait(_LOAD_AFTER_S)
        while not self._closing.is_set():
            try:
                if ready := cache.prepared(self._model):
                    from fake_server.embed.encoder import Encoder

                    if not self._closing.is_set():
                        self._keep_up(Encoder(ready), ready)
                    continue
            except Exception as error:  # Whatever failed, search by words goes on and the status says why.
                self._number, self._problem = 0, f"the model failed: {error}"
                log.warning("Memory search is by words only: %s", error)
                self._loaded = None
            self._end_loading()
            self._reload.wait()
            self._reload.clear()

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

    def _keep_up(self, encoder: "Encoder", folders: list[Path]) -> None:
        # Processes that share the store take turns, rather than all embedding the same memories.
        turn = FileLock(self._database.path.with_name("embedding.lock"), mode=0o600)
        number = 0
        while not self._closing.is_set():
            if self._reload.is_set():
                self._reload.clear()
                if cache.prepared(self._model) != folders:
                    return
                self._end_loading()
            self._work.clear()
            pause = 0.05
            try:
                if not number:
                    number = self._register(encoder)
                    self._on_ready(encoder, number)
                    self._number, self._problem = number, ""
                    self._loaded = encoder
                    self._end_loading()
                with suppress(Timeout), turn.acquire(blocking=False):
                    pause = 0 if self._embed_batch(encoder) else _POLL_S
            except sqlite3.Error as error:
                log.warning("Embedding failed and will be tried again: %s", error)
                pause = _POLL_S
            with self._progress:
                self._progress.notify_all()
            self._work.wait(pause)

    def _embed_batch(self, encoder: "Encoder") -> bool:
        with self._database.read() as db:
            rows = db.execute(
                "SELECT doc, coalesce(user_id, ''), text FROM unembedded JOIN memories USING (doc) WHERE"
                " model = ?"
                " ORDER BY doc DESC LIMIT ?",
                (self._number, _BATCH),
            ).fetchall()
        done = []
        for row in rows:
            self._priority.give_way()
            if self._closing.is_set():
                break
            done.append((row, encoder.embed(row["text"])))
        if not done:
            return False
        with self._database.write() as db:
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
