"""Secrets known by the name they are given: in an assignment, a flag or a sentence."""

import re
from collections.abc import Iterator

from ...text.patterns import pattern
from .talk import is_chinese_talk, spoken_length
from .values import Span, before, is_placeholder, is_random, is_reference, is_type_or_place

# The group's name is the label's kind. The more meanings a label has, the more its value must look the part.
_LABEL = pattern(r"""
    (?=[pstacemlovdbrgu2密口秘私令授验驗安暗金])(?:
        (?P<password> pass(?:word|wd|phrase|code|wort) | pass\ (?:word|phrase) | pas?sw(?:or|ro)d | pwd | psw
          | (?:(?<![a-z])|(?<=bind)|(?<=root))(?:pw|psk)
          | (?:(?<=[_.-])|(?<=db)|(?<=store)|(?<=ssh)|(?<=key))pass
          | 密码 | 密碼 | 口令 | 暗号 )
      | (?P<key> (?:api|access|secret|private|app|auth|signing|encryption|master|account|license|subscription)
          [\ _.-]?key | (?<!\[)secret | 密钥 | 秘钥 | 私钥 | 授权码 | 密鑰 | 金鑰 )
      | (?P<token> token | (?<![a-z])(?:auth|credentials?|creds|[as]k) | 令牌 )
      | (?P<verb> (?<![a-z])pass )
      | (?P<code> (?<![a-z])(?:pin(?:[\ _-]?(?:code|number)|\ ?码)? | cv[vc]2? | otp
          | (?:security|verification|access|door|gate|alarm|unlock|backup|recovery|2fa|mfa|sms)\ code)
          | 验证码 | 驗證碼 | 安全码 )
    )
    (?:[_.-]?(?:prod(?:uction)?|dev|staging|test|live|base|value|old|new|confirm(?:ation)?|b64|hex|\d\d?
        (?=["']?\ ?[:=]))){0,2}
    # Any other end of a variable's name, unless it makes that a setting about the secret.
    (?:_(?!(?:[a-z]{1,12}+_)?(?:
        file|path|dir|len|min|max|id|name|ur[il]|type|env|field|count|ttl|exp|time|reset|policy|endpoint
            |header|prefix|regex|pattern|enabled|required|alg|hash|limit|arn|ref|label|prompt|size|life|mode
            |method|version|rate|rot|param|key|store|provider|source|hint|error|encod|check|valid|age|used
            |usage|budget|user|host|port))
      (?-i:[A-Z\d]{1,12}+(?:_[A-Z\d]{1,12}+)?)(?==))?
    (?:(?![a-z_])|(?<![a-z]))
""")
_SEED_PHRASE = pattern(r"""
    (?:seed\ phrase|recovery\ phrase|mnemonic|助记词)[^\n]{0,24}?(?:\bis\b:?|[:=是为])\s{0,3}["'“]?
    ((?:[a-z]{3,8}+,?\ ){11,23}[a-z]{3,8})\b
""")
# What can join a label to its value: code, an English sentence, a Chinese one, or next to nothing.
_ASSIGNED = pattern(r"""
    (?: \\?["'`]?\]?\*{0,2}[\ \t]{0,20}+(?::\ ?(?:str|string|&str)
        \ ?=|\ ?string\ =|:=|:-(?=[^\s}]{1,128}+\})|=>|={1,3}|:(?!:))(?:\*\*(?=\ ))?
      | 】\ ?:? | ["']\ value= | \r?\n\ {0,20}value: | ["'],(?=\ ?["'][^"'\n]{1,200}["']\ ?\)) | \((?=["'])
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
    (?:我|已经|已經|已|现在|現在|目前|暂时|一直|默认|统一|应该|好像|依然|仍然|刚刚|刚|被|先|都|也|还|就|给
        |帮我|则){0,4}
    (?: (?:修改|更改|更新|重置|设置|設置|設定|设定|改|换|換|设|設|变|重设)(?:成|为|為|到)?了?
      | 是 | 为 | 為 | 叫 | 用的是 | 使用 | 用 | 填写? | 输入 | 如下 | (?=:) )
    (?:这个)?\ ?:?\s{0,4}+
""")
_BESIDE = pattern(r"""
    (?:\ (?:for|of|on)(?:\ [^\s,;:=]{1,40}+){1,4}?(?=\ to\ ))?(?:\ from\ \S{1,64}+)?\ (?:to|as|of)[ ]
  | \ \|\  | \ \((?=\S{1,64}\)) | [\ \t]{0,8}+
""")
_BARE = r"""(?:(?!["`]|</|[&;,]\ ?[a-z_][\w\ ]{0,30}=|\\n)[!-~¡-ɏЀ-ӿ])"""
_VALUE = pattern(rf"""
    (?:\$\{{\w{{1,64}}+:-)?   # the default of a shell variable
    (?: (?:""(?="[^"]))?[bfru]?\\?"(?P<double>[^"\n]{{0,400}}?)\\?"
      | (?:''(?='[^']))?[bfnru]?'(?P<single>[^'\n]{{0,400}}+)'
      | `(?P<tick>[^`\n]{{1,400}}+)`
      | [“‘「『【](?P<curly>[^”’」』】\n]{{1,400}}+)[”’」』】]
      | \*\*(?P<bold>[^\s*]{{1,200}}+)\*\*
      | ["']?(?P<bare>{_BARE}{{1,96}}+) )
""")
_REST_OF_VALUE = pattern(_BARE + "*+")
_HAN_VALUE = re.compile(r"[^\W\da-zA-Z_]{1,10}+[!-~]{0,40}+(?=[\s，。；、）]|$)")
# A user and a password in a pair, as in "login: admin / hunter2".
_LOGIN = pattern(r"""
    (?:log\ ?in|sign\ in|ssh\ in|account|credentials?|creds|user(?:name)?\ ?(?:/|and)
        \ ?pass(?:word)?|[账帐][号户]|用户名)
    [^\n/]{0,32}?(?<![\w/.:@-])(?P<user>[\w.@-]{2,48}+)(?:\ ?/\ ?|:|\ and\ )
    (?P<value>(?:(?![/"'`])[!-~]){5,64}+)(?!/)
""")
_ADMIN = pattern(r"""(?<![\w/.-])(?P<user>admin|root)\ /\ (?P<value>(?:(?![/"'`])[!-~]){5,64}+)(?!/)""")
_NAMED_AFTERWARDS = pattern(r"""
    ["'`”]?\ ?(?:(?:(?:is|as|was|(?:when|if)\ [a-z\ ]{1,16}?\ for)\ (?:my|the|our|your|a)|an?)
        \ (?:[a-z-]{1,16}\ ){0,2}(?:password|passphrase|passcode|pin)
                 (?=\ ?(?:[^\w\ ]|$)|\ (?:for|to|on|of|and|when|if)\b)
               | (?:就?是|作为|当作?)[^\s，。,.]{0,10}?(?:密码|口令)(?!\w|[^\s，。,.!；])
               | [这那]个(?:密码|口令))
""")
# "The password policy is …" gives no password.
_NOT_ITS_VALUE = pattern(r"""
    \ (?:policy|field|reset|file|hash\w*|manager|rules?|form|page|input|prompt|length|column|auth\w*|bug|flow
        |check|valid\w+|change|expir\w+|strength|module|librar\w+|test\w*|storage|less|protect\w+)\b
  | 策略|字段|框|重置|文件|规则|长度|强度|接口|页|错误|校验|模块|功能|加密|算法
""")
_LATER = pattern(r"""
    (?:(?![.!?]\s|[。！？\n]).){0,60}?
    (?:\b(?:be|is|was|it['’]?s|try|typed?|enter(?:ed)?|tried|now|became)[:,]?\ | [:，—]\ ?
        | (?:是|为|成了?|用|试试?|输入?)\ ?)
    ["'`“]?(?P<value>(?=[a-z]{0,40}+[\d!@\#$%^&*_-])(?:(?!["'`])[!-~]){6,64}+)
""")
_SUBJECT = pattern(r"\b(?:i|we|you|they|to|can|should|must|will|just|then|please|tests?|not)\ $")
_FLAG = pattern(r"(?:^|\s)--?(?:[a-z]+-?)?(?:[a-z]+-)?$")
_SETTER = pattern(r"""(?:set|with|put|add|define|header|\.)(?:[a-z]*\(["'][\w.\#-]*|[a-z_]*)$""")
_LAST_WORD = re.compile(r"(?:(?![\"'`])[!-~]){4,}$")
# Before "token" or "secret": an ARN's account, or a word that gives it another sense.
_NOT_SECRET = pattern(r"""
    \d{12}:$ | (?<![a-z])(?:next_?page|max|min|num|next|page|continuation|pagination|eos|bos|pad|unk|stop|sep
        |cls|mask|design|cancel|cancellation|has|is|use|show|require|forgot|first|second|last|one|per|gpio
        |led)[\ _-]?$
""")
_MEASURE = pattern(r"""
    \ ?(?:位|个|天|次|字|分钟|小时|秒|年|(?:char|digit|bit|byte|day|second|token|time|iteration
        |round)[a-z]*\b)
""")
# After a one-word value, this shows that it was no start of a sentence.
_STATEMENT_END = re.compile(
    r"""[ \t]{0,8}(?:[\r\n#&;,}\])"'`<，。；]|\.(?!\w)|$|[^\x00-\x7f]|-{1,2}\w|\w{1,30}[=:])"""
)


