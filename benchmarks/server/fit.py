"""Fit the ranking, and rewrite fake_server/search/weights.py: `python -m benchmarks.server.fit`."""

import argparse
import json
import sys
from collections import Counter
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

import fake_server
from benchmarks.plugin.stage import scratch
from benchmarks.quality import DATA
from benchmarks.replay.vector_cache import cached_vectors
from benchmarks.server import scenes
from benchmarks.server.regression import fit_bearing, fit_choice
from benchmarks.server.scenes import UNLABELLED, KnownSearch
from benchmarks.server.suites import MORE_STATEMENT_SETS, STATEMENT_SETS
from fake_server.search import weights
from fake_server.search.ranking import THRESHOLD_ODDS, TRUSTED, WeightSets, is_judged_strictly, weighed
from rigs import run

FALSE_RECALL = 0.03  # of unrelated prompts to a store of facts, which is the likeliest to answer one
HELPING = 0.75  # of the accounts of earlier work that real prompts recall

_MERIT = """
    share matched specific nearby around speaker timely says_when of_speaker names
    quoted quoted_asked quoted_share quoted_size
"""
_BEARING = "covered specific speaker quoted reaction crowd one"
_STRICT = "covered specific unknown account one"
WITH_MEANING = {
    "merit": f"{_MERIT} closeness lone_closeness quoted_closeness commonness thread",
    "bearing": f"{_BEARING} closeness commonness length confides advises wants_history wants_knowledge",
    "strict": f"{_STRICT} closeness commonness typical",
}
BY_WORDS = {"merit": _MERIT, "bearing": f"{_BEARING} matched explained", "strict": f"{_STRICT} matched"}

# Each group of examples counts alike, but these, which are larger or more like what users ask.
_MERIT_COUNTS = {"locomo": 5, "beam": 6, "mixed": 2}
_STRICT_COUNTS = {"later": 5, "project.en": 3, "project.zh": 3}
# Long prompts and real ones have few cases that a fact answers, and would pull the weights their way.
_BEARING_COUNTS = {"long": 0.3, "later": 0.3, "small": 2, "mixed": 2}
_NOT_FOR_MERIT = ("small", "long", "later")
_UNRELATED_COUNT = 2
_SMALLEST_GROUP = 30  # a smaller one counts for less
_MERIT_RIDGE = 0.02
_BEARING_RIDGE = 0.03
_OF_WORK = ("later", "stray", "project", "work", "programmer")


def _matrix(example: KnownSearch, names: list[str]) -> np.ndarray:
    return np.array([example.signs[name] for name in names], float).T


def _only(examples: list[KnownSearch], *, strict: bool) -> list[KnownSearch]:
    """With the candidates of one sort alone."""
    found = []
    for example in examples:
        kept = is_judged_strictly(example.signs) == strict
        if kept.any() and example.query.terms:
            signs = {name: sign[kept] for name, sign in example.signs.items()}
            found.append(
                replace(example, signs=signs, gold=None if example.gold is None else example.gold[kept])
            )
    return found


def fit_merit(examples: list[KnownSearch], names: list[str]) -> dict[str, float]:
    answered = [each for each in examples if each.gold is not None and each.gold.max() > 0]
    sizes = Counter(each.group for each in answered)
    counts = [_MERIT_COUNTS.get(each.group, 1) / max(sizes[each.group], _SMALLEST_GROUP) for each in answered]
    golds = [each.gold.clip(0) / max(each.gold.clip(0).sum(), 1) for each in answered]
    fitted = fit_choice([_matrix(each, names) for each in answered], golds, np.array(counts), _MERIT_RIDGE)
    return dict(zip(names, fitted, strict=True))


@dataclass
class BearingCase:
    """Leading candidates, of which the strongest should pass the threshold, or none should."""

    group: str
    rows: np.ndarray
    bears: bool


def _cases(examples: list[KnownSearch], merit: dict[str, float], names: list[str]) -> list[BearingCase]:
    cases = []
    for example in examples:
        leading = np.argsort(-weighed(merit, example.signs))[:TRUSTED]
        rows, gold = _matrix(example, names), example.gold
        if gold is None:
            cases.append(BearingCase(example.group, rows[leading], bears=False))
        elif example.group == "later":
            cases += [
                BearingCase("later", rows[[at]], gold[at] > 0) for at in leading if gold[at] != UNLABELLED
            ]
        elif gold[leading].any():
            cases.append(BearingCase(example.group, rows[leading[gold[leading] > 0]], bears=True))
    return cases


