"""Secrets known by their own shape: providers' keys, private keys, and random strings."""

import re
from collections.abc import Iterator

from ...text.patterns import pattern
from .values import HARMLESS, Span, before, is_placeholder, is_random, is_reference

_PROVIDER = re.compile(
    r"""(?<![A-Za-z\d])(?:
        (?: sk | rk | pk | ak | xai | pplx | nvapi | tvly | csk | fc | key | pa | ms | pul | lsv2 | m0 )[-_]
      | (?: gh[pousr] | github_pat | hf | gsk | r8 | npm | whsec | shp(?:at|ca|pa|ss) | do[opr]_v1 | dckr_pat
          | lin_api | ntn | secret | sbp | sb_secret | pcsk | jina | glsa | glc | sntry[su] | figd | nfp | rnd
          | pscale_(?:tkn|pw) | rubygems | re | fw | vercel | ops | api_org | phx | napi | bkua | sgp )_
      | (?: gl(?:pat|rt|dt|ptt|cbt|oas) | xox[a-z] | xapp | pypi | GOCSPX | PMAK | NRAK | tskey | xkeysib
          | sq0(?:atp|csp) | AGE-SECRET-KEY | bce-v3/ALTAK )-
      | AIza | ya29\. | 1//0 | hv[sbr]\. | dp\.(?:pt|st)\. | ATATT | ATBB | AKCp | dapi | EAA[A-Z]
      | SEC(?=[\da-f]{64})
    )(?P<body>[\w-]{16,}+(?:\.[\w-]{12,}+)*+(?:=[\dA-F]{8}|={1,2})?)""",
    re.ASCII | re.VERBOSE,
)
_EXACT = re.compile(
    r"""(?<![A-Za-z\d])(?:
        (?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}\b | LTAI[A-Za-z\d]{12,24}\b | AKID[A-Za-z\d]{28,40}\b
      | AKLT[\w-]{20,}+ | SK[\da-f]{32}\b | SG\.[\w-]{16,64}+\.[\w-]{16,}+
      | [\da-f]{32}(?:-us\d\d?|\.[A-Za-z\d]{16})\b          # Mailchimp, Zhipu
      | (?:(?<=/)bot)?\d{8,10}:AA[\w-]{30,}+                # Telegram
      | [MNO][\w-]{22,27}+\.[\w-]{6}\.[\w-]{27,}+           # Discord
      | [\w~.-]{3}\dQ~[\w~.-]{31,34}                        # Microsoft Entra
      | (?<![_-])eyJ[\w-]{8,}+(?:\.[\w-]{8,}+|\.(?=\.))(?:\.{1,2}[\w-]{4,}+){0,3}   # JWT and JWE
      | \$(?:2[aby]|argon2id?|[56y]|apr1)\$[\w$./+=,]{24,}+   # password hashes
    )""",
    re.ASCII | re.VERBOSE,
)
_WEBHOOK = pattern(r"""
    (?: hooks\.slack\.com/(?:services|workflows|triggers)/ | discord(?:app)?\.com/api/webhooks/
      | /bot/v2/hook/ | webhook\.office\.com/webhookb2/ )([\w/@-]{20,}+)
""")

_BREAK = r"""(?:[\s"'+>,]|\\[rn]){1,40}+"""
_BODY = rf"[A-Za-z\d+/=]{{16,}}+(?:{_BREAK}[A-Za-z\d+/=]{{20,}}+)*+"
_END = r"-{3,5}\ ?END[A-Z\d\ ]{0,30}PRIVATE\ KEY(?:\ BLOCK)?\ ?-{0,5}"
# A short last line belongs to the key when the footer, a cut or the line's end follows it.
_TAIL = rf"""(?:(?:{_BREAK}[A-Za-z\d+/=]{{1,19}}+){{0,2}}(?:\.{{3}}|…|{_BREAK}){{0,3}}{_END}
             | \r?\n[A-Za-z\d+/=]{{1,19}}+(?=\.{{3}}|…|\r?\n|$) )?"""
_PRIVATE_KEY = re.compile(
    rf"""-{{3,5}}\ ?BEGIN[A-Z\d\ ]{{0,30}}PRIVATE\ KEY(?:\ BLOCK)?\ ?-{{3,5}}
         (?:{_BREAK}(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{{0,100}}+){{0,4}}
         (?:{_BREAK})?{_BODY}{_TAIL}
       | (?<![A-Za-z\d+/])(?=MII\w{{2}}[AQgw]IBA(?:AK|DAN)|b3BlbnNzaC1rZXktdjE|MHcCAQEE|MIGHAgEAMBMG
           |MC4CAQAwBQYDK2V)
         {_BODY}{_TAIL}
       | Private-Lines:\ \d{{1,3}}\s{{1,2}}{_BODY}{_TAIL}""",
    re.ASCII | re.VERBOSE,
)
_KEY_WITHOUT_HEADER = re.compile(rf"(?<![A-Za-z\d+/=]){_BODY}{_TAIL}", re.ASCII | re.VERBOSE)

