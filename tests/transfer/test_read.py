import pytest

from dsh_neatmem.errors import InputError
from dsh_neatmem.transfer.loading import MAX_BYTES
from dsh_neatmem.transfer.read import read


def saved(tmp_path, content, name="MEMORY.md"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (
            "- a\n* b\n+ c\n1. d\n2) e\n• f\n3、戊\n-己\n- [x] g",
            ["a", "b", "c", "d", "e", "f", "戊", "己", "Done: g"],
        ),
        ("\ufeff# Notes\r\n\r\n- tea\r\n\t- milk  \r\n", ["tea: milk"]),
        (
            "- [project] a: b\n- [backend] c\n- [user](http://x/y)",
            ["a: b", "[backend] c", "[user](http://x/y)"],
        ),
        (
            "- one line\n  wrapped\nand again\n\nA paragraph\n- two",
            ["one line wrapped and again", "A paragraph: two"],
        ),
        (
            "- Staging:\n  - port 8412\n  - host pear\n- tea",
            ["Staging: port 8412", "Staging: host pear", "tea"],
        ),
        (
            "---\ntags:\n  - x\n---\n<!--\n- y\n-->\n```\n- z\n```\n* * *\n- tea\n---",
            ["```\n- z\n```", "tea"],
        ),
        ("- Run:\n  ```\n  - a\n    b\n  ```", ["Run:\n```\n- a\n  b\n```"]),
        ("-5 degrees.\n\n- rated（3）", ["-5 degrees.", "rated（3）"]),
        ("[17% — 170/1024 chars]\n- [project] port 8412（3）", ["port 8412"]),
        ("[0% — 0/1024 chars]\n", []),
    ],
)
def test_each_list_item_is_a_memory(tmp_path, content, texts):
    bundle = read(saved(tmp_path, content))
    assert [record.text for record in bundle.records] == texts
    assert all(record.scope == "unowned" for record in bundle.records)


def test_user_md_is_user_wide_and_keeps_pins(tmp_path):
    records = read(saved(tmp_path, "★ - [personal] 我喜欢茶\n- tea", "User.md")).records
    assert [(r.text, r.scope, r.pinned) for r in records] == [
        ("我喜欢茶", "user", True),
        ("tea", "user", False),
    ]


def test_an_id_follows_the_text_and_not_the_line(tmp_path):
    tea, milk = read(saved(tmp_path, "- tea\n- milk")).records
    assert [record.id for record in read(saved(tmp_path, "# Notes\n* milk\n* tea")).records] == [
        milk.id,
        tea.id,
    ]
    assert tea.id != milk.id


def test_what_is_not_imported_is_accounted_for(tmp_path):
    skipped = read(saved(tmp_path, "Some\nprose.\n\n- tea\n-\n- Tea.")).skipped
    assert [(entry.place, entry.reason) for entry in skipped] == [
        ("line 5", "it has no text"),
        ("line 6", "it repeats line 4"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("USER.md", "\ufeff<!-- dsh-neatmem view 1 -->\n- tea", "`dsh-neatmem export`"),
        ("memory.json", '{"version": 2, "entries": []}', "instructions import"),
        ("backup", '{"app": "dsh-instruction-memory", "data": {}}', "instructions import"),
        ("a.json", '{"format": "dsh-neatmem-export",\n "version": }', "line 2, column 13"),
        ("a.json", '{"metadata": NaN}', "NaN"),
        ("a.json", "[]", "is JSON, but"),
        ("a.json", "[" * 200_000, "nested too deeply"),
        ("a.md", "- tea\n- 茶".encode("gbk"), "line 2: this is not UTF-8"),
        ("a.md", "", "no notes"),
        ("a.csv", "a,b\n1,2", "no list item"),
        ("a.md", "- tea".encode("utf-16-le"), "not UTF-8"),
        ("a.md", "- tea\n<!-- x\n- milk", "line 2: this block is never closed"),
        ("a.md", "<!-- dsh-neatmem notes 2 -->", "newer dsh-neatmem"),
        ("a.md", "- tea\n```\n- milk", "line 2: this block is never closed"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_file_that_cannot_be_imported_is_named_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(saved(tmp_path, content, name))


def test_a_missing_file_and_an_empty_folder_are_named(tmp_path):
    with pytest.raises(InputError, match="gone does not exist"):
        read(tmp_path / "gone")
    with pytest.raises(InputError, match="holds no nexus store"):
        read(tmp_path)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    path = tmp_path / "huge.md"
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="larger than 512 MiB"):
        read(path)
