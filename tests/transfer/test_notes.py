"""Each piece of a Markdown file means alone what it meant in its place."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_neatmem.model.memories import Record
from dsh_neatmem.transfer import sharing
from dsh_neatmem.transfer.read import read

CASES = {
    "a heading": (
        "## Never do\n- Run migrations against production",
        ["Never do: Run migrations against production"],
    ),
    "a Chinese heading": ("## 禁止\n- 直接推送到主分支", ["禁止：直接推送到主分支"]),
    "nested headings": (
        "# Never\n## Database\n- Drop tables\n# Always\nWrite tests.",
        ["Never > Database: Drop tables", "Always: Write tests."],
    ),
    "an underlined heading": ("Avoid\n-----\n* globals", ["Avoid: globals"]),
    "a bold heading": (
        "## Style\n**Don't:**\n- nest\n\n**Do**\n- return",
        ["Style > Don't: nest", "Style > Do: return"],
    ),
    "a bold sentence": ("**Never push to main.**\n\n- CI is slow", ["**Never push to main.**", "CI is slow"]),
    "a heading with nothing under it": ("## Use tabs\n## Tests\n- pytest", ["Use tabs", "Tests: pytest"]),
    "a title that names the file": ("# CLAUDE.md\n\n## Build\nRun make.", ["Build: Run make."]),
    "tags as headings": ("<never>\n- force-push\n</never>\n\n- tea", ["never: force-push", "tea"]),
    "a fold": (
        "<details>\n<summary>Obsolete</summary>\n\n- use npm\n</details>\n\n- tea",
        ["Obsolete: use npm", "tea"],
    ),
    "tasks": (
        "- [ ] Migrated to Postgres 16\n- [x] Backups\n- [ ] 迁移到新机房",
        ["Not done yet: Migrated to Postgres 16", "Done: Backups", "尚未完成：迁移到新机房"],
    ),
    "items under a task": ("- [ ] Upgrade\n  - Node is 22", ["Not done yet: Upgrade: Node is 22"]),
    "a lead-in": (
        "You must not:\n- edit dist/\n- skip hooks",
        ["You must not: edit dist/", "You must not: skip hooks"],
    ),
    "a lead-in with a full stop": ("Avoid these tools.\n\n- yarn", ["Avoid these tools. yarn"]),
    "a lead-in to two lists": (
        "Never:\n- a\n* b\n\nWe use Go.\n\n- c",
        ["Never: a", "Never: b", "We use Go.", "c"],
    ),
    "a lead-in to a paragraph": (
        "The old, wrong way:\n\nRestart the pod.",
        ["The old, wrong way: Restart the pod."],
    ),
    "a lead-in to a quotation": ("The vendor claims:\n\n> It is safe.", ["The vendor claims: It is safe."]),
    "a parent": (
        "- On Windows only\n  - use pwsh\n    - version 7",
        ["On Windows only: use pwsh: version 7"],
    ),
    "a terminal's colours": (
        "\x1b[1m## Build\x1b(B\x1b[m\n\x1b[32m-\x1b[0m Run \x1b[38;5;208mmake\x1b[0m\x1b[K",
        ["Build: Run make"],
    ),
    "colours in Chinese": ("- 先看\x1b[31m日志\x1b[0m", ["先看日志"]),
    "a terminal's link": ("- See \x1b]8;;file:///a\x1b\\the log\x1b]8;;\x07 first", ["See the log first"]),
    "steps": ("## Release\n1. Tag it\n1. Push", ["Release: 1. Tag it", "Release: 2. Push"]),
    "a table": (
        "## Ports\n| Service | Port | |\n|---|---|---|\n| api | 8080 | old |\n| web | | |",
        ["Ports: Service: api; Port: 8080; old", "Ports: Service: web"],
    ),
    "code after a paragraph": (
        "To test, run\n```sh\n# all\nmake test\n```\nIt is slow.",
        ["To test, run\n```sh\n# all\nmake test\n```", "It is slow."],
    ),
    "code under a heading": ("## Bad\n\n    eval(x)", ["Bad:\n```\neval(x)\n```"]),
    "a comment in code": ("```html\n<!-- keep\n• x\n```", ["```html\n<!-- keep\n• x\n```"]),
    "comments": ("- tea <!-- green -->\n- `<!--` opens one", ["tea", "`<!--` opens one"]),
    "wrapped Chinese": ("接口" * 26 + "\n必须有文档。", ["接口" * 26 + "必须有文档。"]),
    "pasted spaces": ("##\xa0Never\n-\xa0push", ["Never: push"]),
    "short lines": ("Port: 80\nHost: pear", ["Port: 80\nHost: pear"]),
    "a link definition": ("[wiki]: https://example.com/wiki", ["[wiki]: https://example.com/wiki"]),
    "the files that it is for": (
        "---\npaths:\n  - src/api/**\n---\n- Validate input",
        ["For src/api/**: Validate input"],
    ),
    "a private block": ("- tea\n<private>\n- my salary\n- my illness\n</private>\n- milk", ["tea", "milk"]),
    "a private heading": ("<private>\n## Health\n</private>\n- tea", ["tea"]),
}


def texts_of(tmp_path, content):
    path = tmp_path / "CLAUDE.md"
    path.write_text(content, encoding="utf-8")
    return [record.text for record in read(path).records]


@pytest.mark.parametrize("case", CASES)
def test_a_piece_keeps_what_gives_it_its_meaning(tmp_path, case):
    content, expected = CASES[case]
    assert texts_of(tmp_path, content) == expected


def test_a_long_lead_in_is_kept_whole_and_its_last_sentence_leads_in(tmp_path):
    story = "The billing code is old and has few tests. " * 6 + "Do not touch:"
    assert texts_of(tmp_path, f"{story}\n- invoices.py") == [story, "Do not touch: invoices.py"]


FORMS = [
    "# {}",
    "### {}",
    "**{}**",
    "{}:",
    "{}.",
    "- {}",
    "  - {}:",
    "    - [ ] {}",
    "1. {}",
    "> {}",
    "> - {}",
]
FORMS += [
    "```\n{}\n```",
    "| a | b |\n|-|-|\n| {} | c |",
    "",
    "---",
    "- # {}",
    "{} and more." + " It is long." * 20,
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(FORMS), min_size=1, max_size=9), st.sampled_from(["\n", "\n\n"]))
def test_no_word_of_a_file_is_lost(tmp_path_factory, forms, gap):
    content = gap.join(form.format(f"word{number}") for number, form in enumerate([*forms, "- {}"]))
    kept = " ".join(texts_of(tmp_path_factory.mktemp("notes"), content))
    assert set(re.findall(r"word\d+", kept)) == set(re.findall(r"word\d+", content))


LINES = st.sampled_from(
    ["tea", "- a", "  b", "", "```", "## Rules", "# c", "---", "[ ] d", "<!-- e", "\t茶：", "★ f"]
)
TEXTS = st.lists(LINES, min_size=1, max_size=4).map(lambda lines: "\n".join(lines).strip())


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.dictionaries(TEXTS.filter(bool), st.sampled_from(["rule", "fact"]), max_size=4))
def test_shared_notes_are_read_back_unchanged(tmp_path_factory, kinds):
    kinds = {f"{text} {number}": kind for number, (text, kind) in enumerate(kinds.items())}
    path = tmp_path_factory.mktemp("shared") / "NOTES.md"
    records = [Record(text, text, kind=kind) for text, kind in kinds.items()]
    path.write_text("".join(sharing.render("shop", records)), encoding="utf-8")
    assert "".join(sharing.render("shop", reversed(records))) == path.read_text("utf-8")
    bundle = read(path)
    assert {
        each.text: "rule" if each.id in bundle.called_rules else "fact" for each in bundle.records
    } == kinds


def test_what_a_teammate_adds_to_shared_notes_by_hand_is_read_too(tmp_path):
    written = "".join(sharing.render("shop", [Record("a", "Use tabs.", kind="rule")]))
    added = "- Use Go.\n\n## Never\n- Push to main\n\n## Facts\nThe office is in Oslo.\n"
    assert texts_of(tmp_path, written + added) == [
        "Use tabs.",
        "Use Go.",
        "Never: Push to main",
        "The office is in Oslo.",
    ]
