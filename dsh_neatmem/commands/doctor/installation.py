"""Checks of what is installed and configured. They open no store."""

import platform
import sys
from collections.abc import Iterator
from pathlib import Path

from pydantic.alias_generators import to_camel

from ... import __version__
from ...context import store_path
from ...dsh import profile as profiles
from ...instructions import Instructions
from ..table import Call
from .check import Check, warn_if

_PACKAGE = Path(__file__).parents[2]
_SWITCHES = ("enabled", "recall_enabled", "capture_enabled", "tools_enabled")


def check_installation(call: Call) -> Iterator[Check]:
    python = f"{platform.python_version()} at {sys.executable}"
    yield Check("python", "ok", f"{python}, with dsh-neatmem {__version__}")
    names = [call.profile] if call.profile else profiles.installed_profiles(call.home)
    bundles = {name: profiles.installed_bundle(call.home, name) for name in names}
    if not any(bundles.values()) and not call.session:
        yield Check("plugin", "warn", "in no profile", "Run `dsh-neatmem install --profile web`.")
    for name, bundle in bundles.items():
        if bundle:
            yield from _check_profile(call.home, name, bundle)


def check_configuration(call: Call) -> Iterator[Check]:
    settings = call.settings()
    facts = [f"server {settings.server_name}", f"user {settings.user_id}"]
    facts += [f"{to_camel(key)}: false" for key in _SWITCHES if not getattr(settings, key)]
    yield Check("config", "ok", ", ".join(facts))
    if settings.server == "external" and store_path(call.home).exists():
        remedy = "To move it, run `export` with `server: bundled`, then `import` with this config."
        yield Check("bundled store", "warn", "exists, but this config does not use it", remedy)
    prompt = Instructions(call.home).prompt()
    finding = f"{prompt.used:,} of {prompt.budget:,} characters"
    yield warn_if(prompt.warnings, "instructions", finding, " ".join(prompt.warnings))


def _check_profile(home: Path, name: str, bundle: Path) -> Iterator[Check]:
    version = profiles.installed_version(home, name)
    install = f"Run `dsh-neatmem install --profile {name}`"
    stale = _stale_scripts(bundle / _PACKAGE.name)
    if stale or version != __version__:
        finding = f"{version} in {name}: does not match the Python package ({', '.join(stale) or 'version'})"
        yield Check("plugin", "bad", finding, f"{install}, and restart DSH.")
    else:
        yield Check("plugin", "ok", f"{version} in {name}: bridge, panel and Python match")
    for old in profiles.predecessors(home, name):
        yield Check(
            "predecessor", "warn", f"{old} is still loaded in {name}", f"{install}, which unloads it."
        )


def _stale_scripts(installed_package: Path) -> list[str]:
    stale = []
    for ours in (_PACKAGE / "bridge").glob("*.js"):
        installed = installed_package / "bridge" / ours.name
        if not installed.is_file() or installed.read_bytes() != ours.read_bytes():
            stale.append(ours.name)
    return stale
