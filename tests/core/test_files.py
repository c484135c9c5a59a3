"""Projections, and what true deletion leaves in the bundled store."""

import pytest

from dsh_neatmem import Note
from dsh_neatmem.curation import projections
from rigs.plugin import Plugin


def test_projections_hold_every_active_fact_by_project(plugin, tmp_path):
    plugin.remember("I am vegetarian.")
    plugin.remember("The linter is <b>ruff</b>.\n## Not a heading")
    plugin.shell("archive", plugin.remember("The cache is redis."))
    plugin.remember("The blog runs on Hugo.", "--project", tmp_path)
    user, memory = ((plugin.home / "neatmem" / name).read_text("utf-8") for name in ("USER.md", "MEMORY.md"))
    assert "vegetarian" in user and "vegetarian" not in memory and "redis" not in memory
    assert "## project shop\n\n- The linter is \\<b>ruff\\</b>. ## Not a heading" in memory
    assert memory.count("\n## ") == 2 and "Hugo" in memory


def projection(plugin, name="MEMORY.md"):
    return (plugin.home / "neatmem" / name).read_text("utf-8")


def test_rules_stand_apart_from_facts(plugin):
    plugin.remember("The cache is redis.")
    plugin.remember("Prices have two decimals.", "--rule")
    lines = [line.partition(" (")[0] for line in projection(plugin).splitlines() if line][2:]
    assert lines == [
        "## project shop",
        "### Rules",
        "- Prices have two decimals.",
        "### Facts",
        "- The cache is redis.",
    ]


def store_files(plugin):
    return list((plugin.home / "neatmem").glob("server.sqlite*"))


def copy_of_store(plugin):
    return {path: path.read_bytes() for path in store_files(plugin)}


def put_back(plugin, copy):
    """What a user does by hand. With an empty copy, the store is lost."""
    for path in store_files(plugin):
        path.unlink()
    for path, content in copy.items():
        path.write_bytes(content)


@pytest.mark.parametrize("loses_the_ledger", [False, True])
def test_a_lost_store_never_overwrites_the_last_readable_copy(plugin, loses_the_ledger):
    plugin.remember("I am vegetarian.")
    plugin.remember("The cache is redis.")
    whole = copy_of_store(plugin)
    put_back(plugin, {})
    for path in (plugin.home / "neatmem").glob("ledger.sqlite*") if loses_the_ledger else []:
        path.unlink()
    if not loses_the_ledger:
        plugin.shell("backups", "start-over", "--yes")
    for number in range(3):
        plugin.remember(f"Service {number} is written in Go.")
        before, _, lost = projection(plugin).partition("## Missing from the store")
        assert f"Service {number}" in before and lost.count("The cache is redis.") == 1
        assert "### project shop" in lost and "vegetarian" in projection(plugin, "USER.md")

    put_back(plugin, whole)
    plugin.remember("The blog runs on Hugo.")
    before, _, lost = projection(plugin).partition("## Missing from the store")
    assert "The cache is redis." in before and "redis" not in lost


def test_forgetting_everything_reaches_the_lines_of_a_lost_store(plugin):
    plugin.remember("The cache is redis.")
    put_back(plugin, {})
    plugin.shell("backups", "start-over", "--yes")
    plugin.remember("The blog runs on Hugo.")
    plugin.shell("forget", "--all", "--yes")
    plugin.shell("trash", "empty", "--yes")
    assert plugin.files_holding("redis") == []


def test_what_another_client_deletes_leaves_the_projection(plugin):
    gone, *_ = [plugin.remember(f"Service {number} is written in Go.") for number in range(3)]
    plugin.run(lambda context: context.client.delete(gone))
    plugin.remember("The blog runs on Hugo.")
    assert "Service 0" not in projection(plugin)


