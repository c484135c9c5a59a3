"""A memory server that speaks the NeatMem protocol, on SQLite, with no language model.

Importing this package is cheap: the web stack and the model load on first use.
"""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING

from fake_server.errors import ModelError, ServerError

if TYPE_CHECKING:
    from contextlib import AbstractAsyncContextManager
    from os import PathLike

    from starlette.applications import Starlette

__all__ = ["DEFAULT_MODEL", "ModelError", "ServerError", "fetch_model", "missing_extra", "open_app"]

DEFAULT_MODEL = ",".join(
    [
        "ibm-granite/granite-embedding-97m-multilingual-r2",  # Chinese, English and other languages
        "Xenova/all-MiniLM-L6-v2",  # better at English that shares no words with the query
        "cross-encoder/ms-marco-MiniLM-L6-v2",  # only for `rerank: true`
    ]
)
_EXTRA_MODULES = (
    "numpy",
    "onnxruntime",
    "tokenizers",
    "huggingface_hub",
    "onnx",
    "ml_dtypes",
    "regex",
    "Stemmer",
)


def missing_extra() -> bool:
    """Whether a library of the `server` extra is absent."""
    return any(find_spec(name) is None for name in _EXTRA_MODULES)


def open_app(
    data_dir: str | PathLike[str], *, model: str = DEFAULT_MODEL, faults: bool = False
) -> AbstractAsyncContextManager[Starlette]:
    """The ASGI app on `data_dir/server.sqlite`.

    `model` is hub ids or folders with commas between them, or "" for words only.
    """
    _require_extra()
    from fake_server.api.app import running_app

    return running_app(data_dir, model, faults)


def fetch_model(model: str = DEFAULT_MODEL) -> None:
    """Download `model` to the hub cache, with a progress bar, unless it is there. Raises ModelError."""
    from fake_server.embed import cache

    if missing := cache.unprepared(model):
        _require_extra()
        from fake_server.embed.prepare import prepare

        prepare(missing)


def _require_extra() -> None:
    if missing_extra():
        raise ServerError("The bundled server needs its libraries: pip install 'dsh-neatmem[server]'")
