"""Secrets known by the name they are given: in an assignment, a flag or a sentence."""

import re
from collections.abc import Iterator

from ...text.patterns import pattern
from .links import ASSIGNED, BESIDE, SAID, SAID_IN_CHINESE
from .names import FOREIGN_LABEL, Labelled, NameKind, kind_of_label
from .talk import is_chinese_talk, spoken_length
from .values import (
    MEASURE,
    Span,
    before,
    is_name,
    is_no_word,
    is_placeholder,
    is_random,
    is_reference,
    is_type_or_place,
    trimmed,
)

_SHORTEST_KEY = 6
_BARE = r"""(?:(?!["`]|</|[&;,]\ ?[a-z_][\w\ ]{0,30}=|\\n)[!-~¡-ɏЀ-ӿ])"""
_VALUE = pattern(rf"""
    (?:\$\{{\w{{1,64}}+:-)?   # the default of a shell variable
    (?:(?:md5|sha\d?|crypt|password)\((?=["']))?
    (?: (?:""(?="[^"]))?[bfruL@]?\\?"(?P<double>[^"\n]{{0,400}}?)\\?"
      | (?:''(?='[^']))?[bfnru]?'(?P<single>[^'\n]{{0,400}}+)'
      | `(?P<tick>[^`\n]{{1,400}}+)`
      | [“‘「『【](?P<curly>[^”’」』】\n]{{1,400}}+)[”’」』】]
      | \*\*(?P<bold>[^\s*]{{1,200}}+)\*\*
      | ["']?(?P<bare>{_BARE}{{1,96}}+) )
""")
_REST_OF_VALUE = pattern(_BARE + "*+")
_HAN_VALUE = re.compile(r"[^\W\da-zA-Z_]{1,10}+[!-~]{0,40}+(?=[\s，。；、）]|$)")
_FLAG = pattern(r"(?:^|\s)--?(?:[a-z]+-?)?(?:[a-z]+-)?$")
_SETTER = pattern(r"""(?:set|with|put|add|define|header|\.)(?:[a-z]*\(["'][\w.\#-]*|[a-z_]*)$""")
# After a one-word value, this shows that it was no start of a sentence.
_STATEMENT_END = re.compile(
    r"""[ \t]{0,8}(?:[\r\n#&;,}\])"'`<，。；]|\.(?!\w)|$|[^\x00-\x7f]|-{1,2}\w|\w{1,30}[=:])"""
)


def scan(labelled: Labelled) -> Iterator[Span]:
    masked_up_to = 0
    for label in labelled.labels:
        kind = kind_of_label(label) if label.end() >= masked_up_to else None
        if kind and (span := value_of(label, kind)):
            yield ("token" if kind in ("key", "token") else "password"), *span
            masked_up_to = span[1]


def value_of(label: re.Match[str], kind: NameKind) -> tuple[int, int] | None:
    """Where the secret is that follows a label, by the first link that leads to one."""
    text = label.string
    lead = before(text, label.start(), 40)
    for link in (ASSIGNED, SAID, SAID_IN_CHINESE, BESIDE):
        joined = link.match(text, label.end())
        if not joined or (not joined[0] and label[0].isascii()):
            continue
        is_argument = link is ASSIGNED and joined[0].lstrip("\"'").startswith(("(", ","))
        if is_argument and not _SETTER.search(lead):
            return None
        if link is SAID_IN_CHINESE and kind == "password" and (span := _chinese_value(joined)):
            return span
        match = _VALUE.match(text, joined.end())
        if not match:
            continue
        value = trimmed(match["bare"]) if match["bare"] else match[match.lastgroup or ""]
        if is_placeholder(value) or _is_only_a_name(value) or (lead + label[0]).endswith(value):
            return None
        if _is_the_next_name(link, joined[0], match[0]):
            return None
        if length := _secret_length(label, kind, link, match, value):
            return _whole_value(match, length)
        if link is ASSIGNED:
            return None
    return None


def _is_the_next_name(link: re.Pattern[str], joint: str, value: str) -> bool:
    """The next key of a YAML mapping, or the label's second half, as in "AccessKey Secret: …"."""
    if "\n" in joint:
        return value.endswith(":")
    return link is BESIDE and bool(re.match(r"(?i:secret|id|key|token)[:=]", value))


