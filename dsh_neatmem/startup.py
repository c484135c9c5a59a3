"""Savings for the processes that are ours alone: the worker, the panel and the CLI."""

import atexit
import gc
import os
import sys
from typing import Any

# About as many objects as a command's imports make. Python's own threshold is 700 or 2,000.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def skip_httpx_cli() -> None:
    """Keep httpx from loading its own command line, which it does when click and rich are installed.

    `python -X importtime -c "import httpx"` shows the gain: `httpx._main` is 58% to 73% of the import.
    """
    modules: dict[str, Any] = sys.modules
    modules.setdefault("httpx._main", None)


def collect_garbage_rarely() -> None:
    """Most objects are modules, classes and functions, which the collector would search in vain.

    It does so many times while they are imported and again at exit, for a quarter of a command's time.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def lower_priority() -> None:
    """Let a host's searches go first. Call it before any thread starts, since on Linux each has its own."""
    if hasattr(os, "nice"):  # Windows has none
        os.nice(15)
