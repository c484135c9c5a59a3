"""The files of a model as its makers publish them, on the hub or in a folder."""

import hashlib
import json
from pathlib import Path
from typing import Any

from fake_server.embed.convert import ENCODERS
from fake_server.errors import ModelError

CONFIG = "config.json"
TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
SAFETENSORS = "model.safetensors"
_GRAPHS = ["onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx"]
NO_WEIGHTS = f"it has neither {' nor '.join(_GRAPHS)}, nor {SAFETENSORS} of type {', '.join(ENCODERS)}"


def read_json(path: Path) -> dict[str, Any]:
    """Empty if there is no such file."""
    if not path.exists():
        return {}
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise ModelError(f"its {path.name} is not JSON: {error}") from error
    if not isinstance(content, dict):
        raise ModelError(f"its {path.name} is not a JSON object")
    return content


def weight_files(config: dict[str, Any]) -> list[str]:
    """Where its weights may be, the best first."""
    return [SAFETENSORS, *_GRAPHS] if config.get("model_type") in ENCODERS else _GRAPHS


def companions(weights: str) -> list[str]:
    """The files in which an ONNX graph may keep its numbers."""
    return [] if weights == SAFETENSORS else [f"{weights}_data", f"{weights}.data"]


def find_weights(folder: Path) -> Path | None:
    candidates = (folder / name for name in weight_files(read_json(folder / CONFIG)))
    return next((path for path in candidates if path.exists()), None)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
