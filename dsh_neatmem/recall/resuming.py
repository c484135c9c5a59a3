"""Earlier conversations in a recall: a word on the last one, or whole records when the prompt asks."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from datetime import time as time_of_day

from ..context import Context
from ..history.records import owners_in
from ..ledger import records as stored
from ..ledger.conversations import Conversation
from ..model import block
from ..model.records import ConversationRecord, Headway, Task, describe_headway
from ..model.scopes import View
from ..text import sentences
from ..text.dates import find_period
from ..text.patterns import pattern
from ..text.similar import words
from .lines import Line

_RECORDS_OF_A_PERIOD = 8
_GLANCE_CHARS = 110  # for each of what was asked and what comes next
_LONGEST_REQUEST = 300
# Set by hand: a memory may have lost a sentence's opening words, and an acknowledgement has three at most.
_KNOWN_SHARE = 0.75
_WORDS_OF_AN_OUTCOME = 4

# Wording that points back at earlier work wherever it stands.
_POINTS_BACK = pattern(r"""
    \b(?:(?:leave|left|leaving)\ (?:it\ |things\ )?off|where\ (?:were|was|did|had)\ (?:we|i)\b(?!\ \w+\ the)
    |(?:last|previous|earlier)\ (?:session|conversation|chat)|from\ (?:last\ time|before|yesterday)
    |(?:were|was)\ (?:we|i)\ (?:\w+ing|up\ to|in\ the\ middle)|(?:we|i)\ (?:were|was)\ (?:doing|working)
    |(?:do|did|doing|finish\w*|stop\w*|work\w*\ on|get\ to)\ last\ time|catch\ me\ up)\b
    |(?:[做说聊干弄]|进行)到哪|上[次回].{0,8}(?:做|干|聊|进度|任务|工作|继续|地方)|(?:继续|接着).{0,3}(?:上[次回]|之前|昨天|刚才)
""")
_CONTINUES = pattern(r"""
    \b(?:continue|resume|carry\ on|go\ on|keep\ going|pick\w*\ (?:\w+\ ){0,2}up|back\ to|proceed
    |next|left|remain\w*|unfinished|recap|status|progress|stop(?:ped)?|where\ are\ we|to\ ?do)\b
    |继续|接着|下一步|接下来|还[剩有差]|剩下|进度|进展|没做完|未完成
""")
_ASKS_WHAT_WAS_DONE = pattern(r"""
    \b(?:what|recap|summar\w+|remind)\b.*
    \b(?:do|did|done|doing|work\w*|chang\w+|happen\w*|finish\w*|up\ to|discuss\w*)\b
    |\b(?:recap|summar\w+)\b|(?:做|干|改|忙|聊|完成)了?[些过]?(?:什么|啥|哪些)|总结|回顾
""")
# Words that speak of working in general, and so give a prompt no topic of its own.
_NO_TOPIC = pattern(r"""
    \b(?:let(?:.?s)?|please|ok|okay|hi|hey|hello|morning|back|again|now|work\w*|task\w*|step\w*|plan\w*|thing\w*|stuff
    |last|time|previous|earlier|yesterday|session|conversation|chat|project|far|finish\w*|rest|remind|leave|off|pick\w*
    |tell|get|got|need\w*|happen\w*|middle|summar\w+|catch)\b
    |我们|咱们|上[次回]|之前|昨天|刚才|工作|任务|步骤|计划|项目|事情?|什么|哪[些里儿]?|怎么样|如何|一下|地方|完成|进行|回来
    |[是步我你请吧啊呢吗了的啥做干到从要该完没些好]
""")


@dataclass(frozen=True)
class LookBack:
    """A prompt's wish to hear of earlier work."""

    during: tuple[float, float] | None  # the period that it names; None for the last conversation
    has_topic: bool  # it also asks about something that a search can find


def _has_topic(prompt: str) -> bool:
    for wording in (_POINTS_BACK, _CONTINUES, _NO_TOPIC):
        prompt = wording.sub(" ", prompt)
    # A Chinese character left alone is what remains of such a phrase.
    return any(len(word) > 1 for word in words(prompt))


