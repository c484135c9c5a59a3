"""Each figure of the quality table, as docs/quality.md defines it."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from statistics import mean

from benchmarks.plugin.report import progress
from benchmarks.replay import histories, planting
from benchmarks.replay.added import Added, Remembering, System
from benchmarks.replay.histories import History

Figures = dict[str, str]

_LABELS = Path(__file__).with_name("labels.txt")
_GOVERNED = {
    "argument": r"argument|parameter",
    "attribute": r"attribute",
    "variable": r"variable",
    "method": r"method",
    "function": r"function",
    "class": r"class",
    "import": r"import|module",
}
_PHRASES_NEEDED = 5
_MOST_MESSAGES_OF_A_PHRASE = 3
_LATER_PROMPTS = 40
_REPLAYED_SHARE = 0.6
_LABELLED_CHARS = 80


@dataclass(frozen=True)
class Run:
    """One system on one split. With a `dump` folder, every store and recall is written there to be read."""

    system: System
    data: Path
    is_held_out: bool
    only: list[str]
    dump: Path | None

    def histories(self, collection: str) -> list[History]:
        chosen = [
            each for each in histories.load(self.data, collection) if each.is_held_out == self.is_held_out
        ]
        return [each for each in chosen if not self.only or each.name in self.only]

    @contextmanager
    def replayed(self, history: History) -> Iterator[Remembering]:
        progress(f"{history.name}: {len(history.exchanges)} exchanges")
        with self.system(history) as system:
            if self.dump:
                (self.dump / f"{history.name}.store.txt").write_text("\n".join(system.memories()), "utf-8")
            yield system

    def note(self, measure: str, verdict: str, prompt: str, lines: list[str]) -> None:
        if self.dump:
            with (self.dump / f"{measure}.recalls.txt").open("a", encoding="utf-8") as file:
                print(f"## {verdict}", f"> {prompt[:600]!r}", *lines, "", sep="\n", file=file)


def _share(outcomes: list[float]) -> str:
    return f"{mean(outcomes):.2f} of {len(outcomes)}" if outcomes else "none"


def _average(values: list[int]) -> str:
    return f"{mean(values):,.0f}" if values else "none"


def _shows(added: Added, rule: str) -> bool:
    """Whether one line has the token that the rule quotes, and the thing that it governs."""
    token = re.escape(rule.split("'")[1])
    thing = next(words for name, words in _GOVERNED.items() if name in re.sub("'.*?'", "", rule))
    return any(
        re.search(rf"(?<!\w){token}(?!\w)", line) and re.search(thing, line, re.IGNORECASE)
        for line in added.lines
    )


def rules(run: Run) -> Figures:
    in_view, outdated_alone, sizes = [], [], []
    for history in run.histories("memorycode"):
        with run.replayed(history) as system:
            for task in (task for task in history.tasks if "'" in task["rule"]):
                added = system.added_to(task["prompt"])
                shows_earlier = any(_shows(added, rule) for rule in task["outdated"] if "'" in rule)
                in_view.append(_shows(added, task["rule"]))
                outdated_alone.append(shows_earlier and not in_view[-1])
                sizes.append(len(added.text))
                verdict = f"{history.name} {'shown' if in_view[-1] else 'MISSED'}: {task['rule']}"
                run.note("rules", verdict, task["prompt"], [added.text])
    return {
        "Coding rule in view (MemoryCode)": _share(in_view),
        "An outdated rule alone": _share(outdated_alone),
        "Characters added (MemoryCode)": _average(sizes),
    }


@lru_cache(maxsize=1000)
def _phrases(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return set(zip(words, words[1:], words[2:], words[3:], strict=False))


class EvidenceTest:
    """Tells whether a text shows a message of a history, by phrases that few other messages have."""

    def __init__(self, history: History) -> None:
        messages = [text for each in history.exchanges for text in (each.user, *each.assistant)]
        self._messages_with = Counter(phrase for text in messages for phrase in _phrases(text))

    def shows(self, text: str, message: str) -> bool:
        shared = _phrases(text) & _phrases(message)
        rare = [phrase for phrase in shared if self._messages_with[phrase] <= _MOST_MESSAGES_OF_A_PHRASE]
        return len(rare) >= _PHRASES_NEEDED


def evidence(run: Run) -> Figures:
    shares, sizes = [], []
    for history in run.histories("beam"):
        test = EvidenceTest(history)
        with run.replayed(history) as system:
            for question in history.tasks:
                added = system.added_to(question["prompt"])
                missed = [text for text in question["evidence"] if not test.shows(added.text, text)]
                shares.append(1 - len(missed) / len(question["evidence"]))
                sizes.append(len(added.text))
                lines = [*added.found, *(f"MISSED {text[:700]!r}" for text in missed)]
                run.note("evidence", f"{history.name} {shares[-1]:.2f}", question["prompt"], lines)
    return {"Evidence found (BEAM)": _share(shares), "Characters added (BEAM)": _average(sizes)}


def planted(run: Run) -> Figures:
    reached, others, numbers = [], [], Counter[str]()
    for real in run.histories("conversations"):
        history, planted_rules = planting.plant(real, numbers[real.language])
        numbers[real.language] += 1
        prompt = planting.UNRELATED_PROMPT[real.language]
        with run.replayed(history) as system:
            briefing = system.added_to(prompt).briefing
        missed = [rule for rule in planted_rules if not any(map(rule.is_in, briefing))]
        reached += [rule not in missed for rule in planted_rules]
        others.append(sum(not any(rule.is_in(line) for rule in planted_rules) for line in briefing))
        run.note("planted", history.name, prompt, [*briefing, *(f"MISSED {rule.text}" for rule in missed)])
    return {
        "Planted rules in the briefing": _share(reached),
        "Other lines in each briefing": ", ".join(map(str, others)),
    }


def memories(run: Run) -> Figures:
    stored = exchanges = 0
    for history in run.histories("conversations"):
        with run.replayed(history) as system:
            stored += len(system.memories())
        exchanges += len(history.exchanges)
    return {"Memories for each real exchange": f"{stored / exchanges:.2f}" if exchanges else "none"}


def stray(run: Run) -> Figures:
    """While tuning, no held-out prompt is sent. That leaves the Chinese history without another project."""
    projects = histories.load(run.data, "conversations")
    projects = [each for each in projects if run.is_held_out or not each.is_held_out]
    strayed: dict[str, list[float]] = {"en": [], "zh": []}
    for history in run.histories("conversations"):
        others = [
            each for each in projects if each.name != history.name and each.language == history.language
        ]
        with run.replayed(history) as system:
            for prompt in (exchange.user for other in others for exchange in other.exchanges):
                found = system.added_to(prompt).found
                strayed[history.language].append(bool(found))
                if found:
                    run.note("stray", history.name, prompt, found)
    return {"Stray recalls, English": _share(strayed["en"]), "Stray recalls, Chinese": _share(strayed["zh"])}


def label_key(prompt: str, line: str) -> str:
    """Names a prompt and the opening of a memory in labels.txt, which may hold no text of the data."""
    text = re.sub(r"^- \[.*?\] ", "", line)[:_LABELLED_CHARS]
    return hashlib.sha256(f"{prompt}\n{text}".encode(errors="replace")).hexdigest()[:10]


def read_labels() -> dict[str, str]:
    rows = (line.split() for line in _LABELS.read_text("utf-8").splitlines() if not line.startswith("#"))
    return {key: label for label, *keys in rows for key in keys}


def start_and_later_prompts(history: History) -> tuple[History, list[str]]:
    count = int(len(history.exchanges) * _REPLAYED_SHARE)
    return history.first(count), [each.user for each in history.exchanges[count:][:_LATER_PROMPTS]]


def helping(run: Run) -> Figures:
    """A line that labels.txt lacks is counted apart, and has its key in the dump."""
    labels, counts, answered = read_labels(), Counter[str](), []
    for history in run.histories("conversations"):
        start, prompts = start_and_later_prompts(history)
        with run.replayed(start) as system:
            for prompt in prompts:
                found = {label_key(prompt, line): line for line in system.added_to(prompt).found}
                counts.update(labels.get(key, "unlabelled") for key in found)
                answered.append(bool(found))
                lines = [f"{key} {labels.get(key, 'unlabelled')} {line}" for key, line in found.items()]
                run.note("help", history.name, prompt, lines)
    unlabelled = counts.pop("unlabelled", 0)
    return {
        "Later prompts that recall": _share(answered),
        "Recalled lines that help": _share([label == "helps" for label in counts.elements()]),
        "Recalled lines that mislead": _share([label == "misleads" for label in counts.elements()]),
        "Recalled lines with no label": str(unlabelled),
    }


MEASURES = {
    "rules": rules,
    "evidence": evidence,
    "planted": planted,
    "memories": memories,
    "stray": stray,
    "help": helping,
}
