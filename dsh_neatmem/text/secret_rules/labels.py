"""Secrets known by the name they are given: in an assignment, a flag or a sentence."""

import re
from collections.abc import Iterator

from dsh_neatmem.text.patterns import pattern
from dsh_neatmem.text.secret_rules.talk import is_chinese_talk, spoken_length
from dsh_neatmem.text.secret_rules.values import (
    Span,
    before,
    is_placeholder,
    is_random,
    is_reference,
)

_LABEL = pattern(r"""(?=[pstacemow密口秘私令授验驗安助暗金])(?:
    (?P<password> pass(?:word|wd|phrase|code|wort) | pass\ (?:word|phrase) | pas?sw(?:or|ro)d | pwd | psw
                | (?<![a-z])(?:pw|psk) | (?:(?<![a-z])|(?<=db)|(?<=store)|(?<=ssh)|(?<=key))pass
                | 密码 | 密碼 | 口令 | 暗号 )
  | (?P<token> (?:api|access|secret|private|app|auth|signing|encryption|master|account|license
      |subscription)[\ _.-]?key
             | secret | token | (?<![a-z])(?:auth|credentials?|creds) | 密钥 | 秘钥 | 私钥 | 令牌
             | 授权码 | 密鑰 | 金鑰 )
  | (?P<code> (?<![a-z])(?:pin(?:[\ _-]?(?:code|number)|\ ?码)?|cv[vc]2?|otp|(?:security|verification
      |access)\ code)
            | 验证码 | 驗證碼 | 安全码 )
  | (?P<phrase> (?:seed|secret)\ phrase | (?<=recovery\ )phrase | mnemonic | 助记词 )
  )(?:[_.-]?(?:prod(?:uction)?|dev|staging|test|live|base|value|old|new|confirm(?:ation)?|b64|hex
      |\d\d?(?=["']?\ ?[:=]))){0,2}
  (?:(?![a-z_])|(?<![a-z]))
""")
_SEED_PHRASE = pattern(r"""
    (?:seed\ phrase|recovery\ phrase|mnemonic|助记词)[^\n]{0,24}?(?:\bis\b:?|[:=是为])\s{0,3}["'“]?
    ((?:[a-z]{3,8}+,?\ ){11,23}[a-z]{3,8})\b
""")
_ASSIGNED = pattern(r"""
    (?: \\?["'`]?\]?\*{0,2}[\ \t]{0,20}+(?::\ ?(?:str|string|&str)\ ?=|\ ?string\ =|:=|=>|={1,3}
        |:(?!:))(?:\*\*(?=\ ))?
      | ["']\ value= | \r?\n\ {0,20}value: | ["'],(?=\ ?["'][^"'\n]{1,200}["']\ ?\)) | \((?=["'])
      | >(?=[^<\n]{1,200}</)
    )[\ \t]{0,20}+
""")
_SAID = pattern(r"""
    \*{0,2}(?:\ \([^()\n]{1,40}\))?
    (?:\ (?:for|of|to|on|at|in|from|that|i|we|you)(?:\ [^\s,;:=]{1,40}+){1,6}?)??
    (?: (?:\ (?:is|was|are|will\ be|should\ be|would\ be|becomes|remains)|['’]s)
        (?:\ (?:now|still|just|always|currently|actually|simply|literally|probably|this)){0,2}
        (?:\ (?:set|changed|reset)\ to)?\ ?[:,]?
      | (?:\ (?:has\ been|got))?\ (?:set|changed|reset|updated|defaults)\ to
      | \ ?[:=] | \ (?:-{1,2}|[–—→]|->) )\s{1,4}+
""")
_SAID_IN_CHINESE = pattern(r"""
    \*{0,2}\ ?(?:[（(][^()（）\n]{1,20}[)）])?
    (?:我|已经|已經|已|现在|現在|目前|暂时|一直|默认|统一|应该|好像|依然|仍然|刚刚|刚|被|先|都|也|还|就
        |给|帮我|则){0,4}
    (?: (?:修改|更改|更新|重置|设置|設置|設定|设定|改|换|換|设|設|变|重设)(?:成|为|為|到)?了?
      | 是 | 为 | 為 | 叫 | 用的是 | 使用 | 用 | 填写? | 输入 | 如下 | (?=:) )
    (?:这个)?\ ?:?\s{0,4}+
""")
_BESIDE = pattern(r"""
    (?:\ (?:for|of|on)(?:\ [^\s,;:=]{1,40}+){1,4}?(?=\ to\ ))?(?:\ from\ \S{1,64}+)?\ (?:to|as|of)\ 
  | [\ \t]{0,8}+(?:\|\ |\((?=\S{1,64}\)))?
""")  # noqa: W291
_VALUE = pattern(r"""
    [bfru]?\\?"(?P<double>[^"\n]{0,400}?)\\?" | [bfru]?'(?P<single>[^'\n]{0,400}+)'
        | `(?P<tick>[^`\n]{1,400}+)`
  | [“‘「『【](?P<curly>[^”’」』】\n]{1,400}+)[”’」』】] | \*\*(?P<bold>[^\s*]{1,200}+)\*\*
  | ["']?(?P<bare>(?:(?!["`]|</|[&;,]\ ?[a-z_][\w\ ]{0,30}=|\\n)[!-~¡-ɏЀ-ӿ]){1,400}+)
""")
_HAN_VALUE = re.compile(r"[^\W\da-zA-Z_]{1,10}+[!-~]{0,40}+(?=[\s，。；、）]|$)")
_LOGIN = pattern(r"""
    (?:log\ ?in|sign\ in|credentials?|creds|user(?:name)?\ ?(?:/|and)\ ?pass(?:word)?|[账帐][号户]|用户名)
    [^\n/]{0,32}?(?<![\w/.:@-])[\w.@-]{2,48}+(?:\ ?/\ ?|:|\ and\ )(?P<value>(?:(?![/"'`])[!-~]){5,64}+)(?!/)
""")
_NAMED_AFTERWARDS = pattern(r"""
    ["'`”]?\ ?(?:(?:is|as|was)\ (?:my|the|our|your)\ (?:[a-z-]{1,16}\ ){0,2}(?:password|passphrase
        |passcode|pin)
                 (?=\ ?(?:[^\w\ ]|$)|\ (?:for|to|on|of|and|when|if)\b)
               | (?:就?是|作为|当作?)[^\s，。,.]{0,10}?(?:密码|口令)(?!\w|[^\s，。,.!；]))
""")
_LAST_WORD = re.compile(r"(?:(?![\"'`])[!-~]){4,}$")
_NOT_SECRET = pattern(r"""
    (?:max|min|num|next|page|continuation|pagination|eos|bos|pad|unk|stop|sep|cls|mask|design|cancel
        |cancellation
      |has|is|use|show|require|forgot|first|second|last|one|per|gpio|led|old(?=pwd)|test|tests|render
      |lint)[\ _-]?$
""")
_MEASURE = pattern(r"""
    \ ?(?:位|个|天|次|字|分钟|小时|秒|年|(?:char|digit|bit|byte|day|second|token|time|iteration
        |round)[a-z]*\b)
""")
_STATEMENT_END = re.compile(
    r"""[ \t]{0,8}(?:[\r\n#&;,}\])"'`<，。；]|\.(?!\w)|$|[^\x00-\x7f]|-{1,2}\w|\w{1,30}[=:])"""
)


