"""A store that version 0.1.0 wrote (format1/write.py) opens whole, and is sorted anew."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import fake_server
from fake_server.store import copies
from tests.server.rig import in_files, mounted

FORMAT_1 = Path(__file__).with_name("format1")
BEFORE = json.loads((FORMAT_1 / "memories.json").read_text("utf-8"))
UNCHANGING = ("id", "memory", "hash", "created_at", "user_id", "agent_id", "run_id")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "server.sqlite").write_bytes(gzip.decompress((FORMAT_1 / "server.sqlite.gz").read_bytes()))
    return tmp_path


async def test_every_memory_keeps_its_text_scope_date_and_history_and_nothing_pending_is_lost(folder):
    async with mounted(folder) as server:
        await server.settled()
        for before in BEFORE:
            after = await server.call("GET", f"/v1/memories/{before['id']}/")
            assert [after[key] for key in UNCHANGING] == [before[key] for key in UNCHANGING]
            assert after["metadata"].get("timestamp") == before["metadata"].get("timestamp")
            assert after["updated_at"] == before["updated_at"] or "outdated_by" in after["metadata"]
            assert await server.history(after) == [tuple(event) for event in before["history"]]
        await server.post("/v1/messages/flush-all/", user_id="u")
        assert await server.recall("oboe") == ["My favourite instrument is the oboe"]
        assert "stale lock" in (await server.recall("why does the nightly importer hang"))[0]
        assert (await server.queue("We use npm.", agent_id="shop", run_id="tools"))["deduped_count"] == 1
        assert (await server.stats("?check=1"))["integrity"] == "ok"


@pytest.mark.parametrize("model", ["", fake_server.DEFAULT_MODEL], ids=["by words", "with the models"])
async def test_each_memory_is_sorted_by_its_source_and_one_with_none_is_no_rule(folder, model):
    fake_server.fetch_model(model)
    async with mounted(folder, model) as server:
        await server.settled()
        rules = {"Never push to main.", "以后提交信息都用中文写", "We use npm.", "We use pnpm."}
        assert set(await server.texts(kind="rule")) == rules
        assert await server.texts(kind="chatter") == ["I understand your frustration, and I apologize."]
        assert await server.texts(speaker="pasted") == ["My name is Bob Smith."]
        assert await server.links() == [("We use npm.", "We use pnpm.")]
        await server.say("Our SSH port is 2222", agent_id="shop")
        assert ("Our SSH port is 2200", "Our SSH port is 2222") in await server.links()


async def test_old_prompts_leave_the_store_and_the_backup_that_is_made_first(folder):
    assert in_files(folder, "quokkafern") == ["quokkafern"]
    async with mounted(folder):
        pass
    assert in_files(folder, "quokkafern", "zebrawood") == []
    with closing(sqlite3.connect(folder / "backups" / "server-format1.sqlite")) as backup:
        assert backup.execute("PRAGMA user_version").fetchone() == (1,)
        assert backup.execute("SELECT count(*) FROM memories").fetchone() == (len(BEFORE),)


async def test_true_deletion_reaches_the_backup_of_the_old_format(folder):
    async with mounted(folder):
        pass
    copies.erase_from(folder / "backups" / "server-format1.sqlite", "u", ["Our SSH port is 2200"])
    assert in_files(folder / "backups", "SSH port", "Never push") == ["Never push"]


async def test_an_old_store_with_a_damaged_word_index_opens_so_that_a_check_can_mend_it(folder):
    with closing(sqlite3.connect(folder / "server.sqlite")) as db:
        db.executescript("DROP TABLE words_config")
    async with mounted(folder) as server:
        assert (await server.stats("?check=1"))["integrity"] == "ok"
        assert await server.recall("SSH port") == ["Our SSH port is 2200"]