def _secret_length(
    label: re.Match[str], kind: NameKind, link: re.Pattern[str], match: re.Match[str], value: str
) -> int:
    joint = label.string[label.end() : match.start()]
    is_beside = link is BESIDE
    is_flag = is_beside and joint == " " and bool(_FLAG.search(before(label.string, label.start(), 40)))
    is_tight = not joint.endswith(" ")
    is_variable = is_tight and label[0].isupper() and kind != "code"  # as in API_TOKEN=…
    if (link is ASSIGNED or is_flag) and (kind in ("password", "key") or is_variable):
        if kind != "password" and len(value) < _SHORTEST_KEY:
            return 0
        return _assigned_length(value, match, tight=is_tight)
    if kind == "password":
        return _said_length(value, match, sure=not is_beside)
    is_card_code = label[0].lower().startswith("cv")
    return len(value) if _suits(kind, value, match, sure=is_flag or is_card_code or not is_beside) else 0


def _whole_value(match: re.Match[str], length: int) -> tuple[int, int]:
    """A long value is judged by its start, and masked to its end."""
    start = match.start(match.lastgroup or "")
    rest = _REST_OF_VALUE.match(match.string, match.end()) if match["bare"] else None
    if rest and rest[0]:
        return start, match.end() + len(trimmed(rest[0]))
    return start, start + length


def _assigned_length(value: str, match: re.Match[str], *, tight: bool) -> int:
    """How much is secret of what follows `name =`, `name:` or `--name`."""
    text = match.string
    if match.lastgroup != "bare":
        is_wording = (" " in value and not spoken_length(value, 0)) or is_chinese_talk(value)
        return 0 if is_wording or is_type_or_place(value) else len(value)
    if is_reference(value) or len(value) < 3:
        return 0
    if tight or is_no_word(value):
        return len(value)
    length = spoken_length(text, match.start("bare"))
    if length and _STATEMENT_END.match(text, match.start("bare") + len(value)):
        return len(value)
    return length


def _said_length(value: str, match: re.Match[str], *, sure: bool) -> int:
    """How much is secret of what follows "password" in a sentence. `sure` when "is" joins them."""
    if is_reference(value) or MEASURE.match(match.string, match.end()):
        return 0
    if is_no_word(value) and " " not in value:
        return len(value) if sure or len(value) >= 6 else 0
    if match.lastgroup != "bare":
        return len(value) if not is_chinese_talk(value) and (sure or spoken_length(value, 0)) else 0
    # No Chinese sentence goes on with an English word after 密码, unless that is the password.
    sure = sure or before(match.string, match.start(), 2) in ("密码", "密碼")
    return spoken_length(match.string, match.start("bare")) if sure else 0


def _suits(kind: NameKind, value: str, match: re.Match[str], *, sure: bool) -> bool:
    """Whether `value` is a secret of a label that is weaker than "password"."""
    if " " in value or is_reference(value) or MEASURE.match(match.string, match.end()):
        return False
    if kind == "code":
        return bool(re.fullmatch(r"\d{3,8}" if sure else r"\d{4,8}|[2-9]\d\d", value))
    if re.search(r"[\[\]{}()\\]", value):
        return False
    mixed = bool(re.search(r"[\d!@#$%]", value)) and not value.isdigit()
    if kind == "verb":
        return len(value) >= 6 and "=" not in value and (mixed or value.isdigit())
    plain_key = kind == "key" and (value.isdigit() or (len(value) >= 16 and value.isalpha()))
    return is_random(value) or (sure and len(value) >= 8 and (mixed or plain_key))


def _chinese_value(joined: re.Match[str]) -> tuple[int, int] | None:
    match = _HAN_VALUE.match(joined.string, joined.end())
    if match and len(match[0]) >= 3 and joined[0].rstrip(": ").endswith(("是", "为", "成")):
        return None if is_chinese_talk(match[0]) or is_placeholder(match[0]) else match.span()
    return None


def _is_only_a_name(value: str) -> bool:
    """As in `password=DB_PASSWORD`, or in a translation: `"password": "Contraseña"`."""
    return is_name(value) or (value.isalpha() and bool(FOREIGN_LABEL.fullmatch(value)))
