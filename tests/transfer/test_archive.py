import json
import os
import stat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_neatmem.errors import InputError
from dsh_neatmem.model.memories import Project, Record, Revision, Tombstone
from dsh_neatmem.transfer.archive import write
from dsh_neatmem.transfer.bundle import Bundle, Skipped
from dsh_neatmem.transfer.read import read

TEXT = st.text() | st.sampled_from(["\x00", "a\ud800", "\\\udc00", "\r\n\u2028", "😀"])
TIME = st.none() | st.floats(0, 4e9)
MAYBE = st.none() | TEXT
SCOPE = st.sampled_from(["user", "project", "session", "unowned", "other"])
RECORD = st.builds(
    Record,
    id=TEXT,
    text=TEXT.filter(str.strip),
    state=st.sampled_from(["active", "pending", "archived", "trashed"]),
    scope=SCOPE,
    kind=st.sampled_from(["rule", "fact", "episode", "chatter"]),
    expires_at=TIME,
    repeats=st.integers(0, 99),
    strength=st.none() | st.floats(0, 1),
    pinned=st.booleans(),
    created_at=TIME,
    updated_at=TIME,
    history=st.lists(st.builds(Revision, TIME, TEXT, MAYBE, MAYBE), max_size=2),
    recalled=st.integers(0, 10**6),
    metadata=st.dictionaries(TEXT, MAYBE | st.integers() | st.lists(TEXT, max_size=2), max_size=2),
    **dict.fromkeys(
        ["owner", "folder", "session", "speaker", "source", "note", "conflict_with", "outdated_by"], MAYBE
    ),
)
BUNDLE = st.builds(
    Bundle,
    st.just("export"),
    st.lists(RECORD, unique_by=lambda record: record.id, max_size=3),
    st.lists(
        st.builds(Tombstone, MAYBE, st.lists(TEXT, max_size=2), SCOPE, MAYBE, MAYBE, MAYBE, MAYBE, TIME),
        max_size=2,
    ),
    st.lists(st.builds(Project, TEXT, TEXT, st.lists(TEXT, max_size=2)), max_size=2),
    called_rules=st.just(set()),
)


def export(tmp_path, **fields):
    path = tmp_path / "export.json"
    path.write_text(json.dumps({"format": "dsh-neatmem-export", "version": 1, "memories": []} | fields))
    return path


@settings(derandomize=True, deadline=None, max_examples=60)
@given(BUNDLE)
def test_what_is_written_is_read_back(tmp_path_factory, bundle):
    path = tmp_path_factory.mktemp("export") / "any-name"
    write(path, bundle)
    assert read(path) == bundle


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_only_the_owner_can_read_an_export(tmp_path):
    path = export(tmp_path)
    write(path, Bundle())
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = export(tmp_path)
    before = path.read_bytes()
    with pytest.raises(TypeError):
        write(path, Bundle(records=[Record("a", "tea", metadata={"bad": object()})]))
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(path, before)]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot write .*nowhere"):
        write(tmp_path / "nowhere" / "export.json", Bundle())


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"version": 3}, "version 3.*Upgrade"),
        ({"version": True}, "version: it must be a whole number"),
        ({"memories": {}}, "memories: "),
        ({"memories": [{"id": "a"}]}, r"memories\[0\]\.text"),
        ({"memories": [{"id": "a", "text": "x", "state": "gone"}]}, r"memories\[0\]\.state"),
        (
            {"memories": [{"id": "a", "text": "x", "sate": "trashed"}]},
            r"memories\[0\]\.sate: there is no such",
        ),
        ({"memories": [{"id": "a", "text": "x", "created_at": 1.79e12}]}, r"memories\[0\]\.created_at"),
        ({"blacklist": [{"digests": "x"}]}, r"blacklist\[0\]\.digests"),
    ],
)
def test_a_malformed_export_is_refused_with_file_and_place(tmp_path, fields, message):
    with pytest.raises(InputError, match=rf"export\.json.*{message}"):
        read(export(tmp_path, **fields))


def test_a_memory_without_text_is_accounted_for(tmp_path):
    bundle = read(export(tmp_path, memories=[{"id": "a", "text": " "}]))
    assert bundle == Bundle(skipped=[Skipped("memories[0]", "it has no text")])


def test_a_memory_that_a_restored_store_held_twice_is_read_once_or_in_both_wordings(tmp_path):
    deleted = {"id": "a", "text": "tea", "state": "trashed", "history": [{"event": "DELETE"}]}
    memories = [{"id": "a", "text": "tea"}, deleted, {"id": "b", "text": "vim"}, {"id": "b", "text": "emacs"}]
    records = read(export(tmp_path, memories=memories)).records
    assert [(each.text, each.state) for each in records] == [
        ("tea", "trashed"),
        ("vim", "active"),
        ("emacs", "active"),
    ]
    assert len({each.id for each in records}) == 3


def test_nothing_in_format_1_is_a_rule(tmp_path):
    memory = {"id": "a", "text": "Always push.", "kind": "rule", "metadata": {"kind": "rule"}}
    [record] = read(export(tmp_path, memories=[memory])).records
    assert (record.kind, record.metadata) == ("fact", {})
