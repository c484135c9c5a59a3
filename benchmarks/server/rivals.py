"""The systems under test, each driven as a client drives it."""

import re
import sqlite3
import time
from itertools import groupby

import httpx

import fake_server
from benchmarks.server.suites import THRESHOLD, TOP_K
from fake_server.embed import cache
from fake_server.embed.encoder import Encoder, unit

NEATMEM_CAVEAT = "NeatMem's BM25 model could not be downloaded, so its figures are for embeddings alone."


def our_embedder():
    """The bundled server's own vectors, for NeatMem to use."""
    fake_server.fetch_model()
    encoder = Encoder(cache.prepared(fake_server.DEFAULT_MODEL))
    return lambda text: unit(encoder.embed(text)[0])


class Client:
    """Any server of the protocol, over one kept-alive connection."""

    def __init__(self, url):
        self._http = httpx.Client(base_url=url, timeout=3600, trust_env=False)

    def post(self, path, **body):
        return self._http.post(path, json=body).raise_for_status().json()

    def search(self, filters, query, threshold=THRESHOLD, rerank=False):
        body = {"query": query, "filters": filters, "top_k": TOP_K, "threshold": threshold, "rerank": rerank}
        return self.post("/v2/memories/search/", **body)["results"]

    def store(self, texts, **ids):
        for start in range(0, len(texts), 500):
            messages = [{"role": "user", "content": text} for text in texts[start : start + 500]]
            self.post("/v1/memories/", messages=messages, infer=False, **ids)

    def converse(self, suite):
        for run, turns in groupby(suite.turns, lambda turn: turn.run):
            messages = [{"role": "user", "content": turn.text, "event_at": turn.at} for turn in turns]
            self.post("/v1/messages/add/", messages=messages, user_id=suite.name, run_id=run)
            self.post("/v1/messages/flush/", user_id=suite.name, run_id=run)

    def await_vectors(self):
        while True:
            stats = self.post("/v1/stats/", user_id="anyone")
            status = stats["search"]
            if status["mode"] == "hybrid" and not status["unembedded"] and not stats["uncompared"]:
                return
            time.sleep(0.05 if status["unembedded"] < 1000 else 2)


class PlainBm25:
    """FTS5 as it comes, with the Porter stemmer; Chinese is cut into pairs of characters."""

    def __init__(self, texts):
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute("CREATE VIRTUAL TABLE turns USING fts5(words, text UNINDEXED, tokenize=porter)")
        self._db.executemany("INSERT INTO turns VALUES (?, ?)", [(" ".join(_words(t)), t) for t in texts])

    def search(self, query, count=TOP_K):
        match = " OR ".join(f'"{word}"' for word in dict.fromkeys(_words(query)))
        if not match:
            return []
        rows = self._db.execute(
            "SELECT text FROM turns WHERE turns MATCH ? ORDER BY rank LIMIT ?", (match, count)
        )
        return [{"memory": text, "score": 1} for (text,) in rows]


def _words(text):
    return re.findall(r"[A-Za-z0-9]+", text) + re.findall(r"(?=([\u3400-\u9fff]{2}))", text)
