"""One message to the passages worth keeping, in the speaker's own words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from fake_server.extract import acts
from fake_server.extract.acts import Act
from fake_server.extract.sentences import PASSAGE_CHARS, Sentence, sentences
from fake_server.text.ends import text_ends
from fake_server.text.terms import meaningful, topical

READ_CHARS = 100_000
USER_EPISODES = 40
ASSISTANT_EPISODES = 8

_CLAUSE_END = re.compile(r"(?<=[,;] )|(?<=[，；])|(?<= )(?=(?:because|since|so|but) )|(?<= [-–—] )")
_CONCLUDES = re.compile(
    r"\b(?:cause[ds]?|because|fix(?:ed)?|solution|conclusion|summary|recommend|decided|turns out|should"
    r"|now)\b"
    "|原因|因为|修复|解决|结论|总之|建议|决定",
    re.IGNORECASE,
)


@dataclass
class Passage:
    text: str
    kind: str
    last: Sentence


def _sentences(message: str) -> Iterator[Sentence]:
    return sentences(text_ends(message, READ_CHARS, "\n\n"))


def _append(passages: list[Passage], sentence: Sentence, kind: str, joins: bool) -> None:
    if joins and passages and len(passages[-1].text) + len(sentence.text) <= PASSAGE_CHARS:
        passage = passages[-1]
        passage.text += ("" if passage.last.line == sentence.line else "\n") + sentence.text
        passage.last = sentence
    else:
        passages.append(Passage(sentence.text, kind, sentence))


def _own_statement(sentence: str) -> tuple[str, Act] | None:
    """What a question or a request says in passing: "I'm vegan" in "I'm vegan, what can I cook?"."""
    clauses = _CLAUSE_END.split(sentence)
    kept: list[str] = []
    for number, clause in enumerate(clauses, 1):
        ends_question = number == len(clauses) and sentence.rstrip().endswith(("?", "？"))
        act = Act.QUESTION if ends_question else acts.classify(clause)
        if (act is Act.FACT and (kept or acts.is_about_speaker(clause) or ends_question is (number > 1))) or (
            act is Act.EPISODE and (kept or acts.is_about_speaker(clause))
        ):
            kept.append(clause)
        elif kept:
            break
    text = re.sub(r"^(?:because|since|as|so|but) ", "", "".join(kept).rstrip(" ,;，；-–—"), flags=re.I)
    return (text, acts.classify(text)) if text else None


def _cued(sentence: str) -> str | None:
    """What the sentence asks to be remembered: "" if that follows it, None if it does not ask."""
    cue = acts.CUE.search(sentence)
    if cue is None or (sentence.rstrip().endswith(("?", "？")) and "you" not in cue[0].lower()):
        return None
    before, after = sentence[: cue.start()], sentence[cue.end() :]
    if not meaningful(after):
        return before.rstrip(" ,;，；") if meaningful(before) else ""
    return sentence if meaningful(before) or after.startswith("to ") else after.rstrip().rstrip("?")


def from_user(message: str) -> list[Passage]:
    """Each fact stands alone, so that it can be replaced or deleted alone. Episodes run together."""
    passages: list[Passage] = []
    previous, listing = None, range(0)
    for sentence in _sentences(message):
        cued = _cued(sentence.text)
        if cued == "" or re.search(r"[约約]定如下[：:]?$", sentence.text):
            listing = range(sentence.block, sentence.block + 2)
            continue
        text, act = (cued, Act.FACT) if cued else (sentence.text, acts.classify(sentence.text))
        if sentence.block in listing and act is not Act.QUESTION and meaningful(text):
            act, listing = Act.FACT, range(sentence.block, sentence.block + 1)
        elif not cued and (act in (Act.QUESTION, Act.REQUEST) or _ends_in_request(text)):
            text, act = _own_statement(text) or (text, act)
        follows = bool(passages) and passages[-1].last is previous and previous.block == sentence.block
        leans = follows and acts.leans_back(text)
        if leans and act is Act.CHATTER and topical(text):
            act = Act.EPISODE
        if act not in (Act.FACT, Act.EPISODE) or (text.endswith((":", "：")) and act is Act.EPISODE):
            continue
        kind = act.name.lower()
        previous = sentence._replace(text=text if text == sentence.text else f"{text} ")
        _append(passages, previous, kind, leans or (follows and kind == passages[-1].kind == "episode"))
        if kind == "fact":
            passages[-1].kind = kind
    return _fewest(passages, USER_EPISODES)


def _ends_in_request(sentence: str) -> bool:
    *others, last = _CLAUSE_END.split(sentence.strip())
    return bool(others) and acts.is_about_speaker(sentence) and acts.classify(last) is Act.REQUEST


def from_assistant(message: str) -> list[Passage]:
    passages: list[Passage] = []
    for sentence in _sentences(message):
        joins = bool(passages) and passages[-1].last.block == sentence.block
        if acts.classify(sentence.text) not in (Act.QUESTION, Act.CHATTER) and not acts.is_aside(
            sentence.text
        ):
            _append(passages, sentence, "episode", joins)
    return _fewest(
        [p for p in passages if not p.text.endswith((":", "：")) or len(p.text) > 80], ASSISTANT_EPISODES
    )


def from_transcript(message: str) -> list[Passage]:
    """A named person's turn in a quoted conversation. It is no fact of the user's, and is kept whole."""
    passages: list[Passage] = []
    said = list(_sentences(message))
    if any(len(acts.substance(s.text)) > 3 * (acts.classify(s.text) is Act.QUESTION) for s in said):
        for sentence in said:
            _append(passages, sentence, "episode", True)
    return _fewest([p for p in passages if len(meaningful(p.text)) > 2 or p is passages[0]], USER_EPISODES)


def asked(message: str) -> str:
    """The questions and requests that a message ends on, which the next speaker's words answer."""
    last = list(sentences(message[-2000:]))[-3:]
    return " ".join(s.text for s in last if acts.classify(s.text) in (Act.QUESTION, Act.REQUEST))


def _fewest(passages: list[Passage], limit: int) -> list[Passage]:
    """All facts, and at most `limit` episodes: conclusions first, then those nearest either end."""
    episodes = [at for at, passage in enumerate(passages) if passage.kind == "episode"]
    episodes.sort(key=lambda at: (not _CONCLUDES.search(passages[at].text), min(at, len(passages) - 1 - at)))
    dropped = set(episodes[limit:])
    return [Passage(p.text.strip(), p.kind, p.last) for at, p in enumerate(passages) if at not in dropped]
