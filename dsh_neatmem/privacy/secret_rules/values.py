"""What a value looks like: random, a placeholder, code, or talk."""

import re
from itertools import pairwise

from ...text.patterns import pattern

Span = tuple[str, int, int]

_PLACEHOLDER = pattern(r"""
    \[secret\] | ^[*•●x.…_#?\-]+$ | x{5} | \*{3} | \.{3} | …
  | ^<[^<>]*>?$ | ^\$[{(] | ^\{\{ | ^\{[a-z_.]*(?:![rs]|\d)?\}$ | ^\[[a-z_\ -]*\]$ | ^<% | ^\#\{
      | ^%\(?[a-z_]*\)?[sdv%]$
  | ^\$(?:env:)?(?-i:[A-Z][A-Z_]*\d?|[A-Z\d]+(?:_[A-Z\d]+)+|[a-z_]+|\d)$ | ^:[a-z_]+$
  | (?:^|[-_])(?:your|insert|replace|placeholder|redacted|dummy|example|sample)(?:[-_\ ][a-z_\ -]*)?$
  | ^your[a-z]*$ | [-_]here$ | ^你的 | ^请 | ^(?:密码|密钥|口令|令牌)$
  | ^(?:null|nil|none|undefined|true|false|yes|no|on|off|n/a|tbd|todo|empty|required|optional|hidden|masked)$
""")
_CODE = pattern(r"""
    (?-i:^[(*&]?(?:(?:[a-z_$]+|[A-Z][a-z]+|[A-Z]+_)(?:[A-Z]+[a-z]+)*+(?:64|32|256|2)?
        (?:\.|::|->|_|(?=[(\[])))++[(\[])
      (?!\d{2,}[)\]]?[!-~]{0,2}$)
  | (?-i:^[A-Z]{2,}[A-Za-z]{6,}\()
  | ^(?:os|process|self|this|req|request|env|config|cfg|conf|settings|args|opts|options|vars?|secrets|props
        |data|params|ctx|form|user|import|local|response|res|resp|url|proxy|parsed|e|event)(?:\.|->)[a-z_]
  | ^(?:await|new|lambda|function)$ | ^(?:optional|option|list|annotated)[\[<] | ^!(?:vault|ref|secret|sub)$
""")
_TYPE = pattern(r"""
    ^(?:str|string|int|bool|boolean|bytes|text|any|n?(?:var)?char2?(?:\(\d+\))?)[?!]?$
  | (?-i:^_?(?:[A-Z][a-z]+)+(?:Types?|Str|String|Bytes|Field|Opt)$)
""")
_LOCATION = pattern(r"""
    ^[a-z][a-z\d+]{1,15}:// | ^arn: | ^(?:~|\.{1,2})/ | ^[a-z]:\\ | ^(?-i:/?[a-z_.-]+(?:/[a-z_.\d-]+){2,})/?$
  | ^/(?:etc|run|var|home|tmp|usr|opt|srv|root|users|mnt|app|api|dev)\b | ^\.env
  | \.(?:pem|key|txt|json|ya?ml|env|toml|ini|conf|py|[jt]sx?|md|pub|crt|p12|jks|html|go|rs|java|sh)(?::\d+)?$
  | ^[\w.+-]+@(?:[a-z-]+\.)+(?:com|org|net|io|cn|dev|edu)$
""")
_VARIABLE = pattern(r"""
    ^_?(?:[a-z]+[_.]_?)+(?:password|passwd|pass|pwd|token|secret|key|credentials?)(?:[_.][a-z]+)*$
  | ^(?:password|token|secret|key)(?:[_.][a-z]+)+$
  | (?-i:^[a-z]+(?:[A-Z][a-z]+)*(?:Password|Pwd|Token|Secret|Key)$)
""")
_TERM = pattern(r"""
    ^(?:(?:sha|md|aes|rsa|utf|base|pbkdf|argon|oauth|wpa|tls|ssl|hs|rs|es|ed|x|iso|rfc|http|ipv|sm|int|uint
        |gpt|win|python|pkcs|fido|cve|scram-sha|hmac-sha)[-#]?\d+[a-z]{0,2}(?:-[a-z\d]+)*
      | [bs]crypt | 1password | lastpass | keepass(?:xc)? | bitwarden | github | gitlab | macos | [2m]fa | k8s
      | (?:aes|des|desede|rsa|sm4)/[\w/-]+ | (?:hmac|pbkdf2|sha\d+)(?:with|sha|md5)\w*
      | v\d+(?:\.\d+)* | \d+(?:\.\d+){2,3} | \d{4}-\d\d-\d\d(?:t[\d:.+z-]+)? | \d\d?:\d\d
      | \d{1,4}(?:[-~]\d{1,3})?\+?-?(?:bits?|bytes?|chars?|characters?|digits?|days?|hours?|min|ms|[hkm]b?)
      | \d\d?[-~]\d\d? )$
""")
_WORDS = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}")
_HEX = pattern(r"[\da-f-]+")

