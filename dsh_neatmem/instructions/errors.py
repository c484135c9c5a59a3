"""The branches of the error tree that belong to standing instructions."""

from collections.abc import Sequence
from typing import Any

from ..errors import Error, InputError


class InstructionFileError(Error):
    """The file cannot be written now. Nothing was changed."""


class InstructionFileBusy(InstructionFileError):
    """Another writer holds the lock; the same call may work later."""


class StaleWrite(InputError):
    """The caller's base revision is out of date. `snapshot` is the current state."""

    def __init__(self, snapshot: dict[str, Any]) -> None:
        super().__init__("The instructions were changed elsewhere in the meantime, so nothing was saved.")
        self.snapshot = snapshot


class SecretRefused(InputError):
    def __init__(self, kinds: Sequence[str]) -> None:
        super().__init__(
            f"This looks like a secret ({', '.join(kinds)}), which would be stored in plain text "
            "and sent to the model on every turn."
        )
        self.kinds = tuple(kinds)


class WouldLoseData(InputError):
    """The call needs the user's explicit consent: `with_items` or `overwrite`."""
