"""Which of the user's sentences hold in every project.

A fact that is missed elsewhere costs less than one that misleads elsewhere, so a sentence must match a known
form in each of its clauses.
"""

import re
import unicodedata

from dsh_neatmem.text.patterns import pattern
from dsh_neatmem.text.sentences import split

_LONGEST = 400

_KIN = r"""(?:
    wife|husband|partner|spouse|(?:girl|boy|best\ )friend|fianc\S{1,2}|sons?|daughters?|kids?|child(?:ren)?
    |baby|mother|father|mom|mum|dad|parents|brothers?|sisters?|grand(?:ma|pa|mother|father)|family|dogs?
        |cats?|pets?
    |puppy|kitten|parrot|rabbit|hamster
)"""
_TRAIT = r"""(?:
    (?:first|last|full|nick|given|sur)?\ ?name|birthday|birthdate|date\ of\ birth|age|pronouns|time\ ?zone
    |home\ ?town|hobby|hobbies|(?:native|first)\ language|mother\ tongue|blood\ type|nationality
        |job\ title|occupation
    |profession|employer|e-?mail(?:\ address)?|phone\ number|home\ address|(?:github|twitter)\ (?:handle
        |username)
    |shoe\ size|height|diet|major|anniversary|(?:main\ |daily\ )?(?:editor|ide|shell|os)|working\ hours
    |(?:favou?rite|preferred|go-to)(?:\ [a-z]+){1,2}
)"""
_ROLE = r"""(?:
    developer|dev|engineer|programmer|designer|student|teacher|professor|researcher|scientist|analyst|doctor
    |nurse|lawyer|writer|manager|architect|consultant|freelancer|beginner|founder|accountant|artist
        |musician|chef
    |photographer|journalist|translator|sysadmin|sre|vegan|vegetarian|father|mother|dad|mom|parent
        |speaker|person
    |night\ owl|fan|runner|learner
)"""
_OWN_TOOL = r"""(?:
    (?:neo)?vim|emacs|vs\ ?code|helix|zed|sublime|intellij|pycharm|zsh|fish|tmux|mac(?:os|book)?
    |arch|dvorak|colemak|dark\ (?:mode|theme)|light\ (?:mode|theme)|screen\ reader|wheelchair|metric
)"""
_HABIT = r"(?:always|usually|normally|generally|typically|never|often|rarely|mostly)"
_ADVERBS = rf"""
    (?:(?:{_HABIT}|really|also|still|much|strongly|absolutely|just|now|currently|personally|actually
        |do\ not|no\ longer|do)\ )*
"""
_STANDING = r"(?:always|never|from\ now\ on|going\ forward|in\ (?:the\ )?future|by\ default)"
_SPEAK = r"(?:answer|reply|respond|speak|talk|write\ to\ me|address\ me|explain|greet)"
_STYLE = (
    r"(?:emojis?|apologi[sz]\w*|jargon|bullet\ points|small\ talk|flatter\w*|concise|brief|metric|celsius)"
)

