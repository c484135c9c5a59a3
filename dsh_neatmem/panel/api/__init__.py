"""The page's API: thin faces on the operations that the commands use too."""

from . import cleanup, context, instructions, memories, status
from .table import ENDPOINTS, Endpoint

__all__ = ["ENDPOINTS", "Endpoint", "cleanup", "context", "instructions", "memories", "status"]
