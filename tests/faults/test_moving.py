"""The comparison behind the benchmark of moving between servers sees what a move could lose."""

import pytest

from benchmarks.moving import differences

TEA, VIM = {"id": "1", "text": "tea", "pinned": True}, {"id": "2", "text": "vim", "pinned": False}
EXPORT = {"memories": [TEA, VIM], "blacklist": [{"text": "coffee"}], "projects": []}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"memories": [VIM, TEA]}, []),
        ({"memories": [TEA]}, ["missing"]),
        ({"memories": [TEA, VIM, VIM]}, ["doubled ids"]),
        ({"memories": [TEA, VIM, VIM | {"id": "3"}]}, ["added"]),
        ({"memories": [TEA | {"pinned": False}, VIM]}, ["pinned"]),
        ({"blacklist": []}, ["blacklist"]),
        ({"projects": [{"owner": "shop"}]}, ["projects"]),
    ],
)
def test_each_difference_between_two_exports_is_named(change, expected):
    assert [name for name, *_ in differences(EXPORT, EXPORT | change)] == expected
