"""A typed async client of the NeatMem protocol. NeatMem's oddities stay in here."""

from .api import NeatMemClient
from .models import Change, Filters, Memory, Message, Note, Page, Policy, ServerInfo, is_memory_id, iso

__all__ = [
    "Change",
    "Filters",
    "Memory",
    "Message",
    "NeatMemClient",
    "Note",
    "Page",
    "Policy",
    "ServerInfo",
    "is_memory_id",
    "iso",
]
