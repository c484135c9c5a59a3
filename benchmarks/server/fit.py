"""Fit the weights in fake_server/search/ranking.py: `python -m benchmarks.server.fit`.

It reads only what the retrieval benchmark does not report: LoCoMo's first five conversations, and every
second one of our own questions and unrelated prompts.
"""

import random
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

import fake_server
from benchmarks.server.suites import CASE_SETS, THRESHOLD, TOP_K, Question, Suite, cases, holds, locomo
from fake_server.search import ranking
from fake_server.search.query import read_query
from fake_server.service import Service
from fake_server.store import filters, messages
from fake_server.store.scopes import Owner

FALSE_RECALL = 0.02
LOCOMO_WEIGHT = 8


@dataclass
class Example:
    """One search. `gold` is each candidate's share of the evidence, or None for an unrelated prompt."""

    group: str
    signs: dict
    gold: np.ndarray | None

    def matrix(self, names):
        return np.array([self.signs[name] for name in names], float).T


def scenes():
    """Each of our sets alone, among a long chat, with long prompts, and in stores of a few memories."""
    draw, chats = random.Random(1), locomo(held_out=False)
    yield from (("locomo", chat) for chat in chats)
    for name in CASE_SETS:
        own = cases(name, held_out=False)

        def padded(text, own=own):
            return " ".join(draw.sample([text, *draw.sample(own.unrelated, 2)], 3))

        yield name, own
        yield "mixed", Suite(f"{name} mixed", own.turns + chats[1].turns, own.questions, own.unrelated)
        long = [Question(padded(question.text), question.evidence) for question in own.questions]
        yield "long", Suite(f"{name} long", own.turns, long, list(map(padded, own.unrelated)))
        for number, question in enumerate(own.questions):
            turns = [turn for turn in own.turns if turn.text in question.evidence]
            turns += draw.sample([turn for turn in own.turns if turn not in turns], draw.choice([0, 0, 2, 6]))
            yield "small", Suite(f"{name} {number}", turns, [question], draw.sample(own.unrelated, 8))


def examples(model):
    with tempfile.TemporaryDirectory() as folder:
        service = Service(Path(folder), model)
        while model and service.stats("", False)["search"]["mode"] != "hybrid":
            time.sleep(0.1)
        for group, suite in scenes():
            for run, turns in groupby(suite.turns, lambda turn: turn.run):
                owner = Owner(suite.name, "", run)
                with service.database.write() as db:
                    messages.add(
                        db, owner, None, [messages.Incoming("user", t.text, None, t.at) for t in turns]
                    )
                service.flush(owner)
            with service.database.read() as db:
                texts = dict(db.execute("SELECT doc, text FROM memories WHERE user_id = ?", (suite.name,)))
            wanted = filters.parse({"user_id": suite.name})
            for question in suite.questions + [Question(text, ()) for text in suite.unrelated]:
                with service.database.read() as db:
                    docs, signs = service.searcher.examine(db, read_query(question.text), wanted, TOP_K)
                gold = np.zeros(len(docs))
                for turn in question.evidence:
                    gold[[at for at, doc in enumerate(docs) if holds(texts[doc], turn)][:1]] += 1
                if len(docs):
                    yield Example(group, signs, gold / len(question.evidence) if question.evidence else None)
        service.close()


def shares(found):
    """Each group counts alike, however many examples it has."""
    sizes = Counter((example.group, example.gold is None) for example in found)
    return np.array([1 / sizes[example.group, example.gold is None] for example in found])


def softmax(values):
    powers = np.exp(values - values.max())
    return powers / powers.sum()


def fit_merit(found):
    """Damped Newton steps on the likelihood that a softmax over the candidates picks the evidence."""
    found = [example for example in found if example.gold is not None]
    counts = shares(found) * [LOCOMO_WEIGHT if example.group == "locomo" else 1 for example in found]
    weights, ridge = np.zeros(len(ranking.MERIT)), 0.004
    for step in range(30):
        slope, curve = ridge * weights, ridge * np.eye(len(weights))
        for example, count in zip(found, counts, strict=True):
            x, total = example.matrix(ranking.MERIT), example.gold.sum()
            chance = softmax(x @ weights)
            x -= chance @ x
            slope -= count * example.gold @ x
            curve += count * total * (x.T * chance) @ x
        weights -= min(0.05 * (step + 1), 0.8) * np.linalg.solve(curve, slope)
    return weights


def fit_bearing(found, merit, names):
    """Logistic regression, evidence against the best hit of an unrelated prompt; then set where it cuts."""
    rows, kept = [], []
    for example in found:
        top = np.argsort(-example.matrix(ranking.MERIT) @ merit)[:TOP_K]
        top = top if example.gold is None else top[example.gold[top] > 0]
        if len(top):
            rows.append(example.matrix(names)[top])
            kept.append(example)
    related = np.array([example.gold is not None for example in kept])
    counts = shares(kept) * np.where(related, 1, 2)
    weights, ridge = np.zeros(len(names)), np.array([0.01 * (name != "one") for name in names])
    for _ in range(30):
        x = np.array([softmax(3 * row @ weights) @ row for row in rows])
        chance = 1 / (1 + np.exp(-x @ weights))
        curve = (x.T * counts * chance * (1 - chance)) @ x + np.diag(ridge)
        weights -= 0.6 * np.linalg.solve(curve, (counts * (chance - related)) @ x + ridge * weights)
    strongest = np.array([(row @ weights).max() for row in rows])
    cut = np.quantile(strongest[~related], 1 - FALSE_RECALL, weights=counts[~related], method="inverted_cdf")
    weights[names.index("one")] += np.log(THRESHOLD / (1 - THRESHOLD)) - cut
    return dict(zip(names, weights, strict=True))


def main():
    fake_server.fetch_model()
    merits, bearings = [], []
    for by_words, model in enumerate([fake_server.DEFAULT_MODEL, ""]):
        found = list(examples(model))
        merits.append(fit_merit(found))
        names = [name for name, pair in ranking.BEARING.items() if pair[by_words]]
        bearings.append(fit_bearing(found, merits[-1], names))
    print(
        "MERIT =",
        {name: tuple(round(float(m[at]), 2) for m in merits) for at, name in enumerate(ranking.MERIT)},
    )
    print(
        "BEARING =",
        {name: tuple(round(float(b.get(name, 0)), 2) for b in bearings) for name in ranking.BEARING},
    )


if __name__ == "__main__":
    main()
