"""The names that secrets go by. The more other meanings a name has, the more its value must look the part."""

import re
from typing import Literal, NamedTuple, cast

from ...text.patterns import one_of, pattern
from .values import before

# "verb" is a bare "pass".
NameKind = Literal["password", "key", "token", "verb", "code"]

_KEY_USES = """
    api, access, secret, private, priv, app, auth, signing, sign, encryption, encrypt, enc, master, account,
    licen[cs]e, subscription, shared, client, admin, service, session, recovery, unseal, aes, des, sm4, hmac,
    jwt, mch, stream, deploy, write, consumer
"""
LABEL = pattern(rf"""
    (?=[pstacemlovdbrgu2hjwnk密口秘私令授验驗安暗金])(?:
        (?P<password> pass(?:word|wd|phrase|code) | pass\ (?:word|phrase) | pas?sw(?:or|ro)d | pwd | psw
          | (?:(?<![a-z])|(?<=bind)|(?<=root))(?:pw|psk|p/w|mima)
          | (?:(?<=[_.-])|(?<=db)|(?<=store)|(?<=ssh)|(?<=key)|(?<=auth))pass | (?-i:(?<=[a-z])Pass)
          | (?:wi-?fi|wlan|wpa\d?|wep|network|option|pre-?shared)[\ _-]?key | keymaterial
          | 密码 | 密碼 | 口令 | 暗号 )
      | (?P<key> (?=.{{3,13}}key){one_of(_KEY_USES)}[\ _.-]?key
          | (?<!\[)secret | 密钥 | 秘钥 | 私钥 | 授权码 | 密鑰 | 金鑰 )
      | (?P<token> token | (?<![a-z])(?:auth|credentials?|creds|[as]k|salt|pepper) | 令牌 )
      | (?P<verb> (?<![a-z])pass )
      | (?P<code> (?<![a-z])(?:pin(?:[\ _-]?(?:code|number)|\ ?码)? | cv[vc]2? | otp | puk
          | (?:security|verification|access|door|gate|alarm|unlock|backup|recovery|2fa|mfa|sms)\ code)
          | 验证码 | 驗證碼 | 安全码 )
    )
    (?:[_.-]?(?:prod(?:uction)?|dev|staging|test|live|base|value|old|new|confirm(?:ation)?|b64|hex|\d\d?
        (?=["']?\ ?[:=]))){{0,2}}
    # Any other end of a variable's name, unless it makes that a setting about the secret.
    (?:_(?!(?:[a-z]{{1,12}}+_)?(?:
        file|path|dir|len|min|max|id|name|ur[il]|type|env|field|count|ttl|exp|time|reset|policy|endpoint
            |header|prefix|regex|pattern|enabled|required|alg|hash|limit|arn|ref|label|prompt|size|life|mode
            |method|version|rate|rot|param|key|store|provider|source|hint|error|encod|check|valid|age|used
            |usage|budget|user|host|port))
      (?-i:[A-Z\d]{{1,12}}+(?:_[A-Z\d]{{1,12}}+)?)(?==))?
    (?:(?![a-z_])|(?<![a-z]))
""")

# "Password", "key" and "PIN" in other languages, with room for an ending. German joins words in front.
FOREIGN_LABEL = re.compile(
    r"""(?: passw[oö]rt | kennw[oö]rt | wachtwoord | l[öo]senord | adgangskode | passord | salasana | lykilorð
          | zugangs(?:code|daten) | geheimzahl | (?:api|zugriffs|lizenz)-?schlüssel
          | (?<![^\W_])(?: contrase[nñ]a | contrasenya | senha | palavra-(?:passe|chave) | mots?\ de\ passe
              | clave(?!\ (?:primaria|for[aá]nea|externa|p[uú]blica)) | mdp | parol[aăe] | has[łl][oa] | heslo
              | lozink[ae] | geslo | jelsz[oó] | [sş]ifre | slaptažod | kata\ (?:sandi|laluan) | sandi
              | m[aậ]t\ kh[aẩ]u | nenosiri | code\ (?:secret|d['’]accès) | cl[eé]\ (?:d['’])?(?:api|secrète)
              | chave\ (?:secreta|d[ae]\ api) | chiave\ (?:segreta|api) | парол | токен | секрет
              | (?:api|секретный)[\ -]ключ | пин-?код | κωδικ[όο]ς )
        )[^\W\d_]{0,4}+
      | パスワード | パスコード | パスフレーズ | 暗証番号 | 合言葉
      | シークレット | トークン | APIキー | 秘密鍵
      | 비밀\ ?번호 | 비번 | 암호 | 패스워드 | 토큰 | รหัสผ่าน | पासवर्ड | סיסמ[הת]
      | كلمة\ (?:ال)?(?:مرور|سر) | رمز\ عبور | گذرواژه""",
    re.IGNORECASE | re.VERBOSE,
)

# Before "token" or "secret": an ARN's account, or a word that gives it another sense.
_OTHER_SENSE = pattern(r"""
    \d{12}:$ | (?<![a-z])(?:next_?page|max|min|num|next|page|continuation|pagination|eos|bos|pad|unk|stop|sep
        |cls|mask|design|cancel|cancellation|has|is|use|show|require|forgot|first|second|last|one|per|gpio
        |led)[\ _-]?$
""")
_SUBJECT = pattern(r"\b(?:i|we|you|they|to|can|should|must|will|just|then|please|tests?|not)\ $")
_REMARK = re.compile(r"\s?[(（][^()（）]*[)）]$")
_LONGEST_NAME = 60


class Labelled(NamedTuple):
    """A text with the names of secrets in it. Finding those is slow, and several rules need them."""

    text: str
    labels: list[re.Match[str]]
    foreign_labels: list[re.Match[str]]


def find_labels(text: str) -> Labelled:
    return Labelled(text, list(LABEL.finditer(text)), list(FOREIGN_LABEL.finditer(text)))


def kind_of_label(label: re.Match[str]) -> NameKind | None:
    """None if the words before a match of `LABEL` give it another sense."""
    kind = cast(NameKind, label.lastgroup)
    if kind == "password":
        return kind
    lead = before(label.string, label.start(), 40)
    if _OTHER_SENSE.search(lead) or (kind == "verb" and _SUBJECT.search(lead)):
        return None
    return kind


def kind_of_name(name: str) -> NameKind | None:
    """What a field or column of this name holds, such as "Admin password (old)"."""
    if len(name) > _LONGEST_NAME:
        return None
    name = _REMARK.sub("", name.strip(" \t\r*`\"'[]:"))
    if any(label.end() == len(name) for label in FOREIGN_LABEL.finditer(name)):
        return "password"
    for label in LABEL.finditer(name):
        if label.end() == len(name):
            return kind_of_label(label)
    return None