def _counts(cases: list[BearingCase], of_groups: dict[str, float]) -> np.ndarray:
    sizes = Counter((case.group, case.bears) for case in cases)
    counts = np.array([of_groups.get(case.group, 1) for case in cases])
    counts = counts / [max(sizes[case.group, case.bears], _SMALLEST_GROUP) for case in cases]
    return np.where([case.bears for case in cases], counts, _UNRELATED_COUNT * counts)


def _regress(
    cases: list[BearingCase], counts: np.ndarray, names: list[str]
) -> tuple[dict[str, float], np.ndarray]:
    """The weights, and each case's odds under them."""
    ridges = np.array([0 if name == "one" else _BEARING_RIDGE for name in names])
    fitted = fit_bearing(
        [case.rows for case in cases], np.array([case.bears for case in cases]), counts, ridges
    )
    return dict(zip(names, fitted, strict=True)), np.array([(case.rows @ fitted).max() for case in cases])


def fit_own(cases: list[BearingCase], names: list[str]) -> dict[str, float]:
    """Its threshold lets FALSE_RECALL of the unrelated prompts through."""
    fitted, odds = _regress(cases, _counts(cases, _BEARING_COUNTS), names)
    unrelated = np.array(
        [not case.bears and case.group in (*STATEMENT_SETS, *MORE_STATEMENT_SETS) for case in cases]
    )
    cut = np.quantile(odds[unrelated], 1 - FALSE_RECALL)
    return fitted | {"one": fitted["one"] + THRESHOLD_ODDS - cut}


def fit_strict(cases: list[BearingCase], names: list[str]) -> dict[str, float]:
    """Its threshold is the lowest above which HELPING of the labelled lines help."""
    is_later = np.array([case.group == "later" for case in cases])
    fitted, odds = _regress(cases, _counts(cases, _STRICT_COUNTS), names)
    order = np.argsort(-odds[is_later])
    helps = np.array([case.bears for case in cases])[is_later][order]
    helping = np.cumsum(helps) / np.arange(1, len(helps) + 1)
    cut = odds[is_later][order][np.flatnonzero(helping >= HELPING).max()]
    return fitted | {"one": fitted["one"] + THRESHOLD_ODDS - cut}


def fit(examples: list[KnownSearch], signs: dict[str, str]) -> WeightSets:
    names = {part: text.split() for part, text in signs.items()}
    own = _only(examples, strict=False)
    strict = _only([each for each in examples if each.group.startswith(_OF_WORK)], strict=True)
    merit = fit_merit([each for each in own if each.group not in _NOT_FOR_MERIT], names["merit"])
    return WeightSets(
        merit,
        fit_own(_cases(own, merit, names["bearing"]), names["bearing"]),
        fit_strict(_cases(strict, merit, names["strict"]), names["strict"]),
    )


def write(examples: list[KnownSearch]) -> None:
    text = '"""The weight of each sign in signs.py. `python -m benchmarks.server.fit` writes this file."""\n'
    for name, signs in {"WITH_MEANING": WITH_MEANING, "BY_WORDS": BY_WORDS}.items():
        parts = asdict(fit(examples, signs)).items()
        rounded = {part: {sign: round(float(each), 2) for sign, each in by.items()} for part, by in parts}
        text += f"\n{name} = {json.dumps(rounded)}\n"
    Path(weights.__file__).write_text(text, "utf-8")
    run(sys.executable, "-m", "ruff", "format", weights.__file__)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="the quality benchmark's histories")
    parser.add_argument("--stores", type=Path, help="a folder that keeps the stores, for the next run")
    parser.add_argument("--cache", type=Path, help="a file that keeps what the models computed")
    options = parser.parse_args()
    fake_server.fetch_model()
    with ExitStack() as stack:
        stores = options.stores or stack.enter_context(scratch())
        if options.cache:
            stack.enter_context(cached_vectors(options.cache))
        examples = [
            *scenes.everyday(stores / "everyday"),
            *scenes.written_projects(stores / "written", options.data),
            *scenes.work(stores, options.data),
        ]
    write(examples)


if __name__ == "__main__":
    main()
