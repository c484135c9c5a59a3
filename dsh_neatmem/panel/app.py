"""The routes: the page's files, its API, and the stream that tells it what has changed."""

import json
import mimetypes
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path

import anyio
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ..errors import Error, InputError, NeatMemError, NotFound, ServerFault
from ..instructions import SecretRefused, StaleWrite
from ..ledger import notes
from ..recall.audit import latest_recalls
from .access import ROOT
from .api import ENDPOINTS, PanelEndpoint
from .backend import Backend

STATIC = Path(__file__).with_name("static")
BODY_MAX_BYTES = 16 * 2**20
_LOOK_S = 0.4
# The first that fits gives the status, and the code by which the page chooses its words.
_FAILURES = (
    (StaleWrite, 409, "stale"),
    (SecretRefused, 422, "secret"),
    (InputError, 400, "input"),
    (NotFound, 404, "gone"),
    (NeatMemError, 502, "server"),
    (Error, 503, "store"),
)


def _json(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value, default=asdict), status, media_type="application/json")


async def _failed(request: Request, error: Exception) -> Response:
    status, code = next((status, code) for kind, status, code in _FAILURES if isinstance(error, kind))
    current = {"snapshot": error.snapshot} if isinstance(error, StaleWrite) else {}
    return _json({"error": str(error), "code": code} | current, status)


async def _body(request: Request) -> bytearray:
    body = bytearray()
    with suppress(ClientDisconnect):
        async for chunk in request.stream():
            body += chunk
            if len(body) > BODY_MAX_BYTES:
                raise InputError(f"The request is larger than {BODY_MAX_BYTES // 2**20} MB.")
        return body
    raise InputError("The request was cut short.")


async def _answer(backend: Backend, endpoint: PanelEndpoint, request: Request) -> Response:
    try:
        if endpoint.method == "GET":
            arguments = endpoint.arguments.model_validate(dict(request.query_params))
        else:
            arguments = endpoint.arguments.model_validate_json(await _body(request))
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, first['loc'])) or 'The request'}: {first['msg']}.") from None
    try:
        answer = await endpoint.run(backend, **dict(arguments))
    except ServerFault:
        backend.probe.doubt()
        raise
    if endpoint.method == "POST":
        backend.tidy()
    return _json(answer)


async def _stamps(backend: Backend) -> dict[str, object]:
    """A value for each topic that moves when the topic does, whichever process changed it."""
    snapshot = await anyio.to_thread.run_sync(backend.instructions.snapshot)
    stamps: dict[str, object] = {
        "instructions": [snapshot[key] for key in ("revision", "mutedUntil", "warnings")]
    }
    if context := backend.opened:
        with suppress(Error):  # the status says what is wrong
            stamps["memories"] = context.user_ledger.note(notes.CHANGED)
            stamps["recalls"] = [each.seq for each in latest_recalls(context, 1)]
            stamps["ledger"] = context.ledger.data_version()
    return stamps


async def _events(backend: Backend, is_ending: Callable[[], bool], request: Request) -> Response:
    async def changes() -> AsyncIterator[str]:
        known: dict[str, object] = {}
        while not is_ending():
            stamps = await _stamps(backend)
            topics = [topic for topic in stamps if topic not in known or known[topic] != stamps[topic]]
            if topics:
                yield f"data: {json.dumps(topics)}\n\n"
            known = stamps
            await anyio.sleep(_LOOK_S)

    # no-transform: a proxy that compresses would hold the events back.
    headers = {"cache-control": "no-store, no-transform"}
    return StreamingResponse(changes(), headers=headers, media_type="text/event-stream")


def build_app(backend: Backend, *, is_ending: Callable[[], bool]) -> Starlette:
    # Windows' registry may say text/plain, as which no module loads.
    mimetypes.add_type("text/javascript", ".js")
    routes = [
        Route("/", lambda request: RedirectResponse(ROOT)),
        Route(ROOT, lambda request: FileResponse(STATIC / "index.html")),
        Route(f"{ROOT}/", lambda request: RedirectResponse(f"..{ROOT}")),
        Mount(f"{ROOT}/static", StaticFiles(directory=STATIC)),
        Route(f"{ROOT}/api/events", partial(_events, backend, is_ending)),
        *(
            Route(f"{ROOT}/api/{each.path}", partial(_answer, backend, each), methods=[each.method])
            for each in ENDPOINTS
        ),
    ]
    return Starlette(routes=routes, exception_handlers={Error: _failed})
