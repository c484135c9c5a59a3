"""`install` and `uninstall`: choose a server, remember the choice, and wire the bundle into a profile."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from dsh_neatmem import profile as profiles
from dsh_neatmem.errors import InputError
from dsh_neatmem.profile import PACKAGE, PATCH_FILE, ROW_ID, TYPESCRIPT_CLIENT, Json
from dsh_neatmem.setup import patches, wiring

_SERVER_KEYS = {"server": "DSH_NEATMEM_SERVER", "baseUrl": "DSH_NEATMEM_BASE_URL"}


@dataclass(frozen=True)
class Installed:
    record: Json
    reason: str  # why this server, as a clause
    replaced: list[str]  # packages that the profile no longer loads


def install(home: Path, profile: str, server: str | None = None) -> Installed:
    """`server` is "bundled", a URL, or None to choose. Nothing changes when the request is refused."""
    folder = profiles.profile_dir(home, profile)
    # Each of them claims a row, tool, command or file of ours, and DSH 0.1 will not start with two.
    replaced = [name for name in profiles.bundles(home, profile) if name in profiles.PREDECESSORS]
    record, reason = _choose(home, profile, server, TYPESCRIPT_CLIENT in replaced)
    record["python"] = sys.executable
    with _changing(folder):
        stored = {"version": profiles.RECORD_VERSION, "config": record}
        wiring.write_json(profiles.record_path(home, profile), stored)
        wiring.add_bundle(folder, replaced)
    return Installed(record, reason, replaced)


def uninstall(home: Path, profile: str) -> bool:
    """Whether it was installed. The record stays with the data, so a later install finds the same server."""
    if PACKAGE not in profiles.bundles(home, profile):
        return False
    folder = profiles.profile_dir(home, profile)
    with _changing(folder):
        wiring.remove_bundle(folder)
    return True


def require_server_extra(remedy: str = "") -> None:
    import fake_server

    if fake_server.missing_extra():
        raise InputError(
            f"The bundled server needs the `server` extra. Install {PACKAGE} again from the same source "
            f'with [server], as in `uv tool install ".[server]"`{remedy}.'
        )


@contextmanager
def _changing(folder: Path) -> Iterator[None]:
    try:
        for level in *reversed(folder.parents[:2]), folder, folder / PACKAGE:
            level.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(folder / PACKAGE / "install.lock", mode=0o600):
            yield
    except OSError as error:
        raise InputError(f"Cannot change the profile in {folder}: {error}") from error


def _choose(home: Path, profile: str, server: str | None, after_typescript: bool) -> tuple[Json, str]:
    record = profiles.install_record(home, profile)
    written = profiles.written_config(home, profile)
    if after_typescript and not written:
        record |= _typescript_identity(home, profile)
    named_by = [f"{key} in your {PATCH_FILE}" for key in _SERVER_KEYS if key in written]
    named_by += [variable for variable in _SERVER_KEYS.values() if os.environ.get(variable)]

    if server is not None:
        record.pop("baseUrl", None)
        record |= {"server": server} if server == "bundled" else {"server": "external", "baseUrl": server}
        reason = f"{named_by[0]} comes before --server" if named_by else "you asked for it"
    elif named_by:
        return record, f"{named_by[0]} names it"
    elif after_typescript:
        record["server"], reason = "external", f"{TYPESCRIPT_CLIENT} used it"
    elif "server" in record:
        reason = "the last install chose it"
    else:
        record["server"], reason = "bundled", "the profile names no server"
    if record["server"] == "bundled":
        require_server_extra(", or name a NeatMem server with `--server URL`")
    return record, reason


def _typescript_identity(home: Path, profile: str) -> Json:
    """Whose memories the old client's own row pointed at. Some of its releases name a `userId` there."""
    bundle = profiles.profile_dir(home, profile) / "node_modules" / TYPESCRIPT_CLIENT
    config = patches.compose(patches.read_patches(bundle / PATCH_FILE)).get(ROW_ID, {}).get("config") or {}
    keys = ("baseUrl", "userId", "agentId")
    return {key: config[key] for key in keys if config.get(key) and isinstance(config[key], str)}
