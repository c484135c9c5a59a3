"""The ledger's format: numbered SQL files, only ever added to. `PRAGMA user_version` counts those applied.

A `realm` is the id of a `UserLedger`, and `holds` are tombstones. An owner is an `agent_id`, and "" for none.
Times are epoch seconds. A statement ends with a semicolon at the end of a line.
"""

from pathlib import Path

MIGRATIONS = sorted(Path(__file__).parent.glob("*.sql"))