def scan(text: str) -> Iterator[Span]:
    masked_up_to = 0
    for label in _LABEL.finditer(text):
        if label.end() < masked_up_to:
            continue
        kind = label.lastgroup or ""
        if span := _value_of(label, kind) or (kind == "password" and _later_in_the_sentence(label)):
            yield ("token" if kind in ("key", "token") else "password"), *span
            masked_up_to = span[1]
        if kind in ("password", "code"):
            yield from _named_afterwards(text, label)
    for match in _SEED_PHRASE.finditer(text):
        if not re.search(r"\b(?:the|and|for|with|are|was)\b", match[1]):
            yield "private-key", *match.span(1)
    for match in (*_LOGIN.finditer(text), *_ADMIN.finditer(text)):
        value = _trim(match["value"])
        if len(value) >= 6 and _is_surely_a_password(value) and not _is_a_second_name(match):
            yield "password", match.start("value"), match.start("value") + len(value)


def _value_of(label: re.Match[str], kind: str) -> tuple[int, int] | None:
    text = label.string
    lead = before(text, label.start(), 40)
    if kind != "password" and (_NOT_SECRET.search(lead) or (kind == "verb" and _SUBJECT.search(lead))):
        return None
    for link in (_ASSIGNED, _SAID, _SAID_IN_CHINESE, _BESIDE):
        joined = link.match(text, label.end())
        if not joined or (not joined[0] and label[0].isascii()):
            continue
        if joined[0].lstrip("\"'")[:1] in ("(", ",") and link is _ASSIGNED and not _SETTER.search(lead):
            return None
        if link is _SAID_IN_CHINESE and kind == "password" and (span := _chinese_value(joined)):
            return span
        match = _VALUE.match(text, joined.end())
        if not match:
            continue
        group = match.lastgroup or ""
        value = _trim(match[group]) if group == "bare" else match[group]
        if is_placeholder(value) or _is_name(value) or (lead + label[0]).endswith(value):
            return None
        flag = link is _BESIDE and joined[0] == " " and bool(_FLAG.search(lead))
        tight = not joined[0].endswith(" ")
        variable = tight and label[0].isupper() and kind != "code"
        if (link is _ASSIGNED or flag) and (kind in ("password", "key") or variable):
            length = (
                _assigned_length(value, match, tight=tight) if kind == "password" or len(value) > 5 else 0
            )
        elif kind == "password":
            length = _said_length(value, match, sure=link is not _BESIDE)
        else:
            length = len(value) if _suits(kind, value, match, sure=flag or link is not _BESIDE) else 0
        if length or link is _ASSIGNED:
            return _whole_value(match, length) if length else None
    return None


