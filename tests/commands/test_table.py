"""How `/memory …` lines and shell words are read."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_neatmem.commands.result import Result, Table
from dsh_neatmem.commands.table import Help, commands, parse, split_line
from dsh_neatmem.errors import InputError


def read(line):
    found, values = parse(split_line(line), shell=False)
    return found.name, {name: value for name, value in values.items() if value}


@pytest.mark.parametrize(
    ("line", "name", "values"),
    [
        (' remember I don\'t  say "hi"\nto --all', "remember", {"text": 'I don\'t  say "hi"\nto --all'}),
        (
            "remember --scope user -x is a flag --pin",
            "remember",
            {"text": "-x is a flag", "scope": "user", "pin": True},
        ),
        ("remember use --pin to pin things", "remember", {"text": "use --pin to pin things"}),
        ('EDIT 3f2a "quoted as a whole"', "edit", {"id": "3f2a", "text": "quoted as a whole"}),
        (
            r"import C:\My Notes\MEMORY.md --dry-run",
            "import",
            {"path": r"C:\My Notes\MEMORY.md", "dry_run": True},
        ),
        ("scope a1 b2 user", "scope", {"ids": ["a1", "b2"], "scope": "user"}),
        ("conflict keep-old --all", "conflict", {"choice": "keep-old", "all": True}),
        ("trash", "trash list", {"limit": 50}),
        ("trash delete a1 --yes b2", "trash delete", {"ids": ["a1", "b2"], "yes": True}),
    ],
)
def test_a_line_reads_as_it_was_meant(line, name, values):
    assert read(line) == (name, values)


@pytest.mark.parametrize("line", ["help", "trash --help", "remember --help"])
def test_help_is_given(line):
    with pytest.raises(Help, match="usage: /memory"):
        read(line)


def test_memory_alone_shows_the_briefing():
    assert read("") == ("briefing", {})


@pytest.mark.parametrize(
    ("line", "hint"),
    [("serach tea", "Did you mean `search`?"), ("trash emty", "`trash empty`"), ("xyzzy", "`/memory help`")],
)
def test_a_mistyped_command_gets_a_suggestion_and_not_the_whole_list(line, hint):
    with pytest.raises(InputError) as refused:
        read(line)
    assert hint in str(refused.value) and "\n" not in str(refused.value)


WORDS = [
    *commands(shell=True),
    "--",
    "--pin",
    "--scope",
    "--scope=user",
    "-h",
    "'",
    '"',
    "a1",
    "--limit",
    "\n",
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=6).map(" ".join))
def test_any_line_is_a_command_help_or_a_clear_error(line):
    try:
        assert read(line)[0] in commands(shell=False)
    except (Help, InputError) as answer:
        assert "usage:" in str(answer) or "in a shell" in str(answer) or "no command" in str(answer)


def test_stored_text_cannot_drive_the_terminal_and_wide_text_lines_up():
    shown = str(Result(None, Table(["a", "b"], [["中文", "\x1b[2Jx\ny"], ["abc", "z"]])))
    assert shown == "a     b\n中文  \ufffd[2Jx y\nabc   z"
