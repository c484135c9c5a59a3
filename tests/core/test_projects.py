"""A project is a git repository."""

import re
import shutil
from functools import partial

import pytest

from dsh_neatmem.files import birth_of
from dsh_neatmem.model.git import normal_origin
from dsh_neatmem.model.projects import find_checkout
from rigs import run
from rigs.plugin import Failed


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


def clone(source, folder, origin):
    git(folder.parent, "clone", source, folder)
    git(folder, "remote", "set-url", "origin", origin)
    return folder


def committed(folder, origin=None):
    git(repository(folder, origin), "commit", "--allow-empty", "-m", f"Start {folder.name}")
    return folder


def say_in(plugin, folder, fact):
    plugin.folder = folder
    plugin.remember(fact, "--scope", "project")


def seen_in(plugin, folder):
    """The memories that a conversation in `folder` can recall."""
    plugin.folder = folder

    async def work(context):
        await context.visit(folder)
        return context.view(folder).project

    owners = plugin.run(work)
    return {memory["text"] for memory in plugin.memories() if memory["owner"] in owners}


RUFF, REDIS, NGINX = "The linter is ruff.", "The cache is redis.", "The proxy is nginx."
ALPHA, BETA = "git@example.com:alpha/shop.git", "git@example.com:beta/shop.git"


@pytest.mark.parametrize("was_first_visited", [True, False])
def test_a_clone_pointed_at_another_client_is_a_project_apart(plugin, tmp_path, was_first_visited):
    first = committed(tmp_path / "first", ALPHA)
    second = clone(first, tmp_path / "second", ALPHA)
    say_in(plugin, first if was_first_visited else second, RUFF)
    assert seen_in(plugin, second) == {RUFF}
    git(second, "remote", "set-url", "origin", BETA)
    say_in(plugin, second, REDIS)
    say_in(plugin, first, NGINX)
    assert seen_in(plugin, first) == {RUFF, NGINX}
    assert seen_in(plugin, second) == {REDIS}


def test_pointing_a_clone_at_a_known_project_brings_nothing_into_it(plugin, tmp_path):
    alpha, beta = committed(tmp_path / "alpha", ALPHA), committed(tmp_path / "beta", BETA)
    say_in(plugin, alpha, RUFF)
    say_in(plugin, beta, REDIS)
    git(alpha, "remote", "set-url", "origin", BETA)
    assert seen_in(plugin, alpha) == seen_in(plugin, beta) == {REDIS}


def test_a_renamed_remote_is_followed_once_all_its_clones_have_changed(plugin, tmp_path):
    first = committed(tmp_path / "first", ALPHA)
    second = clone(first, tmp_path / "second", ALPHA)
    say_in(plugin, first, RUFF)
    seen_in(plugin, second)
    for folder in first, second:
        git(folder, "remote", "set-url", "origin", BETA)
        seen_in(plugin, folder)
    assert seen_in(plugin, first) == seen_in(plugin, second) == {RUFF}


def plain(folder):
    folder.mkdir()
    return folder


def has_birth_times(folder):
    if not birth_of(folder):
        pytest.skip("this file system keeps no birth times")


@pytest.mark.parametrize("make_first", [plain, repository, committed, partial(committed, origin=ALPHA)])
@pytest.mark.parametrize("second", ["clone", "init", "visited, then clone"])
def test_a_reused_folder_inherits_nothing(plugin, tmp_path, make_first, second):
    has_birth_times(tmp_path)
    source, folder = committed(tmp_path / "source"), make_first(tmp_path / "work")
    say_in(plugin, folder, RUFF)
    shutil.rmtree(folder)
    if second == "init":
        repository(folder)
    else:
        if second != "clone" and make_first is not plain:
            assert seen_in(plugin, plain(folder)) == set()
        clone(source, folder, BETA)
    assert seen_in(plugin, folder) == set()


@pytest.mark.parametrize("make", [plain, repository, committed])
def test_memories_follow_a_moved_folder_with_no_origin(plugin, tmp_path, make):
    has_birth_times(tmp_path)
    say_in(plugin, make(tmp_path / "draft"), RUFF)
    moved = (tmp_path / "draft").rename(tmp_path / "商店")
    say_in(plugin, moved, REDIS)
    assert seen_in(plugin, moved) == {RUFF, REDIS}
    assert seen_in(plugin, make(tmp_path / "draft")) == set()
    assert seen_in(plugin, moved.rename(tmp_path / "third")) == {RUFF, REDIS}


def test_a_moved_repository_is_known_although_its_old_folder_was_used_meanwhile(plugin, tmp_path):
    say_in(plugin, committed(tmp_path / "app"), RUFF)
    moved = (tmp_path / "app").rename(tmp_path / "old")
    say_in(plugin, repository(tmp_path / "app"), REDIS)
    assert seen_in(plugin, moved) == {RUFF}
    assert seen_in(plugin, tmp_path / "app") == {REDIS}


