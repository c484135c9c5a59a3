"""One JSON request over httpx, with every failure turned into our error tree."""

import ipaddress
import json
import ssl
from collections.abc import Callable
from typing import Any, TypeVar

import anyio
import httpx
from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt

from ..errors import (
    Conflict,
    InputError,
    NeatMemError,
    NotFound,
    Refused,
    ServerFault,
    Unauthorized,
    Unreachable,
)

T = TypeVar("T")
_REFUSALS = {401: Unauthorized, 403: Unauthorized, 404: NotFound, 409: Conflict}
# Below uvicorn's five seconds, so that we never pick a connection that the server is closing.
_LIMITS = httpx.Limits(keepalive_expiry=4)


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _is_passing(error: BaseException) -> bool:
    broke = isinstance(error.__cause__, httpx.ReadError | httpx.WriteError | httpx.RemoteProtocolError)
    return broke or isinstance(error, ServerFault)


class Wire:
    def __init__(
        self, base_url: str, api_key: str, timeout: float, transport: httpx.AsyncBaseTransport | None
    ) -> None:
        self._timeout, self._api_key = timeout, api_key
        headers = {"Content-Type": "application/json"}
        if api_key:
            headers["Authorization"] = f"Token {api_key}"
        try:
            url = httpx.URL(base_url)
            if transport is None and _is_loopback(url.host):
                # Given a transport, httpx ignores proxy variables. Plain HTTP needs no certificates loaded.
                verify = url.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
                transport = httpx.AsyncHTTPTransport(verify=verify, limits=_LIMITS)
            self._http = httpx.AsyncClient(
                base_url=url, headers=headers, timeout=None, limits=_LIMITS, transport=transport
            )
        except (httpx.InvalidURL, ImportError, ValueError) as error:  # ImportError: a SOCKS proxy
            raise InputError(f"The server's URL or the proxy variables cannot be used: {error}") from error
        self._name = f"The memory server at {url.copy_with(userinfo=b'')}"

    async def aclose(self) -> None:
        await self._http.aclose()

    async def call(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        read: Callable[[Any], T],
        repeatable: bool = True,
        patience: float = 1,
        params: dict[str, Any] | None = None,
    ) -> T:
        """Send `body`, and give the reply's JSON to `read`. `patience` multiplies the timeout."""
        # A lone surrogate becomes "?": NeatMem answers one with a 500.
        content = None if body is None else json.dumps(body, ensure_ascii=False).encode(errors="replace")
        request = self._http.build_request(method, path, content=content, params=params)
        seconds = self._timeout * patience
        attempts = AsyncRetrying(
            stop=stop_after_attempt(2 if repeatable else 1),
            retry=retry_if_exception(_is_passing),
            reraise=True,
        )
        with anyio.move_on_after(seconds):
            return await attempts(self._once, request, read)
        raise Unreachable(f"{self._name} gave no answer in {seconds:g} s.")

    async def _once(self, request: httpx.Request, read: Callable[[Any], T]) -> T:
        try:
            response = await self._http.send(request, stream=True)
            try:
                # NeatMem drops the connection after a 500. Left unread, it does not go back to the pool.
                content = b"" if response.status_code == 500 else await response.aread()
            finally:
                with anyio.CancelScope(shield=True):
                    await response.aclose()
        except httpx.RequestError as error:
            raise Unreachable(f"{self._name} cannot be reached ({type(error).__name__}).") from error
        if not response.is_success:
            raise self._failure(response.status_code, content)
        try:
            return read(json.loads(content))
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise ServerFault(f"{self._name} gave an answer that is not NeatMem's protocol.") from error

    def _failure(self, status: int, content: bytes) -> NeatMemError:
        try:
            detail = json.loads(content)["detail"]
            # A 422 echoes the input, which may be anything that the user said.
            reason = detail if isinstance(detail, str) else "; ".join(item["msg"] for item in detail)
        except (ValueError, LookupError, TypeError):
            reason = httpx.codes.get_reason_phrase(status)
        if self._api_key:
            reason = reason.replace(self._api_key, "[secret]")
        kind = ServerFault if status >= 500 or status in (408, 429) else _REFUSALS.get(status, Refused)
        return kind(f"{self._name} answered {status}: {reason[:200].rstrip('.')}.", status)
