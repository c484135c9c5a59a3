"""The store of dsh-nexus: a folder with a file for each record, or one file."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from ..errors import InputError
from ..model.memories import Record, Scope, State, Tombstone
from .bundle import Bundle, Skipped
from .loading import first_problem, load_text, parse_json

_NAME = "nexus_memory"
_VERSION = 1
_TABLES = ("atoms", "rejects", "edges", "recalls", "costs")
_SAMPLE_UNITS = 500

_Rows = Iterable[tuple[str, object]]  # the place of each record, and the record
# nexus writes milliseconds. As those, a smaller number would fall before 1974, so it is in seconds.
_Seconds = Annotated[float, Field(ge=0, lt=1e14), AfterValidator(lambda at: at / 1000 if at >= 1e11 else at)]


class _NexusRow(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _Source(_NexusRow):
    session_id: str | None = None


class _Atom(_NexusRow):
    id: str
    statement: str
    status: Literal["pending", "needs-review", "active", "superseded", "archived"]
    scope: Literal["user", "project", "episode"]
    subject: str = ""
    project_ref: str | None = None
    kind: str | None = None
    slot: str | None = None
    provenance: str | None = None
    confidence: float | None = Field(None, allow_inf_nan=False)
    weight: float | None = Field(None, allow_inf_nan=False)
    pinned: bool = False
    sources: list[_Source] = []
    created_at: _Seconds | None = None
    updated_at: _Seconds | None = None
    review_note: str | None = None
    conflict_with: str | None = None
    superseded_by: str | None = None


class _Reject(_NexusRow):
    source: str
    sample: str
    reason: str | None = None
    at: _Seconds | None = None


_Model = TypeVar("_Model", bound=_NexusRow)


def find_folder(path: Path) -> Path | None:
    """The store's folder, if `path` is it, is above it, or is the one-file copy that the host left behind."""
    places = [path, path / _NAME, path / "storages" / _NAME]
    if path.name == "atoms":
        places.append(path.parent)
    elif path.name == f"{_NAME}.json":
        places.append(path.with_suffix(""))
    # Another plugin uses the same name, with other tables.
    return next((place for place in places if _is_store(place)), None)


def read_folder(folder: Path) -> Bundle:
    damaged: list[Skipped] = []
    bundle = _bundle(_files(folder / "atoms", damaged), _files(folder / "rejects", damaged))
    bundle.skipped += damaged
    return bundle


def parse(path: Path, document: dict[str, Any]) -> Bundle:
    unit, tables = document.get("unit"), document["tables"]
    _check_version(path, unit.get("version") if isinstance(unit, dict) else None)
    if not isinstance(tables, dict) or "atoms" not in tables:
        raise InputError(f"{path}, tables: there is no table of atoms, so this is not a store of dsh-nexus.")

    def rows(table: str) -> _Rows:
        records = tables.get(table, {})
        if not isinstance(records, dict):
            raise InputError(f"{path}, tables.{table}: it must be an object of records.")
        return ((f"tables.{table}.{key}", record) for key, record in records.items())

    return _bundle(rows("atoms"), rows("rejects"))


def _is_store(folder: Path) -> bool:
    return any((folder / table).is_dir() for table in (_TABLES if folder.name == _NAME else ["atoms"]))


def _check_version(path: Path, version: object) -> None:
    if version not in (None, _VERSION):
        raise InputError(f"{path} is not of version {_VERSION}, the only nexus format that import reads.")


def _files(table: Path, damaged: list[Skipped]) -> Iterator[tuple[str, object]]:
    """nexus runs on without a damaged record, so one must not hold up the import of the others."""
    for path in sorted(table.iterdir()) if table.is_dir() else ():
        if path.suffix != ".json" or path.name.startswith("."):
            continue
        place = f"{table.name}/{path.name}"
        try:
            wrapper = parse_json(path, load_text(path))
        except InputError as error:
            damaged.append(Skipped(place, str(error)))
            continue
        wrapper = wrapper if isinstance(wrapper, dict) else {}
        _check_version(path, wrapper.get("version"))
        yield place, wrapper.get("record")