_ENGLISH = pattern(rf"""
    my\ (?:(?:little|older|younger|eldest|oldest|youngest|big|two|twin)\ )?{_KIN}(?:'s\ {_TRAIT})?
        (?:\ (?-i:[A-Z])\w+)?
      \ (?:is|are|was\ born|has|have|likes?|loves?|hates?|lives?|works\ (?:as|at|for)|goes\ to|turns
      |studies)\ .+
  | my\ {_TRAIT}(?:\ of\ choice)?(?:\ is|\ are|'s|:)\ .+
  | .{{1,30}}\ is\ my\ (?:{_TRAIT}|{_KIN}(?:'s\ name)?)
  | i\ am\ (?:(?:not|also|now|still|no\ longer|severely|very|a\ bit|originally|currently)\ )*(?:
        (?:vegetarian|vegan|pescatarian|diabetic|dyslexic|autistic|deaf|blind
        |(?:red-green\ )?colou?r-?\ ?blind|married
          |single|divorced|retired|pregnant|(?:left|right)-handed|lactose[\ -]intolerant|gluten-free
          |muslim|jewish
          |christian|buddhist|hindu|chinese|american|british|german|french|japanese|canadian|indian)
      | (?:allergic\ to|based\ in|from|fluent\ in|married\ to|afraid\ of|learning
          |a\ (?:big\ |huge\ )?fan\ of|called)\ .+
      | \d\d(?:\ years\ old)? | in\ (?:the\ \S+\ time\ ?zone|(?:utc|gmt)\S*)
      | an?\ (?:[\w+\#.-]+\ ){{0,3}}{_ROLE}(?:\ (?:at|in|from|with|of|by|based|living)\ .+)?
      | (?-i:(?!Done|Sorry|Back|Here|Ready|Stuck|Fine|Good|Sure|Lost|Confused)[A-Z][a-z]+(?:\ [A-Z][a-z]+)?) )
  | i\ {_ADVERBS}(?:
        (?:prefer|like|love|enjoy|hate|dislike|adore|cannot\ stand)\ (?!(?:how|what|where|your?
        |to\ (?:see|know|add))\b).+
      | (?:live|reside)\ .+ | (?:grew\ up|was\ born|was\ raised|come\ from|graduated|majored|studied)\ .+
      | (?:moved|relocated)\ to\ (?-i:[A-Z])(?!ostgres|ython|ust\b|ype|eact|ocker|WS|ySQL|it[HL]
      |ode)[a-z]+(?:\ \w+){{0,3}}
      | work\ (?:as|at|for|remotely|from\ home|nights)\b.* | (?:speak|eat|drink|smoke|go\ by|wake\ up
      |get\ up|commute)\b.*
      | (?:cannot\ (?:eat|drink)|play\ (?!around|with))\ ?.+
      | (?:have|own)\ (?:an?|no|\d|two|three|four)\ (?:[\w-]+\ ){{0,3}}(?:{_KIN}|allergy)(?:\ (?:named
      |called)\ .+)?
      | have\ (?:adhd|asthma|diabetes|dyslexia|\d+\ years\ of\ .+)
      | (?:use|am\ using|(?:have\ )?switched\ (?:back\ )?(?:from\ \w+\ )?to)\ (?:an?\ )?{_OWN_TOOL}\b.* )
  | i\ (?:always|usually|normally|generally|typically|never)\ (?:use|write|code|indent|work|take|want
      |read|go|start)\ .+
  | (?:you\ can\ |just\ |{_STANDING}\ |do\ not\ )?(?:call\ me|refer\ to\ me\ as|address\ me\ as)
      \ (?!back|when|if|at|later|after|once|on\b)\S+(?:\ \S+){{0,2}}
  | (?:i\ (?:want|would\ like|need)\ you\ to\ |you\ should\ )?(?:{_STANDING}\ (?:please\ )?)+
      (?:{_SPEAK}\b(?!\ (?:with\ )?(?:\d|json|http|an?\ (?:\d|json|error|status))|\ to\ (?!me)).*
        | (?:keep|make|give\ me)\ .*(?:answers|replies|responses).* | .*\b{_STYLE}\b.*)
  | {_SPEAK}(?:\ to|\ with)?(?:\ me)?\ (?:only\ )?in\ \w+\ {_STANDING}
  | keep\ (?:your\ |all\ )*(?:answers|replies|responses)\ (?:short|brief|concise).*
  | (?:do\ not|stop)\ (?:ever\ )?(?:use|using)\ emojis?(?:\ in\ your\ \w+)?
""")

_KIN_ZH = r"""
    (?:老婆|老公|妻子|丈夫|太太|爱人|[女男]朋友|儿子|女儿|孩子|妈妈?|爸爸?|母亲|父亲|父母|哥哥?|姐姐?
        |弟弟?|妹妹?|小?狗狗?|小?猫咪?|宠物)
"""
_CHINESE = pattern(rf"""
    我(?:家|养)?的?{_KIN_ZH}(?:的?(?:名字|生日))?(?:叫|名叫|是|今年|喜欢|住在|对.+过敏|在.+(?:工作|上学
        |上班)|\d+岁).*
  | 我的?(?:名字|姓名|[英中]文名|昵称|生日|年龄|时区|母语|家乡|老家|爱好|职业|血型|星座|身高|邮箱|手机号
      |习惯|编辑器)
      (?:是|叫|在|为|:).+
  | 我(?:个人|本人|平时|一般|通常|一直|现在|目前|已经|比较|特别|非常|真的|其实|从来|从小|不再|不太
      |[也还很更最不都只])*(?:
        (?:叫(?![你他她它了])|姓).{{1,12}} | (?:喜欢|喜歡|偏好|偏爱|习惯|讨厌|爱吃|爱喝|爱看|热爱
        |倾向于用)(?!你).+
      | (?:家?住在?|来自|出生[于在]|生于|毕业于|定居|搬到了?|搬去了?).+ | 对.+过敏 | 吃素 | 素食
      | 今年.{{1,4}}岁了? | \d+岁了?
      | (?<=[不只])(?:吃|喝|抽烟|能吃|能喝).* | 会?[说讲].{{1,8}}[语文话] | 在.{{2,12}}(?:工作|上班|上学
      |读书|生活|长大)
      | (?:养了?|有).{{0,6}}{_KIN_ZH}(?:名?叫.+)? | 结婚了 | 属[鼠牛虎兔龙蛇马羊猴鸡狗猪] | 在学.{{1,4}}[语文]
      | 是.{{0,14}}(?:工程师|程序员|设计师|学生|研究生|博士生?|老师|教师|医生|护士|律师|产品经理|开发者?
      |分析师|研究员
          |架构师|素食主义者|素食者|左撇子|色盲|色弱|新手|自由职业者?|[前后]端)
      | 是(?!.*(?:负责|维护|联系|审[核批]|创建|发起|的)).{{2,4}}人
      | (?:使?用的?是?|[改换]用了?|换成了?)\ ?{_OWN_TOOL}.* )
  | 我(?:平时|一般|通常|一直|总是|从来不|从不)都?(?:使?用|喝|吃).+ | 我每天.*(?:起床|睡觉|跑步|喝|健身|锻炼).*
  | (?:以后|今后)?(?:请|你可以|可以|就|都)*(?:叫我|称呼我为?).{{1,10}}
  | (?=.*(?:以后|以後|今后|始终|总是|一律|永远|一直|从现在(?:开始|起)|每次|默认))
      (?!.*(?:接口|请求|返回|注释|提交|文档|日志|客户|邮件))
      .*(?:回答|回复|回覆|[跟和与]我.{{0,4}}(?:说|交流|沟通|对话|聊)|表情符号|emoji).*
""")

