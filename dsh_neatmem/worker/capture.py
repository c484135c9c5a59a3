"""The bridge's `capture` call: a turn from the spool goes into the outbox, and delivery is woken."""

from contextlib import suppress
from dataclasses import replace

from ..capture.intake import enqueue
from ..capture.wire import HostOrigin, SpooledTurn
from ..config import Settings
from ..curation import distil
from ..errors import ConfigError, Error, LedgerError
from ..history import records
from ..ledger import UserLedger
from ..recall import audit
from .pipe import Unusable
from .runtime import HostInfo, Runtime


async def capture_turn(runtime: Runtime, spooled: SpooledTurn) -> None:
    settings = _settings_of(spooled.origin, runtime.host)
    if not (settings.enabled and settings.capture_enabled):
        return
    turn = spooled.turn()
    try:
        ours = await runtime.context()
        user_ledger = await UserLedger.open(ours.ledger, settings.server_name, settings.user_id)
        await runtime.recalls_recorded()  # a turn may take back the prompt of its own recall
        prepared = await enqueue(
            user_ledger,
            settings,
            turn,
            distil=distil.route(user_ledger, settings) is not None,
            redaction=await runtime.redaction(turn.conversation),
        )
    except Error as error:
        runtime.health.failed("capture", error)
        raise
    runtime.health.worked("capture", "ledger")
    if not turn.messages:
        return

    # The turn is safe, and the bridge would only send a copy, so nothing below may fail the call.
    context = replace(ours, settings=settings, user_ledger=user_ledger)
    with suppress(LedgerError):
        if prepared and prepared.is_kept:
            await records.note_turn(context, prepared)
            if prepared.work.commands:  # one that worked may now wait to be written to the server
                runtime.scheduler.wake()
        if prepared and spooled.missed_recall and settings.recall_enabled:
            await audit.record_skipped(context, turn.conversation, "down")
        if turn.conversation.folder:
            await context.visit(turn.conversation.folder)
    runtime.scheduler.turn_queued(turn.conversation.id, is_last=not spooled.is_live)


def _settings_of(origin: HostOrigin, host: HostInfo) -> Settings:
    """A turn left by another host goes to that host's server and user, never to ours."""
    if origin.model_dump() == host.origin:
        return host.settings
    try:
        return origin.settings()
    except ConfigError as error:  # it was said before any worker could check the config
        if origin.record.get("profile") == host.profile:
            return host.settings
        raise Unusable(f"It was said in a profile whose config was invalid: {error}") from error