def _whole_value(match: re.Match[str], length: int) -> tuple[int, int]:
    """A long value is judged by its start, and masked to its end."""
    start = match.start(match.lastgroup or "")
    rest = _REST_OF_VALUE.match(match.string, match.end()) if match.lastgroup == "bare" else None
    return start, (match.end() + len(_trim(rest[0])) if rest and rest[0] else start + length)


def _assigned_length(value: str, match: re.Match[str], *, tight: bool) -> int:
    """How much is secret of what follows `name =`, `name:` or `--name`."""
    text = match.string
    if match.lastgroup != "bare":
        wording = (" " in value and not spoken_length(value, 0)) or is_chinese_talk(value)
        return 0 if wording or is_type_or_place(value) else len(value)
    if is_reference(value) or len(value) < 3:
        return 0
    if tight or _is_password_like(value):
        return len(value)
    length = spoken_length(text, match.start("bare"))
    if length and _STATEMENT_END.match(text, match.start("bare") + len(value)):
        return len(value)
    return length


def _said_length(value: str, match: re.Match[str], *, sure: bool) -> int:
    """How much is secret of what follows "password" in a sentence. `sure` when "is" joins them."""
    if is_reference(value) or _MEASURE.match(match.string, match.end()):
        return 0
    if _is_password_like(value) and " " not in value:
        return len(value) if sure or len(value) >= 6 else 0
    if match.lastgroup != "bare":
        return len(value) if not is_chinese_talk(value) and (sure or spoken_length(value, 0)) else 0
    # No Chinese sentence goes on with an English word after 密码, unless that is the password.
    sure = sure or before(match.string, match.start(), 2) in ("密码", "密碼")
    return spoken_length(match.string, match.start("bare")) if sure else 0


