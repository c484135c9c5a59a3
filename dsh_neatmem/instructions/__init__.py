"""Standing instructions: what the user wants followed in every conversation. Only the user writes them."""

from .errors import InstructionFileBusy, InstructionFileError, SecretRefused, StaleWrite, WouldLoseData
from .merge import MergeReport, SkippedItem
from .render import InstructionText
from .service import Instructions, Saved

__all__ = [
    "InstructionFileBusy",
    "InstructionFileError",
    "InstructionText",
    "Instructions",
    "MergeReport",
    "Saved",
    "SecretRefused",
    "SkippedItem",
    "StaleWrite",
    "WouldLoseData",
]