# After a number that counts something.
MEASURE = pattern(r"""
    \ ?(?:位|个|天|次|字|分钟|小时|秒|年|(?:char|digit|bit|byte|day|second|token|time|iteration
        |round)[a-z]*\b)
""")
_WORD_AND_NUMBER = pattern(r"""
    [a-z]{2,}[_.+-]?\d{3,}[a-z]{0,8}[!-/?@_]* | [a-z]{4,}[_.+]?\d\d[!-/?@_]* | \d{3,}[a-z]{3,}\d*[!-/?@_]*
""")
# Programmers number these, so a number after one makes no password.
_NUMBERED_THING = pattern(r"""
    (?:node|host|server|srv|vm|web|db|worker|cluster|rack|port|vlan|room|floor|line|step|item|issue|ticket|bug
      |error|err|code|status|build|release|version|rev|python|java|jdk|php|ubuntu|centos|debian|windows
      |user|tester|account|client|table|col|row|page|file|part|sprint|week|edge|float|double|channel|ora|pr
      |office|postgres|mysql|redis|rtx|gtx|esp|stm|arm|amd|cuda|gcc|llvm|net|dotnet|vs|api|sdk
      |chrome|safari|firefox|ios|android|iphone|ipad|pixel|macos|react|vue|angular|handler|input)[_.-]?\d+
  | (?-i:[A-Z]{2,10}-\d+ | (?:TS|CS|E|ERR_?)\d{3,5}) | [a-z-]+-\d+
""")
_ADDRESS = pattern(r"""
    [\w-]+(?:\.[\w-]+)*\.(?:[a-z]{2,3}|local|internal|test|example|cloud|\d{1,3})(?::\d+)?
  | localhost(?::\d+)? | (?:root|admin|deploy|git|ubuntu|pi|user|me)@[a-z][\w-]* | \S+@(?:v\d+|latest|main)
  | [\w.-]+@[\w-]+(?:\.[\w-]+)+ | [\w.-]+:\d{2,5} | [\w/@.-]+[@=:^~]=?v?\d+(?:\.[\dx]+)+\S* | \S*://\S*
""")

# A word that has a digit, a symbol or an inner capital. Others are never masked for being near something.
ODD_WORD = re.compile(
    r"""(?<![\w!@\#$%^&*+.\\-])(?:(?<!/)|(?<=admin/)|(?<=root/))
        (?=[A-Z]?+[a-z]{0,40}+(?:[.-][a-z]{0,40}+)?[A-Z\d!@\#$%^&*_+])
        [\w!@\#$%^&*+.?~-]{4,64}+(?:[\w+/]{8,64}+={1,2}|={1,2}(?!\S))?+(?![/(\\=])""",
    re.ASCII | re.VERBOSE,
)

# What stands before a random-looking string or a long number that is no secret.
HARMLESS = pattern(r"""
    (?: (?<![a-z])(?:commit|sha\d*|md5|hash|digest|checksum|integrity|etag|fingerprint|revision|rev|uuid|guid
        |ids?|sid|trace|request|order|invoice|tracking|ticket|serial|build|version|timestamp|public|pub|imei
        |transaction|txn?|ref|reference|receipt|shipment|parcel|part|sku|isbn|ean|barcode|job|run|nonce
        |idempotency|cache|cursor|page|address|branch|image|container|file|folder|ssh-\w+|base64|cid|phone
        |tel|case|batch|primary|partition|publishable)(?![a-z])
      | (?-i:[a-z]I[dD]\b) | 提交 | 哈希 | 订单 | 单号 | 编号 | 流水 | 序列号 | 版本 | 时间戳 | 公钥
      | 指纹 | 校验
      | 快递 | 交易 | 地址 | 发票 | 批次 | 条码 | 电话 )
""")


def is_placeholder(value: str) -> bool:
    return not value.strip() or bool(_PLACEHOLDER.search(value))


def is_reference(value: str) -> bool:
    """It names where a secret is, or how it is kept: a variable, a call, a path, an algorithm."""
    return any(rule.search(value) for rule in (_CODE, _TYPE, _LOCATION, _VARIABLE, _TERM))


def is_type_or_place(value: str) -> bool:
    """The references that are also written in quotes."""
    return bool(_TYPE.search(value) or _LOCATION.search(value))


