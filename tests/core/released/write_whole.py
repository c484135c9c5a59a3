"""Writes whole-ledger-1.sqlite.gz and whole-store-1.sqlite.gz. Run it in a checkout of version 0.1."""

import gzip
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path.cwd()))
from tests.rigs.plugin import Plugin


def fill(plugin):
    def git(*arguments):
        subprocess.run(["git", *arguments], cwd=plugin.folder, check=True, capture_output=True)

    git("init")
    plugin.remember("The linter is ruff.", "--scope", "project")
    git("remote", "add", "origin", "git@example.com:ada/shop.git")
    plugin.remember("The cache is redis.", "--scope", "project")
    git("remote", "set-url", "origin", "git@example.com:team/shop.git")
    plugin.remember("The proxy is nginx.", "--scope", "project", "--pin")
    plugin.shell("archive", plugin.remember("The queue was beanstalkd."))
    plugin.shell("delete", plugin.remember("I live in Zanzibar."))
    plugin.shell("reject", plugin.remember("I use Windows.", "--scope", "user"), "wrong")
    erased = plugin.remember("My landlord is Quuxley.")
    plugin.shell("delete", erased)
    plugin.shell("trash", "delete", erased, "--yes")
    plugin.recall("Which linter do we use?", session="asked")
    plugin.queue("ok", session="quiet")
    plugin.deliver()
    plugin.shell("session", "pause", "--session", "quiet")
    plugin.queue("Our staging database is on port 5433.", session="waiting")
    plugin.shell("session", "read-only", "--default")


with tempfile.TemporaryDirectory() as folder:
    os.environ["DSH_HOME"] = folder
    written = Plugin(Path(folder), "bundled", "ada")
    fill(written)
    for name, file in [("ledger", "ledger.sqlite"), ("store", "server.sqlite")]:
        path = written.home / "neatmem" / file
        with closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        target = Path(__file__).with_name(f"whole-{name}-1.sqlite.gz")
        target.write_bytes(gzip.compress(path.read_bytes(), mtime=0))
