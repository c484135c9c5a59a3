"""Sorting a list. Each memory that it gives carries the lead-in, without which an item loses its meaning."""

from dataclasses import replace

from dsh_neatmem.text.characters import has_han
from fake_server.extract import cues, packing
from fake_server.extract.parts import COLONS, Part
from fake_server.extract.sorting import Piece, Use, as_lasting, sort_whole
from fake_server.judge.judge import Judge
from fake_server.judge.labels import Label

_READ_ITEMS = 30
_JUDGED_ITEMS = 3
_LEAD_IN_CHARS = 120
_SURELY_A_REQUEST = 0.7


def sort_list(part: Part, judge: Judge) -> list[Piece]:
    items = list(part.items[:_READ_ITEMS])
    lead_in = cues.without_opener(part.text)
    remembered = cues.asked_to_remember(lead_in)
    if remembered == "":
        return [as_lasting(item, judge) for item in items]
    lead_in = _with_colon(packing.shortened(remembered or lead_in, _LEAD_IN_CHARS))
    sort = as_lasting if remembered else sort_whole
    heading = sort_whole(lead_in, judge)
    whole = sort(packing.joined([lead_in, *items[:_JUDGED_ITEMS]]), judge)
    if heading.use in (Use.PRETENCE, Use.FORGETTING):
        return [heading]
    # Each rule stands alone, so that it can be changed or deleted alone.
    for judged in (whole, heading):
        if judged.use is Use.RULE:
            return [replace(judged, text=packing.joined([lead_in, item])) for item in items]
    if not remembered and heading.chances.of(Label.REQUEST, Label.QUESTION) >= _SURELY_A_REQUEST:
        return [replace(whole, use=Use.TASK)]
    if whole.use in (Use.FACT, Use.ACCOUNT) or heading.use in (Use.FACT, Use.ACCOUNT):
        judged = whole if whole.use in (Use.FACT, Use.ACCOUNT) else heading
        first, *others = packing.packed([lead_in, *items], packing.PASSAGE_CHARS - len(lead_in))
        return [
            replace(judged, text=text)
            for text in [first, *(packing.joined([lead_in, more]) for more in others)]
        ]
    # The lead-in says little ("A few things:"), so each item speaks for itself.
    return [replace(sort_whole(item, judge), text=packing.joined([lead_in, item])) for item in items]


def _with_colon(lead_in: str) -> str:
    if lead_in.endswith(COLONS):
        return lead_in
    return f"{lead_in}：" if has_han(lead_in) else f"{lead_in}:"
