import json
import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest

from dsh_neatmem import cli
from dsh_neatmem.commands.table import Call, parse, split_line


@pytest.fixture
def run(store, tmp_path, monkeypatch, capsys):
    """Run `dsh-neatmem instructions …` and return what it printed."""
    monkeypatch.setenv("DSH_HOME", str(store.path.parents[1]))
    monkeypatch.chdir(tmp_path)

    def command(*words, status=0):
        monkeypatch.setattr(sys, "argv", ["dsh-neatmem", "instructions", *map(str, words)])
        code, printed = cli.main(), capsys.readouterr()
        assert code == status, printed
        return printed.out + printed.err

    return command


@pytest.fixture
def slash(store, tmp_path):
    def no_server():
        pytest.fail("instructions need neither settings nor a server")

    async def command(line):
        found, values = parse(split_line(line), shell=False)
        call = Call(store.path.parents[1], tmp_path, no_server, no_server, session="s1")
        return str(await found.run(call, **values))

    return command


def test_an_instruction_is_added_listed_edited_disabled_and_removed(run, store):
    assert "has no instructions" in run("list")
    added = run(
        "add", "Use", "tabs.", "--when", "writing Go", "--priority", "High", "--tags", "a,b", "--json"
    )
    [made] = json.loads(added)["ids"]
    assert run().splitlines()[-1].split()[:5] == [made, "sent", "high", "writing", "Go"]
    assert made in run("list", "--tag", "A") and made not in run("list", "--tag", "c")
    run("edit", made, "Use spaces.", "--title", "Indent", "--when", "")
    assert store.prompt().text.endswith("[high] Indent\nUse spaces.")
    run("disable", "indent")
    assert store.prompt().text == ""
    run("enable", "indent")
    assert "Use spaces." in store.prompt().text
    run("remove", made)
    assert json.loads(run("list", "--json"))["entries"] == []


def test_preview_prints_the_prompt_alone_and_warnings_beside_it(store):
    store.add("用 {{name}}\n\t[bold]x[/bold]")
    store.add("x" * 5000)
    command = [sys.executable, "-m", "dsh_neatmem", "instructions", "preview"]
    environment = os.environ | {"DSH_HOME": str(store.path.parents[1])}
    done = subprocess.run(command, env=environment, capture_output=True, check=True, encoding="utf-8")
    assert done.stdout == store.prompt().text + "\n"
    assert "Left out" in done.stderr


def test_adding_past_the_budget_says_so_at_once(run):
    assert "Left out, over the budget of 4,000" in run("add", "x" * 5000)
    assert "Left out" not in run("budget", "8000")
    assert "of 8,000 characters" in run("budget")


def test_the_manuals_example_prints_the_text_that_it_shows(run):
    manual = (Path(__file__).parents[2] / "docs" / "instructions.md").read_text(encoding="utf-8")
    script, shown = re.findall(r"```(?:sh|text)\n(.*?)```", manual, re.DOTALL)
    printed = [run(*shlex.split(line)[2:]) for line in script.splitlines()]
    assert printed[-1] == shown


def test_a_secret_needs_insist(run, store):
    assert "(password)" in (said := run("add", "password: Xk29fj3Lq0zz", status=1)) and "--insist" in said
    assert not store.path.exists()
    run("add", "password: Xk29fj3Lq0zz", "--insist")
    assert "Xk29" in store.prompt().text


def test_sets_and_profiles_are_managed_from_the_shell(run, store):
    run("add", "--about-me", "I write Go.")
    run("new-set", "Big", "client", "--copy", "default")
    run("rename-set", "big client", "Harbour")
    run("add", "Bill hourly.", "--set", "harbour")
    assert "Bill" not in run("list") and "in set Harbour" in run("list", "--all")
    run("use", "harbour")
    assert "I write Go." in store.prompt().text and "Bill hourly." in store.prompt().text
    assert run("sets").splitlines()[2].split() == ["Harbour", "1", "1", "yes"]
    assert "--force" in run("delete-set", "default", status=1)
    run("delete-set", "default", "--force")
    assert 'The sets are "Harbour"' in run("use", "home", status=1)


@pytest.mark.parametrize(("typed", "seconds"), [("", 3600), ("1h30m", 5400), ("2 Days", 172_800)])
def test_mute_takes_a_duration(run, store, typed, seconds):
    started = time.time()
    assert "muted until" in run("mute", *typed.split())
    assert started - 1 <= store.snapshot()["mutedUntil"] / 1000 - seconds <= time.time()
    run("mute", "off")
    assert store.snapshot()["mutedUntil"] is None


@pytest.mark.parametrize(
    ("typed", "said"), [("30", "not a duration"), ("1 month", "not a"), ("8d", "7 days")]
)
def test_an_unclear_or_overlong_mute_is_refused(run, typed, said):
    assert said in run("mute", typed, status=1)


def test_saving_while_switched_off_says_that_nothing_is_sent(run):
    run("off")
    assert "switched off" in run("add", "Use tabs.")
    run("on")
    assert "Use tabs." in run("preview")


def test_import_says_what_it_skipped(run, samples):
    assert "Imported 5, replaced 0, skipped 0." in run("import", samples / "v2" / "export.json")
    assert "4 instructions and 1 profile" in run("export", "mine.json")
    assert "--force" in run("export", "mine.json", status=1)
    assert 'Skipped "Background". It is already saved' in run("import", "mine.json")
    assert "There is no file" in run("import", "missing.json", status=1)


async def test_the_slash_command_keeps_text_as_typed(slash, store):
    assert await slash("instructions preview") == "The model gets no standing instructions."
    content = 'Don\'t run "git push --force".\n  Say {{why}}.'
    await slash(f'instructions add --when "using git" --title Push {content}')
    assert store.prompt().text.endswith(f"Push\nWhen: using git\n{content}")
    await slash("instructions edit push --priority high")
    assert "[high] Push" in store.prompt().text
    assert await slash("instructions preview") == store.prompt().text