def scan(text: str) -> Iterator[Span]:
    for label in _LABEL.finditer(text):
        kind = label.lastgroup or ""
        if span := _value_of(label, kind):
            yield ("token" if kind == "token" else "password"), *span
        if kind in ("password", "code"):
            yield from _named_afterwards(text, label)
    for match in _SEED_PHRASE.finditer(text):
        if not re.search(r"\b(?:the|and|for|with|are|was)\b", match[1]):
            yield "private-key", *match.span(1)
    for match in _LOGIN.finditer(text):
        value = _trim(match["value"])
        if _is_password_like(value) and not is_placeholder(value) and not is_reference(value):
            yield "password", match.start("value"), match.start("value") + len(value)


def _value_of(label: re.Match[str], kind: str) -> tuple[int, int] | None:
    text = label.string
    lead = before(text, label.start(), 40)
    if kind != "password" and _NOT_SECRET.search(lead) and not lead.lower().endswith(("test_", "test ")):
        return None
    if label[0].lower() == "pass" and not lead.endswith(("_", "-", ".")) and not label[0].isupper():
        kind = "verb"
    flag = bool(re.search(r"(?:^|\s)--?(?:[a-z]+-?)?(?:[a-z]+-)?$", lead))
    for link in (_ASSIGNED, _SAID, _SAID_IN_CHINESE, _BESIDE):
        joined = link.match(text, label.end())
        if not joined:
            continue
        if link is _SAID_IN_CHINESE and kind == "password" and (span := _chinese_value(joined)):
            return span
        match = _VALUE.match(text, joined.end())
        if not match:
            continue
        group = match.lastgroup or ""
        value = _trim(match[group]) if group == "bare" else match[group]
        start = match.start(group)
        if is_placeholder(value):
            return None
        if link is _ASSIGNED or (link is _BESIDE and flag and joined[0] == " "):
            length = _assigned_length(kind, value, match, tight=not joined[0].endswith(" "))
        else:
            length = _said_length(kind, value, match, sure=link is not _BESIDE)
        if length:
            return start, start + length
    return None


