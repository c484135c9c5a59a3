"""Everything that the page can say has words in both languages. No browser is needed."""

import ast
import re
from pathlib import Path
from typing import get_args

import pytest

import dsh_neatmem
from dsh_neatmem.model.block import Part
from dsh_neatmem.model.memories import Kind
from dsh_neatmem.panel.app import STATIC
from dsh_neatmem.recall.audit import SKIPS
from dsh_neatmem.recall.lines import REASONS

PACKAGE = Path(dsh_neatmem.__file__).parent
# Where the errors come from that a user of the page can meet.
SHOWN_ON_THE_PAGE = ["panel", "instructions", "curation", "client/wire.py", "ledger/database.py"]
SLOT = re.compile(r"\{\d!?\}")


def catalogue(name):
    pairs = re.findall(r"^  '(.+)': '(.+)',$", (STATIC / "lib" / name).read_text("utf-8"), re.MULTILINE)
    return {english.replace("\\'", "'").replace("\\n", "\n"): chinese for english, chinese in pairs}


def template(node):
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    if isinstance(node, ast.JoinedStr):
        return "".join(map(template, node.values))
    return "{}"


def message_in(node):
    """The first argument of what is raised, or what is assigned to `message`."""
    if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call) and node.exc.args:
        return template(node.exc.args[0])
    if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "") == "message":
        return template(node.value)
    return ""


def raised_messages(path):
    messages = map(message_in, ast.walk(ast.parse(path.read_text("utf-8"))))
    return [message for message in messages if re.search(r"[a-z] [a-z]", message)]


def test_every_text_has_a_chinese_one_with_the_same_placeholders():
    scripts = "".join(path.read_text("utf-8") for path in STATIC.rglob("*.js"))
    chinese = catalogue("zh.js")
    assert set(re.findall(r"\bt\(\s*'([^']+)'", scripts)) == chinese.keys()
    for english, text in chinese.items():
        assert set(re.findall(r"\{\w+\}", english)) == set(re.findall(r"\{\w+\}", text)), english


@pytest.mark.parametrize("place", SHOWN_ON_THE_PAGE)
def test_every_error_of_pythons_has_a_chinese_one(place):
    """When this fails, add the message to static/lib/zh-messages.js, with {0}, {1}… for its values."""
    known = {SLOT.sub("{}", english) for english in catalogue("zh-messages.js")}
    paths = [PACKAGE / place] if place.endswith(".py") else (PACKAGE / place).rglob("*.py")
    assert {message for path in paths for message in raised_messages(path)} - known == set()


@pytest.mark.parametrize(
    ("table", "codes"),
    [("REASONS", REASONS), ("SKIPPED_TURNS", SKIPS), ("PARTS", get_args(Part)), ("KINDS", get_args(Kind))],
)
def test_every_code_of_pythons_has_words(table, codes):
    words = (STATIC / "lib/words.js").read_text("utf-8")
    body = words.partition(f"const {table} = ")[2].partition("\n\n")[0]
    assert set(re.findall(r"([\w-]+)'?: [t{]", body)) - {"label", "why"} == set(codes)
