"""Faults on demand, for testing clients. `POST /faults/` arms one; it is absent unless asked for."""

from typing import Literal

import anyio
from pydantic import BaseModel, NonNegativeFloat, NonNegativeInt, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class Switch(BaseModel, extra="forbid"):
    fault: Literal["hang", "slow", "error", "drop", "lose_reply", "malformed"] | None = None
    times: NonNegativeInt | None = None
    path: str | None = None
    delay: NonNegativeFloat = 1.0


class Faults:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._switch = Switch()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if (scope["method"], scope["path"]) == ("POST", "/faults/"):
            response = await self._arm(Request(scope, receive))
            return await response(scope, receive, send)
        switch = self._switch
        if not switch.fault or switch.times == 0 or not scope["path"].startswith(switch.path or ""):
            return await self._app(scope, receive, send)
        if switch.times:
            switch.times -= 1
        match switch.fault:
            case "hang":
                while (await receive())["type"] != "http.disconnect":
                    pass
            case "slow":
                await anyio.sleep(switch.delay)
                await self._app(scope, receive, send)
            case "error":
                await PlainTextResponse("Internal Server Error", 500)(scope, receive, send)
            case "malformed":
                await Response('{"results": [{"id', media_type="application/json")(scope, receive, send)
            case "drop":
                await _break_off(send)
            case "lose_reply":
                await self._app(scope, receive, _discard)
                await _break_off(send)
        return None

    async def _arm(self, request: Request) -> Response:
        try:
            self._switch = Switch.model_validate_json(await request.body())
        except ValidationError as error:
            return JSONResponse({"detail": str(error)}, 422)
        return JSONResponse(self._switch.model_dump())


async def _discard(message: Message) -> None:
    pass


async def _break_off(send: Send) -> None:
    """ASGI cannot close a socket, but a server must when the app fails after starting its reply."""
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"2")]})
    raise ConnectionResetError("The connection was dropped, as /faults/ asked")
