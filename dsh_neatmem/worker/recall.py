"""The bridge's `recall` call: what a turn gets, within its deadline, and the record of it."""

import time
from collections.abc import Awaitable, Callable
from functools import partial

import anyio

from ..capture.talk import typed_text
from ..context import Context
from ..errors import Error, LedgerError
from ..ledger.conversations import mode_of, reads, writes, wrote_throughout
from ..privacy.redaction import split_private, without_secrets
from ..recall import audit
from ..recall.gather import Prompt, Skipped, gather
from ..text.forgetting import without_requests_to_forget
from .pipe import Json
from .requests import RecallRequest
from .runtime import Runtime

_REPLY_MARGIN_S = 0.02  # for the answer to reach the bridge before it stops waiting
# A conversation's first recall may wait for the models and the last flush, but keeps this share for itself.
_SHARE_KEPT_FOR_SEARCH = 1 / 4
_CATCH_UP_S = 1.0  # NeatMem's extraction is a model call, which may take far longer
_AUDIT_DELAY_S = 0.02  # the host gets the processor first


async def recall_for_turn(runtime: Runtime, request: RecallRequest) -> Json:
    """The text to add and its message's `source`, or nothing."""
    health, started = runtime.health, time.monotonic()
    if health.is_stalled:
        return _nothing(runtime, request, "down")
    seconds = request.deadline / 1000 - time.time() - _REPLY_MARGIN_S
    with anyio.move_on_after(seconds):
        try:
            return await _recall(runtime, request, seconds)
        except Error as error:
            health.failed("server", error, waited_s=time.monotonic() - started)
            return _nothing(runtime, request, "down")
    if runtime.is_open:
        health.stalled(runtime.settings.recall_timeout_ms / 1000)
    return _nothing(runtime, request, "late")


async def _recall(runtime: Runtime, request: RecallRequest, seconds: float) -> Json:
    context, conversation = await runtime.context(), request.session.conversation
    if not reads(mode_of(context.user_ledger, conversation.id, conversation.parent)):
        return _nothing(runtime, request, "paused")
    if request.is_new:
        with anyio.move_on_after(seconds * (1 - _SHARE_KEPT_FOR_SEARCH)):
            await _get_ready(runtime, context, conversation.id)

    redaction = await runtime.taught_redaction(request)
    public, _ = split_private(typed_text(request.text, request.skills))
    prompt = Prompt(
        conversation,
        without_secrets(public, redaction.secrets),
        in_view=request.marks,
        oldest_message=request.oldest_message,
        is_first=request.is_first,
        wants_briefing=request.wants_briefing,
        project_notes=request.project_notes,
    )
    recall = await gather(context, prompt)
    runtime.health.worked("server")

    keep_query = _may_keep_query(context, request, public)
    _record_soon(runtime, partial(audit.record, context, conversation, recall, keep_query=keep_query))
    decision = recall.decision
    source = {"ids": decision.ids, "marks": decision.marks, "briefing": request.wants_briefing}
    return {"text": decision.text, "source": source}


async def _get_ready(runtime: Runtime, context: Context, session: str) -> None:
    """So that a first prompt gets what a later one would: a search by meaning, over all that was said."""
    runtime.scheduler.finish(lambda other: other != session)
    if not runtime.has_waited_for_models:
        runtime.has_waited_for_models = True
        await context.client.wait_for_model()
    with anyio.move_on_after(_CATCH_UP_S):
        await runtime.scheduler.caught_up(context)


def _may_keep_query(context: Context, request: RecallRequest, prompt: str) -> bool:
    """The record keeps a prompt only if capture would."""
    if not context.settings.capture_enabled:
        return False
    _, requests_to_forget = without_requests_to_forget(prompt)
    if requests_to_forget:
        return False
    now = time.time()
    sent_at = request.sent_at / 1000 if request.sent_at else now
    return wrote_throughout(context.user_ledger, request.session.conversation, sent_at, now)


def _nothing(runtime: Runtime, request: RecallRequest, cause: Skipped) -> Json:
    """A turn that gets nothing is recorded too, or `why` would show an earlier turn as the latest."""

    async def record() -> None:
        context, conversation = await runtime.context(), request.session.conversation
        mode = mode_of(context.user_ledger, conversation.id, conversation.parent)
        if reads(mode):
            await audit.record_skipped(context, conversation, cause)
        else:
            await audit.record_skipped(context, conversation, "write-only" if writes(mode) else "paused")

    if runtime.is_open:
        _record_soon(runtime, record)
    return {}


def _record_soon(runtime: Runtime, record: Callable[[], Awaitable[None]]) -> None:
    """After the answer, since a write to the ledger may have to wait."""

    async def run() -> None:
        async with runtime.auditing:
            await anyio.sleep(_AUDIT_DELAY_S)
            try:
                await record()
                runtime.health.worked("ledger")
            except LedgerError as error:
                runtime.health.failed("ledger", error)

    runtime.tasks.start_soon(run)
