"""Have the models of a setting ready to run: download what is missing, prepare it, and mend what is damaged.

`python -m fake_server.embed.provide download|prepare NAME…` does one step for a running server.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

from fake_server.embed import cache, hub
from fake_server.embed.encoder import reason_of
from fake_server.embed.prepare import prepare
from fake_server.errors import ModelError

_OTHER_WAYS = (
    "To use a mirror, set HF_ENDPOINT, for example to https://hf-mirror.com. "
    "To use a copy that you already have, set embeddingModel to its folder."
)


@contextmanager
def _noting_failure(name: str, *, from_hub: bool) -> Iterator[None]:
    """One model's failure is noted, and does not stop the others."""
    try:
        yield
    except Exception as error:  # The hub, ONNX Runtime and tokenizers share no narrower base.
        reason = reason_of(error).rstrip(".")
        if from_hub:
            cache.note_failure(
                name, f"Could not get the model {name} from {hub.endpoint()}: {reason}. {_OTHER_WAYS}"
            )
        else:
            cache.note_failure(name, f"Could not get the model {name}: {reason}.")


def _is_path(name: str) -> bool:
    return bool(cache.local_folder(name)) or Path(name).is_absolute() or name.startswith((".", "~"))


def download(names: list[str], on_progress: Callable[[int, int], None] = lambda done, total: None) -> None:
    """`on_progress` gets bytes, of all the models together."""
    listed: dict[str, list[hub.HubFile]] = {}
    for name in names:
        cache.prepared_folder(name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        cache.note_failure(name, "")
        if not _is_path(name):
            with _noting_failure(name, from_hub=True):
                listed[name] = hub.list_files(name)
    everything = [file for files in listed.values() for file in files]

    def report() -> None:
        on_progress(sum(file.bytes_here for file in everything), sum(file.size for file in everything))

    for name, files in listed.items():
        with _noting_failure(name, from_hub=True):
            for file in files:
                hub.download(file, report)
                report()


def _source(name: str) -> Path | None:
    """The folder of the model's own files, unless they could not be had."""
    if _is_path(name):
        if folder := cache.local_folder(name):
            return folder
        raise ModelError("there is no such folder")
    if cache.last_failure(name):
        return hub.cached_copy(name)
    return cache.download_folder(name)


def prepare_downloaded(names: list[str]) -> None:
    for name in names:
        with _noting_failure(name, from_hub=False):
            if source := _source(name):
                prepare(name, source)
                cache.note_failure(name, "")


def provide(names: list[str]) -> None:
    """Both steps, with one progress bar. Raises ModelError, after doing all that could be done."""
    console = Console(stderr=True, highlight=False, markup=False)
    if all(map(_is_path, names)):
        download(names)
    else:
        console.print(f"Downloading the search models from {hub.endpoint()}", soft_wrap=True)
        columns = TextColumn("Models"), BarColumn(), DownloadColumn(), TimeRemainingColumn()
        with Progress(*columns, console=console) as bar:
            task = bar.add_task("", total=None, visible=False)
            download(names, lambda done, total: bar.update(task, completed=done, total=total, visible=True))
    prepare_downloaded(names)
    if failures := [cache.last_failure(name) for name in names if cache.unprepared(name)]:
        raise ModelError("\n".join(failures))


if __name__ == "__main__":
    step, *models = sys.argv[1:]
    with suppress(KeyboardInterrupt):
        {"download": download, "prepare": prepare_downloaded}[step](models)
