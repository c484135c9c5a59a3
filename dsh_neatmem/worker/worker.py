"""The worker's life: answer each request in a task of its own, and end with the host."""

import asyncio
import itertools
import logging
import os
import threading
import time
from pathlib import Path
from typing import Any

import anyio
from anyio.abc import TaskGroup
from pydantic import ValidationError

from ..config import Settings
from ..errors import Error
from .handlers import Handlers
from .pipe import BAD_REQUEST, Json, Pipe, Unusable

log = logging.getLogger(__name__)
_LAST_WORDS_S = 1.5


class Worker:
    def __init__(
        self, pipe: Pipe, home: Path, settings: Settings, origin: Json, host_version: str | None
    ) -> None:
        self.pipe, self.home, self.settings = pipe, home, settings
        self.origin, self.host_version = origin, host_version
        self._ids = itertools.count(1)
        self._asked: dict[object, asyncio.Future[Any]] = {}

    async def ask(self, method: str, **params: object) -> Any:
        """Call the bridge."""
        request_id = f"w{next(self._ids)}"
        self._asked[request_id] = answer = asyncio.get_running_loop().create_future()
        self.pipe.send(id=request_id, method=method, params=params)
        try:
            return await answer
        finally:
            del self._asked[request_id]

    async def serve(self) -> None:
        inbox: asyncio.Queue[Json | None] = asyncio.Queue()
        threading.Thread(target=self._read, args=(asyncio.get_running_loop(), inbox), daemon=True).start()
        async with anyio.create_task_group() as tasks:
            handlers = Handlers(self, tasks)
            while (message := await inbox.get()) is not None:
                self._dispatch(tasks, handlers, message)
            tasks.cancel_scope.cancel()

    def _read(self, loop: asyncio.AbstractEventLoop, inbox: "asyncio.Queue[Json | None]") -> None:
        try:
            while (message := self.pipe.receive()) is not None:
                loop.call_soon_threadsafe(inbox.put_nowait, message)
            loop.call_soon_threadsafe(inbox.put_nowait, None)
            time.sleep(_LAST_WORDS_S)
        finally:
            os._exit(0)  # the host has gone, and no stuck task may outlive it

    def _dispatch(self, tasks: TaskGroup, handlers: Handlers, message: Json) -> None:
        request_id, method = message.get("id"), message.get("method")
        if isinstance(method, str) and method in handlers.METHODS:
            tasks.start_soon(self._answer, getattr(handlers, method), request_id, message.get("params"))
        elif method is None and isinstance(request_id, str):
            if (answer := self._asked.get(request_id)) and not answer.done():
                answer.set_result(message.get("result"))
        else:
            self.pipe.fail(request_id, "There is no such method.", BAD_REQUEST)

    async def _answer(self, handler: Any, request_id: object, params: object) -> None:
        try:
            self.pipe.send(id=request_id, result=await handler(params))
        except Error as error:
            self.pipe.fail(request_id, str(error))
        except Unusable as error:
            self.pipe.fail(request_id, str(error), BAD_REQUEST)
        except ValidationError as error:  # its text would quote the input
            places = ", ".join(".".join(map(str, each["loc"])) for each in error.errors())
            self.pipe.fail(request_id, f"The request is not valid at: {places}.", BAD_REQUEST)
        except Exception as error:
            log.exception("dsh-neatmem: %s failed", handler.__name__)
            self.pipe.fail(
                request_id,
                f"Memory hit a fault of its own ({type(error).__name__}); see stderr.",
                BAD_REQUEST,
            )
