"""Reading a list in brackets, such as a call's arguments or a row of SQL values."""

import re
from typing import NamedTuple

_ARGUMENT = re.compile(
    r"""\s{0,40}+(?:
        (?:[bruN@]|\w{1,30}+\ ?[:=]\ ?|\[\]byte\(|Buffer\.from\(|(?:md5|sha\d?|crypt|password)\()?
            (?:"(?P<double>[^"\n]{0,200}+)"|'(?P<single>[^'\n]{0,200}+)')
      | )
    # The rest of the argument, with brackets two deep.
    (?P<rest>(?:[^,(){}\[\]\n"']|"[^"\n]{0,200}+"|'[^'\n]{0,200}+'
        |[({\[](?:[^(){}\[\]]|[({\[][^(){}\[\]]{0,100}+[)}\]]){0,200}+[)}\]]){0,120}+)\s{0,40}+""",
    re.VERBOSE | re.IGNORECASE,
)
_MOST_ARGUMENTS = 40


class Argument(NamedTuple):
    start: int
    literal: str | None  # None unless it is a string in quotes
    is_named: bool = False
    is_number: bool = False


def read_arguments(text: str, start: int) -> tuple[list[Argument], int]:
    """The arguments that begin at `start`, just after the bracket, and where the reading stopped."""
    arguments = []
    for _ in range(_MOST_ARGUMENTS):
        match = _ARGUMENT.match(text, start)
        assert match  # every part of the pattern is optional
        quoted = "double" if match["double"] is not None else "single"
        if match[quoted] is None:
            arguments.append(Argument(match.start(), None, is_number=match["rest"].isdigit()))
        else:
            lead = text[match.start() : match.start(quoted) - 1].rstrip()
            arguments.append(Argument(match.start(quoted), match[quoted], lead.endswith((":", "="))))
        start = match.end()
        is_wrapped = match[quoted] is not None and "(" in text[match.start() : match.start(quoted)]
        if is_wrapped and text.startswith(")", start):
            start += 1
        if not text.startswith(",", start):
            break
        start += 1
    return arguments, start
