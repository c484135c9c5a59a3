"""Text on its way to a terminal, or from one."""

import re

# Stored text must not drive the terminal or reorder what is around it.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ESCAPE_SEQUENCE = re.compile(
    r"""\x1b (?:
        \[ [0-?]* [ -/]* [@-~]                    # a colour, or a move of the cursor
      | \] [^\x07\x1b\n]* (?: \x07 | \x1b\\ )     # a link's address, or the window's title
      | [()] [0-9A-Z]                             # a character set, which `tput sgr0` resets
    )""",
    re.VERBOSE,
)


def without_escapes(text: str) -> str:
    """The text as a terminal shows it, without the codes for colours and the like."""
    return _ESCAPE_SEQUENCE.sub("", text)


def printable(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)
