"""The steps of docs/moving-in.md, with stand-ins that have the old plugins' package names and rows."""

import json
import shutil
import uuid

import httpx
import pytest

from dsh_neatmem.dsh import profile
from dsh_neatmem.dsh.predecessors import shell_line
from rigs import SAMPLES
from tests.setup.steps import FACT, assert_a_fact_crosses_conversations, assert_recalled, follow, write_plugin


def add_old_plugin(home, name, row, config=None):
    folder = write_plugin(home.root / "old plugin", name, row, config)
    home.dsh("plugin", "--profile", "sdk", "add", f"file:{folder}")


def test_users_of_the_typescript_client_keep_their_server_user_and_memories(stranger, neatmem):
    user = uuid.uuid4().hex
    add_old_plugin(stranger, "@neatmem/dsh-neatmem", "neatmem-dsh", {"baseUrl": neatmem.url, "userId": user})
    old = {"messages": [{"role": "user", "content": FACT}], "user_id": user, "infer": False}
    httpx.post(f"{neatmem.url}/v1/memories/", json=old, timeout=60).raise_for_status()
    assert profile.predecessors(stranger.path, "sdk") == ["@neatmem/dsh-neatmem"]

    installed, listed = follow(stranger, "moving-in.md", "From @neatmem/dsh-neatmem")

    assert "because @neatmem/dsh-neatmem used it" in installed
    assert "6543" in listed
    stranger.dsh("plugin", "--profile", "sdk", "install", "--no-frozen-lockfile")
    assert profile.predecessors(stranger.path, "sdk") == []
    stranger.configure(topK=3)
    assert_recalled(stranger)


def test_an_override_that_names_the_old_package_is_pointed_out_and_keeps_its_user(home2):
    add_old_plugin(home2, "@neatmem/dsh-neatmem", "neatmem-dsh")
    override = {"id": "neatmem-dsh", "name": "@neatmem/dsh-neatmem", "config": {"userId": "ada"}}
    (home2.path / "profiles/sdk/cordis.patch.yml").write_text(json.dumps([override]))
    assert "Delete its `name:` line" in home2.cli("install", "--profile", "sdk").stdout
    assert profile.install_record(home2.path, "sdk")["userId"] == "ada"


@pytest.mark.parametrize(("disabled", "loaded"), [(False, ["dsh-nexus"]), (True, [])])
def test_an_old_plugin_that_the_users_patch_inserts_is_pointed_out(home2, disabled, loaded):
    home2.install()
    row = {"id": "mine", "name": "@chenqiuyushuang/dsh-nexus/dist/index.js"}
    patch = [{"insert": [row]}, {"id": "mine", "disabled": disabled}]
    (home2.path / "cordis.patch.yml").write_text(json.dumps(patch))
    assert profile.predecessors(home2.path, "sdk") == loaded
    assert ("still loads dsh-nexus" in home2.cli("install").stdout) == bool(loaded)


def test_users_of_nexus_are_told_the_command_and_their_memories_are_recalled(stranger2):
    add_old_plugin(stranger2, "@chenqiuyushuang/dsh-nexus", "nexus")
    store = stranger2.path / "storages"
    shutil.copytree(SAMPLES / "nexus/home/storages", store, copy_function=shutil.copyfile)
    before = {path: path.read_bytes() for path in store.rglob("*.json")}
    atoms = [
        json.loads(text)["record"] for path, text in sorted(before.items()) if path.parent.name == "atoms"
    ]
    personal = next(atom for atom in atoms if (atom["scope"], atom["status"]) == ("user", "active"))

    installed, *_ = follow(stranger2, "moving-in.md", "From dsh-nexus")

    assert shell_line("dsh-neatmem", "import", stranger2.path, "--profile", "sdk") in installed
    assert "no longer loads @chenqiuyushuang/dsh-nexus" in installed
    assert_recalled(stranger2, question=personal["statement"][:-2], answer=personal["statement"])
    assert {path: path.read_bytes() for path in before} == before


def test_users_of_instruction_memory_find_their_instructions_at_work(stranger2):
    add_old_plugin(stranger2, "dsh-instruction-memory", "instruction-memory")
    store = stranger2.path / "instruction-memory" / "memory.json"
    store.parent.mkdir()
    shutil.copyfile(SAMPLES / "instruction-memory/v1/memory.json", store)
    entry = next(entry for entry in json.loads(store.read_bytes())["entries"] if entry["enabled"])

    installed, listed, preview = follow(stranger2, "moving-in.md", "From dsh-instruction-memory")

    assert "with no import" in installed
    assert entry["title"] in listed
    assert entry["content"] in preview
    assert_a_fact_crosses_conversations(stranger2)
    assert entry["content"] in stranger2.model.requests[-1].system
