"""What the worker does for each call of the bridge."""

from __future__ import annotations

import inspect
import time
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anyio
from anyio.abc import TaskGroup, TaskStatus

from ..capture.intake import enqueue
from ..config import Settings, load_settings
from ..context import Context, open_context
from ..curation import distil
from ..errors import ConfigError, Error, InputError, LedgerError, NeatMemError
from ..instructions import Instructions
from ..ledger import UserLedger, notes
from ..ledger.conversations import Conversation, mode_of, reads, writes
from ..privacy.redaction import Redaction, without_secrets
from ..privacy.sanitize import query_text
from ..recall import audit
from ..recall.gather import Recall, gather
from ..text.terminal import printable
from ..tools.run import discreet, run_tool
from ..tools.specs import TOOLS, parse_call
from . import requests
from .health import Health, with_remedy
from .pipe import Json, Unusable
from .scheduler import Scheduler

if TYPE_CHECKING:
    from .worker import Worker

_CONVERSATIONS_KEPT = 200
_REPLY_MARGIN_S = 0.02
# A new conversation waits this long for the last one's flush, so that it can recall what was just said.
_CATCH_UP_S = 1.0
_CLOSE_S = 3.0
_TOOL_S = 10
_RERANK_S = 30
_AUDIT_DELAY_S = 0.02


@dataclass
class _Ongoing:
    """What is kept of a conversation in memory alone."""

    briefed_at: str | None = None  # kept here too, since an empty briefing leaves no message
    has_recalled: bool = False
    secrets: set[str] = field(default_factory=set)


