"""Lines that a program wrote: logs, stack traces, shell sessions, code and data."""

import re

from .patterns import lazy_pattern

_LOG = r"""
    \[?\d{4}[-/]\d\d[-/]\d\d[T\ ]\d\d:\d\d:\d\d | \[?\d\d:\d\d:\d\d | [A-Z][a-z]{2}\ +\d+\ \d\d:\d\d:\d\d
  | \[?(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL|CRITICAL|FAILED|PASSED)\b
  | npm\ (?:ERR|WARN|error|warn) | \d+(?:\.\d+){3}\ -\s | [-dl](?:[-r][-w][-xs]){3}
"""
_STACK_TRACE = r"""
    Traceback\ \( | File\ ".*",\ line | at\ \S+\ ?\(.*\)$ | at\ \S+:\d+ | [\w.]*(?:Error|Exception):
  | Caused\ by: | (?:error|warning|fatal|panic)(?:\[\w+\])?: | \S+\.\w+:\d+:?(?:\d+:)?[ ]
  | (?:Uncaught|Unhandled)\ \w+ | Module\ not\ found: | \d*\ *\|\  | [\^~]{3}
"""
_SHELL = r"""
    \$\  | >>>\  | \S+@\S+[$\#]\  | diff\ --git | @@\  | (?:\+\+\+|---)\  | [│├└]
  | git\ (?:add|commit|branch|remote|push|checkout)\ -{1,2}\w[^,]*$ | ={3} | \S+\ {4,}\S
"""
_CODE = r"""
    \#include | \#! | //\  | /\* | \"\"\"\w.*\"\"\"$
  | (?:def|class|fn|func|function)\ \w+\s*[(:{<] | import\ [\w.{*"'] | from\ [\w.]+\ import\s
  | (?:const|let|var)\ \w+\ ?[=:] | return\b\ ?\S*(?:\ [-+*/]\ \S+)*$
  | (?:if|for|while|elif|with)\ .*[(=.].*:$
  | (?:else|try|finally):$ | (?:SELECT|INSERT|UPDATE|CREATE)\ .*\b(?:FROM|INTO|SET|TABLE)\b
  | [\w.\[\]]+\ ?[-+]?=\ ?.*[(\[{] | [A-Za-z_][\w.]*\(.*\);?$
"""
_DATA = r"""
    "[^"]+":\  | [{\[]\s*["{\[] | \|.*\|$ | </?\w[^>]*>\s*(?:<|$) | <\w.*</\w+>$ | [(\[]\w+[)\]]$
"""
_OPENING = lazy_pattern("|".join([_LOG, _STACK_TRACE, _SHELL, _CODE, _DATA]), re.VERBOSE | re.ASCII)
_LOG_OPENING = lazy_pattern(f"{_LOG}|{_STACK_TRACE}", re.VERBOSE | re.ASCII)
_CODE_ENDING = lazy_pattern(r"(?:\{|(?<![\w ]\w)\}|\);|\S=\S*;| = .*;)$")
_INLINE_CODE = lazy_pattern(r"`[^`]*`|https?://\S+")
_SYMBOL = lazy_pattern(r"[{}\[\]<>=;|\\^~*#()]")
_ERROR = lazy_pattern(
    r"""\w(?:Error|Exception)\b | (?i:\b(?:error|fatal|panic)(?:\[\w+\]|\ \w+\d+)?:)
      | \bERR(?:OR)?\b | \bFATAL\b | \bE[A-Z]{5,}\b | \bERR_\w+
      | (?i:not\ found:|command\ not\ found|permission\ denied|segmentation\ fault|no\ such\ file)""",
    re.VERBOSE | re.ASCII,
)
_READ_CHARS = 1000
_BLOB_CHARS = 200


def is_machine_line(line: str) -> bool:
    bare = _INLINE_CODE.sub("word", line[:_READ_CHARS]).replace("**", "").strip()
    if _OPENING.match(bare) or _CODE_ENDING.search(bare):
        return True
    # Base64, a digest or minified code: long, with hardly a space.
    if bare.isascii() and len(bare) > _BLOB_CHARS and bare.count(" ") < len(bare) / 40:
        return True
    symbols = len(_SYMBOL.findall(bare))
    return symbols > 5 and symbols > len(bare) / 6


def is_log_line(line: str) -> bool:
    """Whether it is a line of a log or a stack trace, as against code or data."""
    return bool(_LOG_OPENING.match(line[:_READ_CHARS].strip()))


def names_error(line: str) -> bool:
    """Whether the line holds a program's own name for an error, such as `KeyError` or `ENOENT`."""
    return bool(_ERROR.search(line[:_READ_CHARS]))
