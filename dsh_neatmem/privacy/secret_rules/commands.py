"""Secrets known by their place in a URL, a header or a command."""

import re
from collections.abc import Iterator

from ...text.patterns import pattern
from .values import Span, is_placeholder, is_random, is_reference

_ARGUMENT = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|(?!-)((?:(?!["'`;])[!-~]){1,200}+))"""
_QUOTED = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})')"""
_OPTIONS = r"\b[^\n|;&]{0,160}?\ "
_MORE_OPTIONS = r"(?:[-/][a-z-]{1,20}+[\ =:]\S{1,80}+\ ){0,3}?"
_NO_PORT = r"(?!(?:[\d.]{1,15}:){0,2}\d{1,5}(?:/[a-z]{3})?(?!\S))"
_NO_WORD = rf"(?=\S{{6}})(?![a-z-]{{1,64}}+[.,;:)]?(?!\S)|[.~]?/|\S{{1,64}}/(?!\S)){_ARGUMENT}"
_STORAGE = r"(?:[05789]|simple|cipher|irreversible-cipher|ascii-text)"

# Each rule has a word that a text must hold, which spares most texts the pattern.
_RULES = [
    ("@", r"""
        ://[^\s/:@"']{0,128}+:(?!\d{1,5}[/?\#,])((?:(?!://|@[\w.-]{1,64}+[:/])[!-~]){1,200})@(?=[^\s@])
    """),
    ("@", r"""
        (?<![\w/:.-])[\w.-]{1,64}+:(?!//)([!-~]{3,128}?)@(?:tcp\(|[\w.-]{1,64}+:\d{2,5}\b
            |\d{1,3}\.\d{1,3}\.\d)
    """),
    ("@", r"(?:sqlplus\ |expdp\ |impdp\ |oracle:thin:)\w{1,64}+/([!-~]{1,128})@"),
    ("-p", rf"\b(?:mysql\w{{0,8}}|mariadb|7z|unrar|rar){_OPTIONS}(?-i:-p){_ARGUMENT}"),
    ("-p", rf"""
        \b(?:sshpass|(?:docker|podman|az|oc|cf|registry)\ login|mongo\w{{0,8}}){_OPTIONS}(?-i:-p)
            \ ?{_ARGUMENT}
    """),
    ("-p", rf"\b(?:sqlcmd|bcp|zip|unzip|ipmitool|mosquitto_[ps]ub){_OPTIONS}(?-i:-P)\ ?{_ARGUMENT}"),
    ("-a", rf"\b(?:redis|valkey)-cli{_OPTIONS}-a\ {_ARGUMENT}"),
    ("ldap", rf"\bldap[a-z]{{3,8}}{_OPTIONS}(?-i:-w)\ {_ARGUMENT}"),
    ("-", rf"""
        \b(?:curl|http|https){_OPTIONS}(?:-u|--user|--proxy-user|-a
            |--auth)[\ =]?["']?[\w.@+\\-]{{1,80}}+:{_ARGUMENT}
    """),
    ("htpasswd", rf"\bhtpasswd\ -[a-z]{{0,3}}b[a-z]{{0,3}}\ \S{{1,100}}+\ \S{{1,64}}+\ {_ARGUMENT}"),
    ("chpasswd", r"""\becho\ ["']?[\w.-]{1,64}+:([!-~]{1,128}?)["']?\ ?\|\ ?(?:sudo\ )?chpasswd"""),
    ("echo", rf"\becho\ (?:-n\ )?{_ARGUMENT}\ ?\|\ ?(?:sudo\ -S|[^\n|]{{0,100}}--(?:password-)?stdin)"),
    ("securestring", rf"convertto-securestring\ (?:-string\ )?{_QUOTED}"),
    ("net us", rf"\bnet\ (?:user\ \S{{1,64}}+|use\ [^\n]{{1,100}}?/user:\S{{1,64}}+)\ (?![/*]){_ARGUMENT}"),
    ("pass:", rf"-pass(?:in|out)?\ pass:{_ARGUMENT}"),
    ("machine", rf"\bmachine\ \S{{1,100}}+\s{{1,9}}login\ \S{{1,80}}+\s{{1,9}}password\ {_ARGUMENT}"),
    (":", r"(?m)^[\w.*-]{1,100}+:(?:\d{4,5}|\*):[a-z*][\w-]{0,63}+:[a-z*][\w-]{0,63}+:([!-~]{1,128}+)\r?$"),
    ("smb", rf"\bsmb[a-z]{{3,8}}{_OPTIONS}-U\ ?[\w.\\-]{{1,64}}+%{_ARGUMENT}"),
    ("rabbitmqctl", rf"\brabbitmqctl\ (?:add_user|change_password)\ \S{{1,64}}+\ {_ARGUMENT}"),
    ("auth ", rf"(?m)(?:^|>\ )(?-i:AUTH)\ (?!LOGIN|PLAIN)(?:\w{{1,64}}+\ )?{_ARGUMENT}\r?$"),
    ("identified", rf"\bidentified\ (?:with\ \w{{1,40}}\ )?by\ {_QUOTED}"),
    ("auth", rf"""auth["']?\ ?(?:[:=]|=>)\ ?[(\[]\ ?["'][^"'\n]{{1,80}}["'],\ ?{_QUOTED}"""),
    ("requirepass", rf"""\brequirepass\ (?=["']|\S{{0,64}}[\d_!@]|\S{{1,64}}+\s{{0,2}}$){_ARGUMENT}"""),
    ("-p", rf"""
        (?<!mysql)(?<!mysqldump)\ (?:-u|--user(?:name)?)[\ =]?[a-z][\w.@\\-]{{0,63}}+[ ]
            {_MORE_OPTIONS}(?-i:-[pPw])\ ?{_NO_PORT}{_NO_WORD}
    """),
    ("user", rf"\buser(?:add|mod){_OPTIONS}(?-i:-p)\ {_NO_WORD}"),
    ("username ", rf"\busername\ \S{{1,64}}+\ (?:privilege\ \d\d?\ )?(?:secret|password)\ {_NO_WORD}"),
    ("ssh-keygen", rf"\bssh-keygen{_OPTIONS}(?-i:-[NP])\ {_ARGUMENT}"),
    ("openssl", rf"\bopenssl\ (?:enc|aes|des){_OPTIONS}-k\ {_ARGUMENT}"),
    ("security", rf"\bsecurity\ (?:add-\w+-password|unlock-keychain|import){_OPTIONS}-[wp]\ {_ARGUMENT}"),
    ("lftp", rf"\blftp{_OPTIONS}-u\ ?[\w.@-]{{1,64}}+,{_ARGUMENT}"),
    ("/p", rf"\ /(?:u|user):\S{{1,64}}+\ {_MORE_OPTIONS}/(?:p|pass):{_ARGUMENT}"),
    ("mc ", rf"""
        \bmc\ (?:alias\ set|config\ host\ add)\ \S{{1,64}}+
            \ http\S{{1,200}}+\ \S{{1,64}}+\ {_ARGUMENT}
    """),
    ("wpa_passphrase ", rf"""\bwpa_passphrase\ (?:"[^"\n]{{1,64}}"|\S{{1,64}}+)\ {_NO_WORD}"""),
    ("wifi:", r"\bwifi:(?:[a-z]:[^;\n]{0,64};){0,3}p:([^;\n]{1,64})(?=;)"),
    ("send", r"""
        assword:?\ ?\*?["'][\s;{)]{1,8}
            (?:\w{1,20}\.)?send(?:line)?[\ (](?:--\ )?["']([^"'\\\n]{1,64})
    """),
    ("community", rf"\b(?:snmp(?:-server|-agent)?\ community(?:\ read|\ write)?|r[ow]community)\ {_NO_WORD}"),
    ("snmp", rf"\bsnmp(?:walk|get|set|bulkwalk){_OPTIONS}-[cAX]\ {_NO_WORD}"),
    # The configuration of a router, where a digit or a word may say how the secret is stored.
    ("e", rf"\b(?:secret|password|key-string|(?:isakmp|server|shared)[\ -]key)\ {_STORAGE}\ {_NO_WORD}"),
    ("authorization", r"""
        authorization["'\]]{0,2}\ ?[:=,]\ ?["'`]?(?:bearer|basic|token|bot|apikey)\ ([\w.~+/=:-]{6,}+)
    """),
]  # fmt: skip
_IF_RANDOM = pattern(r"""
    \b(?:bearer|basic)\ ([\w.~+/=-]{12,}+)
  | ://([\w-]{16,}+)(?::x-oauth-basic|:)?@
  | [?&;](?:sig|signature|x-amz-signature|x-goog-signature|key|code|ak|sk)=([\w%+/=.~-]{16,}+)
  | \b(?:[a-z_.]{0,20}sess(?:ion)?(?:_?id)?|connect\.sid|sid)=([\w%+/=.~:-]{16,}+)(?=;)
  | \bcookie["']?:[^\n]{0,200}?(?:sess[a-z_]{0,12}|sid|auth[a-z_]{0,12})=([\w%+/=.~:-]{12,}+)
""")
_SENTENCE_STOP = re.compile(r"[.,]$")


def scan(text: str) -> Iterator[Span]:
    lowered = text.lower()
    for word, source in _RULES:
        if word in lowered:
            for start, end, value in _values(pattern(source), text):
                if not is_placeholder(value) and not _stands_for_a_password(value):
                    yield "password", start, end
    for start, end, value in _values(_IF_RANDOM, text):
        if is_random(value) and not is_placeholder(value):
            yield "token", start, end


def _values(rule: re.Pattern[str], text: str) -> Iterator[tuple[int, int, str]]:
    for match in rule.finditer(text):
        start, end = match.span(match.lastindex or 0)
        if end == match.end() and _SENTENCE_STOP.match(text, end - 1, end):
            end -= 1
        yield start, end, text[start : min(end, start + 256)]


def _stands_for_a_password(value: str) -> bool:
    generic = ("password", "pass", "passwd", "pwd", "token", "tokens", "secret", "header")
    return value.lower() in generic or (is_reference(value) and not any(char.isdigit() for char in value))