_NOT_ONLY_PERSONAL = pattern(r"""
    [?`{}<>|=\\] | :// | \w/\w+/ | \b\w+\.(?:py|[jt]sx?|json|ya?ml|md|go|rs|toml
        |sh)\b(?<!node\.js)(?<!vue\.js) | [a-z]_[a-z]
  | ^["'“‘「『] | \b(?:this|these|those|that(?!\ (?:you|i)\b)|here|it|them|we|our|us|ours|today|tonight
      |tomorrow|yesterday
      |for\ now|right\ now|at\ the\ moment|if|suppose|pretend|said|says|option|approach|idea|former
      |latter|instead$
      |repo|repository|project|codebase|branch|ticket|sprint|module|endpoint|service|staging|production
      |client|team
      |bug|error|fails?|failing|broken|crash\w*|null|undefined|missing|wrong|invalid|showing|hanging|slow
      |stuck|empty
      |process|node(?!\.js))\b
  | \bthe\ (?!(?:morning|evening|afternoon|weekend|night|terminal|command\ line|metric|guitar|piano
      |violin|drums
      |outdoors|mountains|beach|sea|oxford|colou?r|\S+\ time\ ?zone|(?-i:[A-Z]))[a-z]*\b)
  | [这這那该]|本项目|项目|仓库|代码库|分支|我们|咱们|团队|今天|明天|昨天|暂时|临时|本次|如果|假如|假设
      |[他她]说|方案|第[一二三]
  | 报错|失败|模块|服务|[吗呢么]$|什么|是不是|多少|哪|怎么|帮我|没有?回|一下|前者|后者
""")
# "I prefer pnpm for orchard" may name a project, and "I prefer to keep retries at 3" is a decision.
_TIED_PREFERENCE = pattern(r"""
    \b(?:prefer|like|love|hate|use|write)\b.*\b(?:
        (?:for|in|on)\ (?!(?:\w+ing|general|indentation|breakfast|lunch|dinner|my|all|every|the|weekends?|code
            |python|go|rust|java\w*|typescript|js|c|english|chinese|summer|winter|linux|windows|mac\w*
            |answers)\b)
      | (?<=prefer\ )to\ (?:keep|leave|wait|skip|merge|revert|go\ with|do) )
""")
_OPENING = pattern(r"""
    (?:[-*•]\ |(?:hi|hello|hey|ok|okay|oh|well|also|and|but|so|btw|by\ the\ way|fyi|actually|please
        |personally|note
      |just\ so\ you\ know|for\ the\ record|for\ future\ reference|in\ general|generally|correction
      |these\ days
      |(?:remember|note|keep\ in\ mind|do\ not\ forget)(?:\ that)?)\b[,:!]?\ ?
    |(?:你好|您好|对了|另外|还有|顺便说一[下句]|其实|请?记住|请?记一下|别忘了|而且|但是|不过|所以)[,:!]?\ ?)*
""")
_CLOSING = pattern(r"""
    (?:,?\ (?:please|thanks|thank\ you|by\ the\ way|btw|too|anymore|now)|,?(?:谢谢|请?记住|就行|就好
        |[吧哦啊]))$
""")
_CLAUSE_BREAK = pattern(r"\ ?[,;]\ ?(?:(?:and|but|so)\ )?|\ (?:and|but|so|because|then|[-–—])\ ")
_LIST_ITEM = pattern(r"""
    (?!(?:i|my|you|fix|add|run|write|make|show|help|create|update|delete|remove|check|deploy|use|build
        |tell|give|let|can
         |need|want|install|test|open|read|list|find|refactor|please|go|start|continue|commit|push|explain)\b)
    (?!.*\b(?:is|are|was|has|runs|uses)\b)[a-z\d][\w+\#.'-]*(?:\ [\w+\#.'-]+){0,2}
  | 不(?:是|用|要).{1,6} | 名?叫.{1,6}
""")
_REFERS_BACK = pattern(r"(?:he|she|his|her|they|their)\b|[他她它]")
_IT_IS = pattern(r"it(?:'s|\ is)\ (?:an?\ |\d|spel|pronounced|short\ for)|its\ name")
# What follows such a colon is someone else's text.
_HANDS_OVER = pattern(r"""
    (?:\b(?:translate|proofread|rewrite|summari[sz]e|wrote|writes|says|said|e-?mail|sample|example|prompt
        |text|message)\b
      |翻译|润色|改写|总结|写道|说|示例|邮件|文本)[^:：\n]{0,60}[:：]
""")
_QUOTATION_MARK = re.compile('["“”「」]')
_SPELLED_OUT = (
    (pattern(r"\bi'?m\b"), "I am"),
    (pattern(r"\bi've(?:\ got)?\b"), "I have"),
    (pattern(r"\bi'd\b"), "I would"),
    (pattern(r"\bdon'?t\b"), "do not"),
    (pattern(r"\bcan'?t\b"), "cannot"),
    (pattern(rf"({_STANDING}|从现在开始|从现在起|以后|今后),"), r"\1"),
)


