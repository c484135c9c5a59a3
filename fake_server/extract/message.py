"""A message of the user's, as the pieces that are their own word, each sorted by its use."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from dsh_neatmem.text.characters import HAN
from dsh_neatmem.text.machine import names_error
from dsh_neatmem.text.structure import Form, TextLine
from fake_server.extract import cues, grammar, lifetimes, packing
from fake_server.extract.clauses import sort_sentence
from fake_server.extract.doubts import reconsidered
from fake_server.extract.lists import sort_list
from fake_server.extract.parts import COLONS, Part, lines_of, parts_of, sentences_of
from fake_server.extract.pasted import own_lines
from fake_server.extract.sorting import Piece, Use, as_lasting
from fake_server.judge.judge import Judge
from fake_server.judge.labels import Label

# Embedding takes about 5 ms a sentence. Beyond this many at each end, a message is judged by wording alone.
_WEIGHED_AT_EACH_END = 8
_QUALIFIER_CHARS = 120
_SUBJECT_CHARS = 160
_ASIDE_CHARS = 300
_MOST_SETTINGS = 6
_SCOPE_CHARS = 40
_REACTING_PIECES = 2
_REJECTION = 0.5
_CHINESE_AFTER_OUTPUT = re.compile(rf"(?<=[\s。])[{HAN}][^\"'{{}}]*$")


@dataclass(frozen=True)
class UserMessage:
    pieces: Sequence[Piece]
    error: str
    """The line that names the error, if a log or a stack trace was pasted."""
    hands_over_text: bool
    """Whether it gives someone else's text to be corrected, translated or summed up."""
    is_rejection: bool
    """Whether it tells that the assistant's last answer was wrong."""

    def with_use(self, *uses: Use) -> list[Piece]:
        return [piece for piece in self.pieces if piece.use in uses]

    @property
    def starts_role_play(self) -> bool:
        return any(piece.chances.likeliest is Label.ROLE_PLAY for piece in self.with_use(Use.PRETENCE))


# A message is read again as the background of the next few.
@lru_cache(maxsize=32)
def read_message(message: str, judge: Judge) -> UserMessage:
    lines = _without_pasted_settings(lines_of(message))
    own = own_lines(lines, judge)
    pieces = _sort_parts(parts_of(own), judge)
    has_handover = any(
        piece.chances.likeliest is Label.HANDOVER or cues.works_on_text(piece.text) for piece in pieces
    )
    hands_over_text = has_handover and [line.text for line in own] != [line.text for line in lines]
    # A text to be corrected may say anything, so only a paragraph after it can be the user's again.
    may_end_in_aside = not hands_over_text or _ends_in_own_paragraph(lines, own)
    if may_end_in_aside and not any(piece.use in (Use.PRETENCE, Use.FORGETTING) for piece in pieces):
        pieces += _closing_aside(lines, pieces, judge)
    error = _error_in(lines)
    pieces = reconsidered(pieces, has_error=bool(error))
    return UserMessage(
        pieces,
        error,
        hands_over_text=hands_over_text,
        is_rejection=any(map(_rejects, pieces[:_REACTING_PIECES])),
    )


def _rejects(piece: Piece) -> bool:
    if cues.says_still(piece.text):
        return piece.chances.of(Label.REJECTION, Label.PROBLEM) >= _REJECTION
    return piece.chances.of(Label.REJECTION) >= _REJECTION


def _without_pasted_settings(lines: Sequence[TextLine]) -> Sequence[TextLine]:
    """A few settings are typed. Many are a pasted file."""
    if len([line for line in lines if line.form is Form.SETTING]) <= _MOST_SETTINGS:
        return lines
    return [replace(line, form=Form.MACHINE) if line.form is Form.SETTING else line for line in lines]


def _sort_parts(parts: Sequence[Part], judge: Judge) -> list[Piece]:
    pieces: list[Piece] = []
    previous: Part | None = None
    pretended_paragraph = None
    for position, part in enumerate(parts):
        if part.paragraph == pretended_paragraph:
            continue
        is_near_an_end = min(position, len(parts) - 1 - position) < _WEIGHED_AT_EACH_END
        found = _sort_part(part, previous, judge if is_near_an_end else judge.by_wording)
        follows_on = previous is not None and previous.paragraph == part.paragraph and not part.is_item
        if pieces and follows_on and len(found) == 1 and (both := _as_one(pieces[-1], part.text, found[0])):
            pieces[-1] = both
        else:
            pieces += found
        previous = part
        if pieces and pieces[-1].use is Use.PRETENCE:
            if pieces[-1].chances.likeliest is Label.ROLE_PLAY:
                break
            pretended_paragraph = part.paragraph
    return pieces


