"""Old names, until their callers have moved."""

from ..ledger.outbox import backlog
from .deleted import without_deleted

__all__ = ["backlog", "without_deleted"]
