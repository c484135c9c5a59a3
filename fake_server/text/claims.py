"""What a one-sentence fact asserts, as far as its wording shows."""

import re
from typing import NamedTuple

from fake_server.text.terms import fold, meaningful, topical

_LONGEST = 200
_FLAGS = re.IGNORECASE

# Things of which a subject has one at a time, so that a new value ends the old one.
_ATTRIBUTE = re.compile(
    r"\b(?:port|name|version|address|e-?mail|phone|number|url|host(?:name)?|ip|domain|endpoint|path"
    r"|directory|folder"
    r"|birthday|age|time ?zone|deadline|date|time|limit|timeout|budget|salary|rent|weight|height|size"
    r"|password"
    r"|username|handle|title|manager|boss|owner|lead|editor|ide|shell|branch|region|database|licen[cs]e"
    r"|threshold)\b"
    r"|端口号?|名字|姓名|版本号?|地址|邮箱|手机号码?|电话(?:号码)?|域名|路径|目录|生日|年龄|时区|截止日期"
    r"|日期|时间|上限"
    r"|预算|工资|房租|体重|身高|密码|用户名|职位|负责人|编辑器|分支|数据库|阈值",
    _FLAGS,
)
_ONE_OF_A_KIND = re.compile(
    r"\b(?:favou?rite|default|preferred|main|primary|current)\b|最喜欢|最爱|默认", _FLAGS
)
_CHANGE = re.compile(
    r"\b(?:now(?:adays)?|actually|correction|update(?=:)|these days|from now on|currently|(?<=^my )new"
    r"|(?<=^our )new)\b"
    r"|现在|目前|如今|已经|其实|更正|以后|今后|新的",
    _FLAGS,
)
_LEAD_IN = re.compile(
    r"^(?:(?:actually|correction|update|no|sorry|wait|oh|btw|by the way|also|fyi|now|from now on)\b[,:]? *"
    r"|(?:不对|更正|其实|对了|另外|现在)[,:]? *)+",
    _FLAGS,
)
_ONE_OF_MANY = re.compile(
    r"\b(?:sister|brother|son|daughter|child|kid|cousin|friend|colleague|coworker|neighbou?r|uncle|aunt"
    r"|client"
    r"|customer|dog|cat|pet)\b|[哥姐弟妹]|儿子|女儿|孩子|朋友|同[事学]|邻居|客户|[猫狗]",
    _FLAGS,
)
_DESCRIPTION = re.compile(
    r"(?:very|too|so|quite|really|pretty|still|an?|the|down|up|off|out|away|slow|fast|good|bad|great|fine"
    r"|nice|wrong"
    r"|old|big|small|long|short|high|low|full|empty|open|sick|busy|broken|weak|tight|hard|easy|buggy|messy"
    r"|ready"
    r"|\w{3,}(?:ing|ed|ful|ous|ive|able|ible|less))\b|[很太挺真个]"
)
_SOFTWARE = re.compile(
    r"\b(?:linux|windows|mac\w*|android|ios|ubuntu|debian|arch|fedora|nix\w*|\w*vim|emacs|helix|zed|cursor"
    r"|vs|python"
    r"|rust|go|java|kotlin|swift|\w+script|react|vue|postgres\w*|\w*sql\w*|git\w*|docker|aws|azure|firefox"
    r"|chrome)\b",
    _FLAGS,
)
_ADDITION = re.compile(r"\b(?:also|another|too|as well|other|second|one of)\b|也|还有|另一|之一", _FLAGS)
_UNSURE = re.compile(
    r"\b(?:if|unless|when|maybe|might|may|could|would|perhaps|probably|think|wish|plan|will|want|was|were"
    r"|used to"
    r"|said|says|temporarily|for now|today)\b|如果|要是|可能|也许|打算|想|以前|之前|曾经|暂时|临时|今天|说",
    _FLAGS,
)
_NEGATION = re.compile(r"\b(?:not|never|no longer|cannot)\b|n't\b|[不没别]", _FLAGS)
_CHANGED = (
    "moved|changed|switched|migrated|upgraded|downgraded|bumped|renamed|updated|raised|lowered|rescheduled"
)
_WE = r"(?:i|we)(?:'ve| have)?(?: just| recently| now)?"