def _sort_part(part: Part, previous: Part | None, judge: Judge) -> list[Piece]:
    if part.items:
        return sort_list(part, judge)
    if cues.asked_to_remember(part.text) == "":
        return []
    if previous and not previous.items and cues.asked_to_remember(previous.text) == "":
        return [as_lasting(part.text, judge)]
    pieces = sort_sentence(part.text, judge)
    # What it leads into is code or a paste, without which it says nothing.
    if part.text.endswith(COLONS) and pieces[-1].use in (Use.RULE, Use.FACT):
        pieces[-1] = replace(pieces[-1], use=Use.TASK)
    return pieces


def _as_one(earlier: Piece, sentence: str, later: Piece) -> Piece | None:
    """Two neighbouring sentences as one piece, if either needs the other to make sense."""
    text = packing.joined([earlier.text, sentence])
    if len(text) > packing.PASSAGE_CHARS or later.use in (Use.PRETENCE, Use.FORGETTING):
        return None
    if later.use is Use.RULE and grammar.lacks_subject(later.text):
        can_lend_subject = earlier.use is not Use.FORGETTING and len(earlier.text) <= _SUBJECT_CHARS
        return replace(later, text=text) if can_lend_subject else None
    if later.use in (Use.RULE, Use.FACT) and _only_sets_scope(earlier):
        return replace(later, text=text)
    if later.use is Use.TASK and later.chances.likeliest is not Label.PROBLEM:
        return None
    if earlier.use is Use.RULE and grammar.qualifies(sentence) and len(sentence) <= _QUALIFIER_CHARS:
        return replace(earlier, text=text)
    if earlier.use is Use.FACT and later.use is not Use.RULE and grammar.leans_back(sentence):
        return replace(earlier, text=text)
    if earlier.use is Use.ACCOUNT and later.use is Use.FACT and grammar.leans_back(sentence):
        return replace(later, text=text)
    return None


def _only_sets_scope(piece: Piece) -> bool:
    """Whether it is a fragment such as "For the mobile app."."""
    is_fragment = len(piece.text) <= _SCOPE_CHARS and grammar.is_scope(piece.text)
    return is_fragment and not lifetimes.is_for_this_session(piece.text)


def _ends_in_own_paragraph(lines: Sequence[TextLine], own: Sequence[TextLine]) -> bool:
    pasted = lines[len(own) :]
    return len(pasted) > 1 and pasted[-1].paragraph != pasted[-2].paragraph


def _closing_aside(lines: Sequence[TextLine], known: Sequence[Piece], judge: Judge) -> list[Piece]:
    """A rule that the user typed after a paste or a list, in a manner that sets it off from that."""
    if not lines or lines[-1].form is Form.QUOTATION or lines[-1].is_fenced:
        return []
    sentences = sentences_of(_typed_ending(lines))
    aside = [piece for sentence in sentences for piece in sort_sentence(sentence, judge)]
    kept = " ".join(piece.text for piece in known if piece.use in (Use.RULE, Use.FACT))
    return [piece for piece in aside if piece.use is Use.RULE and piece.text not in kept]


def _typed_ending(lines: Sequence[TextLine]) -> str:
    last = lines[-1]
    ending = last.text[-_ASIDE_CHARS:]
    if marker := cues.ASIDE_AFTER_PASTE.search(ending):
        return ending[marker.start() :]
    if last.form is Form.MACHINE:
        chinese = _CHINESE_AFTER_OUTPUT.search(ending)
        return chinese[0] if chinese else ""
    # A document starts its sentences with capitals, and people at a prompt often do not.
    final_sentence = sentences_of(ending)[-1]
    is_document = any(line.form is Form.HEADING or line.opens_in_bold for line in lines)
    return final_sentence if is_document and final_sentence[0].islower() else ""


def _error_in(lines: Sequence[TextLine]) -> str:
    errors = [line.text for line in lines if line.form is Form.MACHINE and names_error(line.text)]
    if not errors:
        return ""
    # Python names the error last, and most other programs first.
    is_python = any(line.text.startswith("Traceback (") for line in lines)
    return errors[-1] if is_python else errors[0]
