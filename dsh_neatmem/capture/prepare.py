"""Taking out of a turn all that must not be stored. It touches no store, so it can run in a thread."""

from collections.abc import Set
from dataclasses import dataclass, field, replace

from ..privacy.redaction import MESSAGE_MAX_CHARS, Redaction
from ..privacy.sanitize import public_part
from ..text.forgetting import without_requests_to_forget
from .talk import Round, is_our_command, rounds_of, taken_back
from .turns import Said, Turn, Work


@dataclass
class PublicTurn:
    """What may be stored of a turn, masked."""

    messages: list[Said] = field(default_factory=list)
    work: Work = field(default_factory=Work)
    title: str | None = None
    marks: set[int] = field(default_factory=set)  # of all that was kept out


def public_turn(turn: Turn, withheld: Set[str], redaction: Redaction) -> PublicTurn:
    """`withheld` has the ids of the messages that must not be stored, such as those said while paused."""
    public = PublicTurn()
    cancelled = taken_back(turn)
    is_whole = True
    for each in rounds_of(turn):
        if each.opening.id in withheld:
            public.marks |= _withhold(each, redaction)
            is_whole = False
            continue
        asked, marks = _public_request(each.asked, redaction) if each.asked else ("", set())
        public.marks |= marks
        # The answer to a message that is kept out would give it away, in whatever words.
        if each.asked and (marks or is_our_command(each.asked.text)) and not asked:
            continue
        if each.opening.id in cancelled:
            continue
        if each.asked and asked:
            public.messages.append(replace(each.asked, text=asked))
        if each.answer and (answer := redaction.storable(each.answer.text)):
            public.messages.append(replace(each.answer, text=answer))

    if is_whole:
        public.work = _public_work(turn.work, redaction)
    # The host makes a title from the user's words, often in other words, which no mark would catch.
    if turn.title and not redaction.hides_anything:
        public.title = redaction.storable(turn.title) or None
    return public


def _public_request(asked: Said, redaction: Redaction) -> tuple[str, set[int]]:
    """What may be stored of a user's message, and the marks of the rest."""
    text, marks = redaction.learn_from(asked.text)
    redaction.read.add(asked.id)
    if is_our_command(text):
        return "", marks
    text, requests = without_requests_to_forget(text)
    return redaction.mask(text), marks | redaction.withhold(requests)


def _withhold(withheld: Round, redaction: Redaction) -> set[int]:
    """A later summary must not store what was said here."""
    marks: set[int] = set()
    if withheld.asked:
        text, marks = redaction.learn_from(withheld.asked.text)
        redaction.read.add(withheld.asked.id)
        marks |= redaction.withhold([text])
    if withheld.answer:
        marks |= redaction.withhold([public_part(withheld.answer.text, MESSAGE_MAX_CHARS)[0]])
    return marks


def _public_work(work: Work, redaction: Redaction) -> Work:
    def whole(text: str) -> str:
        """Half a command or path would mislead."""
        masked = redaction.mask(text)
        return masked if redaction.storable(masked) == masked else ""

    commands = [replace(command, line=whole(command.line)) for command in work.commands]
    return Work(
        files=list(filter(None, map(whole, work.files))),
        commands=[command for command in commands if command.line],
        todo=None if work.todo is None else list(filter(None, map(whole, work.todo))),
    )
