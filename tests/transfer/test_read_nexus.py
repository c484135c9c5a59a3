import json

import pytest

from dsh_neatmem.errors import InputError
from dsh_neatmem.model.memories import Tombstone
from dsh_neatmem.transfer.read import read


def atom(name, **fields):
    return {
        "id": name,
        "subject": "Fact",
        "statement": f"Fact {name}",
        "scope": "project",
        "projectRef": "/code/app",
        "status": "active",
        "sources": [{"sessionId": "s1", "seq": 0}],
        "createdAt": 1_790_000_000_500,
    } | fields


def in_folders(home, **tables):
    for table, rows in tables.items():
        folder = home / "storages" / "nexus_memory" / table
        folder.mkdir(parents=True)
        for row in rows:
            (folder / f"{row['id']}.json").write_text(json.dumps({"version": 1, "record": row}))
    return home


def in_one_file(home, version=1, **tables):
    (home / "storages").mkdir(exist_ok=True)
    by_id = {table: {row["id"]: row for row in rows} for table, rows in tables.items()}
    document = {"unit": {"name": "nexus_memory", "version": version}, "tables": by_id}
    (home / "storages" / "nexus_memory.json").write_text(json.dumps(document))
    return home


both_layouts = pytest.mark.parametrize("store", [in_folders, in_one_file])


@both_layouts
@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, {"state": "active", "scope": "project", "folder": "/code/app", "created_at": 1_790_000_000.5}),
        ({"createdAt": 1_790_000_000}, {"created_at": 1_790_000_000}),
        ({"scope": "user", "pinned": True}, {"scope": "user", "folder": None, "pinned": True}),
        ({"scope": "episode"}, {"scope": "session", "session": "s1"}),
        ({"scope": "episode", "sources": []}, {"scope": "unowned"}),
        ({"projectRef": "unknown"}, {"scope": "unowned", "folder": None}),
        ({"status": "needs-review", "conflictWith": "b"}, {"state": "pending", "conflict_with": "b"}),
        ({"status": "pending", "conflictWith": "b"}, {"state": "pending", "conflict_with": None}),
        ({"status": "superseded", "supersededBy": "b"}, {"state": "archived", "note": "superseded by b"}),
        ({"status": "archived", "reviewNote": "user-deleted"}, {"state": "trashed"}),
        ({"subject": "database", "statement": "Postgres 16"}, {"text": "database: Postgres 16"}),
        ({"subject": "Tea \ud83d", "statement": "Tea 😀 daily"}, {"text": "Tea 😀 daily"}),
        ({"subject": "See https", "statement": "//example.com"}, {"text": "See https://example.com"}),
    ],
)
def test_an_atom_keeps_its_state_owner_and_date(tmp_path, store, fields, expected):
    [record] = read(store(tmp_path, atoms=[atom("a", **fields)])).records
    assert {name: getattr(record, name) for name in expected} == expected


@both_layouts
def test_only_the_users_rejections_become_bans(tmp_path, store):
    long = "😀 long " * 100
    rejects = [
        {"id": "r1", "source": "user-reject", "sample": "😀 long " * 62 + "😀 l", "at": 1_790_000_002_000},
        {"id": "r2", "source": "hard-reject", "sample": "password: not-a-real-one"},
        {"id": "r3", "source": "user-reject", "sample": "Gone", "reason": "wrong"},
    ]
    bundle = read(store(tmp_path, atoms=[atom("a", statement=long, status="archived")], rejects=rejects))
    assert bundle.bans == [
        Tombstone(long, scope="project", folder="/code/app", memory_id="a", at=1_790_000_002),
        Tombstone("Gone", scope="user", reason="wrong"),
    ]
    assert len(bundle.skipped) == 1
    assert "not-a-real-one" not in repr(bundle)


@both_layouts
def test_a_malformed_atom_is_reported_and_the_rest_is_read(tmp_path, store):
    bundle = read(store(tmp_path, atoms=[atom("a"), atom("bad", status="odd")]))
    [skipped] = bundle.skipped
    assert [record.id for record in bundle.records] == ["a"]
    assert "bad" in skipped.place
    assert skipped.reason.startswith("status: ")


@pytest.mark.parametrize(
    "given",
    ["", "storages", "storages/nexus_memory", "storages/nexus_memory/atoms", "storages/nexus_memory.json"],
)
def test_the_folder_wins_over_the_copy_left_behind(tmp_path, given):
    in_one_file(in_folders(tmp_path, atoms=[atom("new")]), atoms=[atom("old")])
    assert [record.id for record in read(tmp_path / given).records] == ["new"]


def test_backups_are_ignored_and_a_torn_file_is_reported(tmp_path):
    atoms = in_folders(tmp_path, atoms=[atom("a")]) / "storages" / "nexus_memory" / "atoms"
    for name in ("b.json.bak.17", "c.json.deleting", "torn.json"):
        (atoms / name).write_text('{"version": 1, "rec')
    bundle = read(tmp_path)
    assert (len(bundle.records), [entry.place for entry in bundle.skipped]) == (1, ["atoms/torn.json"])


@both_layouts
def test_another_plugins_store_of_the_same_name_is_refused(tmp_path, store):
    with pytest.raises(InputError, match=r"no nexus store|not a store of dsh-nexus"):
        read(store(tmp_path, profile=[{"id": "a"}]))


def test_a_newer_store_is_refused(tmp_path):
    with pytest.raises(InputError, match="not of version 1"):
        read(in_one_file(tmp_path, version=2, atoms=[]))
