"""An exchange to the statements worth remembering. Extraction starts here."""

from collections.abc import Sequence
from dataclasses import replace

from fake_server.extract import options, outcomes, packing, transcripts
from fake_server.extract.decisions import with_decisions
from fake_server.extract.exchange import Exchange, Reading, Statement
from fake_server.extract.message import UserMessage, read_message
from fake_server.extract.sorting import Use
from fake_server.extract.statements import statements_of
from fake_server.judge.judge import Judge
from fake_server.judge.labels import Label
from fake_server.text.terms import topical

_REJECTION = 0.5
_REACTING_PIECES = 2
_CONTEXT_CHARS = 600
# "check output" and "fix it" name no work. A request that does has at least this many topical words.
_TASK_TERMS = 2


def read_exchange(exchange: Exchange, judge: Judge) -> Reading:
    """What to remember of `exchange`. It reads no store and writes nothing."""
    if label := transcripts.speaker_label(exchange.said, exchange.nearby):
        return Reading(transcripts.statements_of_turn(exchange, label, judge))
    message = read_message(exchange.said, judge)
    earlier = [read_message(said, judge) for said in exchange.earlier]
    if any(before.starts_role_play for before in earlier):
        message = replace(message, pieces=message.with_use(Use.TASK, Use.NONE, Use.FORGETTING))
    if _only_confirms_forgetting(message, earlier):
        return Reading()
    is_rejection = bool(exchange.previous_reply) and _rejects(message)
    earlier_task = next(filter(None, map(_task_of, reversed(earlier))), "")
    message = with_decisions(message, exchange.previous_reply, options.without_options(earlier_task), judge)
    own_task = _task_of(message)
    context = packing.shortened(own_task or earlier_task, _CONTEXT_CHARS)
    statements = statements_of(message, exchange.said_at, packing.shortened(own_task, _CONTEXT_CHARS))
    task = earlier_task if is_rejection and not own_task else own_task
    if episode := _episode(exchange.reply, message, task, context, judge):
        statements.append(episode)
    return Reading(statements, rejects_previous=is_rejection)


def _only_confirms_forgetting(message: UserMessage, earlier: Sequence[UserMessage]) -> bool:
    """Whether it answers "Shall I delete …?", which like the reply to it repeats what is to be forgotten."""
    if not earlier or not earlier[-1].with_use(Use.FORGETTING):
        return False
    return not _task_of(message) and not message.with_use(Use.RULE, Use.FACT, Use.ACCOUNT)


def _rejects(message: UserMessage) -> bool:
    return any(piece.chances.of(Label.REJECTION) >= _REJECTION for piece in message.pieces[:_REACTING_PIECES])


def _task_of(message: UserMessage) -> str:
    """What the message asks for. Its rules and facts are left out, so that no copy outlives them."""
    if message.with_use(Use.FORGETTING):
        return ""
    asked = [
        piece.text
        for piece in message.with_use(Use.TASK)
        if len(topical(piece.text)) >= _TASK_TERMS and piece.chances.likeliest is not Label.REJECTION
    ]
    return packing.joined(filter(None, [message.error, *asked]))


def _episode(reply: str, message: UserMessage, task: str, context: str, judge: Judge) -> Statement | None:
    # The reply to these repeats what is to be forgotten, or was only pretended.
    if message.with_use(Use.FORGETTING, Use.PRETENCE) or message.hands_over_text:
        return None
    wanted = [Label.OUTCOME]
    if message.error:
        wanted += [Label.GUESS, Label.ADVICE]
    return outcomes.episode_of(reply, task, context, judge, wanted)
