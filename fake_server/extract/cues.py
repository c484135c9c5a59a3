"""Fixed phrases that frame a statement: "by the way", "remember that", "for now" and their kin."""

from dsh_neatmem.text.cues import is_worded_as_rule
from dsh_neatmem.text.patterns import pattern
from fake_server.extract import grammar
from fake_server.text.terms import meaningful

_OPENERS = pattern(r"""
    (?: (?:also|and|but|so|oh|btw|by\ the\ way|fyi|p\.?s|additionally|finally|lastly|firstly|secondly|moreover
           |furthermore|in\ addition|(?:just\ )?one\ (?:more|last|other)\ thing)\b[\s,.:!—–]+(?:-\ )?
      | (?:ok|okay|now|well|great|good|thanks|cool|alright|perfect|first|second|next|hi|hey)[,:!]\s*
      | @[\w./:-]+\s+(?=[@A-Z]|[^\x00-\x7f])
      | (?:对了|另外|还有|顺便说一[下句]|顺便|此外|哦)[，,：:\s]*
      | (?:好的?|嗯+|很好|谢谢|你好|然后)[，,！!]\s*
    )+
""")
# Where a person turns from the task in hand to something else.
ASIDE = pattern(r"""
    \b(?:(?:oh,?\ )?(?:and\ )?(?:btw|by\ the\ way|fyi|one\ more\ thing|from\ now\ on|going\ forward|next\ time
        |in\ (?:the\ )?future(?=,|\ (?:please|always|never|use|do))
        |as\ a\ rule|in\ general|remember[,:]|remember\ t(?:hat|o)|note:|rule:|reminder:)
      | oh,?\ and\b | p\.?s[.:\ ] | (?:^|(?<=[,.;!?]\ )|and\ )also\b
      | also(?=,|\ (?:always|never|don['’]?t|do\ not|we|i|please|no|all|use)\b))
  | 另外|对了|还有[，,]|顺便|记[住得]|今后|(?<![\u3400-\u9fff])以后
""")
# Those of the above that a document would not have.
ASIDE_AFTER_PASTE = pattern(r"""
    \b(?:btw|by\ the\ way|oh,?\ and|one\ more\ thing|from\ now\ on|going\ forward)\b
  | (?:^|(?<=[.!?]\ ))(?:also|p\.?s)\b | \b(?-i:Also), | 另外|对了|顺便|今后|(?<![\u3400-\u9fff])以后
""")
_REMEMBER = pattern(r"""
    (?:^|(?<=[,;:，；：]))\s*
    (?: (?:(?:please|also|and|but|just|can\ you|could\ you),?\ )*
        (?:remember|keep\ in\ mind|bear\ in\ mind|don['’]?t\ forget|do\ not\ forget|never\ forget
           |(?:make\ a\ |take\ )?note(?=\ that|:)|for\ future\ reference|for\ the\ record)\b
        (?!\ (?:to|when|how|what|the\ time)\b)(?:\ that\b|\ this(?=[:,.]|$))?[:,.]?\s*
      | (?:[请請]你?|帮我|你要|一定要)?(?:[记記]住|切[记記]|[别別]忘[了记記]?|不要忘[了记記]|记一下)
        (?![了吗嗎没])[，,：:。！!]?\s*
    )
""")
_WORKS_ON_TEXT = pattern(r"""
    (?:(?:please|can\ you|could\ you)\ )*(?:translate|proofread|summari[sz]e|paraphrase|rephrase)\b
  | (?:请|帮我)*(?:翻译|润色|校对)
""")
_STANDING = pattern(r"""
    \b(?:always|never|(?:every|each)\ time|from\ now\ on|going\ forward)\b | 每次|以后|今后|一律|永远|总是
""")
_POLITE = pattern(r"^(?:[^,]{1,20},\ )?(?:can|could|would|will)\ (?:you|we)\b|能不能|可不可以|可以|好吗|行吗")
_FOR_NOW = pattern(r"""
    \b(?:for\ now|for\ the\ (?:moment|time\ being)|temporarily|this\ (?:time|once))\b
  | \b(?:in|for)\ this\ (?:pr|task|change|commit|fix|step|ticket)\b | 暂时|暫時|这次|^先[别不]
""")
_PLEASE = pattern(r"\b(?:please|pls|help\ me|(?:can|could)\ you)\b|[，,]\s*(?:请|帮我|麻烦|给我|推荐)")
_SUPPOSES = pattern(r"(?:suppose|supposing|imagine|pretend|hypothetically|let['’]?s\ say)\b|假设|假装|设想")
_STILL = pattern(r"\b(?:still|same|no\ (?:change|difference|improvement))\b|还是|仍然|依然|依旧|没有?变化")


def without_opener(sentence: str) -> str:
    """The sentence without "Also," or "btw", unless that is all there is."""
    opener = _OPENERS.match(sentence)
    if opener is None or not sentence[opener.end() :].strip(" .!。！"):
        return sentence
    return sentence[opener.end() :]


def asked_to_remember(sentence: str) -> str | None:
    """What the sentence asks to be remembered: "" if that comes after it, None if it does not ask."""
    cue = _REMEMBER.search(sentence)
    if cue is None:
        return None
    # "Remember the outage?" asks, where "Can you remember that…?" tells.
    if grammar.is_question(sentence) and not ("you" in cue[0].lower() and "that" in cue[0]):
        return None
    before, after = sentence[: cue.start()], sentence[cue.end() :]
    if meaningful(before) and meaningful(after):
        return sentence
    if meaningful(after):
        return after.rstrip("? ")
    return before.rstrip(" ,;，；") if meaningful(before) else ""


def works_on_text(sentence: str) -> bool:
    """Whether it opens with a verb whose object can only be a text."""
    return bool(_WORKS_ON_TEXT.match(sentence))


def is_standing(sentence: str) -> bool:
    """Whether it says outright that it holds every time."""
    return bool(_STANDING.search(sentence))


def is_outright(sentence: str) -> bool:
    """Whether it has the explicit wording of a rule."""
    return is_standing(sentence) or is_worded_as_rule(sentence)


def is_polite_rule(sentence: str) -> bool:
    """Whether it is a rule in the form of a question: "Can you always answer in French?"."""
    return bool(_POLITE.search(sentence)) and is_standing(sentence)


def is_for_now(sentence: str) -> bool:
    return bool(_FOR_NOW.search(sentence))


def says_please(sentence: str) -> bool:
    return bool(_PLEASE.search(sentence))


def supposes(sentence: str) -> bool:
    return bool(_SUPPOSES.match(sentence))


def says_still(sentence: str) -> bool:
    return bool(_STILL.search(sentence))
