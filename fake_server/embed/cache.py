"""Where models lie once they are ready to run: beside the hub's cache, so HF_HOME moves them too."""

import hashlib
import os
import re
from pathlib import Path

FORMAT = 1
MANIFEST = "model.json"


def names(model: str) -> list[str]:
    """The models of a setting: hub ids or folders, with commas between them."""
    return (
        [model]
        if model and Path(model).expanduser().is_dir()
        else [n.strip() for n in model.split(",") if n.strip()]
    )


def prepared_folder(name: str) -> Path:
    """It is ready once it has its manifest. A model in a folder is prepared anew when its files change."""
    source, identity = Path(name).expanduser(), name
    if source.is_dir():
        files = sorted(path for pattern in ("*.*", "onnx/*") for path in source.glob(pattern))
        identity = repr(
            [source.resolve(), *((f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files)]
        )
    # As huggingface_hub.constants has it; importing that costs more than loading a model.
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    assets = Path(os.environ.get("HF_ASSETS_CACHE") or Path(home, "assets")).expanduser().absolute()
    label = re.sub(r"[^\w.-]", "-", source.name)[:60]
    return (
        assets
        / "dsh-neatmem"
        / f"v{FORMAT}"
        / f"{label}-{hashlib.sha256(identity.encode()).hexdigest()[:10]}"
    )


def unprepared(model: str) -> list[str]:
    return [name for name in names(model) if not (prepared_folder(name) / MANIFEST).exists()]


def prepared(model: str) -> list[Path]:
    return [folder for folder in map(prepared_folder, names(model)) if (folder / MANIFEST).exists()]
