"""Offering the user the imported facts that read as rules, for `import` and `learn`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..model.block import ID_CHARS
from ..text.terminal import printable
from .common import count
from .table import Call, arg

if TYPE_CHECKING:
    from ..context import Context
    from ..model.memories import Record

ACCEPT_RULES = arg("--accept-rules", "make rules of the notes that read as rules", action="store_true")


@dataclass(frozen=True)
class Offer:
    data: dict[str, object]
    blocks: list[str]


def listed_whole(records: Sequence[Record]) -> str:
    """Uncut, since the end of a text may be what the user would not accept."""
    from ..model.scopes import label

    lines = (
        f"  {each.id[:ID_CHARS]}  ({label(each.owner or '')}) {' '.join(each.text.split())}"
        for each in records
    )
    return "\n".join(lines)


async def offer_rules(
    call: Call, context: Context, proposed: Sequence[Record], *, accept: bool, dry_run: bool
) -> Offer:
    from ..transfer.rules import accept_rules

    listing = f"Worded as rules: {count(len(proposed))}.\n{listed_whole(proposed)}"
    is_accepted = False
    if proposed and not dry_run:
        question = printable(
            f"{listing}\nMake them your rules, which the model follows in every conversation?"
        )
        is_accepted = accept or call.confirm(question)
    data: dict[str, object] = {
        "proposed_rules": [{"id": record.id, "text": record.text} for record in proposed],
        "rules_accepted": is_accepted,
    }
    if not proposed:
        return Offer(data, [])
    if is_accepted:
        await accept_rules(context, proposed)
        return Offer(data, [listing, "They are now your rules."])
    hint = (
        "They are facts until you accept them. For all, run this again with --accept-rules. "
        f"For some, use `{call.program} kind ID... rule`."
    )
    return Offer(data, [listing, hint])
