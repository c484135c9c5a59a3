"""Conversations between other people that the user quotes, one turn to a message: "Ana: …"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from dsh_neatmem.text.characters import HAN
from dsh_neatmem.text.patterns import word_set
from fake_server.extract import grammar, packing
from fake_server.extract.exchange import Exchange, Statement
from fake_server.extract.parts import lines_of, parts_of
from fake_server.judge.judge import Judge
from fake_server.judge.labels import Label
from fake_server.text.ends import list_ends
from fake_server.text.terms import meaningful, topical

_LABEL = re.compile(
    rf"([A-Z]\w{{0,20}}(?:[ -][A-Z\d]\w{{0,20}}){{0,2}}|[a-z]\w{{2,20}}): (?=\S)|([{HAN}]{{2,4}})[：:] ?"
)
_HEADINGS = word_set("""
    note remember important update correction error warning todo fyi btw ps question answer task goal context
    rule decision fact preference reminder tip example summary bug fix edit also convention user 记住 请记住
    切记 記住 注意 备注 更正 问题 任务 背景 规则 约定 决定 提示 错误 报错 别忘了 另外 补充
""")
_GREETING = re.compile(r"^(?:Hi|Hey|Hello|Thanks|Thank you|Bye),? [A-Z]\w+")
_MOST_PASSAGES = 40
_ASKING_SENTENCES = 3
# A question or a greeting with more topical words than this tells something too.
_IDLE_TERMS = 3
_SMALL_TALK = 0.8


class SpeakerLabel(NamedTuple):
    prefix: str
    name: str


def speaker_label(message: str, nearby: Sequence[str]) -> SpeakerLabel | None:
    """The speaker that a message opens with. A label names one when labels take turns in `nearby`."""
    match = _LABEL.match(message)
    if match is None:
        return None
    label = SpeakerLabel(match[0], match[1] or match[2])
    prefixes = [found[0] for found in map(_LABEL.match, nearby) if found]
    if prefixes.count(label.prefix) < 2 or len(set(prefixes)) < 2:
        return None
    if label.name.lower() in _HEADINGS:
        return None
    said = message.removeprefix(label.prefix)
    is_setting = said.isascii() and len(said.split()) == 1 and meaningful(said)  # "Port: 22"
    return None if is_setting else label


def statements_of_turn(exchange: Exchange, label: SpeakerLabel, judge: Judge) -> list[Statement]:
    """A named person's turn is no fact of the user's. It is kept whole, unless all of it is idle."""
    sentences = _sentences(exchange.said.removeprefix(label.prefix))
    if all(_is_idle(sentence, judge) for sentence in sentences):
        return []
    turn_before = exchange.previous_reply or "".join(exchange.earlier[-1:])
    asked = filter(grammar.is_question, _sentences(turn_before)[-_ASKING_SENTENCES:])
    context = "" if turn_before.startswith(label.prefix) else " ".join(asked)
    texts = [label.prefix + passage for passage in list_ends(packing.packed(sentences), _MOST_PASSAGES)]
    return [
        Statement(text=text, claim=text, kind="episode", speaker=label.name, source="user", context=context)
        for text in texts
    ]


def _sentences(turn: str) -> list[str]:
    return [text for part in parts_of(lines_of(turn)) for text in (part.text, *part.items)]


def _is_idle(sentence: str, judge: Judge) -> bool:
    if not meaningful(_GREETING.sub("", sentence)):
        return True
    if len(topical(sentence)) > _IDLE_TERMS:
        return False
    return grammar.is_question(sentence) or judge.glance(sentence).of(Label.CHATTER) >= _SMALL_TALK