def _bundle(atom_rows: _Rows, reject_rows: _Rows) -> Bundle:
    bundle = Bundle("nexus")
    records: dict[str, Record] = {}
    put_away: dict[str, tuple[str, Record]] = {}
    for place, atom in _valid(_Atom, atom_rows, bundle.skipped):
        if atom.id in records:
            bundle.skipped.append(Skipped(place, "its id is taken"))
            continue
        if not atom.statement.strip():
            bundle.skipped.append(Skipped(place, "it has no text"))
            continue
        records[atom.id] = _record(atom)
        if atom.status == "archived":
            put_away[_sample(atom.statement)] = atom.statement, records[atom.id]
    bundle.records = sorted(records.values(), key=lambda record: record.created_at or 0)
    for place, reject in _valid(_Reject, reject_rows, bundle.skipped):
        # The other entries log what nexus refused to keep, secrets included.
        if reject.source != "user-reject" or not reject.sample.strip():
            bundle.skipped.append(Skipped(place, "a log entry of text that nexus refused"))
            continue
        ban = Tombstone(reject.sample, scope="user", reason=reject.reason, at=reject.at)
        if origin := put_away.get(_sample(reject.sample)):
            ban.text, record = origin
            ban.scope, ban.folder, ban.memory_id = record.scope, record.folder, record.id
        bundle.bans.append(ban)
    return bundle


def _valid(model: type[_Model], rows: _Rows, skipped: list[Skipped]) -> Iterator[tuple[str, _Model]]:
    for place, row in rows:
        try:
            yield place, model.model_validate(row)
        except ValidationError as error:
            skipped.append(
                Skipped(place, first_problem(error) if isinstance(row, dict) else "it is no record")
            )


def _sample(statement: str) -> str:
    """As much as a reject record keeps, in the form that nexus compares."""
    start = statement.encode("utf-16-le", "surrogatepass")[: 2 * _SAMPLE_UNITS].decode("utf-16-le", "ignore")
    return " ".join(start.lower().split())


def _record(atom: _Atom) -> Record:
    folder = None if atom.scope == "user" or atom.project_ref in ("", "unknown") else atom.project_ref
    session = next((source.session_id for source in atom.sources if source.session_id), None)
    scope: Scope = "unowned"
    if atom.scope == "user":
        scope = "user"
    elif atom.scope == "episode" and session:
        scope = "session"
    elif atom.scope == "project" and folder:
        scope = "project"
    details = atom.model_dump(
        include={"kind", "slot", "provenance", "confidence", "weight"}, exclude_none=True
    )
    return Record(
        id=atom.id,
        text=_text(atom.subject.strip(), atom.statement.strip()),
        state=_state(atom),
        scope=scope,
        folder=folder,
        session=session,
        speaker="user" if atom.provenance == "user-declared" else None,
        pinned=atom.pinned,
        created_at=atom.created_at,
        updated_at=atom.updated_at,
        source="nexus",
        note=f"superseded by {atom.superseded_by}" if atom.superseded_by else atom.review_note,
        # On a pending atom the same field marks a suspected duplicate.
        conflict_with=atom.conflict_with if atom.status == "needs-review" else None,
        metadata={f"nexus_{name}": value for name, value in details.items()},
    )


def _state(atom: _Atom) -> State:
    if atom.status in ("pending", "needs-review"):
        return "pending"
    if atom.status == "active":
        return "active"
    if atom.status == "archived" and atom.review_note == "user-deleted":
        return "trashed"
    return "archived"


def _text(subject: str, statement: str) -> str:
    """A subject is often the statement's start. When it is not, the statement may mean nothing without it."""
    if statement.startswith("//") and subject.endswith(("http", "https")):
        return f"{subject}:{statement}"  # nexus's own import cut the line at the colon of a URL
    # The cut that made the subject may have gone through an emoji.
    whole = subject.encode(errors="ignore").decode().rstrip("…")
    if " ".join(whole.lower().split()) in " ".join(statement.lower().split()):
        return statement
    return f"{subject}: {statement}"
