"""Which project a folder belongs to. Git's files are read directly: a turn cannot wait for a process."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from ..ledger import Ledger
from .scopes import project_owner

_ORIGIN = re.compile(r'^\s*\[(?i:remote)\s+"origin"\](?:(?!^\s*\[).)*?^\s*(?i:url)\s*=([^\n]*)', re.M | re.S)


@dataclass(frozen=True)
class Checkout:
    folder: str  # the repository's main folder, or the folder itself outside git
    owner: str
    birth: str = ""  # tells this repository from an earlier one in the same folder


def normal_origin(url: str) -> str:
    """`host/path`, equal for the HTTPS, SSH and scp forms of a remote, with no credentials."""
    if scp := re.fullmatch(r"(?:[^/]*@)?([^:/]{2,}):(?!//)(.*)", url):
        host, path = scp[1], scp[2]
    else:
        parts = urlsplit(url)
        host, path = parts.hostname or "", parts.path
    path = path.strip("/").removesuffix(".git")
    return f"{host}/{path}".lower() if host else f"/{path}"


def _line(path: Path) -> str:
    return os.fsdecode(path.read_bytes()).strip()


def _git_folder(start: Path) -> tuple[Path, Path] | None:
    """The main folder and the git folder that all of a repository's worktrees share."""
    for folder in (start, *start.parents):
        with suppress(OSError):
            git = folder / ".git"
            if git.is_file():
                git = (folder / _line(git).removeprefix("gitdir:").strip()).resolve()
            if (git / "commondir").is_file():
                git = (git / _line(git / "commondir")).resolve()
                return git.parent if git.name == ".git" else git, git
            # Dotfiles kept in git must not make one project of every folder in the home.
            if (git / "HEAD").is_file() and (folder == start or folder != Path.home()):
                return folder, git
    return None


def find_checkout(folder: Path, name: str = "") -> Checkout:
    """`name` is the `project` config key, which overrides the folder."""
    if name:
        return Checkout("", project_owner(name, f"name:{name}"))
    main, git = _git_folder(folder.resolve()) or (folder.resolve(), None)
    owner, birth = project_owner(main.name, f"folder:{os.path.normcase(main)}"), ""
    if git:
        with suppress(OSError):  # git writes this file once, when it makes the repository
            birth = str((git / "description").stat().st_mtime_ns)
        with suppress(OSError, ValueError):
            if found := _ORIGIN.search(_line(git / "config")):
                url = found[1].strip().strip('"')
                origin = normal_origin((main / url).resolve().as_uri() if url.startswith(".") else url)
                owner = project_owner(origin.rpartition("/")[2], f"origin:{origin}")
    return Checkout(str(main).encode(errors="replace").decode(), owner, birth)


def project_owners(ledger: Ledger, checkout: Checkout) -> tuple[str, ...]:
    """The project's owner, then those it had before its remote was added or changed."""
    sql = "SELECT earlier FROM earlier_owners WHERE owner = ?"
    owners = [checkout.owner]
    if former := _former_owner(ledger, checkout):
        owners.append(former)
    owners += [row[0] for owner in tuple(owners) for row in ledger.rows(sql, owner)]
    return tuple(dict.fromkeys(owners))


def _former_owner(ledger: Ledger, checkout: Checkout) -> str | None:
    sql = "SELECT owner FROM checkouts WHERE folder = ? AND birth IN ('', ?) AND owner != ?"
    former: str | None = ledger.value(sql, checkout.folder, checkout.birth, checkout.owner)
    return former


async def record_checkout(ledger: Ledger, checkout: Checkout) -> None:
    row = (checkout.folder, checkout.birth, checkout.owner)
    known = "SELECT 1 FROM checkouts WHERE folder = ? AND birth = ? AND owner = ?"
    if checkout.folder and not ledger.value(known, *row):
        owner, *earlier = project_owners(ledger, checkout)
        async with ledger.transaction() as db:
            db.execute("REPLACE INTO checkouts VALUES (?, ?, ?)", row)
            db.executemany("REPLACE INTO earlier_owners VALUES (?, ?)", [(owner, each) for each in earlier])
