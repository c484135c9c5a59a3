"""Everyday memory over REST, beside real NeatMem and plain BM25: `python -m benchmarks.retrieval`.

It goes straight to the servers. For what a turn of DSH gets, see benchmarks/quality.py.
"""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from statistics import mean

import fake_server
from benchmarks.plugin.report import print_table
from benchmarks.server.rivals import NEATMEM_CAVEAT, Client, PlainBm25, our_embedder
from benchmarks.server.suites import STATEMENT_SETS, TALK_SETS, THRESHOLD, cases, holds, locomo, recall, talk
from fake_server.embed.defaults import CROSS_ENCODER
from rigs.real_neatmem import RealNeatMem
from rigs.reference import ReferenceServer


def systems(stack, suites):
    """By name, a function from a suite and a query to the top hits at any score."""
    fake_server.fetch_model(f"{fake_server.DEFAULT_MODEL},{CROSS_ENCODER}")
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    neatmem = stack.enter_context(RealNeatMem(embed=cache(our_embedder())))
    theirs = Client(neatmem.url)
    ours = Client(stack.enter_context(ReferenceServer(folder / "store", model=fake_server.DEFAULT_MODEL)).url)
    words = Client(stack.enter_context(ReferenceServer(folder / "store", model="")).url)
    with ThreadPoolExecutor(1) as pool:
        loads = [
            pool.submit(theirs.store, [t.text for t in suite.turns], user_id=suite.name) for suite in suites
        ]
        for suite in suites:
            ours.converse(suite)
        for load in loads:
            load.result()
    ours.await_vectors()
    plain = {suite.name: PlainBm25([turn.text for turn in suite.turns]) for suite in suites}

    def asking(client, **options):
        return lambda suite, query: client.search({"user_id": suite.name}, query, -1, **options)

    return {
        "Bundled": asking(ours),
        "Bundled, rerank": asking(ours, rerank=True),
        "Bundled, words only": asking(words),
        "NeatMem": asking(theirs),
        "FTS5 BM25": lambda suite, query: plain[suite.name].search(query),
    }


def passing(hits):
    return [hit["memory"] for hit in hits if hit["score"] >= THRESHOLD]


def measure(search, suites, *, unrelated):
    answers = [(question, search(suite, question.text)) for suite in suites for question in suite.questions]
    first = [bool(hits) and any(holds(hits[0]["memory"], turn) for turn in q.evidence) for q, hits in answers]
    noise = [
        bool(passing(search(suite, prompt))) for suite in suites for prompt in suite.unrelated if unrelated
    ]
    return [
        f"{mean(recall(question, passing(hits)) for question, hits in answers):.3f}",
        f"{mean(recall(question, [hit['memory'] for hit in hits]) for question, hits in answers):.3f}",
        f"{mean(first):.3f}",
        f"{mean(noise):.1%}" if noise else "as above",
    ]


def main():
    sets = {"LoCoMo, last five": locomo(held_out=True)}
    sets |= {name: [talk(name, held_out=True)] for name in TALK_SETS}
    sets |= {name: [cases(name, held_out=True)] for name in STATEMENT_SETS}
    header = [
        "System",
        "Recall at 5",
        "With no threshold",
        "First hit right",
        "Unrelated prompts that recall",
    ]
    with ExitStack() as stack:
        searches = systems(stack, [suite for suites in sets.values() for suite in suites])
        for title, suites in sets.items():
            texts, questions, prompts = (
                sum(len(getattr(suite, part)) for suite in suites)
                for part in ("turns", "questions", "unrelated")
            )
            print(f"### {title}: {texts} texts, {questions} questions, {prompts} unrelated prompts\n")
            # Reranking changes the order only, never whether anything is recalled.
            with ThreadPoolExecutor(3) as pool:
                jobs = {
                    name: pool.submit(measure, s, suites, unrelated="rerank" not in name)
                    for name, s in searches.items()
                }
            rows = [[name, *job.result()] for name, job in jobs.items()]
            print_table(header, rows)
    print(NEATMEM_CAVEAT)


if __name__ == "__main__":
    main()
