"""The local SQLite database, which all hosts and commands of one DSH home share."""

from .database import Ledger
from .holds import Holds
from .realm import Realm

__all__ = ["Holds", "Ledger", "Realm"]
