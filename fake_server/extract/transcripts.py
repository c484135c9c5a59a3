"""Conversations between other people that the user quotes, one turn to a message: "Ana: …"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from fake_server.text.lexicon import words
from fake_server.text.terms import HAN, meaningful

_LABEL = re.compile(
    rf"([A-Z]\w{{0,20}}(?:[ -][A-Z\d]\w{{0,20}}){{0,2}}|[a-z]\w{{2,20}}): (?=\S)|([{HAN}]{{2,4}})[：:] ?"
)
_HEADINGS = words("""
    note remember important update correction error warning todo fyi btw ps question answer task goal context
    rule decision fact preference reminder tip example summary bug fix edit also convention user 记住 请记住
    切记 記住 注意 备注 更正 问题 任务 背景 规则 约定 决定 提示 错误 报错 别忘了 另外 补充
""")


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
