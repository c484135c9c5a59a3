"""Which of the user's sentences hold in every project.

A fact that is missed elsewhere costs less than one that misleads elsewhere, so a sentence must match a known
form in each of its clauses.
"""

import re
import unicodedata

from .patterns import pattern
from .personal_forms import ABOUT_THE_USER, STANDING
from .sentences import split

_LONGEST = 400

_NOT_ONLY_PERSONAL = pattern(r"""
    [?`{}<>|=\\] | :// | \w/\w+/ | \b\w+\.(?:py|[jt]sx?|json|ya?ml|md|go|rs|toml|sh)\b(?<!node\.js)
        (?<!vue\.js) | [a-z]_[a-z]
  | ^["'“‘「『] | \b(?:this|these|those|that(?!\ (?:you|i)\b)|here|it|them|we|our|us|ours|today|tonight
        |tomorrow|yesterday|for\ now|right\ now|at\ the\ moment|if|suppose|pretend|said|says|option|approach
        |idea|former|latter|instead$|repo|repository|project|codebase|branch|ticket|sprint|module|endpoint
        |service|staging|production|client|team|bug|api|div|container|error|fails?|failing|broken|crash\w*
        |null|undefined|missing|wrong|invalid|showing|hanging|slow|stuck|empty|process|node(?!\.js))\b
  | \bthe\ (?!(?:morning|evening|afternoon|weekend|night|terminal|command\ line|metric|guitar|piano|violin
        |drums|outdoors|mountains|beach|sea|oxford|colou?r|\S+\ time\ ?zone|(?-i:[A-Z]))[a-z]*\b)
  | [这這那该]|本项目|项目|仓库|代码库|分支|我们|咱们|团队|今天|明天|昨天|暂时|临时|本次|如果|假如|假设
        |[他她]说|方案|第[一二三]
  | 报错|失败|模块|服务|[吗呢么]$|什么|是不是|多少|哪|怎么|帮我|没有?回|一下|前者|后者
""")
# "I prefer pnpm for orchard" may name a project, and "I prefer to keep retries at 3" is a decision.
_TIED_PREFERENCE = pattern(r"""
    \b(?:prefer|like|love|hate|use|write)\b.*\b(?:
        (?:for|in|on)\ (?!(?:\w+ing|general|indentation|breakfast|lunch|dinner|my|all|every|the|weekends?
            |code|python|go|rust|java\w*|typescript|js|c|english|chinese|summer|winter|linux|windows|mac\w*
            |answers)\b)
      | (?<=prefer\ )to\ (?:keep|leave|wait|skip|merge|revert|go\ with|do) )
  | (?:prefer\ |like\ |喜欢\ ?)[a-z\d]$(?<![cr])
""")
_OPENING = pattern(r"""
    (?:[-*•]\ |(?:hi|hello|hey|ok|okay|oh|well|also|and|but|so|btw|by\ the\ way|fyi|actually|please
        |personally|note|just\ so\ you\ know|for\ the\ record|for\ future\ reference|in\ general|generally
        |correction|these\ days|(?:remember|note|keep\ in\ mind|do\ not\ forget)(?:\ that)?)\b[,:!]?\ ?
        |(?:你好|您好|对了|另外|还有|顺便说一[下句]|其实|请?记住|请?记一下|别忘了|而且|但是|不过
        |所以)[,:!]?\ ?)*
""")
_CLOSING = pattern(r"""
    (?:,?\ (?:please|thanks|thank\ you|by\ the\ way|btw|too|anymore|now)|,?
        (?:谢谢|请?记住|就行|就好|[吧哦啊]))$
""")
_CLAUSE_BREAK = pattern(r"\ ?[,;]\ ?(?:(?:and|but|so)\ )?|\ (?:and|but|so|because|then|[-–—])\ ")
_LIST_ITEM = pattern(r"""
    (?!(?:i|my|you|fix|add|run|write|make|show|help|create|update|delete|remove|check|deploy|use|build|tell
        |give|let|can|need|want|install|test|open|read|list|find|refactor|please|go|start|continue|commit
        |push|explain)\b)
    (?!.*\b(?:is|are|was|has|runs|uses)\b)[a-z\d][\w+\#.'-]*(?:\ [\w+\#.'-]+){0,2}
  | 不(?:是|用|要).{1,6} | 名?叫.{1,6}
""")
_REFERS_BACK = pattern(r"(?:he|she|his|her|they|their)\b|[他她它]")
_IT_IS = pattern(r"it(?:'s|\ is)\ (?:an?\ |\d|spel|pronounced|short\ for)|its\ name")
# What follows such a colon is someone else's text.
_HANDS_OVER = pattern(r"""
    (?:\b(?:translate|proofread|rewrite|summari[sz]e|wrote|writes|says|said|e-?mail|sample|example|prompt
        |text|message)\b|翻译|润色|改写|总结|写道|说|示例|邮件|文本)[^:：\n]{0,60}[:：]
""")
_QUOTATION_MARK = re.compile('["“”「」]')
_SPELLED_OUT = (
    (pattern(r"\bi'?m\b"), "I am"),
    (pattern(r"\bi've(?:\ got)?\b"), "I have"),
    (pattern(r"\bi'd\b"), "I would"),
    (pattern(r"\bdon'?t\b"), "do not"),
    (pattern(r"\bcan'?t\b"), "cannot"),
    (pattern(rf"({STANDING}|从现在开始|从现在起|以后|今后),"), r"\1"),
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
    return bool(ABOUT_THE_USER.fullmatch(clause))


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