def is_personal(sentence: str) -> bool:
    """The user speaks only of their own person or standing preferences."""
    clauses = _clauses(sentence)
    return bool(clauses) and _is_about_the_user(clauses[0]) and all(map(_goes_on, clauses[1:]))


def partition(text: str) -> tuple[str, str]:
    """The user-wide sentences of `text`, and the rest."""
    personal: list[str] = []
    project: list[str] = []
    follows_personal = quoting = handed_over = False
    for sentence in split(text):
        follows_personal = not quoting and (
            is_personal(sentence) or (follows_personal and _refers_back(sentence))
        )
        (personal if follows_personal else project).append(sentence)
        handed_over = handed_over or bool(_HANDS_OVER.search(sentence[-200:]))
        quoting = handed_over or quoting != bool(len(_QUOTATION_MARK.findall(sentence)) % 2)
    if not personal:
        return "", text
    return "".join(personal).strip(), "".join(project).strip()


def _clauses(sentence: str) -> list[str]:
    """Nothing when the sentence is a question, a quotation, code, or tied to the work at hand."""
    if len(sentence) > _LONGEST:
        return []
    text = " ".join(unicodedata.normalize("NFKC", sentence).replace("’", "'").split()).rstrip(".!。~ ")
    for short, full in _SPELLED_OUT:
        text = short.sub(full, text)
    text = _CLOSING.sub("", _without_opening(text))
    if _NOT_ONLY_PERSONAL.search(text.replace("in the future", "in future")) or _TIED_PREFERENCE.search(text):
        return []
    return [_without_opening(clause) for clause in _CLAUSE_BREAK.split(text)]


def _without_opening(text: str) -> str:
    return _OPENING.sub("", text, count=1)


def _is_about_the_user(clause: str) -> bool:
    return bool(_ENGLISH.fullmatch(clause) or _CHINESE.fullmatch(clause))


def _goes_on(clause: str) -> bool:
    """A later clause may leave out its subject, or be one more item of a list."""
    forms = (clause, f"I {clause}", f"I am {clause}", f"我{clause}")
    if not clause or _LIST_ITEM.fullmatch(clause) or _REFERS_BACK.match(clause):
        return True
    return any(map(_is_about_the_user, forms))


def _refers_back(sentence: str) -> bool:
    text = sentence.strip().replace("’", "'")
    if _IT_IS.match(text):
        return bool(_clauses(text[3:]))
    clauses = _clauses(text)
    return bool(clauses and _REFERS_BACK.match(clauses[0]))
