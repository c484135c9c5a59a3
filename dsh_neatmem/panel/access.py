"""Who may use the panel, and what its page may do. The same rules hold for both ways of serving."""

import hmac
import re
from dataclasses import dataclass
from typing import Protocol

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..text.hosts import is_loopback

ROOT = "/nexus"
_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")
_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'self'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


class Login(Protocol):
    def challenge(self, request: Request) -> Response | None:
        """None if the request is from someone who is logged in."""

    def peer(self, request: Request) -> str:
        """The address that the browser connects from."""


def _equal(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


@dataclass(frozen=True)
class BridgeLogin:
    """Only the bridge knows the secret, and it forwards only what the host's own login lets in."""

    secret: str

    def challenge(self, request: Request) -> Response | None:
        if _equal(request.headers.get("x-panel-secret", ""), self.secret):
            return None
        return PlainTextResponse("Open the panel in DSH.", 401)

    def peer(self, request: Request) -> str:
        return request.headers.get("x-panel-peer", "")


@dataclass(frozen=True)
class TokenLogin:
    """The printed address trades its token for a cookie, which takes it out of the address bar."""

    token: str
    port: int

    def challenge(self, request: Request) -> Response | None:
        cookie = f"dsh-neatmem-{self.port}"  # browsers share cookies between ports
        if _equal(request.query_params.get("token", ""), self.token):
            response = RedirectResponse(ROOT, 303)
            response.set_cookie(cookie, self.token, path=ROOT, httponly=True, samesite="strict")
            return response
        if _equal(request.cookies.get(cookie, ""), self.token):
            return None
        return PlainTextResponse("Open the address that `dsh-neatmem panel` printed.", 401)

    def peer(self, request: Request) -> str:
        return request.client.host if request.client else ""


class PanelGuard:
    def __init__(self, app: ASGIApp, login: Login, *, allow_remote: bool) -> None:
        self._app, self._login, self._allow_remote = app, login, allow_remote

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("cache-control", "no-cache" if "etag" in headers else "no-store")
            await send(message)

        request = Request(scope)
        answer = self._refusal(request) or self._login.challenge(request) or self._app
        await answer(scope, receive, send_guarded)

    def _refusal(self, request: Request) -> Response | None:
        if not self._is_from_an_allowed_machine(request):
            why = "The panel answers only on this machine. For remote use, set `webuiAllowRemote: true`."
            return PlainTextResponse(why, 403)
        if _is_from_another_site(request):
            return PlainTextResponse("The request did not come from the panel's own page.", 403)
        return None

    def _is_from_an_allowed_machine(self, request: Request) -> bool:
        named = _AUTHORITY.fullmatch(request.headers.get("host", "").lower())
        if named is None:
            return False
        if self._allow_remote:
            return True
        # Another machine can claim any Host, so where it connects from counts too.
        return is_loopback(named[1] or named[2]) and is_loopback(self._login.peer(request))


def _is_from_another_site(request: Request) -> bool:
    host = request.headers.get("host", "").lower()
    origin = request.headers.get("origin")
    if origin is not None or request.method not in ("GET", "HEAD"):
        return (origin or "").lower() not in (f"http://{host}", f"https://{host}")
    # A read may come without an Origin. Any site may link to the page, but none may load its data.
    is_data = request.scope["path"].startswith(f"{ROOT}/api/")
    return is_data and request.headers.get("sec-fetch-site") in ("same-site", "cross-site")
