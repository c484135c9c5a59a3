"""The small values that the ledger keeps for a user, each with its name, its type and its default."""

from dataclasses import dataclass
from typing import Generic, TypedDict, TypeVar

from ..config import Mode
from ..model.memories import State

T = TypeVar("T")


@dataclass(frozen=True)
class NoteKey(Generic[T]):
    """The value is stored as JSON under `name`."""

    name: str
    default: T


class Projected(TypedDict):
    """The last writing of MEMORY.md and USER.md."""

    changed: int | None  # the value of CHANGED that they show
    count: int
    took: float


class Reconciled(TypedDict):
    """How far the server's changes have been read."""

    cursor: float
    moved: float  # when the cursor last moved; 0 once every slow write has had time to land


class Preview(TypedDict):
    at: float
    digest: str  # of the ids and texts


FIRST_USED = NoteKey[float | None]("first used", None)
DEFAULT_MODE = NoteKey[Mode]("mode", "read-write")
CHANGED = NoteKey[int | None]("changed", None)  # when any memory last changed, in nanoseconds
PROJECTED = NoteKey[Projected]("projected", {"changed": None, "count": 0, "took": 0})
RECONCILED = NoteKey[Reconciled | None]("reconciled", None)
LAST_PURGE = NoteKey[dict[str, State]]("last purge", {})  # the state that each purged memory had
FORGOT_ALL = NoteKey[bool]("forgot all", False)  # from `forget --all` until the trash is emptied
MARKING_KEY = NoteKey[str]("marking key", "")  # in hex; one for the whole ledger
HOST_VERSION = NoteKey[str | None]("host version", None)
HOST_ROUTES = NoteKey[list[list[str]]]("routes", [])  # each a provider and a model
DISTIL_ROUTE = NoteKey[list[str] | None]("distil route", None)  # two empty strings turn it off
DISTIL_TRIES = NoteKey[int]("distil tries", 0)
DISTILLATION_PROBLEM = NoteKey[str | None]("distillation problem", None)
EXTRACTION_PROBLEM = NoteKey[str | None]("extraction problem", None)
# What `purge --dry-run` and `integrate` last showed, for the command that then acts on it.
PURGE_PREVIEW = NoteKey[Preview | None]("purge preview", None)
MERGE_PREVIEW = NoteKey[Preview | None]("merge preview", None)
