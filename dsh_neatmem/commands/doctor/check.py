"""One line of `doctor`'s answer."""

from dataclasses import dataclass
from typing import Literal

RESTORE = "Quit DSH and run `dsh-neatmem backups restore`."
UNLOCK = "Close the program that holds the lock. Nothing is damaged."


@dataclass(frozen=True)
class Check:
    name: str
    level: Literal["ok", "warn", "bad"]
    finding: str
    remedy: str = ""


def warn_if(is_wrong: object, name: str, finding: str, remedy: str) -> Check:
    if is_wrong:
        return Check(name, "warn", finding, remedy)
    return Check(name, "ok", finding)
