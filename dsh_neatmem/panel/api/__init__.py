"""The page's API: thin faces on the operations that the commands use too."""

from . import cleanup, conversations, instructions, learn, memories, project, review, status
from .table import ENDPOINTS, PanelEndpoint

__all__ = [
    "ENDPOINTS",
    "PanelEndpoint",
    "cleanup",
    "conversations",
    "instructions",
    "learn",
    "memories",
    "project",
    "review",
    "status",
]
