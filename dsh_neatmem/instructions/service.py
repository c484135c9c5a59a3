"""Every operation on standing instructions. The commands and the panel are faces on this class."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict, Unpack

from ..errors import InputError
from ..files import write_private
from . import edits, export, view
from .document import Unreadable
from .errors import StaleWrite, WouldLoseData
from .merge import MergeReport, Replace, merge
from .model import (
    MAX_BUDGET,
    MAX_MUTE_MS,
    MIN_BUDGET,
    Instruction,
    InstructionStore,
    Item,
    Member,
    UserProfile,
    now_ms,
)
from .parse import parse
from .render import InstructionText
from .storage import StoreFile, StoreReading, describe_problems, read_file

Base = str | Collection[str] | None


class ProfileFields(TypedDict, total=False):
    """A field that is absent or None stays as it is. A profile's `title` is its name."""

    title: str | None
    enabled: bool | None
    set_id: str | None


class InstructionFields(ProfileFields, total=False):
    """A new `when` without a `mode` means `auto`, and an emptied one `always`."""

    when: str | None
    mode: str | None
    priority: int | str | None
    tags: Sequence[str] | str | None


@dataclass(frozen=True)
class Saved:
    snapshot: dict[str, Any]
    ids: tuple[str, ...] = ()
    """The entries, profiles or set that the operation made or named."""
    notes: tuple[str, ...] = ()
    """What the user should know about this save, beyond the snapshot's warnings."""


def _read_tags(typed: Sequence[str] | str) -> list[str]:
    holder = Instruction()
    holder.assign("tags", typed)
    return holder.tags


