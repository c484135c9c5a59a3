"""Finding out how the memory server is doing, so that a view can tell of trouble without waiting for it."""

import time
from collections.abc import Awaitable, Callable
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

ServerState = Literal["up", "failing", "refused", "down"]


@dataclass(frozen=True)
class ServerFinding:
    state: ServerState
    detail: str = ""  # the cause of any trouble


class ServerProbe:
    def __init__(self) -> None:
        self._finding = ServerFinding("up")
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
        finding = await _try(client.ping, _PING_S, "down")
        now = time.monotonic()
        is_search_trusted = self._searched_at is not None and now - self._searched_at < _SEARCH_TRUSTED_S
        if finding.state == "up" and not is_search_trusted:
            # A server can answer pings while its store or its embedder is broken.
            finding = await _try(lambda: client.search("memory", top_k=1), _SEARCH_S, "failing")
            self._searched_at = now
        if finding.state != "up":
            self.doubt()
        self._finding = finding
        self._found_at = time.monotonic()
        return finding


async def _try(request: Callable[[], Awaitable[object]], seconds: int, trouble: ServerState) -> ServerFinding:
    try:
        with anyio.fail_after(seconds):
            await request()
    except TimeoutError:
        return ServerFinding(trouble, f"It gave no answer in {seconds} s.")
    except Unauthorized as error:
        return ServerFinding("refused", str(error))
    except NeatMemError as error:
        return ServerFinding(trouble, str(error))
    return ServerFinding("up")
