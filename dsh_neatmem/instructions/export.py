"""All sets in one file, in the envelope that dsh-instruction-memory imports too."""

from datetime import UTC, datetime

from .errors import InstructionFileError
from .model import VERSION
from .storage import StoreReading, encode


def export_name() -> str:
    return f"dsh-instruction-memory-{datetime.now(UTC):%Y%m%d-%H%M%S}Z.json"


def export_text(state: StoreReading) -> str:
    if state.refusal or (state.damaged and not state.store.items):
        raise InstructionFileError(f"Nothing was exported. {state.warnings[0]}")
    data = state.store.to_json()
    data.pop("backupDir", None)  # A path on this machine.
    moment = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    envelope = {"app": "dsh-instruction-memory", "version": VERSION, "exportedAt": moment, "data": data}
    return encode(envelope).decode()
