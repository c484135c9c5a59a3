"""The one episode that a piece of work leaves: what was asked, and what came of it."""

from collections.abc import Sequence

from dsh_neatmem.text.episodes import ARROW
from dsh_neatmem.text.patterns import pattern
from dsh_neatmem.text.structure import Form
from fake_server.extract import cues, grammar, packing
from fake_server.extract.exchange import ASSISTANT, Statement
from fake_server.extract.parts import Part, lines_of, parts_of, sentences_of, with_colon
from fake_server.judge.judge import Judge
from fake_server.judge.labels import Label
from fake_server.text.ends import list_ends
from fake_server.text.terms import topical

TASK_CHARS = 150

# An answer puts its point at either end. Of these sentences, only the likeliest few are embedded.
_READ_LINES = 30
_READ_PARTS = 16
_WEIGHED_PARTS = 3
_WORTH_WEIGHING = 0.3
_LIKELY = 0.5
_TUTORIAL_SENTENCES = 5
_OPENING_SENTENCES = 2
_ADVICE_RATIO = 0.5
_PROMISE_CHARS = 200
_OUTLINE_CHARS = 500
_LISTED_ITEMS = 4
_SHORTEST_ROOM = 40

_CHANGED_VALUE = pattern(r"""
    \b(?:(?:up|down)graded|bumped|migrated|switched|moved|renamed|changed|updated|replaced|raised|lowered)\b
       .{1,80}\b(?:to|with)\b
  | \b(?:is|are)\ now\b | \bnow\ (?:uses?|runs?|listens?)\b | \bno\ longer\b
  | [升降]级?[到至为]|改[成为用到]|换[成到为]|迁移[到至]|更新[到至为]|调整[到至为]|现在是|不再
""")


def episode_of(
    reply: str, task: str, context: str, judge: Judge, wanted: Sequence[Label]
) -> Statement | None:
    """The episode, if `reply` has sentences with one of the `wanted` labels."""
    task = packing.shortened(task, TASK_CHARS)
    opening = task + ARROW if task else ""
    outcome = _gist(reply, judge, wanted, room=packing.PASSAGE_CHARS - len(opening))
    if not outcome:
        return None
    return Statement(
        text=opening + outcome,
        claim=outcome,
        kind="episode",
        speaker=ASSISTANT,
        source="assistant",
        context=context,
        announces_change=bool(_CHANGED_VALUE.search(outcome)),
    )


def promises_to_comply(reply: str) -> bool:
    """Whether the reply is no more than "Got it, I'll do so from now on"."""
    return len(reply) <= _PROMISE_CHARS and cues.is_standing(reply)


def outline_of(reply: str) -> str:
    """The opening line and the headings, which name the subject in other words than the user's."""
    prose = [line for line in lines_of(reply) if line.form is not Form.MACHINE]
    headings = [line for line in prose[1:] if line.form is Form.HEADING]
    return packing.shortened(" ".join(line.text for line in [*prose[:1], *headings]), _OUTLINE_CHARS)


def _gist(reply: str, judge: Judge, wanted: Sequence[Label], room: int) -> str:
    prose = [line for line in lines_of(reply) if line.form is not Form.MACHINE]
    parts = list_ends(parts_of(list_ends(prose, _READ_LINES)), _READ_PARTS)
    judged = {_as_sentence(part): _telling_words(part, judge) for part in parts}
    judged.pop("", None)
    glances = {sentence: judge.glance(words, "assistant").of(*wanted) for sentence, words in judged.items()}
    if Label.ADVICE not in wanted and _is_tutorial(list(glances), judge):
        return ""
    worth_weighing = [sentence for sentence in glances if glances[sentence] >= _WORTH_WEIGHING]
    likeliest = sorted(worth_weighing, key=glances.__getitem__, reverse=True)[:_WEIGHED_PARTS]
    chosen = {sentence for sentence in likeliest if judge.chance(judged[sentence], *wanted) >= _LIKELY}
    gist = ""
    for sentence in glances:
        if sentence in chosen and room - len(gist) >= _SHORTEST_ROOM:
            gist = packing.shortened(packing.joined([gist, sentence]), room)
            if gist.endswith("…"):
                break
    return gist


def _is_tutorial(sentences: Sequence[str], judge: Judge) -> bool:
    """Whether it mostly tells how something could be done. The model can say that again at any time."""
    glances = [judge.glance(sentence, "assistant") for sentence in sentences]
    if len(glances) < _TUTORIAL_SENTENCES:
        return False
    if any(glance.likeliest is Label.OUTCOME for glance in glances[:_OPENING_SENTENCES]):
        return False
    advice = sum(glance.of(Label.ADVICE, Label.PROPOSAL) for glance in glances)
    return advice > _ADVICE_RATIO * sum(glance.of(Label.OUTCOME) for glance in glances)


def _as_sentence(part: Part) -> str:
    """The part as one sentence, or "" if it can tell of no outcome."""
    if grammar.is_question(part.text):
        return ""
    if part.items:
        return packing.joined([with_colon(part.text), *_first_items(part)])
    sentence = cues.without_opener(part.text).rstrip(":：")
    return sentence if topical(sentence) else ""


def _first_items(part: Part) -> list[str]:
    items = [sentences_of(item)[0].rstrip(":：") for item in part.items[:_LISTED_ITEMS]]
    return [item for item in items if item]


def _telling_words(part: Part, judge: Judge) -> str:
    """What the part is judged by. After "I have made these changes:", all depends on the items."""
    if part.items and judge.glance(part.text, "assistant").of(Label.NARRATION, Label.ROUTINE) >= _LIKELY:
        return packing.joined(_first_items(part))
    return _as_sentence(part)