def _assigned_length(kind: str, value: str, match: re.Match[str], *, tight: bool) -> int:
    """How much is secret of what follows `name =`, `name:` or `--name`."""
    text, quoted = match.string, match.lastgroup != "bare"
    if kind != "password" and not (kind == "token" and len(value) >= 8 and value.isalpha() and tight):
        return _said_length(kind, value, match, sure=True)
    if quoted:
        label_text = " " in value and not spoken_length(value, 0)
        return 0 if label_text or _is_name(value) or is_chinese_talk(value) else len(value)
    if is_reference(value) or _is_name(value) or len(value) < 3:
        return 0
    if tight or _is_password_like(value):
        return len(value)
    length = spoken_length(text, match.start("bare"))
    ends_here = value.isalpha() and _STATEMENT_END.match(text, match.start("bare") + len(value))
    return len(value) if length and ends_here else length


def _said_length(kind: str, value: str, match: re.Match[str], *, sure: bool) -> int:
    """How much is secret of what follows a name in a sentence. `sure` when a word such as "is" joins them."""
    text, quoted = match.string, match.lastgroup != "bare"
    if is_reference(value) or _is_name(value) or _MEASURE.match(text, match.end()):
        return 0
    if kind == "code":
        return len(value) if re.fullmatch(r"\d{3,8}" if sure else r"\d{4,8}|[1-9]\d\d(?<!1..)", value) else 0
    if kind != "password":
        likely = sure and len(value) >= 8 and " " not in value and _is_password_like(value)
        if kind == "verb":
            likely = len(value) >= 6 and _is_password_like(value) and (sure or not value.isdigit())
        return len(value) if likely or (is_random(value) and " " not in value) else 0
    if _is_password_like(value) and " " not in value:
        return len(value) if sure or len(value) >= 6 else 0
    if quoted:
        return len(value) if not is_chinese_talk(value) and (sure or spoken_length(value, 0)) else 0
    return spoken_length(text, match.start("bare")) if sure else 0


def _chinese_value(joined: re.Match[str]) -> tuple[int, int] | None:
    match = _HAN_VALUE.match(joined.string, joined.end())
    if match and len(match[0]) >= 3 and joined[0].rstrip(": ").endswith(("是", "为", "成")):
        return None if is_chinese_talk(match[0]) or is_placeholder(match[0]) else match.span()
    return None


def _named_afterwards(text: str, label: re.Match[str]) -> Iterator[Span]:
    """As in "use hunter2 as the password"."""
    offset = max(0, label.start() - 48)
    link = _NAMED_AFTERWARDS.search(text, offset, label.end() + 8)
    word = link and _LAST_WORD.search(text, max(0, link.start() - 64), link.start())
    if word and _is_password_like(word[0]) and not is_placeholder(word[0]) and not is_reference(word[0]):
        yield "password", *word.span()


def _trim(value: str) -> str:
    """Without the punctuation of the sentence or the code around it."""
    while True:
        shorter = value if value.endswith("...") else value.rstrip(".,;:'\\")
        for opening, closing in ("()", "[]", "{}"):
            if shorter.endswith(closing) and opening not in shorter:
                shorter = shorter.rstrip(closing)
        if shorter == value:
            return value
        value = shorter


def _is_name(value: str) -> bool:
    return bool(re.fullmatch(r"(?i:password|passwd|pwd|pass|token|api_?key)|[A-Z]+(?:_[A-Z]+)+", value))


def _is_password_like(value: str) -> bool:
    """No word of any language: it has a digit, a symbol or capitals inside."""
    core = value.rstrip("!?")
    if len(core) < 4 or not any(char.isalnum() for char in core) or re.fullmatch(r"[a-z]+(?:/[a-z]+)+", core):
        return False
    return bool(re.search(r"[\d!@#$%^&*+=~?_|]|[a-z][A-Z]", core))
