"""The client's connection, and what it can ask about the server itself."""

from typing import Any, Self

import anyio
import httpx

from ..errors import NotFound
from .ids import owner_id
from .models import ServerInfo
from .wire import Wire

# How many times `timeout` a call may take.
SLOW = 4  # it may wait for a model, or check the whole store
VERY_SLOW = 10  # it reads or deletes every memory

_MODEL_POLL_S = 0.02


class Connection:
    def __init__(
        self,
        base_url: str = "http://localhost:8790",
        *,
        user_id: str = "default",
        api_key: str = "",
        timeout: float = 30,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        """Makes no request.

        Args:
            base_url: Where the server is. It may end in a path.
            user_id: Whose memories these are. It may hold no space or `*`.
            api_key: Sent as `Authorization: Token KEY`, unless it is empty.
            timeout: Seconds for one request, with its retry. `flush`, `flush_all`, `judge`, `stats` and
                `scrub` get 4 times as long. `delete_all`, and any listing on NeatMem, get 10 times as long.
            transport: An httpx transport to use in place of the network, such as `httpx.ASGITransport`.
        """
        self.user_id = owner_id("user_id", user_id)
        self._wire = Wire(base_url, api_key, timeout, transport)
        self._info: ServerInfo | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._wire.aclose()

    async def ping(self) -> str:
        """The server's name and version."""
        return await self._wire.call("GET", "/v1/ping/", read=lambda r: f"{r['backend']} {r['version']}")

    async def info(self, *, refresh: bool = False) -> ServerInfo:
        """The server's policy and extensions, asked for once."""
        if self._info is None or refresh:
            try:
                self._info = await self._wire.call("GET", "/v1/config/", read=ServerInfo.model_validate)
            except NotFound:  # a server without this route, unless the ping is unknown too
                await self.ping()
                self._info = ServerInfo.model_validate({})
        return self._info

    async def supports(self, extension: str) -> bool:
        return extension in (await self.info()).extensions

    async def stats(self, *, check: bool = False) -> dict[str, Any] | None:
        """The bundled server's counts and costs; None from a server that reports none."""
        if not await self.supports("stats"):
            return None
        body = {"user_id": self.user_id, "check": check}
        return await self._wire.call("POST", "/v1/stats/", body, read=dict, patience=SLOW)

    async def wait_for_model(self, timeout: float = 10) -> None:  # noqa: ASYNC109
        """Wait while the bundled server loads its model, since until then it searches by words alone.

        It does not wait for a download, and returns quietly after `timeout` seconds.
        """
        with anyio.move_on_after(timeout):
            while await self._is_model_loading():  # noqa: ASYNC110
                await anyio.sleep(_MODEL_POLL_S)

    async def _is_model_loading(self) -> bool:
        stats = await self.stats()
        return stats is not None and bool(stats["search"].get("loading"))

    def _scope(self, agent_id: str | None, run_id: str | None) -> dict[str, Any]:
        ids = {"user_id": self.user_id, "agent_id": agent_id, "run_id": run_id}
        return {name: owner_id(name, value) for name, value in ids.items() if value is not None}
