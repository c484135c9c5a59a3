"""The places in a statement that can hold only one value at a time."""

import re
from collections.abc import Iterator

from .claims import Terms, claim, terms
from .patterns import pattern, word_set

Slot = tuple[str, frozenset[str]]  # the statement around the place, and the value in it

_LONGEST = 80


def _choices(words: str) -> re.Pattern[str]:
    spellings = sorted((" ".join(terms(word)) for word in words.split()), key=len, reverse=True)
    return re.compile(rf"(?<!\S)(?:{'|'.join(map(re.escape, spellings))})(?!\S)")


# One can like two editors, but not two ways to indent.
_EITHER_OR = [
    _choices("tabs spaces 空格 制表符"),
    _choices("enabled disabled 开启 关闭 启用 禁用"),
    _choices("true false"),
    _choices("dark light 深色 浅色"),
    _choices("allowed forbidden 允许 禁止"),
    _choices("before after 之前 之后"),
    _choices("single married divorced"),
    _choices("left-handed right-handed"),
]
_ONE_OF = [
    _choices("""monday tuesday wednesday thursday friday saturday sunday 周一 周二 周三 周四 周五 周六 周日
                星期一 星期二 星期三 星期四 星期五 星期六 星期日"""),
    _choices("vim neovim emacs vscode helix zed sublime"),
    _choices("npm pnpm yarn bun"),
    _choices("pip poetry uv conda pipenv"),
    _choices("postgres mysql sqlite mariadb mongodb"),
    _choices("bash zsh fish"),
    _choices("english chinese japanese german french spanish 中文 英文 英语 日语"),
    _choices("tea coffee 茶 咖啡"),
]
_MANY_VALUED = word_set("like know speak support learn learning tried can drink 会 支 学 喝")
_ATTRIBUTE = pattern(r"""
    (?<!\S)(?: name\ be | live-in | work-at | born | favorite(?:\ \S+){1,4}?\ be
      | (?:timezone|birthday|email|address|editor|ide|shell|os|branch|database|port|version|region|url|host
          |domain|owner|lead|manager|maintainer|language|framework|license|deadline|employer|title|color|day
          |directory|folder|path|prefix|format|provider|wife|husband|hometown|linter|formatter|runner|时\ 区
          |生\ 日|邮\ 箱|地\ 址|编\ 辑\ 器|分\ 支|数\ 据\ 库|端\ 口|版\ 本|负\ 责\ 人|域\ 名|语\ 言|框\ 架
          |目\ 录|职\ 业)\ be
    )\ (?:be\ )?
""")
_MEASURED = pattern(r"""
    (?<!\S)(?:be|use|run|listen|set|default|cost|take|require|expire|start|port|version|limit|timeout|kept
        |pinned|端\ 口|版\ 本|监\ 听|超\ 时|上\ 限|保\ 留)(?!\S)
""")
_NUMBER = re.compile(r"(?<!\S)v?\d[\d.,:/-]*+(?=[a-z%]{0,3}(?: \S+){0,2}$)")
_COMPARISON = re.compile(r"like (.+) (?:over|to) (.+)")


def slots(said: Terms) -> list[Slot]:
    stated = claim(said)
    affirmed = [term for term in stated if term != "not"]
    negations = len(stated) - len(affirmed)
    found = [("? " + " ".join(affirmed), frozenset(["no" if negations % 2 else "yes"]))] if affirmed else []
    if not negations and len(said) <= _LONGEST and "?" not in said:
        found += [(around, frozenset(value.split())) for around, value in _values(said, " ".join(stated))]
    return found


def clash(one: frozenset[str], other: frozenset[str]) -> bool:
    """ "Berlin, Germany" only says more than "Berlin"."""
    return not (one <= other or other <= one)


def _values(said: Terms, stated: str) -> Iterator[tuple[str, str]]:
    text = " ".join(said)
    if attribute := _ATTRIBUTE.search(text):
        yield " ".join(claim(tuple(text[: attribute.end()].split()))) + " *", text[attribute.end() :]
    many_valued = not _MANY_VALUED.isdisjoint(said)
    for number in _NUMBER.finditer(text):
        if not many_valued and (_MEASURED.search(text, 0, number.start()) or text.endswith("years-old")):
            yield f"{text[: number.start()]}#{text[number.end() :]}".replace("be ", ""), number[0]
    for index, choices in enumerate(_EITHER_OR if many_valued else _EITHER_OR + _ONE_OF):
        chosen = choices.findall(stated)
        # At the start it is the subject: "Postgres is fast" leaves room for "SQLite is fast".
        if len(chosen) == 1 and not (choices.match(stated) and "be" in said):
            yield choices.sub(f"<{index}>", stated), chosen[0].replace(" ", "")
    if compared := _COMPARISON.fullmatch(stated):
        yield " <> ".join(sorted(compared.groups())), compared[1].replace(" ", "")
