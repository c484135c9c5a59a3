"""Put the bundle into a profile, or take it out, as `dsh plugin` would but with no pnpm.

The user's patch files are never written.
"""

import json
import shutil
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from ..files import private_folder, write_private
from .profile import CHAT_PROFILE, PACKAGE, PATCH_FILE, Json, read_json

_SOURCE = Path(__file__).parents[1]
# pnpm prunes what the manifest does not list, so the manifest lists a copy that pnpm can install again.
_COPY = f"{PACKAGE}/bundle"

# What the host writes into a new profile.
_BASE = "@deepseek-ai/dsh-base"
_TEMPLATES = {
    "web": [_BASE, "@deepseek-ai/dsh-web-app"],
    "acp": [_BASE, "@deepseek-ai/dsh-acp-app"],
    "headless": [_BASE, "@deepseek-ai/dsh-headless"],
    "sdk": [_BASE, "@deepseek-ai/dsh-sdk-app"],
    "sdk-minimal": ["@deepseek-ai/dsh-sdk-minimal"],
    CHAT_PROFILE: [_BASE, "@deepseek-ai/dsh-sdk-app"],
}
_NEW_FILES = {
    PATCH_FILE: "# Your overrides for this profile, as a YAML list of patch entries.\n[]\n",
    "pnpm-workspace.yaml": "packages:\n  - .\n\nnodeLinker: hoisted\nautoInstallPeers: false\n",
}


def write_json(path: Path, value: Json) -> None:
    """Replace the file in one step. A symlink, as dotfile managers make, stays one."""
    write_private(path.resolve(), [json.dumps(value, indent=2, ensure_ascii=False), "\n"])


def add_bundle(folder: Path, replacing: Collection[str]) -> None:
    """Make the profile in `folder` load this version, and no longer the packages in `replacing`."""
    for name, text in _NEW_FILES.items():
        if not (folder / name).exists():
            write_private(folder / name, [text])
    manifest = read_json(folder / "package.json") or _new_manifest(folder.name)
    for target in folder / _COPY, folder / "node_modules" / PACKAGE:
        _copy_bundle(target)
    names = _drop(manifest, replacing)
    if PACKAGE not in names:
        names.append(PACKAGE)
    manifest["dependencies"][PACKAGE] = f"file:{_COPY}"
    write_json(folder / "package.json", manifest)


def remove_bundle(folder: Path) -> None:
    manifest = read_json(folder / "package.json")
    _drop(manifest, [PACKAGE])
    write_json(folder / "package.json", manifest)
    for made in folder / "node_modules" / PACKAGE, folder / _COPY, folder / PACKAGE / "python":
        _discard(made)


def _new_manifest(profile: str) -> Json:
    settings: Json = {"bundles": list(_TEMPLATES.get(profile, [_BASE]))}
    if profile != "web" and profile in _TEMPLATES:
        settings["patchReload"] = "startup"  # DSH 0.1 would otherwise watch the patch file
    return {"name": f"dsh-profile-{profile}", "private": True, "dsh": {"profile": settings}}


def _drop(manifest: Json, packages: Collection[str]) -> list[str]:
    """Unlist `packages`, as dependencies too: DSH 0.1 loads every dependency again at its next `plugin`."""
    dependencies = manifest.get("dependencies") or {}
    manifest["dependencies"] = {name: spec for name, spec in dependencies.items() if name not in packages}
    settings = manifest.setdefault("dsh", {}).setdefault("profile", {})
    settings["bundles"] = names = [name for name in settings.get("bundles", []) if name not in packages]
    return names


def _copy_bundle(target: Path) -> None:
    # A wheel carries the two bundle files inside the package; a checkout has them at its root.
    root = _SOURCE / "bundle" if (_SOURCE / "bundle").is_dir() else _SOURCE.parent
    files = {Path(name): root / name for name in ("package.json", PATCH_FILE)}
    files |= {script.relative_to(_SOURCE.parent): script for script in _SOURCE.glob("bridge/*.js")}
    with TemporaryDirectory(dir=private_folder(target.parent), prefix=".") as scratch:
        draft = Path(scratch, PACKAGE)
        (draft / _SOURCE.name / "bridge").mkdir(parents=True)
        draft.chmod(0o700)
        for name, source in files.items():
            shutil.copyfile(source, draft / name)
        _discard(target)
        draft.rename(target)


def _discard(path: Path) -> None:
    """Delete a folder. If it is pnpm's link to a checkout, only the link goes."""
    if path.is_symlink() or path.exists():
        with TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
            path.rename(Path(scratch, path.name))
