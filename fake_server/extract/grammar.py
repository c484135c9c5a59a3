"""The grammatical form of a sentence: whether it asks, and whether it depends on a neighbour."""

from dsh_neatmem.text.patterns import pattern

_OPEN_QUESTION = pattern(r"\b(?:what|which)\b|^(?:where|who|when|how)\b|什么|哪|多少|多久|怎么|几|谁")
_WHICH = pattern(r"\b(?:which|prefer\w*|pick|choose)\b|哪|选|倾向")
_SPEAKER = pattern(r"(?:i|we|my|our|always|never)\b|我|咱|以后|今后")
_PRONOUN = pattern(r"\b(?:it|them)\b|它")
_POINTS_AHEAD = pattern(r"\b(?:these|following|below)\b|以下|如下|下列|下面|这些")
_LEANS_BACK = pattern(r"""
    (?:it|its|they|them|their|he|she|his|her|that|these|those|which|but|because|so|otherwise|unless|except
       |then|both|this(?!\ (?:repo|project|codebase|team)))\b
  | [它他她]|这(?!个?(?:项目|仓库))|那|因为|所以|但是|不过|否则|不然|除非|除了
""")
_QUALIFIES = pattern(r"""
    (?:it(?:['’]?s|\ is)(?=.{0,50}$)|but|because|otherwise|unless|except|only\ (?:if|when))\b
  | 因为|但是?|不过|否则|不然|除[非了]
""")
_EARLY_PRONOUN = pattern(r"""
    (?:from\ now\ on,?\ |going\ forward,?\ |please\ |i(?:\ want|'d\ like)\ you\ to\ )*
    (?:[\w']+\ ){0,3}(?:them|they|their|it(?!'s|\ is)|(?:do|use)\ (?:that|this|so)(?=\W*$|\ again))\b
  | (?:[\w']+\ ){4}them\W*$ | .{0,8}(?:它|这样|这么|那样)
""")
_SCOPE = pattern(
    r"(?:only\ )?(?:for|in|on|about|regarding)(?:\ [\w/-]+){1,4}(?:\ only)?[.:]?|(?:关于|对于)[^，,]+"
)
_SUBORDINATE = pattern(r"""
    (?:if|when(?:ever)?|while|before|after|once|unless|until|for|in|on|at|with|from|to|every|each
  | any\ ?time)\b
  | 如果|要是|假如|当|在|对于|每|.*(?:[前后时里中]|的话|的时候)[，,\s]*$
""")


def is_question(sentence: str) -> bool:
    # Chinese marks a question with a particle, so people often end one with a full stop.
    return sentence.rstrip(" *)）。").endswith(("?", "？", "吗", "嗎"))


def is_open_question(question: str) -> bool:
    """Whether it asks for more than a yes or a no."""
    return bool(_OPEN_QUESTION.search(question))


def asks_which(question: str) -> bool:
    return bool(_WHICH.search(question))


def opens_with_speaker(clause: str) -> bool:
    return bool(_SPEAKER.match(clause))


def has_pronoun(text: str) -> bool:
    return bool(_PRONOUN.search(text))


def points_ahead(sentence: str) -> bool:
    """Whether it speaks of what comes after it: "Never do any of these."."""
    return bool(_POINTS_AHEAD.search(sentence))


def leans_back(sentence: str) -> bool:
    """Whether it opens with a word that points to the sentence before."""
    return bool(_LEANS_BACK.match(sentence))


def qualifies(sentence: str) -> bool:
    """Whether it gives the reason for the sentence before, or an exception to it."""
    return bool(_QUALIFIES.match(sentence))


def lacks_subject(sentence: str) -> bool:
    """Whether a pronoun stands for the thing that it is about: "Always end them with _x"."""
    return bool(_EARLY_PRONOUN.match(sentence))


def is_scope(sentence: str) -> bool:
    return bool(_SCOPE.fullmatch(sentence))


def is_subordinate(clause: str) -> bool:
    """Whether the clause only sets a condition or a scope for the next one."""
    return bool(_SUBORDINATE.match(clause))