# A person's own slots. "I live in France" does not deny "I live in Paris", so some need a sign of change.
_PERSONAL = {
    "home": r"i (?:now |currently )?live in (?P<v>(?-i:[A-Z]).+)|我(?:现在|目前)?住在?(?P<w>.+)",
    "moved": r"i(?:'ve| have)?(?: just| recently)? (?:moved|relocated)(?: from \w+)? to (?P<v>(?-i:[A-Z]).+)"
    r"|我(?:已经|最近|刚)?搬(?:家?到|去)了?(?P<w>.+)",
    "employer": r"i (?:now |currently )?work (?:at|for) (?P<v>(?-i:[A-Z]).+)"
    r"|我(?:现在|目前)?在(?P<w>.{2,}?)(?:工作|上班)了?",
    "age": r"i(?:'m| am) (?:now )?(?P<v>\d+)(?: years old)?(?: now)?"
    r"|我(?:今年|现在)?(?P<w>[\d一二三四五六七八九十]+)岁了?",
    "name": r"my name is (?:now |actually )?(?P<v>.+)"
    r"|我(?:的名字[是叫]|改名叫|现在叫|叫)(?P<w>(?![你他她了])[^,]{1,5})",
}
_ASSIGNED = re.compile(r"(?P<s>[^=]{1,60}?) ?= ?(?P<v>[^=]+)")
_MOVES = [
    rf"{_WE} (?:{_CHANGED}) (?P<s>.+?)(?: from \S+)? to (?P<v>.+)",
    rf"(?P<s>.+?) (?:has |have )?(?:been )?(?:{_CHANGED})(?: from \S+)? to (?P<v>.+)",
    r"(?:我们?)?(?:已经)?把?(?P<s>.+?)(?:已经?)?(?:从.+?)?(?:改|换|调整|升级|迁移|变|涨|降|推迟"
    r"|提前)[成为到]了?(?P<v>.+)",
]
_STATES = [
    r"(?P<s>.+?) (?:now )?(?:is|are) (?:now |actually )?(?P<p>called|named|on|at|in) (?P<v>.+)",
    r"(?P<s>.+?) (?:now )?(?P<p>runs on|listens on|lives in|lives at|works at|starts at"
    r"|expires on) (?P<v>.+)",
    r"(?P<s>.+?) (?:is|are) (?P<v>.+)",
    rf"{_WE} (?P<p>use) (?P<v>.+?) (?:for|as) (?P<s>.+)",
    r"(?P<s>.+?)(?:现在|目前)?(?P<p>用的是|改用|使用|用|叫|住在)(?P<v>.+)",
    r"(?P<s>.+?)(?:现在|目前)?(?:是|设为|定在|为)(?P<v>.+)",
]
_RETIRED = re.compile(
    r"(?:\bno longer|\bstopped|\bquit|\bgave up|\bdropped|\binstead of|, not"
    r"|\b(?:switched|migrated|moved)(?: away)? from)"
    r" (?P<a>.+?)(?= to |[,;]|$)|(?:n't|\bnot) (?P<b>.+?) any ?more|\breplaced (?P<c>.+?) with"
    r"|(?:不再|戒了?|弃用)(?P<d>[^,]+)|不(?P<e>[^,]+)了(?=,|$)|从(?P<f>[^,]+?)(?:换|改|迁移|切换)",
    _FLAGS,
)


class Slot(NamedTuple):
    """In "The SSH port is 22" the subject is "ssh", the attribute "port" and the shape "number"."""

    subject: str
    attribute: str
    shape: str

    @property
    def topic(self) -> str:
        return "=" + "|".join(self)


class Claim(NamedTuple):
    """`single`: the slot holds one value at a time. `changed`: the wording announces a change."""

    slot: Slot
    value: frozenset[str]
    single: bool
    changed: bool


def plain(text: str) -> str | None:
    """The sentence without its lead-in and full stop; None unless `text` is one short, sure sentence."""
    if len(text) > _LONGEST:
        return None
    text = fold(text).strip().rstrip(".!。")
    if re.search(r"[.!?;] |[。\n]", text) or (" = " not in text and _UNSURE.search(text)):
        return None
    return _LEAD_IN.sub("", text)


def is_negative(sentence: str) -> bool:
    return len(_NEGATION.findall(sentence)) % 2 == 1


