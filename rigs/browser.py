"""A Chromium for Playwright: `playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)`."""

import os
import shutil
import sys
from functools import cache

from filelock import FileLock

from rigs import run
from rigs.envs import ENVS

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
_NAMES = "chromium", "chromium-browser", "google-chrome", "chrome"


@cache
def chromium_path():
    """`$CHROMIUM_PATH`, else one on PATH, else Debian's (as root), else Playwright's own download."""
    ENVS.mkdir(parents=True, exist_ok=True)
    with FileLock(ENVS / "chromium.lock"):
        return os.environ.get("CHROMIUM_PATH") or _on_path() or _from_debian() or _from_playwright()


def _on_path():
    return next(filter(None, map(shutil.which, _NAMES)), None)


def _from_debian():
    if not shutil.which("apt-get") or os.geteuid() != 0:
        return None
    env = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    run("apt-get", "update", env=env, check=False)  # one stale source need not stop the install
    packages = "chromium", "fonts-wqy-microhei"  # the panel's tests show Chinese text
    run("apt-get", "install", "--yes", "--no-install-recommends", *packages, env=env, check=False)
    return _on_path()


def _from_playwright():
    run(sys.executable, "-m", "playwright", "install", "--no-shell", "chromium")
    # In a process of its own: the caller may be inside Playwright's event loop already.
    code = "import playwright.sync_api as a\nwith a.sync_playwright() as p: print(p.chromium.executable_path)"
    return run(sys.executable, "-c", code).stdout.strip()