def test_a_copy_is_a_new_project_unless_the_original_is_gone(plugin, tmp_path):
    say_in(plugin, committed(tmp_path / "app"), RUFF)
    assert seen_in(plugin, shutil.copytree(tmp_path / "app", tmp_path / "copy")) == set()
    shutil.copytree(tmp_path / "app", tmp_path / "restored", copy_function=shutil.copyfile)
    shutil.rmtree(tmp_path / "app")
    assert seen_in(plugin, tmp_path / "restored") == {RUFF}


def test_a_submodule_belongs_to_its_parent_and_carries_nothing_between_parents(plugin, tmp_path):
    library = committed(tmp_path / "library")
    alpha, beta = committed(tmp_path / "alpha", ALPHA), committed(tmp_path / "beta", BETA)
    for parent in alpha, beta:
        git(parent, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor/库")
        git(parent / "vendor/库", "remote", "set-url", "origin", "git@example.com:all/library.git")
    say_in(plugin, clone(library, tmp_path / "alone", "git@example.com:all/library.git"), NGINX)
    say_in(plugin, alpha, RUFF)
    say_in(plugin, alpha / "vendor/库", REDIS)
    assert seen_in(plugin, alpha / "vendor/库") == {RUFF, REDIS, NGINX}
    assert seen_in(plugin, alpha) == {RUFF, REDIS}
    assert seen_in(plugin, beta / "vendor/库") == {NGINX}
    assert seen_in(plugin, repository(alpha / "unrelated")) == set()


def test_projects_are_listed_joined_and_parted(plugin, tmp_path):
    alpha, beta = committed(tmp_path / "alpha", ALPHA), committed(tmp_path / "beta", BETA)
    say_in(plugin, alpha, RUFF)
    say_in(plugin, beta, REDIS)
    listed = {each["origin"]: each for each in plugin.json("projects")["projects"]}
    assert {origin: (each["memories"], each["is_current"]) for origin, each in listed.items()} == {
        "example.com/alpha/shop": (1, False),
        "example.com/beta/shop": (1, True),
    }
    plugin.shell("projects", "join", "shop")
    assert seen_in(plugin, alpha) == seen_in(plugin, beta) == {RUFF, REDIS}
    plugin.shell("projects", "part", listed["example.com/alpha/shop"]["id"])
    assert (seen_in(plugin, alpha), seen_in(plugin, beta)) == ({RUFF}, {REDIS})
    for typed, error in ((".", "Both are the project"), ("nowhere", "No project has")):
        with pytest.raises(Failed, match=error):
            plugin.shell("projects", "join", typed)


def test_parting_undoes_a_followed_remote_with_all_that_came_before_it(plugin, tmp_path):
    folder = committed(tmp_path / "work")
    say_in(plugin, folder, RUFF)
    git(folder, "remote", "add", "origin", ALPHA)
    say_in(plugin, folder, REDIS)
    git(folder, "remote", "set-url", "origin", BETA)
    say_in(plugin, folder, NGINX)
    assert seen_in(plugin, folder) == {RUFF, REDIS, NGINX}
    plugin.shell("projects", "part", "example.com/alpha/shop")
    assert seen_in(plugin, folder) == {NGINX}


def test_a_folder_that_format_1_knew_by_its_path_alone_keeps_its_project(plugin, tmp_path):
    folder = committed(tmp_path / "app")
    say_in(plugin, folder, RUFF)
    as_migrated = "UPDATE checkouts SET origin = NULL, birth = '1', first_entry = '', folder_birth = ''"
    plugin.run(lambda context: context.ledger.execute(as_migrated))
    assert seen_in(plugin, folder) == {RUFF}
    assert seen_in(plugin, folder.rename(tmp_path / "moved")) == {RUFF}


def project_check(plugin):
    [check] = [each for each in plugin.json("doctor")["checks"] if each["name"] == "project"]
    return check


def test_doctor_offers_to_join_a_project_whose_move_could_not_be_followed(plugin, tmp_path):
    say_in(plugin, plain(tmp_path / "notes"), RUFF)
    plugin.folder = shutil.copytree(tmp_path / "notes", tmp_path / "other disk")
    assert project_check(plugin)["level"] == "ok"
    shutil.rmtree(tmp_path / "notes")
    plugin.shell(*re.search("`dsh-neatmem (.*?)`", project_check(plugin)["remedy"])[1].split())
    assert seen_in(plugin, plugin.folder) == {RUFF}
    assert project_check(plugin)["level"] == "ok"


def test_doctor_says_when_a_new_remote_left_memories_behind_until_the_user_decides(plugin, tmp_path):
    first = committed(tmp_path / "first", ALPHA)
    say_in(plugin, first, RUFF)
    seen_in(plugin, clone(first, tmp_path / "second", ALPHA))
    git(plugin.folder, "remote", "set-url", "origin", BETA)
    assert "which has 1 memory" in project_check(plugin)["finding"]
    plugin.shell("projects", "part", first)
    assert project_check(plugin)["level"] == "ok"
