"""The SQLite store: rows, filters and counters."""
