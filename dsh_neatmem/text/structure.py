"""The layout of a message: which lines are prose, list items, headings, quotations or a program's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from .machine import is_machine_line
from .patterns import lazy_pattern


class Form(Enum):
    PROSE = auto()
    ITEM = auto()
    SETTING = auto()
    HEADING = auto()
    QUOTATION = auto()
    MACHINE = auto()


@dataclass(frozen=True)
class TextLine:
    """A line without its markup. Lines that were only wrapped are one line."""

    text: str
    form: Form
    paragraph: int
    indent: int = 0
    is_fenced: bool = False
    opens_in_bold: bool = False


_FENCE = lazy_pattern(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_MARKERS = {
    Form.HEADING: lazy_pattern(r"#{1,6}\s+"),
    Form.QUOTATION: lazy_pattern(r">(?!>>)[>\s]*"),
    Form.ITEM: lazy_pattern(
        r"[-*•+]\s+(?:\[[ xX]\]\s+)?|(?:\d{1,2}|[A-Da-d])[.)]\s+|\d{1,2}[、.）](?=[^\d\s])"
    ),
}
_SETTING = lazy_pattern(r"(?:export )?[\w.-]{2,40} ?= ?[^\s=(\[{;]{1,100}")
_BOLD = lazy_pattern(r"\*\*(\S[^*]*)\*\*")
_UNDERLINE = lazy_pattern(r"={3,}|-{3,}")
_RULER = lazy_pattern(r"[-=*_]{3,}")
_OPENS_LIKE_PROSE = lazy_pattern(r"[A-Za-z]+(?:'\w+)?,? [A-Za-z'’]+,? [^=]*$|[^=]*[^\x00-\x7f]{2}")
# Editors and mail programs wrap at 72 to 80 columns, so a line that they broke is at least this long.
_WRAPPED_CHARS = 60


def read_lines(message: str) -> list[TextLine]:
    """Every line that has text, in order."""
    lines: list[TextLine] = []
    for number, (raw_lines, is_fenced) in enumerate(_paragraphs(message)):
        if is_fenced:
            lines += [TextLine(raw.strip(), Form.MACHINE, number, is_fenced=True) for raw in raw_lines]
        else:
            lines += _unwrapped(_with_dump_marked([_read_line(raw, number) for raw in raw_lines]))
    return [line for line in lines if line.text]


def _paragraphs(message: str) -> Iterator[tuple[list[str], bool]]:
    """The lines of each paragraph or fenced block, and whether it is fenced."""
    held: list[str] = []
    fence = ""
    for raw in message.lstrip("\ufeff").splitlines():
        mark = _FENCE.match(raw)
        if fence and raw.strip().startswith(fence) and not raw.strip().strip(fence[0]):
            yield held, True
            held, fence = [], ""
        elif fence:
            held.append(raw)
        elif len(held) == 1 and _UNDERLINE.fullmatch(raw) and len(held[0]) <= 2 * len(raw):
            held = [f"# {held[0]}"]
        elif mark or not raw.strip() or _RULER.fullmatch(raw.strip()):
            if held:
                yield held, False
            held = []
            fence = mark[1] if mark else ""
        else:
            held.append(raw)
    yield held, bool(fence)


def _read_line(raw: str, paragraph: int) -> TextLine:
    text = raw.strip()
    form = Form.PROSE
    for marked_form, marker in _MARKERS.items():
        if found := marker.match(text):
            text, form = text[found.end() :], marked_form
            break
    opens_in_bold = bool(_BOLD.match(text))
    text = _BOLD.sub(r"\1", text)
    if form is Form.PROSE and _SETTING.fullmatch(text):
        form = Form.SETTING
    elif is_machine_line(text):
        form = Form.MACHINE
    return TextLine(text, form, paragraph, indent=len(raw) - len(raw.lstrip()), opens_in_bold=opens_in_bold)


def _with_dump_marked(paragraph: list[TextLine]) -> list[TextLine]:
    """Amid code or a log, only a first or last line that looks like a sentence is taken for one."""
    machine_lines = [line for line in paragraph if line.form is Form.MACHINE]
    if len(machine_lines) < max(2, len(paragraph) / 3):
        return paragraph
    marked = [replace(line, form=Form.MACHINE) for line in paragraph]
    for edge in (0, -1):
        line = paragraph[edge]
        if line.form is Form.PROSE and not line.indent and _OPENS_LIKE_PROSE.match(line.text):
            marked[edge] = line
    return marked


def _unwrapped(paragraph: list[TextLine]) -> list[TextLine]:
    lines: list[TextLine] = []
    for line in paragraph:
        if lines and _continues(lines[-1], line):
            lines[-1] = replace(lines[-1], text=f"{lines[-1].text} {line.text}")
        else:
            lines.append(line)
    return lines


def _continues(above: TextLine, line: TextLine) -> bool:
    if line.form is not Form.PROSE or above.form not in (Form.PROSE, Form.ITEM):
        return False
    return len(above.text) >= _WRAPPED_CHARS and above.text[-1].isalpha() and line.text[0].islower()
