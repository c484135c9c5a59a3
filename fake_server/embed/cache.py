"""Where models lie once they are ready to run: beside the hub's cache, so HF_HOME moves them too."""

import hashlib
import json
import os
import re
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from filelock import FileLock

FORMAT = 1
MANIFEST = "model.json"
_LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub", "onnx", "ml_dtypes", "regex")


def lacking_libraries() -> str:
    """Why no model can run here, or ""."""
    if missing := [name for name in _LIBRARIES if find_spec(name) is None]:
        return f"models need {', '.join(missing)}, which this Python does not have"
    return ""


def local_folder(name: str) -> Path | None:
    folder = Path(name).expanduser()
    return folder if name and folder.is_dir() else None


def names(model: str) -> list[str]:
    """The models of a setting: hub ids or folders, with commas between them."""
    if local_folder(model):
        return [model]
    return [name.strip() for name in model.split(",") if name.strip()]


def prepared_folder(name: str) -> Path:
    """A model in a folder gets a new one when its files change."""
    identity = name
    if source := local_folder(name):
        files = sorted(path for pattern in ("*.*", "onnx/*") for path in source.glob(pattern))
        versions = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        identity = repr([source.resolve(), *versions])
    # As huggingface_hub.constants has it; importing that costs more than loading a model.
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    assets = Path(os.environ.get("HF_ASSETS_CACHE") or Path(home, "assets")).expanduser().absolute()
    label = re.sub(r"[^\w.-]", "-", (source or Path(name)).name)[:60]
    digest = hashlib.sha256(identity.encode()).hexdigest()[:10]
    return assets / "dsh-neatmem" / f"v{FORMAT}" / f"{label}-{digest}"


def download_folder(name: str) -> Path:
    """Where a hub model's own files gather until it is prepared."""
    return Path(f"{prepared_folder(name)}.download")


def lock(name: str) -> "FileLock":
    """Held while a model is downloaded or prepared, by whichever process does it."""
    from filelock import FileLock

    folder = prepared_folder(name)
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(f"{folder}.lock")


def read_manifest(folder: Path) -> dict[str, Any]:
    """Empty unless the model was prepared to the end."""
    try:
        manifest = json.loads((folder / MANIFEST).read_text("utf-8"))
    except (OSError, ValueError):
        return {}
    return manifest if isinstance(manifest, dict) else {}


def is_ready(folder: Path) -> bool:
    """Whether it was prepared, and no file has been cut off or lost since."""
    manifest = read_manifest(folder)
    try:
        sizes_hold = all(
            (folder / file).stat().st_size == size for file, size in manifest.get("sizes", {}).items()
        )
    except OSError:
        return False
    return bool(manifest) and sizes_hold


def discard(folder: Path) -> None:
    """Have a damaged model prepared anew."""
    (folder / MANIFEST).unlink(missing_ok=True)


def unprepared(model: str) -> list[str]:
    return [name for name in names(model) if not is_ready(prepared_folder(name))]


def prepared(model: str) -> list[Path]:
    return [folder for folder in map(prepared_folder, names(model)) if is_ready(folder)]


def _failure_file(name: str) -> Path:
    return Path(f"{prepared_folder(name)}.failed")


def note_failure(name: str, reason: str) -> None:
    """Leave word for other processes of why a model could not be had; "" takes it back."""
    if reason:
        _failure_file(name).write_text(reason, "utf-8")
    else:
        _failure_file(name).unlink(missing_ok=True)


def last_failure(name: str) -> str:
    try:
        return _failure_file(name).read_text("utf-8", errors="replace")
    except OSError:
        return ""
