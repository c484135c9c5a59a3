"""Explicit cues in what the user types: how far a statement reaches, and whether it is worded as a rule.

The bundled server judges both with a model. These short lists stand in for it on NeatMem, so they
take only what is said outright. A fact that is missed in another project costs less than one that
misleads there.
"""

import unicodedata
from typing import Literal

from .patterns import one_of, pattern
from .sentences import is_code, split

Reach = Literal["user", "project", "session"]

_LONGEST_STATEMENT = 400  # anything longer is a paste or a brief, and no plain statement

_OPENING = pattern(r"""
    ^(?: [-*•]\  | \d{1,2}[.)][ ]
       | (?:hi|hello|hey|ok|okay|oh|also|and|but|so|btw|by\ the\ way|fyi|actually|please|important
           |(?:remember|note|keep\ in\ mind)(?:\ that)?)\b [,:!]?\ ?
       | (?:你好|对了|另外|还有|其实|注意|请?记住|请)[,:!]? )*
""")
_QUESTION = pattern(r"\?$ | [吗呢么]$ | ^(?:what|who|why|how|where|which)\b | 什么|是不是|多少|怎么|为啥")
_QUOTATION = pattern(r"""^["'“‘「『>]""")
_QUOTATION_MARK = pattern(r"""["“”「」]""")
# What follows such a sentence is someone else's text, or make-believe.
_HANDS_OVER = pattern(r"""
    \b(?:translate|proofread|rewrite|summari[sz]e|grammar|wrote|writes|says|said|e-?mail|letter|readme
        |sample|example|prompt|text|message)\b [^:：\n]{0,60} (?:[:：]|[.]?\s*\n)
  | \b(?:pretend|suppose|imagine|role-?play)\b
  | (?:翻译|润色|改写|总结|写道|说|示例|邮件|文本) [^:：\n]{0,60} [:：]
  | 假设|假装|扮演
""")

_EVERY_PROJECT = pattern(r"""
    \b(?:in|for|across|on)\ (?:all|every|any|each)\ (?:of\ )?(?:my\ |our\ )?
        (?:projects?|repos?|repositor(?:y|ies)|codebases?)\b
  | \b(?:whatever|whichever|regardless\ of|no\ matter)\ (?:the\ |which\ |what\ )?(?:project|repo)\b
  | (?:所有|任何|每个|全部)的?(?:项目|仓库) | (?:不管|无论)在?(?:哪个|什么)(?:项目|仓库)
""")
_THIS_PROJECT = pattern(r"""
    \b(?:this|our|the)\ (?:project|repo|repository|codebase|service|app|module|branch|team)\b | \bhere\b
  | (?:这个?|本|该|我们的?)(?:项目|仓库|代码库|服务|模块|分支|团队) | 这里
""")
_THIS_CONVERSATION = pattern(r"""
    \b(?:for|in|during)\ (?:the\ rest\ of\ )?this\ (?:session|conversation|chat)\b
  | \bthis\ (?:session|conversation|chat)\ only\b
  | (?:本次|这次|这个|当前|本轮)(?:会话|对话|聊天)
""")
_FOR_A_WHILE = pattern(
    r"\b(?:for\ now|right\ now|today|this\ time|this\ once|yet)\b | 暂时|临时|今天|这次|先别|先不"
)

_KIN = one_of("wife, husband, partner, son, daughter, kids?, mother, father, mom, dad, dog, cat")
_KIN_ZH = one_of("老婆, 老公, 妻子, 丈夫, 儿子, 女儿, 孩子, 妈妈?, 爸爸?, 狗, 猫")
_ROLE = one_of("developer, engineer, programmer, designer, student, researcher, scientist, beginner")
_ABOUT_THE_USER = pattern(rf"""
    ^(?: my\ (?:name|birthday|time\ ?zone|pronouns|native\ language|editor|favou?rite\ \w+)\ (?:is|are)
            \ (?!not\b|(?-i:[a-z]{{3,}}(?:ing|ed))\b)
       | my\ {_KIN}(?:'s\ name)?\ is\b
       | i\ have\ (?:an?|two|three)\ {_KIN}s?\b
       | i(?:'m|\ am)\ (?:vegetarian|vegan|diabetic|dyslexic|colou?r-?blind|left-handed|allergic\ to
            |based\ in|\d\d\ years\ old|an?\ (?:[\w+\#.-]+\ ){{0,3}}{_ROLE})\b
       | i\ (?:live\ in|was\ born|work\ (?:at|as)|speak|(?:do\ not|don't)\ (?:eat|drink))\b
       | (?:you\ can\ )?call\ me\ (?!back|when|if|at|later|after|once)
       | 我(?:叫(?![你他她它])|姓|家?住在|来自|对.{{1,12}}过敏|不吃|吃素|今年.{{1,4}}岁)
       | 我是.{{0,12}}(?:工程师|程序员|设计师|学生|开发者?)
       | 我的?(?:名字|生日|时区|母语|最喜欢的.{{1,4}})[是叫]
       | 我[的家]?{_KIN_ZH}名?[叫是] | 叫我 )
""")
_HOW_TO_TREAT_THE_USER = pattern(r"""
    \b(?:answer|reply|respond|speak|talk|write)\ (?:to\ )?me\ in\ \w+
  | ^(?:always|from\ now\ on,?)\ (?:answer|reply|respond)\ in\ (?!json|xml|yaml)\w+
  | ^keep\ your\ (?:answers|replies|responses)\b
  | ^(?:never|don't\ ever|do\ not\ ever)\b.*
        \b(?:without\ (?:asking|telling)\ me|unless\ i\ (?:ask|say|tell))\b
  | ^always\ ask\ me\b
  | [用说讲].{1,2}[文语](?:[跟和与]我(?:说|交流|沟通|对话)|回[答复]我)
  | (?:以后|今后|始终|总是|一律|一直)都?请?用.{1,2}[文语]回[答复]$
  | (?:不要|别)(?:不问我|未经我|没问我) | (?:未经|没有)我的?(?:同意|允许|确认)
""")

