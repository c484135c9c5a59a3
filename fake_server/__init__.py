"""A memory server that speaks the NeatMem protocol, on SQLite, with no language model.

Importing this package is cheap: the web stack and the model load on first use.
"""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING

from fake_server.embed.defaults import DEFAULT_MODEL
from fake_server.errors import ModelError, ServerError

if TYPE_CHECKING:
    from contextlib import AbstractAsyncContextManager
    from os import PathLike

    from starlette.applications import Starlette

__all__ = [
    "DEFAULT_MODEL",
    "ModelError",
    "ServerError",
    "fetch_model",
    "missing_extra",
    "model_problems",
    "open_app",
]

# Search by words needs only these. The models' libraries do not exist for every machine.
_EXTRA_MODULES = ("numpy", "Stemmer")


def missing_extra() -> bool:
    """Whether a library is absent without which the server cannot start."""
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
    """Download what is missing or damaged of `model`, with a progress bar. Raises ModelError."""
    from fake_server.embed import cache

    if not model:
        return
    _require_extra()
    if lack := cache.lacking_libraries():
        raise ModelError(f"Could not use the model {model}: {lack}.")
    from fake_server.embed.prepare import damage

    for folder in filter(damage, cache.prepared(model)):
        cache.discard(folder)
    if missing := cache.unprepared(model):
        from fake_server.embed.provide import provide

        provide(missing)


def model_problems(model: str = DEFAULT_MODEL) -> list[str]:
    """A sentence for each model of the setting that cannot be used. It downloads nothing."""
    from fake_server.embed import cache

    if model and (lack := cache.lacking_libraries()):
        return [f"Could not use the model {model}: {lack}."]
    problems = []
    for name in cache.names(model):
        from fake_server.embed.prepare import damage

        folder = cache.prepared_folder(name)
        if not cache.read_manifest(folder):
            problems.append(cache.last_failure(name) or f"The model {name} has not been fetched yet.")
        elif wrong := damage(folder):
            problems.append(f"The model {name} is damaged: {wrong}.")
    return problems


def _require_extra() -> None:
    if missing_extra():
        raise ServerError("The bundled server needs its libraries: pip install 'dsh-neatmem[server]'")