def _suits(kind: str, value: str, match: re.Match[str], *, sure: bool) -> bool:
    """Whether `value` is a secret of a label that is weaker than "password"."""
    if " " in value or is_reference(value) or _MEASURE.match(match.string, match.end()):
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


def _later_in_the_sentence(label: re.Match[str]) -> tuple[int, int] | None:
    """For wordings that no link knows, as in "remember my password, it's hunter2"."""
    text = label.string
    if _NOT_ITS_VALUE.match(text, label.end()) or _ASSIGNED.match(text, label.end()):
        return None
    match = _LATER.match(text, label.end())
    if (
        match
        and _is_surely_a_password(value := _trim(match["value"]))
        and not _MEASURE.match(text, match.end())
    ):
        return match.start("value"), match.start("value") + len(value)
    return None


def _is_surely_a_password(value: str) -> bool:
    if re.search(r"[=/(]|^-|^[A-Z\d]+-", value):
        return False
    has_marks = re.search(r"[\d!@#$%^&*]", value.rstrip("!")) or is_random(value)
    return bool(has_marks) and not is_placeholder(value) and not is_reference(value)


def _is_a_second_name(login: re.Match[str]) -> bool:
    """As in "tester1 and tester2"."""
    return login["user"].rstrip("0123456789") == _trim(login["value"]).rstrip("0123456789")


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
    for _ in range(4):
        shorter = value if value.endswith("...") else value.rstrip(".,;:'\\")
        for opening, closing in ("()", "[]", "{}"):
            if shorter.endswith(closing) and opening not in shorter:
                shorter = shorter.rstrip(closing)
        value = shorter
    return value


def _is_name(value: str) -> bool:
    return bool(re.fullmatch(r"(?i:password|passwd|pwd|pass|token|api_?key)|[A-Z]+(?:_[A-Z]+)+", value))


def _is_password_like(value: str) -> bool:
    """No word of any language: it has a digit, a symbol or capitals inside."""
    core = value.rstrip("!?")
    if len(core) < 4 or not any(char.isalnum() for char in core) or re.fullmatch(r"[a-z]+(?:/[a-z]+)+", core):
        return False
    return bool(re.search(r"[\d!@#$%^&*+=~?_|]|[a-z][A-Z]", core))
