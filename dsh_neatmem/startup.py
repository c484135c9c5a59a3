"""Savings for the processes that are ours alone: the worker, the panel and the CLI."""

import sys
from typing import Any


def skip_httpx_cli() -> None:
    """Keep httpx from loading its own command line, which it does when click and rich are installed.

    `python -X importtime -c "import httpx"` shows the gain: `httpx._main` is 58% to 73% of the import.
    """
    modules: dict[str, Any] = sys.modules
    modules.setdefault("httpx._main", None)