_STANDING = pattern(r"""
    \b(?:from\ now\ on|going\ forward|in\ (?:the\ )?future|henceforth|from\ here\ on|as\ a\ rule)\b
  | \b(?:our|the|my)\ (?:\w+\ )?(?:convention|rule|policy|standard|guideline)s?\ (?:here\ )?(?:is|are)\b
  | ^(?:new\ )?(?:rule|convention|policy):
  | ^(?:[^,]{1,60},\ )?(?:please\ )?(?:(?:we|you|i)\ (?:should\ |must\ )?)?(?:always|never(?!\ mind))[ ]
        (?!(?:\w+ed|get|got|saw|seen|knew|said|told|had|was|thought|heard|forget)\b)
  | \b(?:i\ (?:want|need|would\ like)\ you\ to|make\ sure\ (?:to|you))\ (?:always|never)\b
  | \b(?:must|should)\ (?:always|never)\b
  | ^(?:do\ not|don't)\ ever\b
  | ^(?:all|every)\ [\w\ -]{1,40}\ (?:must|(?:is|are)\ (?:stored|written|named|kept))\b
  | ^we\ (?:only\ |do\ not\ |don't\ )?use\b
  | ^i\ prefer\ (?!th(?:e|is|at)\b|option\b|to\b)
  | 以后(?:都|请|不要|别|一律|统一|所有|只|要|用) | ^(?:以后|今后|往后|从现在(?:开始|起)|从今以后)
  | 一律|统一(?:使?用|采用)|永远(?:不要|别)|始终(?:使?用|要|保持)|禁止|严禁|每次.{0,20}都要
  | (?:所有|全部).{0,20}必须
  | (?:约定|规范|规则|规矩)[是:] | ^我们(?:都|只|不)?(?:使?用|采用)
""")


def explicit_reach(text: str) -> Reach:
    """Where a text holds. It is the project unless every sentence says otherwise."""
    parts = split_by_reach(text)
    return next(iter(parts)) if len(parts) == 1 else "project"


def split_by_reach(text: str) -> dict[Reach, str]:
    """The sentences of a message, gathered by where they hold."""
    parts: dict[Reach, str] = {}
    is_for_this_conversation = is_handed_over = is_in_quotation = False
    for sentence in split(text):
        statement = "" if is_handed_over or is_in_quotation else _statement(sentence)
        # "Just for this session." speaks for the sentences after it too.
        if _THIS_CONVERSATION.search(statement):
            is_for_this_conversation = True
        reach: Reach = "session" if is_for_this_conversation else _lasting_reach(statement)
        parts[reach] = parts.get(reach, "") + sentence

        if _HANDS_OVER.search(sentence[-_LONGEST_STATEMENT:]):
            is_handed_over = True
        if len(_QUOTATION_MARK.findall(sentence)) % 2:
            is_in_quotation = not is_in_quotation
    return {reach: part.strip() for reach, part in parts.items() if part.strip()}


def is_worded_as_rule(text: str) -> bool:
    """Whether a sentence of the text says outright how to work from now on."""
    for statement in map(_statement, split(text)):
        if _FOR_A_WHILE.search(statement):
            continue
        if any(cue.search(statement) for cue in (_STANDING, _HOW_TO_TREAT_THE_USER, _EVERY_PROJECT)):
            return True
    return False


def speaks_of_the_user(text: str) -> bool:
    """Whether a sentence of the text tells who the user is."""
    return any(_ABOUT_THE_USER.match(_statement(sentence)) for sentence in split(text))


def _lasting_reach(statement: str) -> Reach:
    if _FOR_A_WHILE.search(statement):
        return "project"
    if _EVERY_PROJECT.search(statement):
        return "user"
    if _THIS_PROJECT.search(statement):
        return "project"
    if _ABOUT_THE_USER.match(statement) or _HOW_TO_TREAT_THE_USER.search(statement):
        return "user"
    return "project"


def _statement(sentence: str) -> str:
    """The sentence in plain characters, without its opening words; nothing if it states nothing."""
    if len(sentence) > _LONGEST_STATEMENT or is_code(sentence):
        return ""
    plain = " ".join(unicodedata.normalize("NFKC", sentence).replace("’", "'").split())
    statement = _OPENING.sub("", plain.rstrip(".!。~ "), count=1)
    if _QUESTION.search(statement) or _QUOTATION.match(statement):
        return ""
    return statement
