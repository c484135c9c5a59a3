"""What memory costs, in tokens and bytes, by the user's own day."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

from ..context import Context
from ..errors import NeatMemError

KINDS = ("injection", "distillation", "encoding")


@dataclass(frozen=True)
class Cost:
    tokens: int | None  # None: the server does not report it
    bytes: int | None
    estimated: bool = False


@dataclass(frozen=True)
class Costs:
    today: dict[str, Cost]
    total: dict[str, Cost]
    days: dict[str, dict[str, Cost]]  # oldest first


def _by_kind(amounts: Counter[str], *, knows_encoding: bool) -> dict[str, Cost]:
    def cost(kind: str, *, estimated: bool) -> Cost:
        return Cost(amounts[f"{kind}_tokens"], amounts[f"{kind}_bytes"], estimated)

    return {
        "injection": cost("injection", estimated=True),
        "distillation": cost("distillation", estimated=amounts["distillation_guessed"] > 0),
        "encoding": cost("encoding", estimated=False) if knows_encoding else Cost(None, None),
    }


async def costs(context: Context, days: int = 14, *, ask_server: bool = True) -> Costs:
    """Only the server knows what encoding has cost. All else is the ledger's."""
    counted: dict[str, Counter[str]] = defaultdict(Counter)
    for day, amounts in context.user_ledger.counted_by_day().items():
        counted[day].update(amounts)
    stats = None
    if ask_server:
        with suppress(NeatMemError):
            stats = await context.client.stats()
    for row in stats["encoding"]["days"] if stats else []:
        counted[row["day"]].update(encoding_tokens=row["tokens"], encoding_bytes=row["bytes"])

    by_kind = partial(_by_kind, knows_encoding=stats is not None)
    total = by_kind(sum(counted.values(), Counter()))
    last_days = [str(date.today() - timedelta(days=back)) for back in reversed(range(days))]
    return Costs(by_kind(counted[last_days[-1]]), total, {day: by_kind(counted[day]) for day in last_days})
