"""`doctor` names what is wrong, and a remedy."""

import sqlite3
from contextlib import closing

from tests.core.test_backups import RUFF, checks, file


def test_a_turn_that_the_worker_refused_is_a_warning(plugin):
    assert checks(plugin)["outbox"]["level"] == "ok"
    file(plugin, "spool").mkdir()
    file(plugin, "spool/1.turn-v1.bad").write_bytes(b"sealed")
    outbox = checks(plugin)["outbox"]
    assert (outbox["level"], outbox["remedy"]) == ("warn", "Run `dsh-neatmem outbox retry`.")
    assert "1 turn refused" in outbox["finding"]


def test_a_model_that_cannot_be_used_is_a_warning(plugin, tmp_path):
    assert "model" not in checks(plugin)
    plugin.env |= {"DSH_NEATMEM_EMBEDDING_MODEL": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    model = checks(plugin)["model"]
    assert model["level"] == "warn" and tmp_path.name in model["finding"]


def test_a_damaged_word_index_is_mended(plugin):
    plugin.remember(RUFF)
    with closing(sqlite3.connect(file(plugin, "server.sqlite"))) as db, db:
        [(index,)] = db.execute("SELECT name FROM sqlite_master WHERE name LIKE '%\\_data' ESCAPE '\\'")
        db.execute(f"UPDATE {index} SET block = x'00ff00ff' WHERE id > 10")
    assert checks(plugin)["store"]["level"] == "ok"
    assert RUFF in plugin.shell("search", "linter")
