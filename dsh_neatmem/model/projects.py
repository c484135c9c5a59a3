"""Which project a folder belongs to, also after the folder has moved or its remote has changed."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from ..files import birth_of
from ..ledger import Ledger, projects
from ..ledger.projects import CheckoutRow
from .git import Repository, find_repository
from .scopes import project_owner


@dataclass(frozen=True)
class Checkout:
    """A repository, or a folder outside git, as it is on disk now."""

    folder: str  # the repository's main folder; "" when the `project` key names the project
    owner: str  # the project of its origin, or else of its path. The ledger may know better.
    origin: str = ""
    birth: str = ""  # "" outside git; see `Repository`
    first_entry: str = ""
    folder_birth: str = ""  # when the folder was made, where the system tells
    is_clone: bool = False
    submodules: tuple[str, ...] = ()  # the owners of those between the folder asked about and this one

    @property
    def is_on_disk(self) -> bool:
        return bool(self.folder) and os.access(self.folder, os.F_OK)


@dataclass(frozen=True)
class Placement:
    """What a visit to a checkout records."""

    row: CheckoutRow
    before: CheckoutRow | None = None  # the same checkout at its last visit
    inherits: bool = False  # whether it had another project then, whose memories follow it


def repository_root(folder: Path) -> Path | None:
    repository = find_repository(folder.resolve())
    return repository.top if repository else None


def find_checkout(folder: Path, name: str = "") -> Checkout:
    """A submodule belongs to the repository around it. `name` is the `project` key, which overrides all."""
    if name:
        return Checkout("", project_owner(name, f"name:{name}"))
    folder = folder.resolve()
    repository = find_repository(folder)
    if repository is None:
        return Checkout(_storable(folder), _folder_owner(folder), folder_birth=birth_of(folder))
    submodules = []
    while outer := repository.superproject():
        submodules.append(_checkout_of(repository).owner)
        repository = outer
    return replace(_checkout_of(repository), submodules=tuple(submodules))


def project_owners(ledger: Ledger, checkout: Checkout) -> tuple[str, ...]:
    """The project's owner, then the other projects whose memories it sees."""
    placement = _place(ledger, checkout)
    owners = [placement.row.owner, *checkout.submodules]
    if placement.before and placement.inherits:
        owners.append(placement.before.owner)
    linked = [other for owner in owners for other in projects.linked_owners(ledger, owner)]
    return tuple(dict.fromkeys(owners + linked))


async def record_checkout(ledger: Ledger, checkout: Checkout) -> None:
    """Note the checkout, so that it is known again after it moves or its remote changes."""
    if not checkout.is_on_disk:
        return
    placement = _place(ledger, checkout)
    row, before = placement.row, placement.before
    if row == before and not projects.is_followed(ledger, row.owner):
        return
    async with ledger.transaction() as db:
        for outdated in filter(None, (before, row)):  # another process may have saved the row meanwhile
            projects.remove_checkout(db, outdated)
        projects.save_checkout(db, row)
        # This remote is still in use, so a clone that left it has become another project.
        projects.stop_following(db, row.owner)
        if before and placement.inherits:
            kind: projects.LinkKind = "followed" if _had_origin(before) else "inherited"
            projects.add_links(db, [(row.owner, before.owner)], kind)


def _checkout_of(repository: Repository) -> Checkout:
    origin = repository.origin()
    if origin:
        owner = project_owner(origin.rpartition("/")[2], f"origin:{origin}")
    else:
        owner = _folder_owner(repository.main)
    return Checkout(
        _storable(repository.main),
        owner,
        _storable(origin),
        repository.birth(),
        repository.first_entry(),
        birth_of(repository.main),
        repository.is_clone(),
    )


def _folder_owner(folder: Path, generation: str = "") -> str:
    return project_owner(folder.name, f"folder:{os.path.normcase(folder)}{generation}")


def _storable(name: Path | str) -> str:
    return str(name).encode(errors="replace").decode()


