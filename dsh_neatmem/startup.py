"""Savings for the processes that are ours alone: the worker, the panel and the CLI."""

import sys
from typing import Any


def skip_httpx_cli() -> None:
    """httpx loads its own command line when it can, which is most of its import time and 5 MiB."""
    modules: dict[str, Any] = sys.modules
    modules.setdefault("httpx._main", None)
