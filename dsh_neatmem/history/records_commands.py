"""Which command is worth remembering: one that worked after a like one had failed."""

import re
from collections import Counter

from ..text.patterns import pattern, word_set

COMMAND_MAX_CHARS = 300

# These only look, so a failure means that nothing was found, and not that the command was wrong.
_LOOKUPS = word_set("""
    ls dir cat head tail less grep egrep rg ag find fd which where type test [ stat file wc diff cmp echo
    pwd cd sed awk ps pgrep lsof printenv sleep get-childitem get-content select-string test-path
""")
_GIT_LOOKUPS = word_set("log show diff status grep blame rev-parse ls-files")
# What a command may gain in order to get through, instead of getting right.
_BYPASS = pattern(r"""
    ^-[a-z]{0,2}f[a-z]?$ | ^-[nk]$ | ^(?:sudo|doas|true|:|\+\S+)$ | ^husky=0$ | =false$
    | force|skip|ignore|insecure|unsafe|bypass|disable|exclude|deselect|legacy|dry.?run|trusted.?host
    | no.?(?:verify|check|gpg|audit|test|lint|strict|hook|fail|cov|deps|sandbox)|break.?system|allow|--hard
    | reject_unauthorized|passwithno|continue.on|max.warnings|fail.under|exit.zero|--admin
""")
# The status of the whole is then that of the last part, whatever became of the first.
_HIDES_FAILURE = re.compile(r"\||;|(?<![&>])&(?![&>])|\n")
_CHANGE_OF_FOLDER = re.compile(r"^\s*cd\s+\S+\s*&&")
_VARIABLE = re.compile(r"\w+=")


def _programs_words(line: str) -> list[str]:
    """The command itself, without the folder and the variables that it is run with."""
    return [word for word in _CHANGE_OF_FOLDER.sub("", line).split() if not _VARIABLE.match(word)]


def does_work(line: str) -> bool:
    """Whether it is short enough to keep, and does more than look."""
    program, *arguments = _programs_words(line) or [""]
    if not program or len(line) > COMMAND_MAX_CHARS or program.lower() in _LOOKUPS:
        return False
    return not (program == "git" and arguments and arguments[0] in _GIT_LOOKUPS)


def is_retry(failed: str, later: str) -> bool:
    """Whether `later` is another try at what `failed` set out to do."""
    before, after = set(_programs_words(failed)), set(_programs_words(later))
    return bool(before) and 2 * len(before & after) >= len(before) and 3 * len(before & after) >= len(after)


def is_honest_fix(failed: str, worked: str) -> bool:
    """Whether the change mends the command, and does not skip a check, force its way or do less."""
    gained = list(Counter(worked.split()) - Counter(failed.split()))
    lost = list(Counter(failed.split()) - Counter(worked.split()))
    if not gained or _HIDES_FAILURE.search(worked):
        return False
    if any(_BYPASS.search(word) for word in gained):
        return False

    before, after = _programs_words(failed), _programs_words(worked)
    if before[:1] != after[:1] or before == after:
        return True  # another program or wrapper, another folder or another variable
    if lost:
        # `make test` and then `make build` are two jobs, and not one job mended.
        return any(word.startswith("-") for word in [*lost, *gained])
    # With only a file or a name added, it may have passed by leaving out what failed.
    return gained[0].startswith("-") or _VARIABLE.match(gained[0]) is not None
