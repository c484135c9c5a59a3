"""Backups of the bundled server's store and of the ledger.

listing    the files in the backups folder
making     a backup a day, of which the newest few are kept
erasure    true deletion inside the backups
restoring  putting a backup back, or starting over without one
"""

from .erasure import erasing
from .making import back_up_if_due

__all__ = ["back_up_if_due", "erasing"]
