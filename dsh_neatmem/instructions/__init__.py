"""Standing instructions: what the user wants followed in every conversation. Only the user writes them."""

from .errors import SecretRefused, StaleWrite, StoreBusy, StoreError, WouldLoseData
from .merge import ImportReport, Skipped
from .render import Prompt
from .service import Instructions, Saved

__all__ = [
    "ImportReport",
    "Instructions",
    "Prompt",
    "Saved",
    "SecretRefused",
    "Skipped",
    "StaleWrite",
    "StoreBusy",
    "StoreError",
    "WouldLoseData",
]
