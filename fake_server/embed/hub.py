"""Download a model's files from the Hugging Face hub, going on where an earlier run stopped.

`snapshot_download` would do, but it starts anew in each process and waits for a silent hub for ever.
"""

import hashlib
import io
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import Timeout
from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers, disable_progress_bars  # type: ignore[attr-defined]

from fake_server.embed import cache, layout
from fake_server.embed.defaults import REVISIONS
from fake_server.errors import ModelError

# However patient HF_HUB_ETAG_TIMEOUT is about large files, a hub that works answers for a small one by then.
_FIRST_ANSWER_S = 30
_ABSENT = (403, 404)
_LOCK_POLL_S = 0.5

# The library's 10 MB would let a short run on a slow line end with nothing written.
constants.DOWNLOAD_CHUNK_SIZE = 64 * 1024
disable_progress_bars()


@dataclass(frozen=True)
class HubFile:
    model: str
    commit: str
    name: str
    size: int
    etag: str

    @property
    def path(self) -> Path:
        return cache.download_folder(self.model) / self.name

    @property
    def partial(self) -> Path:
        """Named by its version, so that the halves of two versions are never joined."""
        version = hashlib.sha256(self.etag.encode()).hexdigest()[:12]
        return Path(f"{self.path}.{version}.part")

    @property
    def bytes_here(self) -> int:
        return _size(self.path) or _size(self.partial)

    def matches(self, path: Path) -> bool:
        if not path.is_file() or _size(path) != self.size:
            return False
        # The hub gives a large file's SHA-256 as its ETag.
        return not re.fullmatch("[0-9a-f]{64}", self.etag) or layout.sha256(path) == self.etag


def endpoint() -> str:
    """Without a password that it may hold."""
    return re.sub("//[^/]*@", "//", constants.ENDPOINT)


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def _look_up(model: str, revision: str, name: str, timeout: float) -> HubFile:
    found = get_hf_file_metadata(hf_hub_url(model, name, revision=revision), timeout=timeout)
    if found.size is None or found.etag is None:
        raise ModelError("its answer is not a model hub's")
    return HubFile(model, found.commit_hash or revision, name, found.size, found.etag)


def _files_among(config: HubFile, names: list[str]) -> list[HubFile]:
    found = []
    for name in names:
        try:
            found.append(_look_up(config.model, config.commit, name, constants.HF_HUB_ETAG_TIMEOUT))
        except HfHubHTTPError as error:
            if error.response.status_code not in _ABSENT:
                raise
    return found


def list_files(model: str) -> list[HubFile]:
    """The files that preparing `model` needs, all of one commit."""
    timeout = min(constants.HF_HUB_ETAG_TIMEOUT, _FIRST_ANSWER_S)
    config = _look_up(model, REVISIONS.get(model, "main"), layout.CONFIG, timeout)
    files = [config, *_files_among(config, [layout.TOKENIZER, layout.POOLING])]
    download(config, lambda: None)
    for name in layout.weight_files(layout.read_json(config.path)):
        if weights := _files_among(config, [name]):
            return files + weights + _files_among(config, layout.companions(name))
    raise ModelError(layout.NO_WEIGHTS)


def _in_hub_cache(model: str, revision: str, name: str) -> Path | None:
    found = try_to_load_from_cache(model, name, revision=revision)
    return Path(found) if isinstance(found, str) else None


def cached_copy(model: str) -> Path | None:
    """The model's folder in the hub's own cache, if another program has fetched its weights."""
    config = _in_hub_cache(model, REVISIONS.get(model, "main"), layout.CONFIG)
    if config and layout.find_weights(config.parent):
        return config.parent
    return None


class _ReportingFile(io.FileIO):
    def __init__(self, path: Path, on_progress: Callable[[], None]) -> None:
        super().__init__(path, "ab")
        self._on_progress = on_progress

    def write(self, data: Any, /) -> int:
        written = super().write(data)
        self._on_progress()
        return written


def download(file: HubFile, on_progress: Callable[[], None]) -> None:
    """Have `file` at its path. While another process is fetching the model, follow its progress."""
    while True:
        try:
            with cache.lock(file.model).acquire(_LOCK_POLL_S):
                if cache.unprepared(file.model) and not file.matches(file.path):
                    _download(file, on_progress)
                return
        except Timeout:
            on_progress()


def _download(file: HubFile, on_progress: Callable[[], None]) -> None:
    file.path.parent.mkdir(parents=True, exist_ok=True)
    file.path.unlink(missing_ok=True)
    cached = _in_hub_cache(file.model, file.commit, file.name)
    if cached and file.matches(cached):
        shutil.copyfile(cached, file.partial)
    if _size(file.partial) < file.size:
        url, headers = hf_hub_url(file.model, file.name, revision=file.commit), build_hf_headers()
        with _ReportingFile(file.partial, on_progress) as sink:
            http_get(url, sink, resume_size=_size(file.partial), headers=headers, expected_size=file.size)
    if not file.matches(file.partial):
        file.partial.unlink(missing_ok=True)
        raise ModelError(f"{file.name} arrived damaged")
    file.partial.replace(file.path)
