"""Whether the briefing has room for what the user has just pinned."""

from collections.abc import Sequence
from dataclasses import replace

from ..context import Context
from ..curation.entries import Entry
from ..model.scopes import SESSIONS, View, scope_of
from .gather import brief
from .lines import Line

_NO_ROOM = ("oversize", "briefing-full", "budget-full")


def _view_of(owner: str, here: View) -> View:
    """A conversation that this owner's pins reach: the present one if they do."""
    if scope_of(owner) == "project" and owner not in here.project:
        return replace(here, project=(owner,), session=None)
    if scope_of(owner) == "session":
        return replace(here, session=owner.removeprefix(SESSIONS))
    return here


async def pins_left_out(context: Context, here: View, pinned: Sequence[Entry]) -> list[Line]:
    """The pins that now stay out of the briefings that these are in. A new pin may push out an older one."""
    left_out: dict[str, Line] = {}
    for view in {_view_of(entry.owner, here) for entry in pinned}:
        for line in (await brief(context, view)).lines:
            if line.part == "pinned" and line.reason in _NO_ROOM:
                left_out[line.id] = line
    return list(left_out.values())
