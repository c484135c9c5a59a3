"""What a sentence does: state something lasting, tell of something, ask, order, or just chat."""

import re
from enum import Enum, auto

from fake_server.text import lexicon
from fake_server.text.terms import HAN, fold, meaningful


class Act(Enum):
    FACT = auto()
    EPISODE = auto()
    QUESTION = auto()
    REQUEST = auto()
    CHATTER = auto()


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


def _one_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_CLAUSE_START = r"(?:^|(?<=[,;:，；：]))\s*"
_PLEASE = r"(?:(?:please|also|and|but|just|can you|could you),? )*"
# These only ask for remembering, so they are left out of what is stored.
CUE = _any(
    rf"{_CLAUSE_START}{_PLEASE}(?:remember|keep in mind|bear in mind|don['’]?t forget|do not forget"
    rf"|never forget"
    r"|(?:make a |take )?note(?= that|:)|for future reference|for the record)\b(?! when| how| what| the time)"
    r"(?: that\b| this(?=[:,.]|$))?[:,.]?\s*",
    rf"{_CLAUSE_START}(?:[请請]你?|帮我|你要|一定要)?(?:[记記]住|切[记記]|[别別]忘[了记記]?|不要忘[了记記]"
    rf"|记一下)"
    r"(?![了吗嗎没])[，,：:。！!]?\s*",
)
_STANDING = _any(
    r"\b(?:always|never|from now on|going forward|in (?:the )?future|by default|as a rule|whenever|every time"
    r"|each time|in this (?:repo|repository|project|codebase|team)|call me|convention)\b",
    "以[后後]|今[后後]|我的[习習][惯慣]是|我一直用|我[们們][约約]定|[约約]定如下|一律|总是|永远|每次"
    "|统一[用使]|默认[用使]|务必|禁止|叫我",
)
_LEAD_IN = _any(
    r"^(?:(?:hi|hey|hello|thanks|thank you|bye),? (?-i:[A-Z])\w+(?:[,!.]\s*|$)"
    rf"|(?:{'|'.join(sorted(lexicon.CHATTER))}|so|and|but|also|now|then|well|btw|next|first|just|actually"
    r"|no(?! more)|by the way)\b[\s,!.:-]*|(?:好的?|嗯+|哦|对了|另外|然后|那么?|你好|谢谢|现在)[,!]\s*)+"
)
_AUXILIARY = _one_of("is are was were am do does did can could will would should shall have has may")
_ASKS = _any(
    r"\?[\W]*$",
    rf"^(?:what|who|where|when|why|how|which)(?:'s|'re| {_AUXILIARY}| about| many| much| long| often"
    rf"| to)\b(?!.*\.$)",
    rf"^(?:what|which) \w+ {_AUXILIARY}\b(?!.*\.$)",
    rf"^{_AUXILIARY}(?:n't)? (?:i|you|we|he|she|they|there|my|our|it|this|that)\b(?!.*\.$)",
    r"^i(?:'m| am| was)? (?:wonder(?:ing)?|curious"
    r"|(?:need|want|'?d like|would like) to (?:know|understand))\b",
    "^我?(?:想知道|想问|想了解|很?好奇)|^请问",
    r"[吗嗎][。!]*$",
    r"(?:什[么麼]|怎[么麼样]|为啥|如何|哪|多少|多久|多大|谁|几[点个岁号]|是不是|有没有|能不能"
    r"|要不要)(?![^,]*[都也])[^,。!]*$",
)
_TASKS = _one_of("""
    add analy[sz]e apply build calculate change check clean commit compare continue convert copy create debug
    define delete deploy describe design draft draw edit execute explain find finish fix format generate give
    go help implement improve insert inspect install investigate list look make merge move open optimi[sz]e
    plan print proceed prove pull push put read rebase recommend refactor remove rename replace rerun restart
    retry revert review rewrite run save say search send set show solve sort start stop suggest summari[sz]e
    take tell test translate try turn undo update upgrade verify write
""")
_HAN_TASKS = "(?:{}|{}(?:一[下个段份篇首遍些]|[个下这那]|所有|当前))".format(
    _one_of(
        "解释 翻译 简述 证明(?!材料) 列出 告诉我 教我 继续(?!用|使用) 试试 再试 再来 看看 说说 讲讲 删掉"
    ),
    _one_of("""
        写 改 修改 修复 修 查 查看 看 检查 介绍 总结 生成 创建 新建 删除 添加 加 运行 跑 执行 打开 列 推荐几?
        分析 优化 重构 实现 讲 画 找 算 提交 部署 安装 描述 计算 比较 整理 搜索 搜
    """),
)
_PAST = rf"(?:\w+[^e]ed|{'|'.join(sorted(lexicon.BASE_FORMS))})"
# A task's verb can be a noun that opens a statement: "Build times are slow".
_STATES = r"(?:is|are|was|were|has|have|must|should|runs?|takes?|goes|go|lives?|happens?|uses|fails|=)"
_NO_VERB = "|".join(sorted(lexicon.STOP | {"today", "tomorrow", r"\w+day", "love", "like", "hate"}))
_ORDERS = _any(
    r"^(?:please|pls|kindly|(?:can|could|would|will) you|let's|let me)\b",
    r"^i(?: need| want| would like|'d like) (?:you to|(?:some )?(?:help|advice|ideas|suggestions))\b",
    rf"^{_TASKS}\b(?!(?: (?!the\b|an?\b|wh|how|if|that|this|it\b|me\b|my\b|all\b)[\w-]+){{0,2}}"
    rf" (?:{_STATES}|{_PAST})(?: |\.?$))",
    # Any other verb, known by the object that follows it and by there being no second verb.
    rf"^(?!(?:{_NO_VERB}|{_PAST}|\w+(?:ing|[^s]s|ly))\b)[a-z]+ (?:an?|the|me|some|these)\b"
    rf"(?!.*(?:,| (?:{_STATES}|{_PAST}|i|we)\b))",
    r"^(?:你|先|再|现在)?(?:[请請](?![假客了])|[帮幫](?![助了])|麻烦|给我(?!的)|给[这那一]"
    r"|用[^,]*(?:解|写|实现)"
    rf"|把(?!.*了。?$)|推荐几|{_HAN_TASKS}(?![^,]*(?:是|用的|都|需要|必须)))",
)
_RULES = _any(
    r"^(?:please )?(?:use|prefer|avoid|keep|stick|don't|do not|no more|stop \w+ing|only|answer|reply|respond"
    r"|be)\b",
    r"^let's (?:use|go with|stick|keep|switch|adopt|standardi[sz]e|call)\b",
    rf"^(?:请|請)?(?:(?:用(?!户)|使用)(?!.*(?:{_HAN_TASKS}|解|实现))|改用|不要|别(?!人)|不许|不准|避免|保持"
    rf"|只用"
    rf"|尽量)",
)
_HERE_AND_NOW = _any(
    r"\b(?:this|that|these|those|it|here|yet|worry|bother)\b(?! (?:repo|project|codebase))",
    "这[段个次里行些](?!项目|仓库)|那[段个]|担心|客气|着急|一下|写一|实现",
)
_PASSING = _any(
    r"\b(?:for now|right now|at the moment|temporarily|today|tonight|yesterday|tomorrow"
    r"|this (?:time|morning|once)"
    r"|last (?:night|week|month|year)|ago|just now)\b",
    "暂时|临时|暫時|今天|今晚|昨天|明天|刚才|刚刚|上次|上周|去年",
)
_MOMENTARY = _one_of(r"""
    am are was were had did didn't could couldn't will just think guess hope wish see know mean feel bet agree
    suppose understand appreciate need want\sto have\s(?:been|to|just|a\s(?:question|problem)|\w+ed) haven't
    keep\sgetting
""")
_LASTING = _any(
    # The speaker in the present tense, but for verbs of the moment.
    r"\b(?:i|we)(?:'d| would| don't| do not| do\b| can't| cannot| can\b| won't| no longer| \w+ly| will only"
    r"| also| still)*+ "
    rf"(?!(?:{_PAST}|{_MOMENTARY})\b)[a-z]",
    r"\bi(?:'m| am) (?!(?:\w+ly |just |still |not )?(?:\w+ing|sure|sorry|glad|happy|back|done|confused|tired"
    r"|stuck)\b)",
    r"\b(?:i|we)(?:'ve| have|'ll| will|'re| are)? (?:\w+ )?"
    + _one_of(
        "decided agreed chose picked settled switched moved migrated changed renamed upgraded going\\swith"
        " go\\swith"
    )
    + r"\b",
    r"^(?:we|our) (?!(?:\w+ed|were|had|went|got|did|saw|met|took|made)\b)",
    r"^(?!it\b|th(?:is|at|ere|ese|ose)\b)(?:\S+ ){1,7}(?:is|are)\b"
    r"(?! (?:\w+ly |still |not |so |too )?(?:\w+ing|broken|down|slow|wrong|red|stuck|empty|missing)\b)",
    r"\b(?:must|should|ha(?:s|ve) to|allergic|favou?rite|instead of|no longer|any ?more|uses|owns|lives"
    r"|prefers|likes"
    r"|runs|(?<=s )run|listens|requires|belongs|(?:go|goes) (?:in|to|through|out)"
    r"|(?:moved|changed|switched) to)\b",
    r"^[^=]{1,60}=[^=]+$|^[\w ]{2,30}: \S+(?: \S+){0,3}$|, not \w",
    "喜[欢歡]|偏好|[习習][惯慣]|讨厌|最爱|过敏|不吃|不喝|不能|决定|约定|规定|必须|应该|不要|不再"
    "|改[成为用到]|换[成到]|搬[到去家]",
    "我叫|住在|生日|负责|采用|选了|选用|用的|使用|[们目端库]都?用|请用|从来|从不|每[天周月年]|岁|毕业|工作"
    "|上班|放在|部署在|设为|定在",
    "^(?![这那它])[^,]{1,20}(?<![但可就还于总])[是叫]|^[^,我]{2,8}都",
    "^我(?!.*(?:了|觉得|感觉|想|要|打算|正在|试|发现|遇到))",
)
_SMALL_TALK = lexicon.words("""
    ahead afternoon care catch chat continu day even fine get go good hear help job know later long look lot
    love luck make mean meet mind morn news night problem readi right see sens soon sound talk time today tri
    understand well work worri wrong got understood note done proceed question 早 上 好 晚 安 午 再 见 收 到
    明 白 行 可 以 辛 苦 多 谢 棒 错 感 懂 解 嗨 拜 嘿 问 题
""")
# An assistant's acknowledgements, offers and running commentary, and what it only repeats about the user.
_ASIDE = _any(
    r"^(?:noted|got it|understood|will do|of course|certainly|no problem|you're|let me|let's"
    r"|i(?:'ll| will|'m going"
    r"| am going| can| need to|'d be|'m (?:happy|here|sorry|not able|unable)| apologi| see\b"
    r"| don't (?:have|know|see))"
    r"|i(?:'ve| have) (?:noted|saved|remembered)|feel free|if you|hope|here(?:'s| is| are)\b.*:$|as an ai"
    r"|you (?:said|told|mentioned|prefer|like|live|asked)"
    r"|your (?:\w+(?:'s)? ){0,2}(?:name is|is called|is named)"
    r"|(?:according to|based on|from) (?:my |your |our |the )?(?:memory|memories|what you|earlier|previous))",
    r"\blet me know\b",
    r"^(?:好的|收到|明白|没问题|当然)?[,!]?(?:我?已?经?记[住下]|我会|我来|我将|我先|让我|接下来|如果你|如需"
    r"|如有|希望|抱歉|很高兴"
    r"|[你您](?:之前|曾经?)?(?:说|提到|告诉|叫|喜欢|的名字)|根据(?:我的)?记忆|以下是)",
)
_LEANS_BACK = _any(
    r"^(?:it|its|they|them|their|he|she|his|her|that|these|those|this(?! (?:repo|project|codebase|team))"
    r"|which|but"
    r"|because|so|otherwise|then|both)\b",
    "^(?:[它他她]|这(?!个?(?:项目|仓库))|那|因为|所以|但是|不过|否则)",
)
_OWN = _any(r"^(?:(?:as|since|because|but|and|given that) )?(?:i|we|my|our)\b", "^(?:因为|由于)?(?:我|咱)")
_POLITE = _any(r"(?:can|could|would) you\b|能不能|可以")
_HAN = re.compile(f"[{HAN}]")


