"""Projections, and what true deletion leaves in the bundled store."""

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
