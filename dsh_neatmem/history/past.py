"""Which turns of an agent's logs `learn` reads, and in what order."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import anyio

from ..capture.turns import Mention, Said, Turn
from ..context import Context
from ..curation.catalog import Progress
from ..errors import InputError
from ..ledger import learning
from ..ledger.conversations import Conversation, first_seen_at
from ..ledger.learning import LogVersion
from .logs import Agent, Damage, Log, LoggedTurn

# Well under the 256 open files that macOS allows. Only conversations that overlap in time are open together.
_MOST_OPEN_LOGS = 64

SEEN_LIVE = "said since the plugin first saw their conversation"
READ_BEFORE = "read before"
FORGOTTEN = "of conversations that you had forgotten"
TOO_EARLY = "before the date"
ELSEWHERE = "said after a move to another project"
UNANSWERED = "never answered"
COPIED = "copies in forks, or commands"


@dataclass(frozen=True)
class Selection:
    """What the user asks to learn from."""

    agent: Agent
    path: Path | None = None  # a log, or a folder of them; by default the agent's own folder
    since: float | None = None
    project: tuple[str, ...] = ()  # only the project with these owners

    def root(self, home: Path) -> Path:
        return self.path or self.agent.default_folder(home)


@dataclass
class LeftOut:
    """What a reading of the logs passed over."""

    turns: Counter[str] = field(default_factory=Counter)  # by reason
    unchanged_logs: int = 0
    damage: Damage = field(default_factory=Damage)


@dataclass(frozen=True)
class FoundLog:
    log: Log
    version: LogVersion  # taken before it is read, so that what is appended meanwhile counts as a change


@dataclass(frozen=True)
class LogEnd:
    """A log has no more new turns."""

    found: FoundLog
    is_exhausted: bool  # no later run could get more from it, unless it changes


def turn_id(turn: Turn) -> str:
    """The same in every log that holds a copy of the turn."""
    return next(message.id for message in turn.messages if message.role == "user")


def project_of(context: Context, folder: Path | None) -> str:
    """The owner of the folder's project, or "" for no folder."""
    return context.view(folder).project[0] if folder else ""


async def find_logs(
    context: Context, selection: Selection, left_out: LeftOut, progress: Progress
) -> list[FoundLog]:
    """The logs that may hold new turns, oldest first."""
    root = selection.root(context.home)
    if selection.path and not root.exists():
        raise InputError(f"{root} does not exist.")

    owner_of = cache(partial(project_of, context))
    found = []
    for done, path in enumerate([root] if root.is_file() else selection.agent.find(root)):
        progress("Looking for logs", done, None)
        await anyio.lowlevel.checkpoint()
        version = _version(path, left_out.damage)
        if version is None:
            continue
        if learning.has_log(context.user_ledger, version):
            left_out.unchanged_logs += 1
        elif log := selection.agent.identify(path, left_out.damage):
            is_wanted = not selection.project or owner_of(log.conversation.folder) in selection.project
            if is_wanted:
                found.append(FoundLog(log, version))
    return sorted(found, key=lambda each: (each.log.conversation.created_at, each.log.path))


def _version(path: Path, damage: Damage) -> LogVersion | None:
    try:
        status = path.stat()
    except OSError as error:
        damage.files[path] = error.strerror or "it cannot be read"
        return None
    return LogVersion(path.resolve(), status.st_size, status.st_mtime_ns) if path.is_file() else None


def _seen_since(context: Context, conversation: Conversation) -> float:
    """From this time on the conversation may have been paused, which no log records."""
    parent_seen_at = first_seen_at(context.ledger, conversation.parent) if conversation.parent else None
    if parent_seen_at is not None and parent_seen_at <= conversation.created_at:
        return 0  # a fork takes its parent's mode
    seen_at = first_seen_at(context.ledger, conversation.id)
    return math.inf if seen_at is None else seen_at


def _why_left_out(
    context: Context, selection: Selection, logged: LoggedTurn, seen_since: float
) -> str | None:
    turn = logged.turn
    if not logged.is_own:
        return COPIED
    if logged.saw_plugin or turn.end >= seen_since:
        return SEEN_LIVE
    if learning.has_turn(context.user_ledger, turn_id(turn)):
        return READ_BEFORE
    if learning.was_forgotten(context.user_ledger, turn.conversation.id):
        return FORGOTTEN
    if turn.was_cancelled:
        return UNANSWERED
    if selection.since and turn.messages[0].at < selection.since:
        return TOO_EARLY
    if selection.project and project_of(context, turn.conversation.folder) not in selection.project:
        return ELSEWHERE
    return None


def new_turns(
    context: Context, selection: Selection, found: FoundLog, left_out: LeftOut
) -> Iterator[Turn | LogEnd]:
    """One log's turns that are to be learnt, and then its end."""
    seen_since = _seen_since(context, found.log.conversation)
    # The assistant may repeat a secret from a turn that is left out, so the next turn carries its words.
    passed_over: list[Said] = []
    mentions: list[Mention] = []
    is_exhausted = True
    for logged in selection.agent.read(found.log, left_out.damage):
        turn = logged.turn
        passed_over += turn.earlier
        mentions += turn.mentions
        reason = _why_left_out(context, selection, logged, seen_since)
        if reason is None:
            yield replace(turn, earlier=passed_over, mentions=mentions)
            passed_over, mentions = [], []
            continue
        left_out.turns[reason] += 1
        passed_over += [message for message in turn.messages if message.role == "user"]
        if reason in (TOO_EARLY, ELSEWHERE):
            is_exhausted = False
    yield LogEnd(found, is_exhausted and found.log.path not in left_out.damage.files)


def in_order_of_time(
    context: Context, selection: Selection, logs: list[FoundLog], left_out: LeftOut
) -> Iterator[Turn | LogEnd]:
    """The new turns of all logs as they were said, so that a later statement is the last to arrive."""
    unopened = list(reversed(list(enumerate(logs))))
    upcoming: list[tuple[float, int, Turn | LogEnd, Iterator[Turn | LogEnd]]] = []

    def advance(number: int, reader: Iterator[Turn | LogEnd]) -> None:
        item = next(reader)
        at = item.messages[0].at if isinstance(item, Turn) else 0
        heapq.heappush(upcoming, (at, number, item, reader))

    def is_next_log_due() -> bool:
        if not unopened or len(upcoming) >= _MOST_OPEN_LOGS:
            return False
        _, found = unopened[-1]
        return not upcoming or found.log.conversation.created_at <= upcoming[0][0]

    while unopened or upcoming:
        if is_next_log_due():
            number, found = unopened.pop()
            advance(number, new_turns(context, selection, found, left_out))
            continue
        _, number, item, reader = heapq.heappop(upcoming)
        yield item
        if isinstance(item, Turn):
            advance(number, reader)
