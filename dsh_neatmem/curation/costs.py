"""What memory costs, in tokens and bytes, by the user's own day."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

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


async def costs(context: Context, days: int = 14) -> Costs:
    counted: dict[str, Counter[str]] = defaultdict(Counter)
    for day, name, value in context.user_ledger.rows("SELECT day, name, value FROM counters WHERE realm = ?"):
        counted[day][name] = value
    stats = None
    with suppress(NeatMemError):
        stats = await context.client.stats()
    for row in stats["encoding"]["days"] if stats else []:
        counted[row["day"]].update(encoding_tokens=row["tokens"], encoding_bytes=row["bytes"])

    def by_kind(amounts: Counter[str]) -> dict[str, Cost]:
        guessed = {"injection": True, "distillation": amounts["distillation_guessed"] > 0, "encoding": False}
        found = {
            kind: Cost(amounts[f"{kind}_tokens"], amounts[f"{kind}_bytes"], guessed[kind]) for kind in KINDS
        }
        return found if stats else found | {"encoding": Cost(None, None)}

    total = by_kind(sum(counted.values(), Counter()))
    names = [str(date.today() - timedelta(days=back)) for back in reversed(range(days))]
    return Costs(by_kind(counted[names[-1]]), total, {name: by_kind(counted[name]) for name in names})