class Handlers:
    METHODS = frozenset(
        {
            "ping",
            "instructions",
            "recall",
            "capture",
            "started",
            "closed",
            "tool",
            "command",
            "routes",
            "close",
        }
    )

    def __init__(self, worker: Worker, tasks: TaskGroup) -> None:
        self._worker, self._tasks, self._settings = worker, tasks, worker.settings
        self._health = Health(worker.settings, lambda text: worker.pipe.send(method="trouble", params=text))
        self._instructions = Instructions(worker.home)
        self._opening, self._auditing = anyio.Lock(), anyio.Lock()
        self._opened: tuple[Context, Scheduler] | None = None
        self._ongoing: OrderedDict[str, _Ongoing] = OrderedDict()
        tasks.start_soon(self._open_early)

    async def ping(self, _: object) -> bool:
        return True

    async def instructions(self, _: object) -> Json:
        prompt = self._instructions.prompt()
        return {"text": prompt.text, "warnings": list(prompt.warnings)}

    async def recall(self, params: object) -> Json:
        request = requests.RecallRequest.model_validate(params)
        if not self._health.is_stalled:
            with anyio.move_on_after(request.deadline / 1000 - time.time() - _REPLY_MARGIN_S):
                try:
                    return await self._recall(request)
                except Error as error:
                    self._health.failed("server", error)
                    return {}
            if self._opened:
                self._health.stalled(self._settings.recall_timeout_ms / 1000)
        return {}

    async def capture(self, params: object) -> None:
        request = requests.CaptureRequest.model_validate(params)
        settings = self._settings_of(request.origin)
        if not (settings.enabled and settings.capture_enabled):
            return
        try:
            context, scheduler = await self._open()
            user_ledger = await UserLedger.open(context.ledger, settings.server_name, settings.user_id)
            turn = request.turn()
            redaction = await Redaction.of(
                context.ledger, turn.conversation, self._of(request.session.id).secrets
            )
            is_distilled = distil.route(user_ledger, settings) is not None
            await enqueue(user_ledger, settings, turn, distil=is_distilled, redaction=redaction)
        except Error as error:
            self._health.failed("capture", error)
            raise
        self._health.worked("capture", "ledger")
        scheduler.turn_ended(request.session.id, is_last=not request.is_live)
        with suppress(LedgerError):
            if folder := turn.conversation.folder:
                await context.visit(folder)

    async def started(self, params: object) -> None:
        session = requests.InSession.model_validate(params).session
        (await self._open())[1].finish(lambda other: other != session.id)

    async def closed(self, params: object) -> None:
        session = requests.InSession.model_validate(params).session
        self._ongoing.pop(session.id, None)
        (await self._open())[1].finish(lambda other: other == session.id)

    async def tool(self, params: object) -> str:
        request = requests.ToolRequest.model_validate(params)
        if request.name not in TOOLS or not self._settings.tools_enabled:
            raise InputError("That memory tool is turned off. Go on without it.")
        call = parse_call(request.name, request.arguments)
        conversation, trouble = request.session.conversation, None
        seconds = _RERANK_S if getattr(call, "rerank", False) else _TOOL_S
        if not self._health.is_stalled:
            with anyio.move_on_after(seconds) as waited:
                try:
                    context, scheduler = await self._open()
                    redaction = await Redaction.of(
                        context.ledger, conversation, self._of(conversation.id).secrets
                    )
                    call = await anyio.to_thread.run_sync(discreet, call, redaction, request.asked)
                    answer = await run_tool(context, conversation, call)
                    if call.writes:
                        scheduler.wake()
                    return answer
                except (ConfigError, LedgerError, NeatMemError) as error:
                    trouble = with_remedy(error, self._settings)
            if waited.cancelled_caught:
                self._health.stalled(seconds)
        advice = "Memory is unavailable. Go on without it, and tell the user why:"
        raise Error(f"{advice} {trouble or self._health.trouble}"[: self._settings.tool_result_max_chars])

    async def command(self, params: object) -> Json:
        from ..commands.table import Call, Help, parse, split_line

        request, worker = requests.CommandRequest.model_validate(params), self._worker

        async def context() -> Context:
            return (await self._open())[0]

        call = Call(
            worker.home,
            request.session.conversation.folder or Path.home(),
            lambda: self._settings,
            context,
            worker.origin["record"].get("profile"),
            request.session.id,
            worker.host_version,
        )
        try:
            async with self._auditing:  # so that `why` finds the turn before it
                found, values = parse(split_line(request.line), shell=False)
            if inspect.iscoroutinefunction(found.run):
                result = await found.run(call, **values)
            else:
                result = await anyio.to_thread.run_sync(lambda: found.run(call, **values))
        except Help as asked:
            return {"kind": "success", "text": str(asked)}
        except (Error, OSError) as error:
            return {"kind": "error", "text": printable(str(error))}
        finally:
            if self._opened:
                self._opened[1].wake()
        return {"kind": "error" if result.failed else "success", "text": str(result) or "Nothing to show."}

    async def routes(self, params: object) -> None:
        routes = [list(route) for route in requests.RoutesRequest.model_validate(params).routes]
        user_ledger = (await self._open())[0].user_ledger
        await user_ledger.save_note(notes.HOST_ROUTES, routes)
        await user_ledger.save_note(notes.HOST_VERSION, self._worker.host_version)

    async def close(self, params: object) -> None:
        with anyio.move_on_after(_CLOSE_S):
            async with self._auditing:
                _, scheduler = await self._open()
            if not self._health.is_stalled:
                await scheduler.leave()

    async def _recall(self, request: requests.RecallRequest) -> Json:
        context, scheduler = await self._open()
        conversation, ongoing = request.session.conversation, self._of(request.session.id)
        mode = mode_of(context.user_ledger, conversation.id, conversation.parent)
        if not reads(mode):
            return {}
        if not ongoing.has_recalled:
            ongoing.has_recalled = True
            scheduler.finish(lambda other: other != conversation.id)
            with anyio.move_on_after(min(_CATCH_UP_S, self._settings.recall_timeout_ms / 3000)):
                await scheduler.caught_up()
        wants_briefing = not request.briefed and request.view_start != ongoing.briefed_at
        request.text = without_secrets(request.text, ongoing.secrets)
        recall = await gather(context, request.prompt(wants_briefing))
        ongoing.briefed_at = request.view_start
        self._health.worked("server")
        self._tasks.start_soon(self._audit, context, conversation, recall, writes(mode))
        marks = [each.mark for each in recall.decision.chosen]
        ids = [each.id for each in recall.decision.chosen]
        return {
            "text": recall.decision.text,
            "source": {"ids": ids, "marks": marks, "briefing": wants_briefing},
        }

    async def _audit(
        self, context: Context, conversation: Conversation, recall: Recall, keep_query: bool
    ) -> None:
        async with self._auditing:
            await anyio.sleep(_AUDIT_DELAY_S)  # the host gets the processor first
            try:
                keep_query = keep_query and self._settings.capture_enabled
                await audit.record(context, conversation, recall, keep_query=keep_query)
                self._health.worked("ledger")
            except LedgerError as error:
                self._health.failed("ledger", error)

    def _of(self, session: str) -> _Ongoing:
        ongoing = self._ongoing.setdefault(session, _Ongoing())
        self._ongoing.move_to_end(session)
        if len(self._ongoing) > _CONVERSATIONS_KEPT:
            self._ongoing.popitem(last=False)
        return ongoing

    def _settings_of(self, origin: requests.Origin) -> Settings:
        """A turn left by another host goes to that host's server and user, never to ours."""
        if origin.model_dump() == self._worker.origin:
            return self._settings
        try:
            return load_settings(origin.config, origin.record, origin.env)
        except ConfigError as error:  # said before any worker could check the config
            if origin.record.get("profile") == self._worker.origin["record"].get("profile"):
                return self._settings
            raise Unusable(f"It was said in a profile whose config was invalid: {error}") from error

    async def _ask_model(self, route: distil.Route, system: str, prompt: str, most: int) -> distil.Answer:
        request = {"provider": route.provider, "model": route.model, "system": system, "maxTokens": most}
        return distil.Answer.model_validate(await self._worker.ask("model", prompt=prompt, **request))

    async def _open(self) -> tuple[Context, Scheduler]:
        """Tried again on every call, so that memory returns by itself."""
        if self._opened is None:
            async with self._opening:
                if self._opened is None:
                    opened: Any = await self._tasks.start(self._keep_open)
                    if isinstance(opened, Error):
                        self._health.failed("ledger", opened)
                        raise opened
                    self._health.worked("ledger", "server")
        assert self._opened
        return self._opened

    async def _open_early(self) -> None:
        with suppress(Error):
            await self._open()
        query_text("a password of 1")  # compiles the masking rules before a turn needs them

    async def _keep_open(self, task_status: TaskStatus[Error | None]) -> None:
        try:
            async with open_context(self._worker.home, self._settings) as context:
                self._opened = context, (scheduler := Scheduler(context, self._health, self._ask_model))
                task_status.started(None)
                self._tasks.start_soon(self._health.watch, context, scheduler.wake)
                await scheduler.run()
        except Error as error:
            task_status.started(error)