def test_an_older_store_gives_memories_that_can_be_deleted_and_exported(plugin, isolated, tmp_path):
    texts = [
        "The safe word is zanzibar.",
        "The cache is redis.",
        "The blog runs on Hugo.",
        "The CI is Drone.",
    ]
    erased, trashed, moved, archived = map(plugin.remember, texts)
    older = copy_of_store(plugin)
    plugin.shell("delete", erased)
    plugin.shell("trash", "empty", "--yes")
    plugin.shell("delete", trashed)
    plugin.shell("archive", archived)
    plugin.shell("scope", moved, "user")
    put_back(plugin, older)

    assert [memory["id"] for memory in plugin.memories()] == [moved]
    plugin.shell("export", tmp_path / "all.json")
    elsewhere = Plugin(tmp_path / "elsewhere", "bundled")
    elsewhere.shell("import", tmp_path / "all.json")
    assert [elsewhere.texts(state) for state in ("trashed", "active", "archived")] == [
        [text] for text in texts[1:]
    ]
    plugin.shell("restore", archived)
    plugin.shell("delete", moved)
    plugin.shell("trash", "empty", "--yes")
    assert plugin.texts() == ["The CI is Drone."]
    assert [plugin.files_holding(word) for word in ("zanzibar", "redis", "Hugo")] == [[], [], []]


@pytest.mark.parametrize("erased", [1, 25])
def test_erasing_reaches_a_projection_that_is_stale_and_was_saved_by_an_editor(plugin, monkeypatch, erased):
    notes = [Note(f"Zanzibar office {number} opens at nine.", "a") for number in range(erased)]
    ids = plugin.run(lambda context: context.client.add_many(notes))
    plugin.remember(f"A comment looks like <!-- {ids[0]} --> in HTML.", "--pin", "--scope", "project")
    path = plugin.home / "neatmem" / "MEMORY.md"
    path.write_text(projection(plugin), encoding="utf-8-sig", newline="\r\n")
    monkeypatch.setattr(projections, "_QUICK_COUNT", 0)
    plugin.shell("delete", *ids)
    assert plugin.files_holding("Zanzibar office 0").count("MEMORY.md") == 1
    plugin.shell("trash", "empty", "--yes")
    assert plugin.files_holding("Zanzibar") == [] and "in HTML." in projection(plugin)


def test_files_of_nexus_and_of_another_user_are_never_overwritten(plugin, isolated):
    folder = plugin.home / "nexus"
    folder.mkdir(parents=True)
    (folder / "MEMORY.md").write_text("from nexus")
    other = Plugin(isolated, "bundled")
    for each, text in ((plugin, "I am vegetarian."), (other, "I am left-handed.")):
        each.env["DSH_NEATMEM_PROJECTION_DIR"] = str(folder)
        each.remember(text)
    assert (folder / "MEMORY.md").read_text() == "from nexus"
    assert "vegetarian" in (folder / "USER.md").read_text("utf-8")
    assert ["left-handed" in path.read_text("utf-8") for path in folder.glob("USER.*.md")] == [True]


def test_true_deletion_clears_every_file_while_a_host_has_them_open(home2, isolated, monkeypatch):
    home2.install()
    plugin = Plugin(isolated, "bundled", "default")
    plugin.folder = home2.workspace
    monkeypatch.setattr(projections, "_QUICK_COUNT", 0)
    with home2.open() as host:
        host.run("The safe word is zanzibar.")
        host.run("Is the safe word zanzibar?")
        memory_id = plugin.id_of("The safe word is zanzibar.")
        plugin.shell("edit", memory_id, "The safe word is timbuktu.")
        plugin.shell("delete", memory_id)
        plugin.shell("trash", "empty", "--yes")
        plugin.home /= "neatmem"
        assert plugin.files_holding("timbuktu") == plugin.files_holding("safe word is zanzibar") == []


def test_show_gives_the_exchange_that_a_memory_came_from(plugin):
    plugin.say("For the record: the SSH port is 22.")
    [memory] = plugin.memories()
    assert "user: For the record: the SSH port is 22." in plugin.shell("show", memory["id"])
    assert plugin.json("show", plugin.remember("The cache is redis."))["exchange"] == []
