"""The manual agrees with the product."""

import re
import runpy
import shlex

import pytest

from rigs import REPO
from rigs.plugin import Plugin

PAGES = [*REPO.glob("*.md"), *(REPO / "docs").glob("*.md")]


def blocks(name, language):
    return re.findall(f"```{language}\n(.*?)```", (REPO / "docs" / name).read_text("utf-8"), re.DOTALL)


def test_the_generated_pages_are_current():
    for path, text in runpy.run_path(REPO / "docs" / "generate.py")["pages"]().items():
        assert path.read_text("utf-8") == text, "run: uv run python docs/generate.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


@pytest.mark.parametrize(
    ("name", "shown"), [("curation.md", "★ Releases ship"), ("instructions.md", "When: changing")]
)
def test_the_commands_shown_work(isolated, name, shown):
    plugin = Plugin(isolated, "bundled")
    lines = [line for block in blocks(name, "sh") for line in block.splitlines()]
    assert shown in "".join(plugin.shell(*shlex.split(line)[1:]) for line in lines)


def test_the_python_example_works(server_url, capsys):
    [example] = blocks("python-api.md", "python")
    exec(example.replace("http://localhost:8790", server_url), {})
    assert "I take my tea green" in capsys.readouterr().out
