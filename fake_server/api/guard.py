"""Who may talk to a served store: no web page, and beyond loopback nobody without the key."""

import hmac
import re

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from dsh_neatmem.text.hosts import is_loopback

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")


class Guard:
    def __init__(self, app: ASGIApp, host: str, api_key: str) -> None:
        self._app, self._host, self._key = app, host.lower(), api_key.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._refusal(Headers(scope=scope)) or self._app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> JSONResponse | None:
        authority = headers.get("host", "").lower()
        if not self._is_ours(authority):
            return JSONResponse({"detail": "The Host header does not name this server"}, 403)
        if headers.get("origin", f"http://{authority}").lower() != f"http://{authority}":
            return JSONResponse({"detail": "Requests from other origins are refused"}, 403)
        scheme, _, key = headers.get("authorization", "").partition(" ")
        known = scheme.lower() in ("token", "bearer") and hmac.compare_digest(
            key.encode("latin-1"), self._key
        )
        if self._key and not known:
            detail = "Send this server's API key as 'Authorization: Token KEY'"
            return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Token"})
        return None

    def _is_ours(self, authority: str) -> bool:
        match = _AUTHORITY.fullmatch(authority)
        # Beyond loopback the server has names that it cannot know, and there the key stops DNS rebinding.
        return match is not None and (is_loopback(match[1] or match[2]) or not is_loopback(self._host))
