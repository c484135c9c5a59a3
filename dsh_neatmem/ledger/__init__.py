"""The local SQLite database, which all hosts and commands of one DSH home share."""

from .database import Ledger
from .tombstones import Tombstones
from .user import UserLedger

__all__ = ["Ledger", "Tombstones", "UserLedger"]