def retired(sentence: str) -> str:
    """The words for what the sentence says is over: "use npm" in "We no longer use npm"."""
    match = _RETIRED.search(sentence)
    return match[match.lastindex] if match and match.lastindex else ""


def _shape(value: str) -> str:
    if re.match(r"(?:port |v|\$)?\d|[零一二两三四五六七八九十][零十百千万点月个天分小秒]", value):
        return "number"
    weekday = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:周|星期)[一二三四五六日天]"
    return "day" if re.search(weekday, value, _FLAGS) else "words"


def _key(text: str) -> str:
    return " ".join(sorted(meaningful(text)))


def find_claim(text: str) -> Claim | None:
    sentence = plain(text)
    if sentence is None:
        return None
    if match := _ASSIGNED.fullmatch(sentence):
        return Claim(Slot(match["s"].casefold(), "=", ""), frozenset([match["v"].casefold()]), True, True)
    sentence = re.sub(r",? (?:not|instead of) \S+$|,而?不是[^,]+$", "", sentence)
    # A second clause may hold a second fact, which a replacement would lose.
    if is_negative(sentence) or _ADDITION.search(sentence) or re.search(r",(?!\d)| (?:and|but) ", sentence):
        return None
    changed = bool(_CHANGE.search(text))
    for name, pattern in _PERSONAL.items():
        if match := re.fullmatch(pattern, sentence, _FLAGS):
            value = match["v"] or match["w"]
            if _DESCRIPTION.match(value) or (name == "moved" and _SOFTWARE.search(value)):
                return None
            slot = Slot("@", name.replace("moved", "home"), "")
            return Claim(
                slot, frozenset(meaningful(value)), name in ("age", "name"), changed or name == "moved"
            )
    for pattern in (*_MOVES, *_STATES):
        if match := re.fullmatch(pattern, sentence, _FLAGS):
            return _claim(match, changed or pattern in _MOVES or "改用" in sentence)
    return None


def _claim(match: re.Match[str], changed: bool) -> Claim | None:
    subject, value = (_CHANGE.sub(" ", match[part]).strip() for part in "sv")
    verb, shape = (match.groupdict().get("p") or "").lower(), _shape(value)
    # "The database is slow" describes it, and "The database is Postgres" names it.
    if not meaningful(subject) or (shape == "words" and _DESCRIPTION.match(value)):
        return None
    named = _ATTRIBUTE.findall(subject) + re.findall(r"^port\b", value)
    attribute = _key(" ".join(named) or ("用" if "用" in verb else verb))
    if verb in ("on", "at", "in") and shape == "words":
        shape = verb
    rest = [*sorted(persons(subject)), *re.findall(r"\b(?:its|this|that)\b|[它这那]", subject.lower())]
    rest += sorted(meaningful(_ATTRIBUTE.sub(" ", subject)))
    ends_in_attribute = any(subject.endswith(name) for name in named) or (named and shape == "number")
    single = bool((_ONE_OF_A_KIND.search(subject) or ends_in_attribute) and not _ONE_OF_MANY.search(subject))
    # With no attribute, "Priya is now a manager" adds to "Priya is Indian".
    if not (single or attribute or shape in ("number", "day") or match.re.pattern in _MOVES):
        return None
    return Claim(Slot(" ".join(rest), attribute, shape), frozenset(meaningful(value)), single, changed)


def persons(sentence: str) -> set[str]:
    """Pronouns for other people. They are stop words, yet they tell two statements apart."""
    return set(re.findall(r"\b(?:he|she|they|you|his|her|their|your)\b|[他她你]", sentence.lower()))


def stance(sentence: str) -> set[str]:
    """What a sentence says, but for whether it affirms or denies it."""
    qualifiers = re.findall(r"\b(?:only|all|before|after|with|without|over|under)\b|只", sentence.lower())
    return meaningful(re.sub(r"no longer|any ?more|再", " ", sentence)) | persons(sentence) | set(qualifiers)


def topics(text: str, slot: Slot | None = None) -> list[str]:
    """The keys under which a later statement looks for this fact: its slot, and one of its words."""
    sentence = plain(text)
    if sentence is None:
        return []
    if slot is None and (claim := find_claim(text)):
        slot = claim.slot
    return [*([slot.topic] if slot else []), *(f"~{term}" for term in sorted(topical(sentence))[-1:])]
