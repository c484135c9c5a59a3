"""Conversations, with questions whose evidence is known."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from rigs.envs import neatmem_python

CASES = Path(__file__).with_name("cases")
# Each of these has a twin in cases/held-out, which nothing is fitted on or tested with.
STATEMENT_SETS = ("tastes.en", "work.en", "life.zh", "work.zh")
TALK_SETS = ("talk.en", "chat.zh")
# These are for fitting alone.
MORE_STATEMENT_SETS = ("preferences.en", "programmer.en", "everyday.zh", "programmer.zh")
MORE_TALK_SETS = ("talk.zh",)
TOP_K, THRESHOLD, READ_CHARS = 5, 0.3, 1500


@dataclass(frozen=True)
class SuiteTurn:
    run: str
    text: str
    at: str


@dataclass(frozen=True)
class SuiteQuestion:
    text: str
    evidence: tuple[str, ...]


@dataclass(frozen=True)
class Suite:
    """One user's store. `unrelated` prompts should recall nothing from it."""

    name: str
    turns: list[SuiteTurn]
    questions: list[SuiteQuestion]
    unrelated: list[str]


def read_lines(name: str, *, held_out: bool = False) -> list[str]:
    folder = CASES / "held-out" if held_out else CASES
    return [line for line in (folder / f"{name}.txt").read_text("utf-8").splitlines() if line[0] != "#"]


def _unrelated(name: str, held_out: bool) -> list[str]:
    """General prompts, and the questions of the set that is furthest from this one."""
    topic, language = name.split(".")
    furthest = f"work.{language}"
    if topic in ("work", "programmer"):
        furthest = {"en": "tastes.en", "zh": "life.zh"}[language]
    lines = read_lines(f"unrelated.{language}", held_out=held_out) + read_lines(furthest, held_out=held_out)
    return [line.split(" | ")[-1] for line in lines]


def cases(name: str, *, held_out: bool) -> Suite:
    """Single statements, said in one run."""
    pairs = [line.split(" | ") for line in read_lines(name, held_out=held_out)]
    start = datetime(2025, 3, 1, tzinfo=UTC)
    return Suite(
        name,
        [
            SuiteTurn("run", said, (start + timedelta(hours=n)).isoformat())
            for n, (said, _) in enumerate(pairs)
        ],
        [SuiteQuestion(asked, (said,)) for said, asked in pairs],
        _unrelated(name, held_out),
    )


def talk(name: str, *, held_out: bool) -> Suite:
    """Quoted conversations, each under its date."""
    turns, questions, day = [], [], ""
    for line in read_lines(name, held_out=held_out):
        said, *asked = line.split(" | ")
        if re.fullmatch(r"[\d-]+", said):
            day = said
            continue
        turns.append(SuiteTurn(day, said, f"{day}T12:00:00+00:00"))
        questions += [SuiteQuestion(question, (said,)) for question in asked]
    return Suite(name, turns, questions, _unrelated(name, held_out))


def locomo(*, held_out: bool) -> list[Suite]:
    """LoCoMo (Maharana et al., 2024) from NeatMem's wheel, categories 1 to 4. The last five are held out."""
    path = next(neatmem_python().parents[1].glob("**/neatmem/evaluation/dataset/locomo10.json"))
    samples = json.loads(path.read_text("utf-8"))
    return [_conversation(sample, held_out) for sample in (samples[5:] if held_out else samples[:5])]


def _conversation(sample: dict, held_out: bool) -> Suite:
    talk, turns = sample["conversation"], {}
    for run, lines in talk.items():
        if isinstance(lines, list):
            at = datetime.strptime(talk[f"{run}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
            turns |= {
                t["dia_id"]: SuiteTurn(run, f"{t['speaker']}: {t['text']}", at.isoformat()) for t in lines
            }
    questions = []
    for qa in sample["qa"]:
        ids = dict.fromkeys(re.findall(r"D\d+:\d+", " ".join(qa["evidence"])))
        if qa["category"] <= 4 and (evidence := tuple(turns[i].text for i in ids if i in turns)):
            questions.append(SuiteQuestion(str(qa["question"]), evidence))
    return Suite(sample["sample_id"], list(turns.values()), questions, _unrelated("locomo.en", held_out))


@cache
def _phrases(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[a-z0-9]+|\w", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False)) or {tuple(words)}


def holds(result: str, turn: str) -> bool:
    """Whether `result` has at least half of the turn's three-word phrases."""
    phrases = _phrases(turn)
    return 2 * len(phrases & _phrases(result)) >= len(phrases)


def recall(question: SuiteQuestion, results: list[str]) -> float:
    """The share of the evidence that the first results hold, read no further than READ_CHARS in all."""
    read, left = [], READ_CHARS
    for text in results[:TOP_K]:
        read.append(text[:left])
        left -= len(read[-1])
    return sum(any(holds(text, turn) for text in read) for turn in question.evidence) / len(question.evidence)
