"""Finding out how the memory server is doing, so that a view can tell of trouble without waiting for it."""

import time
from dataclasses import dataclass
from typing import Literal

import anyio

from ..client import NeatMemClient
from ..errors import NeatMemError, Unauthorized, Unreachable

_PING_S = 3
_SEARCH_S = 10  # NeatMem asks its embedding provider, which can take seconds
# A search costs NeatMem's user an embedding, so one that worked is not repeated at each of the page's polls.
_SEARCH_TRUSTED_S = 60
_FINDING_TRUSTED_S = 10  # two of the page's polls


@dataclass(frozen=True)
class ServerFinding:
    state: Literal["up", "failing", "refused", "down"]
    detail: str


class ServerProbe:
    def __init__(self) -> None:
        self._finding = ServerFinding("up", "")
        self._found_at = 0.0
        self._searched_at: float | None = None

    def doubt(self) -> None:
        """A request has just failed, so the next look searches again."""
        self._searched_at = None

    def require_answers(self) -> None:
        """Fail at once where a request would only wait for a server that was just found down."""
        if self._finding.state == "down" and time.monotonic() - self._found_at < _FINDING_TRUSTED_S:
            raise Unreachable(self._finding.detail)

    async def look(self, client: NeatMemClient) -> ServerFinding:
        finding = await self._ping(client)
        if finding.state == "up":
            finding = await self._search(client) or finding
        else:
            self.doubt()
        self._finding = finding
        self._found_at = time.monotonic()
        return finding

    async def _ping(self, client: NeatMemClient) -> ServerFinding:
        try:
            with anyio.fail_after(_PING_S):
                return ServerFinding("up", await client.ping())
        except TimeoutError:
            return ServerFinding("down", f"It gave no answer in {_PING_S} s.")
        except Unauthorized as error:
            return ServerFinding("refused", str(error))
        except NeatMemError as error:
            return ServerFinding("down", str(error))

    async def _search(self, client: NeatMemClient) -> ServerFinding | None:
        """The trouble, if any. A server can answer pings while its store or its embedder is broken."""
        if self._searched_at is not None and time.monotonic() - self._searched_at < _SEARCH_TRUSTED_S:
            return None
        try:
            with anyio.fail_after(_SEARCH_S):
                await client.search("memory", top_k=1)
        except TimeoutError:
            return ServerFinding("failing", f"It gave no answer in {_SEARCH_S} s.")
        except Unauthorized as error:
            return ServerFinding("refused", str(error))
        except NeatMemError as error:
            return ServerFinding("failing", str(error))
        self._searched_at = time.monotonic()
        return None
