"""An exchange to the statements worth remembering. Extraction starts here."""

from collections.abc import Sequence
from dataclasses import replace

from fake_server.extract import outcomes, packing, transcripts
from fake_server.extract.decisions import with_decision
from fake_server.extract.doubts import as_acted_on, as_not_acted_on
from fake_server.extract.exchange import Exchange, Reading, Statement
from fake_server.extract.message import UserMessage, read_message
from fake_server.extract.sorting import Use
from fake_server.extract.statements import statements_of
from fake_server.judge.judge import Judge
from fake_server.judge.labels import Label
from fake_server.text.terms import topical

_TASK_CHARS = 600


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
    earlier_task = next(filter(None, map(_task_of, reversed(earlier))), "")
    message = with_decision(message, exchange.previous_reply, earlier_task, judge)
    episode = _episode(exchange, message, earlier_task, judge)
    if episode and (pieces := as_acted_on(message.pieces)) != list(message.pieces):
        message = replace(message, pieces=pieces)
        episode = _episode(exchange, message, earlier_task, judge)
    if episode is None and not message.error and not message.is_rejection:
        is_acknowledged = outcomes.promises_to_comply(exchange.reply)
        message = replace(message, pieces=as_not_acted_on(message.pieces, is_acknowledged=is_acknowledged))
    statements = [
        _findable(statement, exchange.reply)
        for statement in statements_of(message, exchange.said_at, context=_task_of(message))
    ]
    if episode:
        statements.append(episode)
    return Reading(statements, rejects_previous=bool(exchange.previous_reply) and message.is_rejection)


def _findable(statement: Statement, reply: str) -> Statement:
    """An account is later asked about in the words of the answer to it, as well as in its own."""
    if statement.kind != "episode":
        return statement
    return replace(statement, context=f"{statement.context} {outcomes.outline_of(reply)}".strip())


def _only_confirms_forgetting(message: UserMessage, earlier: Sequence[UserMessage]) -> bool:
    """Whether it answers "Shall I delete …?", which like the reply to it repeats what is to be forgotten."""
    if not earlier or not earlier[-1].with_use(Use.FORGETTING):
        return False
    return not _task_of(message) and not message.with_use(Use.RULE, Use.FACT, Use.ACCOUNT)


def _task_of(message: UserMessage) -> str:
    """What the message asks for. Its rules and facts are left out, so that no copy outlives them."""
    if message.with_use(Use.FORGETTING):
        return ""
    asked = [
        piece.text
        for piece in message.with_use(Use.TASK)
        if topical(piece.text) and piece.chances.likeliest is not Label.REJECTION
    ]
    return packing.shortened(packing.joined(filter(None, [message.error, *asked])), _TASK_CHARS)


def _episode(exchange: Exchange, message: UserMessage, earlier_task: str, judge: Judge) -> Statement | None:
    # The reply to these repeats what is to be forgotten, was only pretended, or is someone else's text.
    if message.with_use(Use.FORGETTING, Use.PRETENCE) or message.hands_over_text:
        return None
    own_task = _task_of(message)
    context = own_task or earlier_task
    # After "it still fails", the work is the same. After "go ahead" it may be, so it is only searched.
    task = context if message.is_rejection else own_task
    wanted = [Label.OUTCOME]
    # For an error, even an untried remedy is worth finding. If it fails, the user's reaction marks it.
    if message.error:
        wanted += [Label.GUESS, Label.ADVICE]
    return outcomes.episode_of(exchange.reply, task, context, judge, wanted)
