"""Writes curation-ledger-1.sqlite.gz and curation-store-1.sqlite.gz. Run it in a checkout of version 0.1."""

import gzip
import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path.cwd()))
from tests.rigs.plugin import Plugin

from dsh_neatmem import Note

USER = "dsh-neatmem:user"


def fill(plugin, root):
    for old, new in [("ssh = 22", "ssh = 2200"), ("http = 7070", "http = 8081")]:
        plugin.say(old)
        plugin.say(new)
    plugin.shell("conflict", "keep-both", plugin.id_of("http = 8081"))
    plugin.remember("editor = vim", "--scope", "user", "--pin")
    (root / "USER.md").write_text("- editor = emacs\n")
    plugin.shell("import", root / "USER.md")
    plugin.shell("reject", plugin.remember("I use Windows.", "--scope", "user"), "wrong")
    plugin.shell("delete", plugin.remember("I live in Lisbon."))
    moved = plugin.remember("The cache is redis.")
    plugin.shell("edit", moved, "The cache is valkey.")
    plugin.shell("scope", moved, "user")
    alike = ["Deploys need written approval", "Zanzibar deploys need written approval"]
    plugin.run(lambda context: context.client.add_many([Note(text, USER) for text in alike]))
    plugin.shell("integrate", "run")


with tempfile.TemporaryDirectory() as folder:
    os.environ["DSH_HOME"] = folder
    written = Plugin(Path(folder), "bundled", "ada")
    fill(written, Path(folder))
    for name, file in [("ledger", "ledger.sqlite"), ("store", "server.sqlite")]:
        path = written.home / "neatmem" / file
        with closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        target = Path(__file__).with_name(f"curation-{name}-1.sqlite.gz")
        target.write_bytes(gzip.compress(path.read_bytes(), mtime=0))
