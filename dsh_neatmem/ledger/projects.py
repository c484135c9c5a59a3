"""The checkouts and projects that were visited, and which projects see each other's memories.

A link has one of three kinds:
- `followed`: the repository's remote changed. It ends if the old remote turns out to be still in use.
- `inherited`: the project was the other one before it moved or gained a remote.
- `joined`: the user's choice, stored in both directions.
"""

import sqlite3
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Literal

from .database import Ledger

LinkKind = Literal["followed", "inherited", "joined"]
_CHECKOUTS = "SELECT folder, owner, origin, birth, first_entry, folder_birth, former_owner FROM checkouts"


@dataclass(frozen=True)
class CheckoutRow:
    """A folder as it was at the last visit. `model.projects.Checkout` explains the fields."""

    folder: str
    owner: str
    origin: str | None  # None in a row from format 1
    birth: str
    first_entry: str
    folder_birth: str
    former_owner: str | None


@dataclass(frozen=True)
class ProjectRow:
    owner: str
    origin: str
    folder: str  # where it was last visited


def checkout_at(ledger: Ledger, folder: str) -> CheckoutRow | None:
    rows = ledger.rows(f"{_CHECKOUTS} WHERE folder = ? AND NOT is_displaced", folder)
    return CheckoutRow(**rows[0]) if rows else None


def checkouts(ledger: Ledger) -> list[CheckoutRow]:
    """Also those whose folder another checkout has taken since."""
    return [CheckoutRow(**row) for row in ledger.rows(f"{_CHECKOUTS} ORDER BY rowid DESC")]


def save_checkout(db: sqlite3.Connection, checkout: CheckoutRow) -> None:
    db.execute("UPDATE checkouts SET is_displaced = TRUE WHERE folder = ?", (checkout.folder,))
    db.execute(
        "INSERT INTO checkouts (folder, owner, origin, birth, first_entry, folder_birth, former_owner)"
        " VALUES (:folder, :owner, :origin, :birth, :first_entry, :folder_birth, :former_owner)",
        asdict(checkout),
    )
    db.execute(
        "REPLACE INTO projects (owner, origin, folder) VALUES (:owner, :origin, :folder)", asdict(checkout)
    )


def remove_checkout(db: sqlite3.Connection, checkout: CheckoutRow) -> None:
    db.execute(
        "DELETE FROM checkouts WHERE folder = :folder AND birth = :birth AND folder_birth = :folder_birth",
        asdict(checkout),
    )


def known_projects(ledger: Ledger) -> list[ProjectRow]:
    return [ProjectRow(**row) for row in ledger.rows("SELECT owner, origin, folder FROM projects")]


def is_known(ledger: Ledger, owner: str) -> bool:
    return ledger.value("SELECT 1 FROM projects WHERE owner = ?", owner) is not None


def linked_owners(ledger: Ledger, owner: str) -> list[str]:
    """The other projects whose memories this one sees, also through a third."""
    rows = ledger.rows("SELECT earlier FROM earlier_owners WHERE owner = ? ORDER BY earlier", owner)
    return [row["earlier"] for row in rows]


def links(ledger: Ledger) -> list[tuple[str, str]]:
    """Each project with each other one that it sees directly."""
    rows = ledger.rows("SELECT owner, other FROM project_links ORDER BY owner, other")
    return [(row["owner"], row["other"]) for row in rows]


def add_links(db: sqlite3.Connection, pairs: Iterable[tuple[str, str]], kind: LinkKind = "inherited") -> None:
    db.executemany(
        "INSERT INTO project_links (owner, other, kind) VALUES (?, ?, ?)"
        " ON CONFLICT DO UPDATE SET kind = excluded.kind WHERE excluded.kind = 'joined'",
        [(owner, other, kind) for owner, other in pairs if owner != other],
    )


def is_followed(ledger: Ledger, owner: str) -> bool:
    sql = "SELECT 1 FROM project_links WHERE other = ? AND kind = 'followed'"
    return ledger.value(sql, owner) is not None


def stop_following(db: sqlite3.Connection, owner: str) -> None:
    db.execute("DELETE FROM project_links WHERE other = ? AND kind = 'followed'", (owner,))


def separate(db: sqlite3.Connection, owner: str, other: str) -> None:
    """Make `owner` see nothing of `other`, directly or through a third, and stop offering to join them."""
    names = {"owner": owner, "other": other}
    # Format 1 also linked a project straight to all that its predecessor had inherited.
    db.execute(
        """DELETE FROM project_links WHERE owner = :owner AND kind = 'inherited'
            AND other IN (SELECT other FROM project_links WHERE owner = :other AND kind = 'inherited')
            AND :other IN (SELECT other FROM project_links WHERE owner = :owner AND kind != 'joined')""",
        names,
    )
    seen = db.execute("SELECT earlier FROM earlier_owners WHERE owner = :owner", names).fetchall()
    for member in [owner, *(row["earlier"] for row in seen)]:
        pair = {"member": member, "other": other}
        db.execute("DELETE FROM project_links WHERE owner = :member AND other = :other", pair)
        db.execute(
            "DELETE FROM project_links WHERE owner = :other AND other = :member AND kind = 'joined'", pair
        )
    db.execute(
        "UPDATE checkouts SET former_owner = NULL WHERE owner = :owner AND former_owner = :other", names
    )
