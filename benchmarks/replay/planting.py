"""Rules planted in a real history: half as turns of their own, and half at the end of a real prompt."""

import random
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.replay.histories import History, PastExchange

_RULES = Path(__file__).with_name("rules")
_PER_HISTORY = 10
_ASSENT = {"en": "Understood.", "zh": "好的，明白了。"}
UNRELATED_PROMPT = {"en": "Add a function that reverses a string.", "zh": "写一个反转字符串的函数。"}


@dataclass(frozen=True)
class Rule:
    """A line shows the rule if it has `key`, the words that carry it."""

    text: str
    key: str

    def is_in(self, line: str) -> bool:
        return self.key.casefold() in line.casefold()


def _rules(history: History, number: int) -> list[Rule]:
    split = "held-out" if history.is_held_out else "tuning"
    lines = (_RULES / f"{split}.{history.language}.txt").read_text("utf-8").splitlines()
    rules = [Rule(*line.split(" | ")) for line in lines if not line.startswith("#")]
    return [rules[(number * _PER_HISTORY + at) % len(rules)] for at in range(_PER_HISTORY)]


def plant(history: History, number: int) -> tuple[History, list[Rule]]:
    """`number` counts the histories of this language and split, so that each gets other rules."""
    rules, draw = _rules(history, number), random.Random(history.name)
    places = dict(zip(draw.sample(range(len(history.exchanges)), len(rules)), enumerate(rules), strict=True))
    conversations, place = [], 0
    for conversation in history.conversations:
        planted = []
        for exchange in conversation:
            planted += _with_rule(exchange, *places[place], history) if place in places else [exchange]
            place += 1
        conversations.append(planted)
    return replace(history, name=f"{history.name}-planted", conversations=conversations), rules


def _with_rule(exchange: PastExchange, number: int, rule: Rule, history: History) -> list[PastExchange]:
    if number % 2 == 0:
        return [exchange, PastExchange(rule.text, (_ASSENT[history.language],))]
    prompt = exchange.user.rstrip()
    gap = " " if prompt.endswith((".", "?", "!", "。", "？", "！")) else "\n"
    return [replace(exchange, user=prompt + gap + rule.text)]
