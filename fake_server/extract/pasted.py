"""Telling the user's own words from text that they pasted: a document, a letter, something to translate."""

import re
from collections.abc import Sequence
from dataclasses import replace

from dsh_neatmem.text.patterns import pattern
from dsh_neatmem.text.structure import Form, TextLine
from fake_server.extract import cues, grammar
from fake_server.extract.parts import COLONS, LISTED, sentences_of
from fake_server.judge.judge import Judge
from fake_server.judge.labels import RULES, Label

# Chosen by reading the mistakes on real prompts. Text on the same line is more often the user's own.
_HANDOVER = 0.55
_HANDOVER_WITHIN_LINE = 0.8
_ADOPTION = 0.5
_OUTPUT = 0.7
_OUTPUT_INDENT = 4
_FEWEST_OUTPUT_LINES = 3
# People say what a text is before it or straight after it, so only the first few lines need judging.
_JUDGED_LINES = 4
_QUESTION_CHARS = 80
_TEXT_SENTENCES = 3

_MAIL_HEADER = pattern(r"(?:from|subject|sent|发件人|主题)[:：]\ ?\S")
_SALUTATION = pattern(r"""
    (?:dear|hi|hello|hey)\ [^,.!?]{1,30}[,:]$
  | (?:尊敬的|亲爱的|各位).{1,15}[：:，,]$ | .{1,8}[你您]好[：:，,！]$
""")
_FORMAL_SALUTATION = pattern("dear|尊敬的|亲爱的")
_SIGN_OFF = pattern(r"""
    (?:(?:best|kind|warm|many)\ )?(?:regards|love|wishes|thanks|best|cheers|sincerely|yours\ \w+)
        [,.!]?(?:\ \w+){0,2}$
  | 此致|祝好|顺祝|谢谢[！。]?$
""")
_QUOTE_MARKS = {'"""': '"""', "'''": "'''", '"': '"', "“": "”", "「": "」"}
_THIS = pattern(r"\b(?:this|these|below|following)\b|这|下面|以下")
_COLON = re.compile(r"(?<=: )|(?<=：)")


def own_lines(lines: Sequence[TextLine], judge: Judge) -> list[TextLine]:
    """The lines up to where pasted text begins. Machine-made lines stay, marked as they were."""
    lines = _with_output_marked(_with_quotations_marked(lines), judge)
    start = min(_document_start(lines, judge), _letter_start(lines))
    return _before_handed_over_text(lines[:start], judge)


def _with_quotations_marked(lines: Sequence[TextLine]) -> list[TextLine]:
    """Mark the lines from one that opens with a quotation mark to the one that closes it."""
    marked = list(lines)
    for first, line in enumerate(lines):
        opening = next((mark for mark in _QUOTE_MARKS if line.text.startswith(mark)), None)
        if opening is None or marked[first].form is not Form.PROSE:
            continue
        closing = _QUOTE_MARKS[opening]
        if closing in line.text.removeprefix(opening):
            continue
        last = next((at for at in range(first + 1, len(lines)) if closing in lines[at].text), first)
        for position in range(first, last + 1):
            marked[position] = replace(lines[position], form=Form.QUOTATION)
    return marked


def _with_output_marked(lines: Sequence[TextLine], judge: Judge) -> list[TextLine]:
    """A program's output has prose in it too. Mark all from its first sure line to its last."""
    output = [position for position, line in enumerate(lines) if _is_output(line, judge)]
    if len(output) < _FEWEST_OUTPUT_LINES:
        return list(lines)
    span = range(output[0], output[-1] + 1)
    return [replace(line, form=Form.MACHINE) if at in span else line for at, line in enumerate(lines)]


def _is_output(line: TextLine, judge: Judge) -> bool:
    if line.form is Form.MACHINE:
        return not line.is_fenced
    if line.form is Form.PROSE and line.indent >= _OUTPUT_INDENT:
        return True
    return line.form is not Form.HEADING and judge.glance(line.text).of(Label.PASTED) >= _OUTPUT