_CANDIDATE = re.compile(r"(?<![\w+/-])[\w+/-]{16,}+(?:\.[\w+/-]{6,}+)*+={0,2}", re.ASCII)
_CREDENTIAL = pattern(r"""
    (?<![a-z])(?:(?:api|access|app|secret)?(?:keys?|tokens?|secrets?)|credentials?|creds|passwords?|bearer
        |pat|sk|auth|login|authenticate|authorization|totp|2fa|mfa|authenticator)(?![a-z])
  | (?-i:[a-z](?:Key|Token|Secret)) | 密钥 | 秘钥 | 私钥 | 令牌 | 凭证 | 凭据 | 密码 | 授权码 | 金鑰
      | 密鑰 | 鉴权
""")
_NAMED_AFTERWARDS = pattern(r"""
    ["'`]?\ ?(?:(?:is|as)\ (?:my|the|our|your)|就?是|作为)[^.,;\n，。]{0,24}?(?:key|token|secret|密钥|令牌)
""")
_NOT_A_CREDENTIAL = pattern(r"""
    (?:public|pub|primary|foreign|cache|idempotency|partition|sort|page|pagination|continuation|next|object
        |s3|host|(?:row|record|entry|item)\ with|recv|gpg|pgp|publishable|site|dedupe?|row|routing|redis
        |lock)[\ _-]?(?:key|token)
""")
_OBJECT_ID = re.compile(r"[a-z]{2,12}[_-]|sha\d|Qm|bafy|0x|AAAA|[13][a-km-zA-HJ-NP-Z1-9]{25,34}$")
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？]|\[secret\]|\n\n")


def scan(text: str) -> Iterator[Span]:
    for match in _PRIVATE_KEY.finditer(text):
        yield "private-key", *match.span()
    if "PRIVATE KEY" in text:
        for match in _KEY_WITHOUT_HEADER.finditer(text):
            if "PRIVATE KEY" in match[0][-40:]:
                yield "private-key", *match.span()
    for match in _PROVIDER.finditer(text):
        if _is_key_body(match):
            yield "api-key", *match.span()
    for match in _EXACT.finditer(text):
        if not is_placeholder(match[0][:256]):
            yield "api-key", *match.span()
    for match in _WEBHOOK.finditer(text):
        if not is_placeholder(match[1][:256]):
            yield "api-key", *match.span(1)
    for match in _CANDIDATE.finditer(text):
        if _is_unlabelled_key(text, match):
            yield "token", *match.span()


def _is_key_body(match: re.Match[str]) -> bool:
    body = match["body"][:256]
    if match[0].startswith(("pk_live", "pk_test")) or is_placeholder(body):
        return False
    if re.fullmatch(
        r"sk.|gh._|github_pat_|xox.-|glpat-|AIza", match.string[match.start() : match.start("body")]
    ):
        # These prefixes say enough, so that a key typed by hand is caught too.
        return is_random(body) or bool(re.search(r"[A-Za-z\d]{16}", body))
    # "cache-key-…" ends a longer name.
    return is_random(body) and before(match.string, match.start(), 1) not in ("-", "_")


def _is_unlabelled_key(text: str, match: re.Match[str]) -> bool:
    value = match[0][:256]
    if not is_random(value) or is_placeholder(value) or is_reference(value):
        return False
    lead = _SENTENCE_END.split(before(text, match.start(), 80))[-1]
    if re.search(r"(?:://|www\.)\S*$", lead + value[:2]):
        return False
    lead = _NOT_A_CREDENTIAL.sub("id", lead)
    credential = max((cue.end() for cue in _CREDENTIAL.finditer(lead)), default=-1)
    harmless = max((cue.end() for cue in HARMLESS.finditer(lead)), default=-1)
    if harmless > credential:
        return False
    if _NAMED_AFTERWARDS.match(text, match.end()):
        return True
    mixed_case = not value.islower() and not value.isupper()
    if credential >= 0:
        # Hashes and UUIDs are common in talk about keys, so those must follow the word closely.
        return mixed_case or not re.search(r"\b(?:in|at|by|since|from|after|see)\b|在|见", lead[credential:])
    return mixed_case and 32 <= len(value) <= 128 and value[-1] != "=" and not _OBJECT_ID.match(value)
