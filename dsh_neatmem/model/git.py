"""What git's files say of a repository. They are read directly, since a turn cannot wait for a process."""

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from ..files import birth_of

_ORIGIN = re.compile(r'^\s*\[(?i:remote)\s+"origin"\](?:(?!^\s*\[).)*?^\s*(?i:url)\s*=([^\n]*)', re.M | re.S)
_SUBMODULE_PATH = re.compile(r"^\s*(?i:path)\s*=([^\n]*)", re.M)
_SCP_FORM = re.compile(r"(?:[^/]*@)?(?P<host>[^:/]{2,}):(?!//)(?P<path>.*)")
_LONGEST_LOG_LINE = 4096


@dataclass(frozen=True)
class Repository:
    top: Path  # the top folder of the worktree that was asked about
    main: Path  # that of the main worktree
    git: Path  # the git folder that all its worktrees share

    def origin(self) -> str:
        """The `origin` remote in its normal form, or ""."""
        with suppress(OSError, ValueError):
            if found := _ORIGIN.search(_read(self.git / "config")):
                url = _unquoted(found[1])
                is_relative = url.startswith(".")
                return normal_origin((self.main / url).resolve().as_uri() if is_relative else url)
        return ""

    def birth(self) -> str:
        """When it was made. Moving it keeps this, and so does a copy that keeps times."""
        with suppress(OSError):  # git writes this file once, unless its template lacks it
            return str((self.git / "description").stat().st_mtime_ns)
        return birth_of(self.git) or "unknown"

    def first_entry(self) -> str:
        """A digest of the reflog's first line, or "". Any copy keeps it, but git drops it in the end."""
        line = self._first_log_line()
        return hashlib.sha256(line).hexdigest()[:16] if line else ""

    def is_clone(self) -> bool:
        return b"\tclone: from " in self._first_log_line()

    def superproject(self) -> "Repository | None":
        """The repository that has this one as a submodule."""
        outer = find_repository(self.top.parent) if self.top.parent != self.top else None
        if outer is None:
            return None
        with suppress(OSError):
            paths = map(_unquoted, _SUBMODULE_PATH.findall(_read(outer.top / ".gitmodules")))
            if any(outer.top / path == self.top for path in paths):
                return outer
        return None

    def _first_log_line(self) -> bytes:
        with suppress(OSError), (self.git / "logs" / "HEAD").open("rb") as log:
            return log.readline(_LONGEST_LOG_LINE)
        return b""


def find_repository(start: Path) -> Repository | None:
    """The innermost repository around `start`, which is a resolved path."""
    for folder in (start, *start.parents):
        with suppress(OSError, ValueError):
            git = folder / ".git"
            if git.is_file():
                git = (folder / _read(git).removeprefix("gitdir:").strip()).resolve()
            if (git / "commondir").is_file():
                shared = (git / _read(git / "commondir")).resolve()
                return Repository(folder, shared.parent if shared.name == ".git" else shared, shared)
            # Dotfiles kept in git must not make one project of every folder in the home.
            is_home_above = folder != start and folder == Path.home()
            if (git / "HEAD").is_file() and not is_home_above:
                return Repository(folder, folder, git)
    return None


def normal_origin(url: str) -> str:
    """`host/path`, equal for the HTTPS, SSH and scp forms of a remote, with no credentials."""
    if scp := _SCP_FORM.fullmatch(url):
        host, path = scp["host"], scp["path"]
    else:
        parts = urlsplit(url)
        host, path = parts.hostname or "", parts.path
    path = path.strip("/").removesuffix(".git")
    return f"{host}/{path}".lower() if host else f"/{path}"


def _read(path: Path) -> str:
    return os.fsdecode(path.read_bytes()).strip()


def _unquoted(value: str) -> str:
    return value.strip().strip('"')
