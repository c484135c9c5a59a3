"""The way of a setting's models from the hub into memory, and how far they have come."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from fake_server.embed import cache, defaults
from fake_server.embed.fetcher import Fetcher

if TYPE_CHECKING:
    from fake_server.embed.encoder import Encoder, Model

log = logging.getLogger("fake_server")

Readiness = Literal["ready", "loading", "downloading", "absent"]


class Loader:
    """One thread calls `load` whenever `is_due`; any may ask how things stand.

    `wake` is called when a load becomes due.
    """

    def __init__(self, model: str, closing: threading.Event, wake: Callable[[], None]) -> None:
        self._model, self._closing, self._wake = model, closing, wake
        self._fetcher = Fetcher(model, closing, self._fetched)
        self._cross_encoder_fetcher = Fetcher(defaults.CROSS_ENCODER, closing, lambda: None)
        self._folders: list[Path] = []
        self._encoder: Encoder | None = None
        self._changed = threading.Condition()
        self._problem = cache.lacking_libraries() if model else "no model is configured"
        self.can_run = not self._problem
        self._is_loading = self.can_run and bool(cache.prepared(model))
        if self.can_run:
            self._fetcher.start()

    def join(self) -> None:
        self._fetcher.join()
        self._cross_encoder_fetcher.join()

    @property
    def is_due(self) -> bool:
        return self._is_loading

    @property
    def complete_encoder(self) -> "Encoder | None":
        """The encoder, once it has every model of the setting."""
        return self._encoder if len(self._folders) == len(cache.names(self._model)) else None

    @property
    def detail(self) -> str:
        """What keeps search from using all the models, or ""."""
        if self._is_loading:
            return "the model is loading"
        return self._fetcher.state or self._problem

    def readiness(self) -> Readiness:
        # Read before the others: the fetcher asks for a load before it stops fetching.
        is_fetching = self._fetcher.is_fetching
        if self._is_loading:
            return "loading"
        if self.complete_encoder:
            return "ready"
        return "downloading" if is_fetching else "absent"

    def wait(self, timeout: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._is_loading or self._closing.is_set(), timeout)

    def load(self, adopt: Callable[["Encoder"], None]) -> None:
        """Load the models that are on disk, and hand them to `adopt`. If that raises, a load is still due."""
        folders = cache.prepared(self._model)
        encoder = self._open(folders) if folders else None
        if encoder:
            adopt(encoder)
            self._encoder, self._folders, self._problem = encoder, folders, ""
        with self._changed:
            # More may have arrived meanwhile.
            self._is_loading = not set(cache.prepared(self._model)) <= set(folders)
            self._changed.notify_all()

    def _open(self, folders: list[Path]) -> "Encoder | None":
        from fake_server.embed.encoder import DamagedModel, Encoder

        try:
            return Encoder(folders, self._default_cross_encoder)
        except Exception as error:  # Whatever failed, search by words goes on and the status says why.
            self._problem = f"the model failed: {error}"
            log.warning("Memory search is by words only: %s", error)
            # A manifest with sizes has shown already that no file is cut off, so fetching again may not help.
            if isinstance(error, DamagedModel) and "sizes" not in cache.read_manifest(error.folder):
                cache.discard(error.folder)
                self._fetcher.start()
            return None

    def _fetched(self) -> None:
        with self._changed:
            if not set(cache.prepared(self._model)) <= set(self._folders):
                self._is_loading = True
        self._wake()

    def _default_cross_encoder(self) -> list["Model"]:
        """Until it has arrived, reranking does without it."""
        from fake_server.embed.encoder import Model

        if self._model != defaults.DEFAULT_MODEL:
            return []
        self._cross_encoder_fetcher.start()
        return [Model(folder) for folder in cache.prepared(defaults.CROSS_ENCODER)]
