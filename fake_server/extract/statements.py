"""The user's rules, facts and accounts, as statements with a reach, a strength and an end."""

import re
from collections.abc import Sequence
from datetime import datetime

from dsh_neatmem.text.characters import has_han
from dsh_neatmem.text.contradiction import tells_of_change
from dsh_neatmem.text.cues import explicit_reach
from fake_server.extract import cues, lifetimes, packing
from fake_server.extract.exchange import USER, Kind, Reach, Statement
from fake_server.extract.message import UserMessage
from fake_server.extract.sorting import Piece, Use
from fake_server.judge.labels import RULES, USER_WIDE
from fake_server.text.ends import list_ends

KINDS: dict[Use, Kind] = {Use.RULE: "rule", Use.FACT: "fact", Use.ACCOUNT: "episode"}
# A rule that is missed in another project costs less than one that is wrongly followed there.
_USER_WIDE_RULE = 0.65
_USER_WIDE_FACT = 0.5
_MOST_EPISODES = 4
_DATED_ACCOUNT_CHARS = 120
# Strength is mostly the judge's confidence. The two bonuses order the rules of which it is equally sure.
_CONFIDENCE_WEIGHT = 0.7
_EXPLICIT_BONUS = 0.15
_EXACT_BONUS = 0.15
_NAMES_EXACTLY = re.compile(r"`|(?<!\w)['\"“‘][^\s'\"]{1,40}['\"”’]|\w_|_\w|@\w|[a-z][A-Z]|\w/")


def statements_of(message: UserMessage, said_at: datetime, context: str) -> list[Statement]:
    """Each rule and fact stands alone, so that it can be changed or deleted alone. Accounts run together."""
    is_for_session = any(lifetimes.only_limits_to_session(piece.text) for piece in message.pieces)
    statements = []
    accounts = []
    for piece in message.with_use(*KINDS):
        if lifetimes.only_limits_to_session(piece.text):
            continue
        if piece.use is Use.ACCOUNT and not _is_dated(piece, said_at):
            accounts.append(piece.text)
        else:
            statements.append(statement_of(piece, said_at, context, is_for_session=is_for_session))
    for passage in list_ends(packing.packed(accounts), _MOST_EPISODES):
        statements.append(
            Statement(
                text=passage,
                claim=passage,
                kind="episode",
                speaker=USER,
                source="user",
                context=context,
                announces_change=tells_of_change(passage),
            )
        )
    return _distinct(statements)


def statement_of(
    piece: Piece, said_at: datetime, context: str = "", *, is_for_session: bool = False
) -> Statement:
    kind = KINDS[piece.use]
    reach = "session" if is_for_session else reach_of(piece)
    if reach == "session":
        expires_at: datetime | None = said_at + lifetimes.SESSION_LIFETIME
    else:
        expires_at = lifetimes.end_of(piece.text, kind, said_at)
    claim = packing.shortened(piece.text, packing.PASSAGE_CHARS)
    return Statement(
        text=_with_subject(claim, piece.subject),
        claim=claim,
        kind=kind,
        speaker=USER,
        source="user",
        reach=reach,
        strength=strength_of(piece),
        expires_at=expires_at,
        context=context,
        announces_change=tells_of_change(piece.text),
    )


def _with_subject(claim: str, subject: str) -> str:
    if not subject:
        return claim
    return f"{claim}（{subject}）" if has_han(subject) else f"{claim} ({subject})"


def reach_of(piece: Piece) -> Reach:
    if lifetimes.is_for_this_session(piece.text):
        return "session"
    if piece.use is Use.ACCOUNT or piece.subject:
        return "project"
    if piece.chances.of(*USER_WIDE) >= (_USER_WIDE_RULE if piece.use is Use.RULE else _USER_WIDE_FACT):
        return "user"
    return "user" if explicit_reach(piece.text) == "user" else "project"


def strength_of(piece: Piece) -> float:
    if piece.use is not Use.RULE:
        return 0.0
    strength = _CONFIDENCE_WEIGHT * piece.chances.of(*RULES)
    if cues.is_outright(piece.text):
        strength += _EXPLICIT_BONUS
    if _NAMES_EXACTLY.search(piece.text):
        strength += _EXACT_BONUS
    return round(strength, 3)


def _is_dated(account: Piece, said_at: datetime) -> bool:
    """Whether it is no more than a note of something to come, which is stale once that has passed."""
    is_short = len(account.text) <= _DATED_ACCOUNT_CHARS
    return is_short and lifetimes.end_of(account.text, "episode", said_at) is not None


def _distinct(statements: Sequence[Statement]) -> list[Statement]:
    return list({statement.text: statement for statement in statements}.values())