def look_back(prompt: str, *, is_first: bool) -> LookBack | None:
    """What the prompt asks of earlier conversations, if anything."""
    prompt = prompt[:_LONGEST_REQUEST]
    period = find_period(prompt, date.today())
    if period and _ASKS_WHAT_WAS_DONE.search(prompt):
        start = datetime.combine(max(period.first, date(1971, 1, 1)), time_of_day.min)
        end = datetime.combine(max(period.last, date(1971, 1, 1)), time_of_day.max)
        rest = prompt.lower().replace(period.phrase, " ")
        return LookBack((start.timestamp(), end.timestamp()), _has_topic(rest))
    if _POINTS_BACK.search(prompt):
        return LookBack(None, _has_topic(prompt))
    # Later in a conversation, "continue" is about that conversation.
    if is_first and _CONTINUES.search(prompt) and not _has_topic(prompt):
        return LookBack(None, has_topic=False)
    if is_first and _CONTINUES.match(prompt.strip()):
        return LookBack(None, has_topic=True)
    return None


def earlier_records(
    context: Context, view: View, conversation: Conversation | None, wish: LookBack | None
) -> list[ConversationRecord]:
    """This project's last conversation, or those of the period asked about, latest first."""
    in_view = {conversation.id, conversation.parent} if conversation else set()
    if wish and wish.during:
        found = stored.latest(context.user_ledger, owners_in(view), _RECORDS_OF_A_PERIOD, during=wish.during)
        return [record for record in found if record.text and record.session not in in_view]

    found = stored.latest(context.user_ledger, owners_in(view), _RECORDS_OF_A_PERIOD)
    others = [record for record in found if record.text and record.session not in in_view]
    return [record for record in others if not _only_looked_back(record)][:1]


def _only_looked_back(record: ConversationRecord) -> bool:
    """Asking where we left off must not become where we left off."""
    headway = record.headway
    wishes = [look_back(task.asked, is_first=True) for task in headway.tasks]
    is_one_question = len(wishes) == 1 and wishes[0] is not None and not wishes[0].has_topic
    return is_one_question and not headway.files


def _age(ended_at: float) -> str:
    minutes = int(max(time.time() - ended_at, 0) // 60)
    for unit, length in (("day", 24 * 60), ("hour", 60), ("minute", 1)):
        if count := minutes // length:
            return f"{count} {unit} ago" if count == 1 else f"{count} {unit}s ago"
    return "just now"


def _clipped(text: str) -> str:
    return text if len(text) <= _GLANCE_CHARS else f"{text[: _GLANCE_CHARS - 1]}…"


def _glance(headway: Headway) -> str:
    """What it was about, and what comes next or else how it ended."""
    lines = [f"Asked: {_clipped(task.asked)}" for task in headway.tasks[:1] if task.asked]
    if headway.remains:
        lines.append(f"Next, of {len(headway.remains)} open: {_clipped(headway.remains[0].text)}")
    elif headway.tasks and headway.tasks[-1].outcome:
        lines.append(f"Ended: {_clipped(headway.tasks[-1].outcome)}")
    return "\n".join(lines)


def _unsaid(headway: Headway, recalled: Sequence[str]) -> Headway:
    """Without the prompts and answers that the recall holds already."""
    known = [words(text) for text in recalled]

    def is_known(sentence: str) -> bool:
        wanted = words(sentence)
        return bool(wanted) and any(len(wanted & each) >= _KNOWN_SHARE * len(wanted) for each in known)

    def news_in(text: str) -> str:
        return "".join(each for each in sentences.split(text) if not is_known(each)).strip()

    tasks = []
    for task in headway.tasks:
        asked, outcome = news_in(task.asked), news_in(task.outcome)
        # Without its prompt, a bare "Noted." says nothing.
        if asked or len(words(outcome)) >= _WORDS_OF_AN_OUTCOME:
            tasks.append(Task(asked, outcome))
    return replace(headway, tasks=tasks)


def record_line(record: ConversationRecord, recalled: Sequence[str], *, is_whole: bool) -> Line | None:
    """None if the record would add nothing to `recalled`, the texts that the model gets anyway."""
    headway = _unsaid(record.headway, recalled)
    text = describe_headway(headway) if is_whole else _glance(headway)
    if not text:
        return None
    shown = block.entry(
        record.id[: block.ID_CHARS], record.ended_at, text, f"record, {_age(record.ended_at)}"
    )
    return Line(record.id, "conversations", text=text).showing(shown)
