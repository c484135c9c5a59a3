"""Long-term memory for DeepSeek Harness, and the NeatMem client that it is built on."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import (
    Conflict,
    Error,
    InputError,
    NeatMemError,
    NotFound,
    Refused,
    ServerFault,
    Unauthorized,
    Unreachable,
)

if TYPE_CHECKING:
    from .client import Change, Judgement, Memory, Message, NeatMemClient, Note, Page

__version__ = "0.2.0"
__all__ = [
    "Change",
    "Conflict",
    "Error",
    "InputError",
    "Judgement",
    "Memory",
    "Message",
    "NeatMemClient",
    "NeatMemError",
    "NotFound",
    "Note",
    "Page",
    "Refused",
    "ServerFault",
    "Unauthorized",
    "Unreachable",
]


def __getattr__(name: str) -> object:
    # The host waits for the worker at start, so httpx loads on first use.
    if name in __all__:
        return getattr(import_module(".client", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
