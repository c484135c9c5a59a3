"""Finished turns: filtered, masked, queued in the ledger and delivered."""