def _document_start(lines: Sequence[TextLine], judge: Judge) -> int:
    """People do not type headings into a chat, except perhaps one above a list."""
    headings = [position for position, line in enumerate(lines) if line.form is Form.HEADING]
    bold = [position for position, line in enumerate(lines) if line.opens_in_bold]
    if len(bold) > 1:
        headings += bold
    if not headings:
        return len(lines)
    first = min(headings)
    is_one_list = len(headings) == 1 and all(line.form in LISTED for line in lines[first + 1 :])
    if is_one_list or (first > 0 and _adopts(lines[first - 1], judge)):
        return len(lines)
    return first


def _adopts(line: TextLine, judge: Judge) -> bool:
    """Whether the user makes what follows their own: "Follow these conventions from now on:"."""
    sentence = sentences_of(line.text)[-1]
    if cues.asked_to_remember(sentence) is not None:
        return True
    return sentence.endswith(COLONS) and judge.chance(sentence, *RULES) >= _ADOPTION


def _letter_start(lines: Sequence[TextLine]) -> int:
    is_signed = any(_SIGN_OFF.match(line.text) for line in lines[1:])
    for position, line in enumerate(lines[:-1]):
        if _MAIL_HEADER.match(line.text):
            return position
        if _SALUTATION.match(line.text) and (is_signed or _FORMAL_SALUTATION.match(line.text)):
            return position
    return len(lines)


def _before_handed_over_text(lines: list[TextLine], judge: Judge) -> list[TextLine]:
    for position, line in enumerate(lines[:_JUDGED_LINES]):
        if line.form is not Form.PROSE or cues.asked_to_remember(line.text) is not None:
            continue
        following = lines[position + 1 : position + 2]
        # Code, a log or a quotation shows where it ends, so the words after it are the user's again.
        if following and following[0].form in (Form.MACHINE, Form.QUOTATION):
            continue
        if position == 0 and _asks_about_text(line, lines[1:]):
            return [line]
        if handover := _up_to_handover(line.text, judge, has_more_lines=bool(following)):
            return [*lines[:position], replace(line, text=handover)]
    is_all_prose = all(line.form not in (Form.MACHINE, Form.QUOTATION) for line in lines)
    if len(lines) > 1 and is_all_prose and _hands_over(lines[-1].text, judge, _HANDOVER_WITHIN_LINE):
        return lines[-1:]
    return lines


def _asks_about_text(first: TextLine, rest: Sequence[TextLine]) -> bool:
    """Whether a short question about "this" stands above a text of several sentences."""
    if (
        len(first.text) > _QUESTION_CHARS
        or not grammar.is_question(first.text)
        or not _THIS.search(first.text)
    ):
        return False
    return sum(len(sentences_of(line.text)) for line in rest) >= _TEXT_SENTENCES


def _up_to_handover(line: str, judge: Judge, *, has_more_lines: bool) -> str:
    """The line up to the words that hand a text over, or "" if it has none."""
    clauses = [
        clause for sentence in sentences_of(line)[:_JUDGED_LINES] for clause in _COLON.split(sentence, 1)
    ]
    end = 0
    for clause in filter(None, clauses):
        end = line.index(clause, end) + len(clause)
        ends_line = not line[end:].strip()
        if ends_line and not has_more_lines:
            break
        is_set_off = ends_line or clause.rstrip().endswith(COLONS)
        if clause.rstrip().endswith(COLONS) and cues.works_on_text(clause):
            return line[:end].strip()
        if _hands_over(clause.strip(), judge, _HANDOVER if is_set_off else _HANDOVER_WITHIN_LINE):
            return line[:end].strip()
    return ""


def _hands_over(sentence: str, judge: Judge, bar: float) -> bool:
    return judge.chance(sentence, Label.HANDOVER) >= bar
