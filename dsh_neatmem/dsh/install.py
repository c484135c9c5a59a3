"""`install` and `uninstall`: choose a server, remember the choice, and wire the bundle into a profile."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

import fake_server

from ..config import Settings, load_settings
from ..context import embedding_model
from ..errors import ConfigError, InputError
from ..files import private_folder
from . import patches, wiring
from . import profile as profiles
from .profile import PACKAGE, PATCH_FILE, ROW_ID, TYPESCRIPT_CLIENT, Json

_DESKTOP_PROFILE = "desktop"
_SERVER_KEYS = {"server": "DSH_NEATMEM_SERVER", "baseUrl": "DSH_NEATMEM_BASE_URL"}


@dataclass(frozen=True)
class Installed:
    settings: Settings  # as the host will have them, but for `!!js` values that only it can run
    server: str  # safe to print
    reason: str  # why this server, as a clause
    replaced: list[str]  # packages that the profile no longer loads


def install(home: Path, profile: str, server: str | None = None) -> Installed:
    """`server` is "bundled", a URL, or None to choose. Nothing changes when the request is refused."""
    _require_desktop_started(home, profile)
    # Each of them claims a row, tool, command or file of ours, and DSH 0.1 will not start with two.
    replaced = [name for name in profiles.bundles(home, profile) if name in profiles.PREDECESSORS]
    written = profiles.written_config(home, profile)
    record = profiles.install_record(home, profile) | {"python": sys.executable}
    if TYPESCRIPT_CLIENT in replaced:
        record |= {"server": "external"} | ({} if written else _typescript_identity(home, profile))
    record, reason = _choose(record, written, server, TYPESCRIPT_CLIENT in replaced)
    known = _known_values(written)
    unknown_url = written.get("baseUrl") is not None and "baseUrl" not in known
    settings = load_settings({"server": "external"} | known if unknown_url else known, record)
    if settings.server == "bundled":
        require_server_extra(", or name a NeatMem server with `--server URL`")
    folder = profiles.profile_dir(home, profile)
    with _changing(folder):
        stored = {"version": profiles.RECORD_VERSION, "config": record}
        wiring.write_json(profiles.record_path(home, profile), stored)
        wiring.add_bundle(folder, replaced)
    return Installed(settings, "external" if unknown_url else settings.server_name, reason, replaced)


def uninstall(home: Path, profile: str) -> bool:
    """Whether it was installed. The record stays with the data, so a later install finds the same server."""
    if PACKAGE not in profiles.bundles(home, profile):
        return False
    folder = profiles.profile_dir(home, profile)
    with _changing(folder):
        wiring.remove_bundle(folder)
    return True


def _require_desktop_started(home: Path, profile: str) -> None:
    """Only the app knows what its profile must load, and it leaves alone one that is there already."""
    if profile.lower() != _DESKTOP_PROFILE:
        return
    if profile != _DESKTOP_PROFILE:
        raise InputError(f"The desktop app's profile is called {_DESKTOP_PROFILE}, in lower case.")
    if not (profiles.profile_dir(home, profile) / "package.json").exists():
        raise InputError(
            "The desktop app has not made its profile yet. Start it once, quit it, and run this again."
        )


def require_server_extra(alternative: str = "") -> None:
    if fake_server.missing_extra():
        raise InputError(
            f"The bundled server needs the `server` extra. Install {PACKAGE}[server] from the same source, "
            f'as with `uv tool install ".[server]"` in its folder{alternative}.'
        )


def fetch_model(settings: Settings) -> str:
    """Download the bundled server's model now, where progress can be shown. Returns a warning, or ""."""
    try:
        if settings.server == "bundled":
            fake_server.fetch_model(embedding_model(settings))
    except fake_server.ServerError as error:
        return f"{error}\nUntil the model can be downloaded, search is by words alone."
    return ""


@contextmanager
def _changing(folder: Path) -> Iterator[None]:
    try:
        for level in folder.parents[1], folder.parent, folder, folder / PACKAGE:
            private_folder(level)
        with FileLock(folder / PACKAGE / "install.lock", mode=0o600):
            yield
    except OSError as error:
        raise InputError(f"Cannot change the profile in {folder}: {error}") from error


def _choose(record: Json, written: Json, server: str | None, after_typescript: bool) -> tuple[Json, str]:
    named_by = [f"{key} in your {PATCH_FILE}" for key in _SERVER_KEYS if written.get(key) is not None]
    named_by += [variable for variable in _SERVER_KEYS.values() if os.environ.get(variable)]
    if server is not None:
        others = {key: value for key, value in record.items() if key not in _SERVER_KEYS}
        reason = f"{named_by[0]} outranks --server" if named_by else "you asked for it"
        return others | _server_keys(server), reason
    if named_by:
        return record, f"{named_by[0]} names it"
    if "server" in record:
        return record, f"{TYPESCRIPT_CLIENT} used it" if after_typescript else "the last install chose it"
    return record | {"server": "bundled"}, "the profile names no server"


def _server_keys(server: str) -> Json:
    if server.lower() == "bundled":
        return {"server": "bundled"}
    try:
        return {"server": "external", "baseUrl": load_settings({"baseUrl": server}, env={}).base_url}
    except ConfigError:
        raise InputError("--server must be `bundled`, or an http:// or https:// URL.") from None


def _known_values(written: Json) -> Json:
    known: Json = {}
    for key, value in written.items():
        with suppress(ConfigError):
            known |= patches.evaluate({key: value})
    return known


def _typescript_identity(home: Path, profile: str) -> Json:
    """Whose memories the old client's own row pointed at. Some of its releases name a `userId` there."""
    bundle = profiles.profile_dir(home, profile) / "node_modules" / TYPESCRIPT_CLIENT
    layers = [*patches.read_patches(bundle / PATCH_FILE), *profiles.user_patches(home, profile)]
    config = patches.compose(layers).get(ROW_ID, {}).get("config") or {}
    keys = ("baseUrl", "userId", "agentId")
    return {key: config[key] for key in keys if config.get(key) and isinstance(config[key], str)}
