"""Fitting sentences into passages, which are short enough to be shown as one line of a recall."""

from collections.abc import Iterable, Iterator

from dsh_neatmem.text.characters import has_han

# Ten recalled lines of this length, with their ids and dates, stay within 4,500 characters.
PASSAGE_CHARS = 400

_PAUSES = (", ", "; ", "，", "；")
_HAN_STOPS = ("。", "！", "？", "：", "，", "；")
_STOPS = (".", "!", "?", ":", ",", ";")


def joined(sentences: Iterable[str]) -> str:
    """The sentences as running text. One that ended with its line gets a semicolon."""
    text = ""
    for sentence in sentences:
        if not text or text.endswith(_HAN_STOPS):
            text += sentence
        elif text.rstrip("\"')”").endswith(_STOPS):
            text += f" {sentence}"
        else:
            text += f"；{sentence}" if has_han(text) else f"; {sentence}"
    return text


def _pause_within(text: str, limit: int) -> int:
    """Where to cut: at a comma or else a space, if one lies in the later half."""
    head = text[:limit]
    for marks in (_PAUSES, (" ",)):
        position = max(map(head.rfind, marks)) + 1
        if position > limit // 2:
            return position
    return limit


def shortened(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return text[: _pause_within(text, limit - 1)].rstrip(" ,;，；") + "…"


def _cut(sentence: str, limit: int) -> Iterator[str]:
    while len(sentence) > limit:
        position = _pause_within(sentence, limit)
        yield sentence[:position].strip()
        sentence = sentence[position:].strip()
    if sentence:
        yield sentence


def packed(sentences: Iterable[str], limit: int = PASSAGE_CHARS) -> list[str]:
    """All of the sentences, in order, in as few passages as will hold them."""
    passages: list[str] = []
    for sentence in sentences:
        for piece in _cut(sentence, limit):
            longer = joined([*passages[-1:], piece])
            if passages and len(longer) <= limit:
                passages[-1] = longer
            else:
                passages.append(piece)
    return passages
