"""The prose of a message, sentence by sentence, without its code, logs and markup."""

import re
from collections.abc import Iterator
from typing import NamedTuple

PASSAGE_CHARS = 400

_FENCED = re.compile(r"^[ \t]*(```|~~~)[^\n`]*\n.*?(?:^[ \t]*\1[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)
_MARKER = re.compile(r"^\s*(?:[-*•+]\s+(?:\[[ xX]\]\s+)?|\d{1,2}[.)]\s+|\d{1,2}、|>\s+)")
_MACHINE = re.compile(
    r"""^\s*(?:
        \[?\d{4}[-/]\d\d[-/]\d\d[T\ ]\d\d:\d\d:\d\d | \[?\d\d:\d\d:\d\d | [A-Z][a-z]{2}\ +\d+\ \d\d:\d\d:\d\d
      | \[?(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL|CRITICAL|FAILED|PASSED)\b
      | npm\ (?:ERR|WARN|error|warn)
      | Traceback\ \( | File\ ".*",\ line | at\ \S+\ ?\(.*\)$ | at\ \S+:\d+ | [\w.]*(?:Error|Exception):
      | Caused\ by: | (?:error|warning|fatal|panic)(?:\[\w+\])?: | \S+:\d+:(?:\d+:)?\  | \d+(?:\.\d+){3}\ -\s
      | \$\  | >>>\  | diff\ --git | @@\  | (?:\+\+\+|---)\  | \#include | \#! | //\  | /\*
      | </?\w[^>]*>\s*(?:<|$)
      | (?:def|class|fn|func|function)\ \w+\s*[(:{<] | import\ [\w.{*"'] | from\ [\w.]+\ import\s
      | (?:const|let|var)\ \w+\ ?[=:] | return\b\ ?\S*(?:\ [-+*/]\ \S+)*$ | (?:if|for|while|elif|with)\ .*:$
      | (?:else|try|finally):$ | (?:SELECT|INSERT|UPDATE|CREATE)\ .*\b(?:FROM|INTO|SET|TABLE)\b
      | "[^"]+":\  | [{\[]\s*["{\[] | [\w.\[\]]+\ ?[-+]?=\ ?.*[(\[{] | [\w.]+\(.*\);?$
      | \|.*\|$ | <\w.*</\w+>$
    ) | (?:[{}]|\);|\S=\S*;|\ =\ .*;)\s*$""",
    re.VERBOSE,
)
_END = re.compile(r"""(?<![.!?…])[.!?…]++["'”’)]*+\s+|[。！？]+[”’」』）]*\s*|[!?](?=[\u3400-\u9fff])""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|etc|mr|mrs|ms|dr|prof|st|inc|approx)|(?-i:\b[A-Z]\.[A-Z]))\.\s+$", re.I
)


class Sentence(NamedTuple):
    """`text` keeps the space that followed it. `block` numbers the paragraph, and `line` the line."""

    text: str
    block: int
    line: int


def _is_machine(line: str) -> bool:
    bare = re.sub(r"`[^`]*`|https?://\S+", "word", line[:1000]).strip()
    symbols = len(re.findall(r"[{}\[\]<>=;|\\^~*#()]", bare.replace("**", "")))
    blob = bare.isascii() and len(bare) > 200 and bare.count(" ") * 40 < len(bare)
    return blob or bool(_MACHINE.search(bare)) or (symbols > 5 and symbols * 6 > len(bare))


def _prose_lines(block: str) -> Iterator[str]:
    lines = [line for line in block.split("\n") if line.strip()]
    machine = [_is_machine(_MARKER.sub("", line)) for line in lines]
    dump = sum(machine) >= 2 and sum(machine) * 3 >= len(lines)
    held = ""
    for line, skip in zip(lines, machine, strict=True):
        # Among code, a line must look like a sentence to be taken for one.
        if (
            skip
            or line.startswith("#")
            or (dump and not re.match(r"[A-Z]\w*(?:'\w+)? [^=]*$|[^\x00-\x7f]", line))
        ):
            continue
        wrapped = len(held) >= 60 and held[-1].isalpha() and line[0].islower() and " = " not in held + line
        if held and not wrapped:
            yield held
        held = (f"{held} " if wrapped else "") + re.sub(
            r"\*\*(\S[^*]*)\*\*", r"\1", _MARKER.sub("", line)
        ).strip()
    if held:
        yield held


def _cut(sentence: str) -> Iterator[str]:
    """Pieces no longer than a passage, parted at a comma or a space where there is one."""
    while len(sentence) > PASSAGE_CHARS:
        head = sentence[:PASSAGE_CHARS]
        pauses = [max(map(head.rfind, marks)) + 1 for marks in ((", ", "; ", "，", "；"), (" ",))]
        at = next((pause for pause in pauses if pause > PASSAGE_CHARS // 2), PASSAGE_CHARS)
        yield sentence[:at]
        sentence = sentence[at:]
    if sentence.strip():
        yield sentence


def _split(line: str) -> Iterator[str]:
    start = 0
    for end in _END.finditer(line):
        in_code = line.count("`", start, end.end()) % 2 and end.end() - start < PASSAGE_CHARS
        if not in_code and not _ABBREVIATION.search(line[max(start, end.start() - 8) : end.end()]):
            yield from _cut(line[start : end.end()])
            start = end.end()
    yield from _cut(line[start:])


def sentences(message: str) -> Iterator[Sentence]:
    text = _FENCED.sub("\n", "\n".join(message.lstrip("\ufeff").splitlines()))
    number = 0
    for block, lines in enumerate(re.split(r"\n[ \t]*\n", text)):
        for line in _prose_lines(lines):
            number += 1
            yield from (Sentence(sentence, block, number) for sentence in _split(line))
