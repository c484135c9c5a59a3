"""Sorting a list. Each memory that it gives carries the lead-in, without which an item loses its meaning."""

from dataclasses import replace

from fake_server.extract import cues, packing
from fake_server.extract.parts import Part, with_colon
from fake_server.extract.sorting import Piece, Use, as_lasting, sort_whole
from fake_server.judge.judge import Judge
from fake_server.judge.labels import Label

_READ_ITEMS = 30
_JUDGED_ITEMS = 3
_LEAD_IN_CHARS = 120
_SURELY_A_REQUEST = 0.7
_ASKING = (Label.REQUEST, Label.QUESTION, Label.HANDOVER)


def sort_list(part: Part, judge: Judge) -> list[Piece]:
    items = list(part.items[:_READ_ITEMS])
    lead_in = cues.without_opener(part.text)
    remembered = cues.asked_to_remember(lead_in)
    if remembered == "":
        return [as_lasting(item, judge) for item in items]
    lead_in = with_colon(packing.shortened(remembered or lead_in, _LEAD_IN_CHARS))
    sort = as_lasting if remembered else sort_whole
    heading = sort_whole(lead_in, judge)
    whole = sort(packing.joined([lead_in, *items[:_JUDGED_ITEMS]]), judge)
    if heading.use in (Use.PRETENCE, Use.FORGETTING):
        return [heading]
    if part.lists_settings and heading.chances.of(Label.REQUEST, Label.PROBLEM) < _SURELY_A_REQUEST:
        return _in_few_pieces(replace(whole, use=Use.FACT), lead_in, items)
    if not remembered and heading.use is Use.TASK and heading.chances.of(*_ASKING) >= _SURELY_A_REQUEST:
        return [replace(whole, use=Use.TASK)]
    # Each rule stands alone, so that it can be changed or deleted alone.
    led_items = [packing.joined([lead_in, item]) for item in items]
    if heading.use is Use.RULE or (remembered and whole.use is Use.RULE):
        judged = whole if whole.use is Use.RULE else heading
        return [replace(judged, text=text) for text in led_items]
    if whole.use is Use.RULE:
        return [sort_whole(text, judge) for text in led_items]
    for judged in (whole, heading):
        if judged.use in (Use.FACT, Use.ACCOUNT):
            return _in_few_pieces(judged, lead_in, items)
    # The lead-in says little ("A few things:"), so each item speaks for itself.
    return [replace(sort_whole(item, judge), text=text) for item, text in zip(items, led_items, strict=True)]


def _in_few_pieces(judged: Piece, lead_in: str, items: list[str]) -> list[Piece]:
    """Items that only mean something together, in as few pieces as will hold them."""
    first, *others = packing.packed([lead_in, *items], packing.PASSAGE_CHARS - len(lead_in))
    texts = [first, *(packing.joined([lead_in, more]) for more in others)]
    return [replace(judged, text=text) for text in texts]
