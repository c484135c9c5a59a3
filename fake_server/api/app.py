"""The ASGI app: reads a request within its limits, runs the handler off the event loop, names what failed."""

import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from os import PathLike
from pathlib import Path

import anyio
import pydantic_core
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from fake_server import limits
from fake_server.api.faults import Faults
from fake_server.api.routes import ENDPOINTS, Endpoint
from fake_server.errors import BadRequest
from fake_server.priority import Urgency
from fake_server.service import Service
from fake_server.store import upkeep
from fake_server.store.memories import Json


@asynccontextmanager
async def running_app(data_dir: str | PathLike[str], model: str, faults: bool) -> AsyncIterator[Starlette]:
    with anyio.CancelScope(shield=True):
        service = await anyio.to_thread.run_sync(Service, Path(data_dir).expanduser(), model)
    try:
        # Writers that queue for the store must not use up the threads that searches and the host need.
        searching, others = anyio.CapacityLimiter(4), anyio.CapacityLimiter(16)
        yield Starlette(
            routes=[_route(service, e, searching if e.is_search else others) for e in ENDPOINTS],
            middleware=[Middleware(Faults)] if faults else [],
            exception_handlers={HTTPException: _no_such_route},
        )
    finally:
        with anyio.CancelScope(shield=True):
            await anyio.to_thread.run_sync(service.close)


async def _no_such_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return JSONResponse({"detail": error.detail}, error.status_code)


async def _read_body(request: Request) -> bytes:
    too_large = BadRequest(f"A request body may take at most {limits.BODY_BYTES} bytes", 413)
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limits.BODY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limits.BODY_BYTES:
            raise too_large
    return bytes(body)


def _fields(body: bytes) -> Json:
    try:
        fields = pydantic_core.from_json(body or b"{}", allow_inf_nan=False)
    except ValueError as error:
        raise BadRequest(f"The body is not valid JSON: {error}", 422) from error
    if not isinstance(fields, dict):
        raise BadRequest("The body must be a JSON object", 422)
    return fields


def _store_failure(error: sqlite3.Error) -> str:
    advice = " `dsh-neatmem doctor` checks and mends it." if upkeep.is_damage(error) else ""
    return f"The memory store failed: {error}.{advice}"


def _route(service: Service, endpoint: Endpoint, limiter: anyio.CapacityLimiter) -> Route:
    def handle(request: Request, body: bytes) -> Response:
        arguments = dict(request.path_params)
        if endpoint.body:
            query = {name: value for name, value in request.query_params.items() if value}
            arguments["body"] = endpoint.body.model_validate(query | _fields(body))
        try:
            reply = endpoint.handler(service, **arguments)
        except sqlite3.Error as error:
            if not upkeep.heal(service.database, error):
                raise
            reply = endpoint.handler(service, **arguments)
        return Response(pydantic_core.to_json(reply), media_type="application/json")

    async def respond(request: Request) -> Response:
        try:
            body = await _read_body(request)
            # A caller's deadline holds: the handler then finishes by itself.
            with service.priority.serving(Urgency.SEARCH if endpoint.is_search else Urgency.REQUEST):
                return await anyio.to_thread.run_sync(
                    handle, request, body, abandon_on_cancel=True, limiter=limiter
                )
        except BadRequest as error:
            return JSONResponse({"detail": str(error)}, error.status)
        except ValidationError as error:
            problems = [
                {"type": e["type"], "loc": ["body", *e["loc"]], "msg": e["msg"]} for e in error.errors()
            ]
            return JSONResponse({"detail": problems[:20]}, 422)
        except sqlite3.Error as error:
            return JSONResponse({"detail": _store_failure(error)}, 503)
        except ClientDisconnect:
            return Response(status_code=400)

    return Route(endpoint.path, respond, methods=[endpoint.method])
