"""For experiments: what the models gave for a text is kept on disk, and not computed again."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np

from fake_server.embed.network import Network


@contextmanager
def cached_vectors(path: Path) -> Iterator[None]:
    """Runs may share the file. It holds half-precision values, which can move a close call."""
    db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = OFF")
    db.execute("CREATE TABLE IF NOT EXISTS states (model, text, tokens, states, PRIMARY KEY (model, text))")
    lock, read = threading.Lock(), Network.read

    def read_once(network: Network, text: str) -> np.ndarray:
        key = (network.folder.name, text.encode(errors="replace"))
        with lock:
            row = db.execute("SELECT tokens, states FROM states WHERE model = ? AND text = ?", key).fetchone()
        if row is None:
            states = read(network, text)
            row = (len(states), states.astype(np.float16).tobytes())
            with lock:
                db.execute("INSERT OR IGNORE INTO states VALUES (?, ?, ?, ?)", (*key, *row))
        return np.frombuffer(row[1], np.float16).reshape(row[0], -1).astype(np.float32)

    try:
        with mock.patch.object(Network, "read", read_once):
            yield
    finally:
        db.close()
