"""What a DSH home says about this plugin, read as the host reads it. Nothing here writes."""

import json
import os
import re
from pathlib import Path
from typing import Any

from ..errors import ConfigError, InputError

PACKAGE = "dsh-neatmem"
ROW_ID = "neatmem-dsh"
PATCH_FILE = "cordis.patch.yml"
RECORD_VERSION = 1
CHAT_PROFILE = "neatmem-chat"

TYPESCRIPT_CLIENT = "@neatmem/dsh-neatmem"
NEXUS = "dsh-nexus"
INSTRUCTION_MEMORY = "dsh-instruction-memory"
# By npm package name; nexus is packaged under its author's scope.
PREDECESSORS = {
    TYPESCRIPT_CLIENT: TYPESCRIPT_CLIENT,
    "@chenqiuyushuang/dsh-nexus": NEXUS,
    NEXUS: NEXUS,
    INSTRUCTION_MEMORY: INSTRUCTION_MEMORY,
}

Json = dict[str, Any]


def dsh_home() -> Path:
    """`$DSH_HOME`, or `~/.dsh` when that is unset or blank."""
    named = os.environ.get("DSH_HOME", "")
    if not named.strip():
        return Path.home() / ".dsh"
    if named == "~" or named.startswith(("~/", "~\\")):
        named = f"{Path.home()}/{named[2:]}"
    return Path(os.path.abspath(named))  # noqa: PTH100 (like the host, follow no symlink)


def profile_dir(home: Path, profile: str) -> Path:
    if profile in ("", ".", "..", "node_modules") or re.search(r"[/\\]", profile):
        raise InputError(f"{profile!r} cannot name a DSH profile. Give a folder name, such as web.")
    return home / "profiles" / profile


def record_path(home: Path, profile: str) -> Path:
    return profile_dir(home, profile) / PACKAGE / "install.json"


def read_json(path: Path) -> Json:
    """The object in a JSON file, or {} when there is no file."""
    try:
        value = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise ConfigError(f"Cannot read {path}: {error}") from error
    if not isinstance(value, dict):
        raise ConfigError(f"{path} must hold a JSON object.")
    return value


def bundles(home: Path, profile: str) -> list[str]:
    """The packages that the profile loads, in order."""
    path = profile_dir(home, profile) / "package.json"
    match read_json(path):
        case {"dsh": {"profile": {"bundles": names}}}:
            if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
                raise ConfigError(f"dsh.profile.bundles in {path} must be a list of package names.")
            return names
        case _:
            return []


def installed_profiles(home: Path) -> list[str]:
    """The profiles that load this plugin, by name, with the one that `chat` makes last."""
    names = [path.parents[1].name for path in home.glob(f"profiles/*/node_modules/{PACKAGE}")]
    loading = (name for name in names if installed_bundle(home, name))
    return sorted(loading, key=lambda name: (name == CHAT_PROFILE, name))


def installed_bundle(home: Path, profile: str) -> Path | None:
    """The folder from which the profile loads this plugin. The bridge is in its `dsh_neatmem/bridge`."""
    folder = profile_dir(home, profile) / "node_modules" / PACKAGE
    return folder if (folder / "package.json").is_file() and PACKAGE in bundles(home, profile) else None


def installed_version(home: Path, profile: str) -> str | None:
    bundle = installed_bundle(home, profile)
    return read_json(bundle / "package.json").get("version") if bundle else None


def install_record(home: Path, profile: str) -> Json:
    """What `install` chose for the profile, in config keys."""
    path = record_path(home, profile)
    if not path.exists():
        return {}
    match read_json(path):
        case {"version": version, "config": dict(config)} if version == RECORD_VERSION:
            return config
        case _:
            raise ConfigError(
                f"{path} is not in a format that this version knows. "
                "Upgrade dsh-neatmem, or delete the file and run `dsh-neatmem install`."
            )


def user_patches(home: Path, profile: str) -> list[Json]:
    """The user's patch entries in the host's order: the profile's, then the whole home's."""
    from .patches import read_patches

    folders = profile_dir(home, profile), home
    return [patch for folder in folders for patch in read_patches(folder / PATCH_FILE)]


def written_config(home: Path, profile: str) -> Json:
    """Like `row_config`, with `!!js` values left as they are written."""
    from .patches import compose

    rows = compose([{"insert": [{"id": ROW_ID, "name": PACKAGE}]}, *user_patches(home, profile)])
    config = rows[ROW_ID].get("config")
    if not isinstance(config, dict | None):
        raise ConfigError(
            f"The config of row {ROW_ID} in profile {profile}'s {PATCH_FILE} must be `key: value` lines."
        )
    return config or {}


def row_config(home: Path, profile: str) -> Json:
    """The config that the host hands to the plugin. Each override replaces it whole."""
    from .patches import evaluate

    return evaluate(written_config(home, profile))


def predecessors(home: Path, profile: str) -> list[str]:
    """Which of the three plugins that this one succeeds the profile still loads."""
    from .patches import compose, read_patches

    modules = profile_dir(home, profile) / "node_modules"
    patches: list[Json] = []
    for name in filter(PREDECESSORS.__contains__, bundles(home, profile)):
        patches += read_patches(modules / name / PATCH_FILE) or [{"insert": [{"id": name, "name": name}]}]
    rows = compose([*patches, *user_patches(home, profile)]).values()
    loaded = [f"{row.get('name')}/" for row in rows if row.get("disabled") is not True]
    found = (old for name, old in PREDECESSORS.items() if any(row.startswith(f"{name}/") for row in loaded))
    return list(dict.fromkeys(found))
