"""A project is a git repository."""

import shutil

import pytest

from dsh_neatmem.model.projects import find_checkout, normal_origin
from rigs import run


def git(folder, *arguments):
    folder.mkdir(parents=True, exist_ok=True)
    run("git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments, cwd=folder)


def repository(folder, origin=None):
    git(folder, "init")
    if origin:
        git(folder, "remote", "add", "origin", origin)
    return folder


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/Team/shop",
        "https://me:token@Example.com/team/shop.git/",
        "git@example.com:team/shop.git",
        "ssh://git@example.com:2222/team/shop.git",
    ],
)
def test_the_forms_of_a_remote_are_one_project(url):
    assert normal_origin(url) == "example.com/team/shop"


@pytest.mark.parametrize("origin", [None, "git@example.com:team/shop.git"])
def test_sub_folders_and_worktrees_are_one_project(tmp_path, origin):
    main = repository(tmp_path / "商店 one", origin)
    git(main, "commit", "--allow-empty", "-m", "first")
    git(main, "worktree", "add", tmp_path / "tree")
    (main / "src").mkdir()
    (tmp_path / "link").symlink_to(main / "src")
    assert (
        len({find_checkout(folder) for folder in (main, main / "src", tmp_path / "tree", tmp_path / "link")})
        == 1
    )


def test_two_repositories_with_one_folder_name_are_two_and_two_clones_are_one(tmp_path):
    local = [find_checkout(repository(tmp_path / parent / "app")).owner for parent in "ab"]
    clones = [find_checkout(repository(tmp_path / name, "git@example.com:t/app")).owner for name in "cd"]
    assert local[0] != local[1] and clones[0] == clones[1]
    assert find_checkout(tmp_path / "a", "name").owner == find_checkout(tmp_path / "b", "name").owner


def test_memories_follow_a_repository_that_gains_or_changes_its_remote(plugin, tmp_path):
    plugin.say("The linter is ruff.")
    repository(plugin.folder, "git@example.com:me/shop.git")
    assert "ruff" in plugin.recall("Which linter?")
    plugin.say("The cache is redis.")
    git(plugin.folder, "remote", "set-url", "origin", "git@example.com:team/store.git")
    plugin.say("ok")
    plugin.folder = repository(tmp_path / "clone", "https://example.com/team/store")
    assert "ruff" in plugin.recall("Which linter?") and "redis" in plugin.recall("Which cache?")


def test_another_repository_in_the_same_folder_inherits_nothing(plugin):
    repository(plugin.folder, "git@example.com:me/shop.git")
    plugin.say("The linter is ruff.")
    shutil.rmtree(plugin.folder)
    repository(plugin.folder, "git@example.com:other/thing.git")
    assert plugin.recall("Which linter?") == ""
