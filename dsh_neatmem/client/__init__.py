"""A typed async client of the NeatMem protocol. NeatMem's oddities stay in here."""

from .api import NeatMemClient
from .ids import is_memory_id
from .models import (
    Change,
    Filters,
    Judgement,
    Memory,
    Message,
    Note,
    Page,
    Policy,
    ServerInfo,
    Watermark,
    iso,
)

__all__ = [
    "Change",
    "Filters",
    "Judgement",
    "Memory",
    "Message",
    "NeatMemClient",
    "Note",
    "Page",
    "Policy",
    "ServerInfo",
    "Watermark",
    "is_memory_id",
    "iso",
]