def _place(ledger: Ledger, checkout: Checkout) -> Placement:
    here = projects.checkout_at(ledger, checkout.folder)
    if here and not checkout.is_on_disk:  # an old conversation's folder
        return Placement(here)
    if here and _keeps_its_project(here, checkout):
        return Placement(_row(checkout, here.owner, here.former_owner), here)

    owner = _new_owner(ledger, checkout)
    before = here if here and _is_continued_in_place(here, checkout) else _moved_from(ledger, checkout)
    if before is None:
        # With no remote to tell, this may be the same work, restored or made a repository anew.
        former_owner = here.owner if here and not checkout.origin else None
        return Placement(_row(checkout, owner, former_owner))
    if before.owner == owner:
        return Placement(_row(checkout, owner, before.former_owner), before)
    inherits = not _has_branched_off(ledger, before, checkout)
    return Placement(_row(checkout, owner, before.owner), before, inherits)


def _row(checkout: Checkout, owner: str, former_owner: str | None) -> CheckoutRow:
    return CheckoutRow(
        folder=checkout.folder,
        owner=owner,
        origin=checkout.origin,
        birth=checkout.birth,
        first_entry=checkout.first_entry,
        folder_birth=checkout.folder_birth,
        former_owner=former_owner,
    )


def _new_owner(ledger: Ledger, checkout: Checkout) -> str:
    """A path names only the first project in it. Later ones must not inherit by having the same name."""
    if checkout.origin or not checkout.is_on_disk:
        return checkout.owner
    if not projects.is_known(ledger, checkout.owner):
        return checkout.owner
    return _folder_owner(Path(checkout.folder), f"\n{checkout.birth} {checkout.folder_birth}")


def _had_origin(row: CheckoutRow) -> bool:
    if row.origin is None:
        return row.owner != _folder_owner(Path(row.folder))
    return bool(row.origin)


def _keeps_its_project(here: CheckoutRow, checkout: Checkout) -> bool:
    if checkout.origin:
        return here.owner == checkout.owner and _is_same_repository(here, checkout)
    if here.origin is None:  # with no origin, format 1 went by the path alone
        return here.owner == checkout.owner
    return not here.origin and _is_continued_in_place(here, checkout)


def _is_continued_in_place(here: CheckoutRow, checkout: Checkout) -> bool:
    if here.birth:
        return _is_same_repository(here, checkout)
    if not checkout.birth:  # outside git, then and now
        return True
    # A folder that has become a repository, unless it was deleted and another took its path.
    if here.folder_birth and checkout.folder_birth:
        return here.folder_birth == checkout.folder_birth
    return not checkout.is_clone


def _is_same_repository(row: CheckoutRow, checkout: Checkout) -> bool:
    if row.first_entry and row.first_entry == checkout.first_entry:
        return True
    return row.birth == checkout.birth


def _moved_from(ledger: Ledger, checkout: Checkout) -> CheckoutRow | None:
    """Where this checkout was before. If it is still there too, this one is a copy."""
    for row in projects.checkouts(ledger):
        if not _is_identical(row, checkout):
            continue
        if row.folder == checkout.folder or not _is_identical(row, find_checkout(Path(row.folder))):
            return row
    return None


def _is_identical(row: CheckoutRow, checkout: Checkout) -> bool:
    if row.birth:
        return row.birth != "unknown" and _is_same_repository(row, checkout)
    return bool(row.folder_birth) and row.folder_birth == checkout.folder_birth


def _has_branched_off(ledger: Ledger, before: CheckoutRow, checkout: Checkout) -> bool:
    """Whether a change of remote went from one project to another, rather than renaming a project."""
    if not _had_origin(before):
        return False
    for row in projects.checkouts(ledger):
        if row.folder == before.folder or row.owner not in (before.owner, checkout.owner):
            continue
        other = find_checkout(Path(row.folder))
        if other.folder != row.folder or other.owner != row.owner:
            continue
        if row.owner == before.owner:  # another clone still has the old remote
            return True
        if row.former_owner != before.owner:  # the new remote was a project of its own already
            return True
    return False
