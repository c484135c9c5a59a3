"""One JSON request over httpx, with every failure turned into our error tree."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

import anyio
import httpx
from socksio import SOCKSError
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
from .network import LIMITS, timeout_for, transport_for

T = TypeVar("T")
_ERRORS: dict[int, type[NeatMemError]] = {
    401: Unauthorized,
    403: Unauthorized,
    404: NotFound,
    408: ServerFault,
    409: Conflict,
    429: ServerFault,
}


def _is_passing(error: BaseException) -> bool:
    broke = isinstance(error.__cause__, httpx.ReadError | httpx.WriteError | httpx.RemoteProtocolError)
    return broke or isinstance(error, ServerFault)


def _route(request: httpx.Request) -> str:
    return f"{request.method} {request.url.path}"


def _reason(status: int, content: bytes) -> str:
    try:
        detail = json.loads(content)["detail"]
        # A 422 echoes the input, which may be anything that the user said.
        return detail if isinstance(detail, str) else "; ".join(item["msg"] for item in detail)
    except (ValueError, LookupError, TypeError):
        return httpx.codes.get_reason_phrase(status)


class Wire:
    def __init__(
        self, base_url: str, api_key: str, timeout: float, transport: httpx.AsyncBaseTransport | None
    ) -> None:
        self._timeout = timeout
        self._api_key = api_key
        headers = {"Content-Type": "application/json"}
        if api_key:
            headers["Authorization"] = f"Token {api_key}"
        try:
            url = httpx.URL(base_url)
            self._http = httpx.AsyncClient(
                base_url=url,
                headers=headers,
                timeout=timeout_for(url),
                limits=LIMITS,
                transport=transport or transport_for(url),
            )
        except (httpx.InvalidURL, ValueError) as error:
            raise InputError(f"The server's URL or the proxy variables cannot be used: {error}") from error
        self._name = f"The memory server at {url.copy_with(userinfo=b'')}"

    async def aclose(self) -> None:
        await self._http.aclose()

    def request(
        self, method: str, path: str, body: object = None, params: dict[str, Any] | None = None
    ) -> httpx.Request:
        # A lone surrogate becomes "?": NeatMem answers one with a 500.
        content = None if body is None else json.dumps(body, ensure_ascii=False).encode(errors="replace")
        return self._http.build_request(method, path, content=content, params=params)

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
        request = self.request(method, path, body, params)
        seconds = self._timeout * patience
        attempts = AsyncRetrying(
            stop=stop_after_attempt(2 if repeatable else 1),
            retry=retry_if_exception(_is_passing),
            reraise=True,
        )
        with anyio.move_on_after(seconds):
            return await attempts(self._once, request, read)
        message = f"{self._name} gave no answer in {seconds:g} s to {_route(request)}."
        raise Unreachable(message, request=request)

    async def _once(self, request: httpx.Request, read: Callable[[Any], T]) -> T:
        try:
            response = await self._http.send(request, stream=True)
            try:
                # NeatMem drops the connection after a 500. Left unread, it does not go back to the pool.
                content = b"" if response.status_code == 500 else await response.aread()
            finally:
                with anyio.CancelScope(shield=True):
                    await response.aclose()
        except (httpx.RequestError, SOCKSError) as error:
            message = f"{self._name} cannot be reached ({type(error).__name__} on {_route(request)})."
            raise Unreachable(message, request=request) from error
        if not response.is_success:
            raise self._failure(request, response.status_code, content)
        try:
            return read(json.loads(content))
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            message = f"{self._name} gave an answer that is not NeatMem's protocol to {_route(request)}."
            raise ServerFault(message, request=request) from error

    def _failure(self, request: httpx.Request, status: int, content: bytes) -> NeatMemError:
        reason = _reason(status, content)
        if self._api_key:
            reason = reason.replace(self._api_key, "[secret]")
        kind = ServerFault if status >= 500 else _ERRORS.get(status, Refused)
        message = f"{self._name} answered {status} to {_route(request)}: {reason[:200].rstrip('.')}."
        return kind(message, status, request)
