"""The worker's life: answer each request in a task of its own, and end with the host."""

import asyncio
import itertools
import logging
import os
import threading
import time
from typing import Any

import anyio
from pydantic import ValidationError

from ..curation import distil
from ..errors import Error
from .handlers import Handler, handlers_for
from .health import Health
from .pipe import BAD_REQUEST, Json, Pipe, Unusable
from .runtime import HostInfo, Runtime

log = logging.getLogger(__name__)
_LAST_WORDS_S = 1.5  # for a commit that is under way when the host goes


class Worker:
    def __init__(self, pipe: Pipe, host: HostInfo) -> None:
        self._pipe, self._host = pipe, host
        self._ids = itertools.count(1)
        self._asked: dict[str, asyncio.Future[Any]] = {}  # our own calls of the bridge

    async def serve(self) -> None:
        inbox: asyncio.Queue[Json | None] = asyncio.Queue()
        threading.Thread(target=self._read, args=(asyncio.get_running_loop(), inbox), daemon=True).start()
        async with anyio.create_task_group() as tasks:
            runtime = Runtime(self._host, tasks, Health(self._host.settings, self._tell), self._ask_model)
            handlers = handlers_for(runtime)
            while (message := await inbox.get()) is not None:
                self._dispatch(runtime, handlers, message)
            tasks.cancel_scope.cancel()

    def _read(self, loop: asyncio.AbstractEventLoop, inbox: "asyncio.Queue[Json | None]") -> None:
        try:
            while (message := self._pipe.receive()) is not None:
                loop.call_soon_threadsafe(inbox.put_nowait, message)
            loop.call_soon_threadsafe(inbox.put_nowait, None)
            time.sleep(_LAST_WORDS_S)
        finally:
            os._exit(0)  # the host has gone, and no stuck task may outlive it

    def _dispatch(self, runtime: Runtime, handlers: dict[str, Handler], message: Json) -> None:
        request_id, method = message.get("id"), message.get("method")
        if isinstance(method, str) and method in handlers:
            runtime.tasks.start_soon(self._answer, runtime, handlers[method], message)
        elif method is None and isinstance(request_id, str):
            answer = self._asked.get(request_id)
            if answer and not answer.done():
                answer.set_result(message.get("result"))
        else:
            self._pipe.fail(request_id, "There is no such method.", BAD_REQUEST)

    async def _answer(self, runtime: Runtime, handler: Handler, message: Json) -> None:
        pipe, request_id = self._pipe, message.get("id")
        try:
            request = handler.request.model_validate(message.get("params") or {})
            pipe.send(id=request_id, result=await handler.answer(runtime, request))
        except Error as error:
            pipe.fail(request_id, str(error))
        except Unusable as error:
            pipe.fail(request_id, str(error), BAD_REQUEST)
        except ValidationError as error:  # its text would quote the input
            places = ", ".join(".".join(map(str, each["loc"])) for each in error.errors())
            pipe.fail(request_id, f"The request is not valid at: {places}.", BAD_REQUEST)
        except Exception as error:
            log.exception("dsh-neatmem: %s failed", message["method"])
            fault = f"Memory hit a fault of its own ({type(error).__name__}); see stderr."
            pipe.fail(request_id, fault, BAD_REQUEST)

    def _tell(self, trouble: str | None) -> None:
        self._pipe.send(method="trouble", params=trouble)

    async def _ask_model(self, route: distil.Route, system: str, prompt: str, most: int) -> distil.Answer:
        """Borrow the host's model, and its key."""
        request_id = f"w{next(self._ids)}"
        answer = self._asked[request_id] = asyncio.get_running_loop().create_future()
        params = {"provider": route.provider, "model": route.model, "system": system, "prompt": prompt}
        self._pipe.send(id=request_id, method="model", params=params | {"maxTokens": most})
        try:
            return distil.Answer.model_validate(await answer)
        finally:
            del self._asked[request_id]
