"""Whether memory works, and the circuit breaker that keeps turns from waiting for a server that does not."""

import time
from collections.abc import Callable
from typing import Literal

import anyio
from tenacity import AsyncRetrying, retry_if_exception_type, wait_exponential, wait_random
from tenacity.wait import wait_base

from ..config import Settings
from ..context import Context
from ..errors import Error, LedgerError, NeatMemError, Unauthorized, Unreachable

Part = Literal["server", "delivery", "ledger", "capture"]
_PING_S = 3
_FIRST_PROBE_S, _LONGEST_PROBE_WAIT_S = 0.2, 5
# A refusal is instant on Linux and macOS, but on Windows it costs the client's half second for connecting.
_SLOW_FAILURE_S = 0.3


def backoff(first_s: float, most_s: float) -> wait_base:
    """Waits that double, with some jitter so that several hosts do not come back together."""
    return wait_exponential(multiplier=first_s, max=most_s) + wait_random(0, first_s)


def with_remedy(error: Error, settings: Settings) -> str:
    if isinstance(error, Unauthorized):
        return f"{error} Check apiKey."
    if isinstance(error, NeatMemError) and settings.server == "external":
        return f"{error} Start it, correct baseUrl, or set `server: bundled`."
    return str(error)


class Health:
    def __init__(self, settings: Settings, tell: Callable[[str | None], None]) -> None:
        self._settings, self._tell = settings, tell
        self._troubles: dict[Part, str] = {}
        self._suspect = anyio.Event()
        self.is_stalled = False  # the server cost a wait: turns skip recall until a probe is answered

    @property
    def trouble(self) -> str | None:
        return next(iter(self._troubles.values()), None)

    def failed(self, part: Part, error: Error, *, waited_s: float = 0) -> None:
        if isinstance(error, LedgerError) and part != "capture":
            part = "ledger"
        if part not in self._troubles:  # the first cause stands, so that the user is told once
            self._change(self._troubles | {part: with_remedy(error, self._settings)})
        if part == "server":
            self._suspect.set()
            if waited_s > _SLOW_FAILURE_S:
                self.is_stalled = True

    def stalled(self, seconds: float) -> None:
        cause = f"The memory server ({self._settings.server_name}) gave no answer in {seconds:g} s."
        self.is_stalled = True
        self.failed("server", Unreachable(cause))

    def worked(self, *parts: Part) -> None:
        mended = set(parts)
        if "server" in mended and "server" in self._troubles:
            self.is_stalled = False
            mended.add("delivery")
        self._change({part: trouble for part, trouble in self._troubles.items() if part not in mended})

    async def watch(self, context: Context, on_return: Callable[[], None]) -> None:
        """Ping once, then probe whenever the server is in doubt."""
        started = time.monotonic()
        with anyio.move_on_after(_PING_S) as waited:
            try:
                await context.client.info()
            except NeatMemError as error:
                self.failed("server", error, waited_s=time.monotonic() - started)
        if waited.cancelled_caught:
            self.stalled(_PING_S)
        probing = AsyncRetrying(
            wait=backoff(_FIRST_PROBE_S, _LONGEST_PROBE_WAIT_S),
            retry=retry_if_exception_type((NeatMemError, TimeoutError)),
            sleep=anyio.sleep,
        )
        while True:
            await self._suspect.wait()
            await probing(self._probe, context)
            self._suspect = anyio.Event()
            self.worked("server")
            on_return()

    async def _probe(self, context: Context) -> None:
        # A real search within the real deadline: a server may answer pings and still be of no use.
        with anyio.fail_after(_PING_S):
            await context.client.info(refresh=True)
        with anyio.fail_after(self._settings.recall_timeout_ms / 1000):
            await context.client.search("ping", top_k=1)

    def _change(self, troubles: dict[Part, str]) -> None:
        before, self._troubles = self.trouble, troubles
        if self.trouble != before:
            self._tell(self.trouble)