def _bare(sentence: str) -> str:
    return _LEAD_IN.sub("", fold(sentence).strip())


def leans_back(sentence: str) -> bool:
    """Whether it needs the sentence before it to make sense."""
    return bool(_LEANS_BACK.match(fold(sentence).strip()))


def is_about_speaker(clause: str) -> bool:
    return bool(_OWN.match(_bare(clause)))


def is_aside(sentence: str) -> bool:
    return bool(_ASIDE.search(_bare(sentence)))


def substance(sentence: str) -> set[str]:
    """Its terms, less those of small talk."""
    return meaningful(_bare(sentence)) - _SMALL_TALK


def classify(sentence: str) -> Act:
    text = _bare(sentence)
    if _ASKS.search(text):
        polite_rule = _POLITE.match(text) and _STANDING.search(text)
        return Act.FACT if polite_rule else Act.QUESTION
    terms = substance(text)
    # "I work at night" has only everyday words, and still says something.
    if not (terms or "=" in text or (is_about_speaker(text) and len(meaningful(text)) > 1)):
        return Act.CHATTER
    passing = _PASSING.search(text)
    if _STANDING.search(text) and not passing:
        return Act.FACT
    if _RULES.match(text):
        return Act.REQUEST if passing or _HERE_AND_NOW.search(text.partition(",")[0]) else Act.FACT
    if _ORDERS.match(text):
        return Act.REQUEST
    if _LASTING.search(text) and not passing:
        return Act.FACT
    enough = len(terms) >= (3 if _HAN.search(text) else 2) or is_about_speaker(text)
    return Act.EPISODE if enough else Act.CHATTER