def is_random(value: str) -> bool:
    """Made by a machine, not joined from words."""
    value = value[:256]
    if len(value) < 12 or len(set(value)) < 6 or value.isdigit():
        return False
    if _HEX.fullmatch(value):
        return any(char.isalpha() for char in value)
    letters = [char for char in value if char.isalnum()]
    changes = sum(a.isdigit() != b.isdigit() for a, b in pairwise(letters))
    if value.isalpha() and value.islower():
        return len(value) >= 16 and bool(re.search("[^aeiouy]{5}|(?:[jqxzvkw].*){3}", value))
    if value.islower() or value.isupper():
        longest = max(map(len, re.split(r"[-_./]", value)))
        return longest >= 12 and changes >= 2
    words = [word for word in _WORDS.findall(value) if _pronounceable(word)]
    return sum(map(len, words)) < (0.8 if changes >= 4 else 0.55) * len(letters)


def _pronounceable(word: str) -> bool:
    return 5 * sum(char in "aeiouy" for char in word.lower()) >= len(word) - 1


def before(text: str, position: int, reach: int) -> str:
    return text[max(0, position - reach) : position]


def trimmed(value: str) -> str:
    """Without the punctuation of the sentence or the code around it."""
    for _ in range(4):
        shorter = value if value.endswith(("...", "***")) else value.rstrip(".,;:'\\").removesuffix("**")
        for opening, closing in ("()", "[]", "{}"):
            if shorter.endswith(closing) and opening not in shorter:
                shorter = shorter.rstrip(closing)
        value = shorter
    return value


def is_name(value: str) -> bool:
    return bool(re.fullmatch(r"(?i:password|passwd|pwd|pass|token|api_?key)|[A-Z]+(?:_[A-Z]+)+", value))


def is_address(value: str) -> bool:
    """Of a host, a mailbox, a file or a package."""
    return bool(_ADDRESS.fullmatch(value))


def names_a_thing(value: str) -> bool:
    """An address, or something numbered, such as node12 or Android14."""
    return is_address(value) or bool(_NUMBERED_THING.fullmatch(value))


def is_no_word(value: str) -> bool:
    """No word of any language: it has a digit, a symbol or capitals inside."""
    core = value.rstrip("!?")
    if len(core) < 4 or not any(char.isalnum() for char in core) or re.fullmatch(r"[a-z]+(?:/[a-z]+)+", core):
        return False
    return bool(re.search(r"[\d!@#$%^&*+=~?_|]|[a-z][A-Z]", core))


def may_be_secret(value: str) -> bool:
    """Enough where a name or a place says that a secret stands here."""
    if " " in value or is_placeholder(value) or is_reference(value) or is_name(value):
        return False
    return is_no_word(value) and not is_identifier(value)


def is_identifier(value: str) -> bool:
    """Words joined as in code, with no digit."""
    return bool(re.fullmatch(r"[_$#.]?[A-Za-z][a-z]+(?:(?:[_.-]|(?=[A-Z]))[A-Za-z][a-z]+)+", value))


def has_password_marks(value: str) -> bool:
    """Enough where the wording all but says that a password follows."""
    if re.search(r"[=/(]|^[-*&]|^[A-Z\d]+-", value):
        return False
    has_marks = re.search(r"[\d!@#$%^&*]", value.rstrip("!")) or is_random(value)
    return bool(has_marks) and not is_placeholder(value) and not is_reference(value) and not is_address(value)


def is_long_number(value: str) -> bool:
    """As long as the numbers that people take as passwords."""
    is_recent_date = re.fullmatch(r"20[23]\d[01]\d[0-3]\d", value)
    return value.isascii() and value.isdigit() and 6 <= len(value) <= 16 and not is_recent_date


def looks_like_a_password(value: str) -> bool:
    """Enough where there is only talk of signing in: people choose such strings for nothing else."""
    if (
        not 6 <= len(value) <= 64
        or not value.isascii()
        or re.search(r"[\s/\\=(){}<>\[\]|,;:]|^[-.#$@*&]", value)
    ):
        return False
    if not may_be_secret(value) or names_a_thing(value):
        return False
    if _WORD_AND_NUMBER.fullmatch(value):
        return True
    has_letter = any(char.isalpha() for char in value)
    has_digit = any(char.isdigit() for char in value)
    if has_letter and re.search(r"[!@#$%^&*]", value if has_digit else value.rstrip("!*")):
        return True
    is_mixed_case = has_letter and not value.islower() and not value.isupper()
    is_leet = len(re.findall(r"[A-Za-z][013457]+(?=[a-z])", value)) >= 2 or _has_leet_word(value)
    return is_leet or (is_mixed_case and (is_random(value) or _is_scrambled(value)))


def _has_leet_word(value: str) -> bool:
    return bool(re.search(r"(?i)p[4@]ss|pa[5$]{2}|w0rd|s3cr|l3tm|adm1n|r00t", value))


def _is_scrambled(value: str) -> bool:
    """Like `is_random`, for a short string of both cases."""
    in_words = sum(len(word) for word in _WORDS.findall(value) if _pronounceable(word))
    return len(value) >= 8 and in_words <= len(value) / 2 and len(re.findall("[A-Z]", value)) >= 2
