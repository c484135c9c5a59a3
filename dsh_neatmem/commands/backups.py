"""Backups of the store and the ledger."""
