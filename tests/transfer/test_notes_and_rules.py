"""Notes, rules and sharing, through the commands."""

import json
import shutil
from contextlib import closing
from sqlite3 import connect

import pytest

from dsh_neatmem import cli
from rigs import SAMPLES, run
from rigs.plugin import Failed, Plugin

NOTES = "## Never do\n- Run migrations against production\n\n## Services\n- The cache is Redis 7.\n"
RULE, FACT = "Never do: Run migrations against production", "Services: The cache is Redis 7."


def in_clone(root):
    plugin = Plugin(root, "bundled")
    run("git", "init", "--quiet", plugin.folder)
    run("git", "remote", "add", "origin", "https://example.com/acme/shop.git", cwd=plugin.folder)
    return plugin


@pytest.fixture
def plugin(isolated):
    return in_clone(isolated)


def kinds(plugin):
    return {memory["text"]: memory["kind"] for memory in plugin.memories()}


def write(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_text(content, encoding="utf-8")
    return path


def test_notes_arrive_as_facts_and_become_rules_when_the_user_accepts(plugin):
    write(plugin.folder / "AGENTS.md", NOTES)
    report = plugin.json("import", "AGENTS.md")
    assert [rule["text"] for rule in report["proposed_rules"]] == [RULE]
    assert kinds(plugin) == {RULE: "fact", FACT: "fact"}
    assert RULE not in plugin.recall("add a button to the cart page")
    plugin.shell("import", "AGENTS.md", "--accept-rules")
    assert kinds(plugin) == {RULE: "rule", FACT: "fact"}
    assert RULE in plugin.recall("add a button to the cart page", session="another")


def test_a_terminal_is_shown_the_rules_and_asked(plugin, monkeypatch):
    questions = []
    monkeypatch.setattr(cli, "_confirm", lambda question: questions.append(question) or True)
    plugin.shell("import", write(plugin.folder / "AGENTS.md", NOTES))
    [question] = questions
    assert RULE in question and FACT not in question
    assert kinds(plugin)[RULE] == "rule"


@pytest.mark.parametrize(
    ("name", "options", "scope"),
    [("docs/a.md", [], "project"), ("USER.md", [], "project"), ("a.md", ["--assign", "user"], "user")],
)
def test_a_file_in_a_repository_is_that_projects_and_cannot_pin_itself(
    plugin, tmp_path, name, options, scope
):
    path = write(plugin.folder / name, "★ - The cache is Redis 7.")
    plugin.folder = tmp_path
    plugin.shell("import", path, *options)
    [memory] = plugin.memories()
    assert (memory["scope"], memory["pinned"]) == (scope, False)
    assert memory["project"] == ("shop" if scope == "project" else None)


def test_a_private_block_around_items_reaches_no_file(plugin):
    notes = "- The cache is Redis 7.\n<private>\n- My salary is 91,000\n- 我有糖尿病\n</private>\n"
    plugin.shell("import", write(plugin.folder / "a.md", notes))
    assert plugin.texts() == ["The cache is Redis 7."]
    assert plugin.files_holding("salary") == plugin.files_holding("糖尿病") == []


def test_items_that_were_imported_bare_get_their_headings_and_deleted_ones_stay_out(plugin):
    path = write(plugin.folder / "a.md", "- Run migrations against production\n- The cache is Redis 7.\n")
    plugin.shell("import", path)
    plugin.shell("delete", plugin.id_of("The cache is Redis 7."))
    for _ in range(2):
        plugin.shell("import", write(path, NOTES))
        assert plugin.texts() == [RULE]


def test_a_teammate_gets_the_projects_rules_and_facts_and_nothing_else(plugin, tmp_path):
    shared = {
        "Use pnpm, never npm.": "rule",
        "发布分支是 release。": "fact",
        "To test:\n```\nmake test\n```": "fact",
    }
    for text, kind in shared.items():
        plugin.shell("kind", plugin.remember(text, "--scope", "project"), kind)
    plugin.remember("Always answer in Chinese.", "--scope", "user")
    plugin.remember("I am allergic to peanuts.", "--scope", "project")
    plugin.shell("kind", plugin.remember("Fixed the upload bug.", "--scope", "project"), "episode")
    plugin.shell("delete", plugin.remember("The queue is Kafka.", "--scope", "project"))
    assert "allergic" in plugin.shell("export", "--project", "shop", "NOTES.md")

    teammate = in_clone(tmp_path)
    shutil.copy(plugin.folder / "NOTES.md", teammate.folder)
    teammate.shell("import", "NOTES.md", "--accept-rules")
    assert kinds(teammate) == shared
    teammate.shell("export", "again.md")
    assert (teammate.folder / "again.md").read_bytes() == (plugin.folder / "NOTES.md").read_bytes()
    assert plugin.json("import", "NOTES.md")["imported"] == {}


def test_a_projects_export_must_be_markdown(plugin):
    with pytest.raises(Failed, match=r"NOTES\.md"):
        plugin.shell("export", "--project", ".", "notes.json")


def test_an_export_of_the_first_release_imports_whole_and_makes_no_rule_unasked(plugin, tmp_path):
    path = SAMPLES / "export-1.json"
    before = json.loads(path.read_bytes())
    report = plugin.json("import", path)
    plugin.shell("export", tmp_path / "after.json")
    after = json.loads((tmp_path / "after.json").read_bytes())
    by_id = {memory["id"]: memory for memory in after["memories"]}
    for memory in before["memories"]:
        assert memory.items() <= by_id.pop(memory["id"]).items()
    assert (by_id, after["version"]) == ({}, 2)
    for ban in before["blacklist"] + after["blacklist"]:
        if ban["text"]:
            del ban["digests"]  # they are worked out anew from the text
    assert after["blacklist"] == before["blacklist"]

    rules = {"Never run migrations against production.", "以后提交信息都用中文。"}
    assert {rule["text"] for rule in report["proposed_rules"]} == rules
    plugin.shell("import", path, "--accept-rules")
    assert {text for text, kind in kinds(plugin).items() if kind == "rule"} == rules


def copy_database(source, target):
    with closing(connect(source)) as original, closing(connect(target)) as copy:
        original.backup(copy)


def test_an_export_from_a_store_that_was_restored_by_hand_imports(plugin, tmp_path):
    store = plugin.home / "neatmem" / "server.sqlite"
    plugin.remember("The cache is Redis 7.")
    deleted, moved = plugin.remember("The queue is Kafka."), plugin.remember("The linter is ruff.")
    copy_database(store, tmp_path / "older.sqlite")
    plugin.shell("delete", deleted)
    plugin.shell("scope", moved, "user")
    copy_database(tmp_path / "older.sqlite", store)
    plugin.shell("export", tmp_path / "export.json")

    other = Plugin(tmp_path / "other", "bundled")
    other.shell("import", tmp_path / "export.json")
    assert other.texts() == ["The cache is Redis 7.", "The linter is ruff."]
    assert other.texts("trashed") == ["The queue is Kafka."]
