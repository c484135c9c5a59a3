"""Every error that this package raises on purpose.

Error
├── InputError           the caller's arguments or file
│   └── ConfigError
├── LedgerError          the local database is full, locked or damaged
└── NeatMemError         the memory server
    ├── Unreachable      no answer; a write may or may not have happened
    ├── ServerFault      a 5xx, or an answer that is not the protocol's
    └── Refused          a 4xx: the same request will be refused again
        ├── Unauthorized
        ├── NotFound
        └── Conflict

`instructions.errors` adds the cases of the instruction store.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import httpx


class Error(Exception):
    """The message is a sentence for the user."""


class InputError(Error, ValueError):
    pass


class ConfigError(InputError):
    pass


class LedgerError(Error):
    pass


class NeatMemError(Error):
    """`status` is the answer's HTTP status, if there was one, and `request` the request that failed."""

    def __init__(
        self, message: str, status: int | None = None, request: "httpx.Request | None" = None
    ) -> None:
        super().__init__(message)
        self.status = status
        self.request = request


class Unreachable(NeatMemError):
    pass


class ServerFault(NeatMemError):
    pass


class Refused(NeatMemError):
    pass


class Unauthorized(Refused):
    pass


class NotFound(Refused):
    pass


class Conflict(Refused):
    pass