class Instructions:
    """The standing instructions of one DSH home. Safe to share between threads and processes.

    An item is an entry or a profile. Items and sets are named by id or by title. Each change takes
    a `base`: with the snapshot's `revision`, it raises StaleWrite if anything changed since; with
    the `revision` of each item or set that it names, only if one of those did. Changes wait for the lock,
    so async code runs them in a thread.
    """

    def __init__(self, home: Path, *, lock_wait_seconds: float = 10) -> None:
        self.path = home / "instruction-memory" / "memory.json"
        self._file = StoreFile(self.path, lock_wait_seconds)

    def prompt(self) -> InstructionText:
        """What the model gets now. Never raises, and never waits for a writer."""
        return view.prompt(self._file.load(), now_ms())

    def snapshot(self) -> dict[str, Any]:
        """Everything that a page shows, ready for JSON. Entries come in the order of the prompt."""
        return self._snapshot(self._file.load())

    def add(
        self, content: str, *, insist: bool = False, base: Base = None, **fields: Unpack[InstructionFields]
    ) -> Saved:
        return self._change(lambda store: edits.add(store, Instruction, content, fields, insist), base)

    def add_profile(
        self, content: str, *, insist: bool = False, base: Base = None, **fields: Unpack[ProfileFields]
    ) -> Saved:
        return self._change(lambda store: edits.add(store, UserProfile, content, fields, insist), base)

    def edit(
        self,
        item: str,
        content: str | None = None,
        *,
        insist: bool = False,
        base: Base = None,
        **fields: Unpack[InstructionFields],
    ) -> Saved:
        given = {**fields, "content": content}
        return self._each([item], lambda store, found: edits.revise(store, found, given, insist), base)

    def remove(self, *items: str, base: Base = None) -> Saved:
        return self._each(items, lambda store, item: store.members(type(item)).remove(item), base)

    def enable(self, *items: str, enabled: bool = True, base: Base = None) -> Saved:
        return self.batch(items, enabled=enabled, base=base)

    def batch(
        self,
        items: Sequence[str],
        *,
        enabled: bool | None = None,
        priority: int | str | None = None,
        set_id: str | None = None,
        add_tags: Sequence[str] | str = (),
        remove_tags: Sequence[str] | str = (),
        insist: bool = False,
        base: Base = None,
    ) -> Saved:
        """Change several items in one save, or none of them. Their dates are kept."""
        added, removed = _read_tags(add_tags), _read_tags(remove_tags)

        def change(store: InstructionStore, item: Item) -> None:
            fields: dict[str, Any] = {"enabled": enabled, "priority": priority, "set_id": set_id}
            if added or removed:
                fields["tags"] = [tag for tag in [*getattr(item, "tags", []), *added] if tag not in removed]
            edits.revise(store, item, fields, insist)

        return self._each(items, change, base)

    def create_set(self, name: str, *, base: Base = None) -> Saved:
        return self._change(lambda store: edits.create_set(store, name), base)

    def copy_set(self, source: str, name: str, *, base: Base = None) -> Saved:
        return self._change(lambda store: edits.create_set(store, name, edits.pick_set(store, source)), base)

    def rename_set(self, target: str, name: str, *, base: Base = None) -> Saved:
        return self._change(lambda store: edits.name_set(store, edits.pick_set(store, target), name), base)

    def delete_set(self, target: str, *, with_items: bool = False, base: Base = None) -> Saved:
        """Delete a set that is not in use. Unless `with_items`, it must be empty."""

        def change(state: StoreReading, store: InstructionStore) -> None:
            doomed = edits.pick_set(store, target)
            self._check_base(state, base, [doomed])
            edits.delete_set(store, doomed, with_items)

        state, _, notes = self._file.update(change)
        return Saved(self._snapshot(state), (), notes)

    def use_set(self, target: str, *, base: Base = None) -> Saved:
        return self._change(
            lambda store: store.assign("active_set_id", edits.pick_set(store, target).id), base
        )

    def mute(self, seconds: float, *, base: Base = None) -> Saved:
        """Send nothing for that long. 0 ends a mute."""
        if not isinstance(seconds, int | float) or not 0 <= seconds * 1000 <= MAX_MUTE_MS:
            raise InputError("A mute lasts at most 7 days. For longer, switch the instructions off.")
        until = now_ms() + round(seconds * 1000) if seconds else 0
        return self._change(lambda store: store.assign("muted_until", until), base)

    def switch(self, on: bool, *, base: Base = None) -> Saved:
        """Set the master switch, which also ends a mute."""

        def change(store: InstructionStore) -> None:
            store.assign("enabled", on)
            store.assign("muted_until", 0)

        return self._change(change, base)

    def set_budget(self, characters: int | str, *, base: Base = None) -> Saved:
        def change(store: InstructionStore) -> None:
            store.assign("budget", characters)
            if not MIN_BUDGET <= store.budget <= MAX_BUDGET:
                raise InputError(
                    f"The budget is {MIN_BUDGET:,} to {MAX_BUDGET:,} characters, not {store.budget:,}."
                )

        return self._change(change, base)

    def import_path(
        self,
        path: Path,
        *,
        into: str | None = None,
        replace: Replace = False,
        insist: bool = False,
        base: Base = None,
    ) -> tuple[Saved, MergeReport]:
        try:
            data = read_file(path)
        except OSError as error:
            raise InputError(f"{path} cannot be read ({error.strerror}).") from error
        if data is None:
            raise InputError(f"There is no file {path}.")
        return self.import_text(data, name=path.name, into=into, replace=replace, insist=insist, base=base)

    def import_text(
        self,
        text: str | bytes,
        *,
        name: str = "the file",
        into: str | None = None,
        replace: Replace = False,
        insist: bool = False,
        base: Base = None,
    ) -> tuple[Saved, MergeReport]:
        """Merge an export or a store in one save.

        With `replace`, its version of a known id wins. A file without sets goes `into` that set.
        """
        try:
            source = parse(text.encode(errors="surrogatepass") if isinstance(text, str) else text)
        except Unreadable as error:
            raise InputError(f"Nothing was imported: {name} {error}.") from None

        def change(state: StoreReading, store: InstructionStore) -> MergeReport:
            self._check_base(state, base)
            return merge(store, source, into=into, replace=replace, insist=insist)

        state, report, notes = self._file.update(change)
        report.notes += describe_problems(source, name)
        return Saved(self._snapshot(state), (*report.added, *report.replaced), notes), report

    def export_name(self) -> str:
        return export.export_name()

    def export_text(self) -> str:
        """All sets, as dsh-instruction-memory would export them."""
        return export.export_text(self._file.load())

    def export_path(self, path: Path, *, overwrite: bool = False) -> Path:
        """Write the export to a file, or under `export_name()` in a folder. Returns the file."""
        try:
            path = path / self.export_name() if path.is_dir() else path
            if path.resolve() in (self.path.resolve(), self._file.backup.resolve()):
                raise InputError(f"{path} is the store itself. Export to another file.")
            if path.exists() and not path.is_file():
                raise InputError(f"{path} is not a regular file.")
            if path.exists() and not overwrite:
                raise WouldLoseData(f"{path} already exists.")
            write_private(path, [self.export_text()])
        except OSError as error:
            raise InputError(f"{path} cannot be written ({error.strerror}).") from error
        return path

    def _snapshot(self, state: StoreReading) -> dict[str, Any]:
        return view.snapshot(state, now_ms(), self.path)

    def _check_base(self, state: StoreReading, base: Base, named: Sequence[Member] = ()) -> None:
        if base is None:
            return
        seen = {base} if isinstance(base, str) else set(base)
        if state.revision in seen:
            return
        if named and all(state.store.revision_of(member) in seen for member in named):
            return
        raise StaleWrite(self._snapshot(state))

    def _change(self, apply: Callable[[InstructionStore], str | None], base: Base) -> Saved:
        def change(state: StoreReading, store: InstructionStore) -> str | None:
            self._check_base(state, base)
            return apply(store)

        state, made, notes = self._file.update(change)
        return Saved(self._snapshot(state), (made,) if made else (), notes)

    def _each(
        self, references: Sequence[str], apply: Callable[[InstructionStore, Item], None], base: Base
    ) -> Saved:
        def change(state: StoreReading, store: InstructionStore) -> tuple[str, ...]:
            try:
                items = store.items
                picked = [edits.pick(items, each, "instruction", store.active_set_id) for each in references]
            except InputError:
                self._check_base(state, base)  # It was removed in the meantime.
                raise
            self._check_base(state, base, picked)
            distinct = {item.id: item for item in picked}
            for item in distinct.values():
                apply(store, item)
            return tuple(distinct)

        state, ids, notes = self._file.update(change)
        return Saved(self._snapshot(state), ids, notes)
