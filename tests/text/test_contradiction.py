import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_neatmem.text.contradiction import contradicts, outdates, tells_of_change, topics
from dsh_neatmem.text.contradiction.index import ClaimIndex
from rigs.contradictions import FOLDER, read_pairs

PAIRS = read_pairs(FOLDER / "tuned.txt")
WORDS = sorted({word for pair in PAIRS for word in f"{pair.earlier} {pair.later}".split(" ")})
SENTENCES = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=8).map(" ".join)


def labelled(label):
    return [(pair.earlier, pair.later) for pair in PAIRS if pair.label == label]


def index_of(*texts):
    index = ClaimIndex()
    for number, text in enumerate(texts):
        index.add(number, text)
    return index


def test_a_denial_or_another_value_outdates_and_an_index_finds_it():
    pairs = labelled("outdates")
    assert [(earlier, later) for earlier, later in pairs if not outdates(later, earlier)] == []
    assert [
        (earlier, later) for earlier, later in pairs if index_of(earlier).contradicted(later) is None
    ] == []


def test_statements_that_can_both_hold_do_not_contradict():
    assert [(earlier, later) for earlier, later in labelled("both hold") if outdates(later, earlier)] == []


@pytest.mark.parametrize(("closeness", "expected"), [(0.7, True), (0.2, False)])
def test_plain_values_contradict_only_if_a_model_finds_them_of_one_kind(closeness, expected):
    assert contradicts("The theme is blue.", "The theme is green.", lambda *_: closeness) == expected


@pytest.mark.parametrize(
    ("earlier", "later", "expected"),
    [
        ("We use pnpm now.", "back to npm, pnpm broke CI", True),
        ("We use pnpm.", "Reverted to npm.", True),
        ("我们用 pnpm", "换回 npm 吧", True),
        ("The DB is called otter.", "no wait the DB is called beaver", True),
        ("端口是 3000", "说错了，端口是 3001", True),
        ("We use pnpm.", "back to work", False),
    ],
)
def test_taking_something_back_is_a_change(earlier, later, expected):
    assert outdates(later, earlier) == expected


def test_a_list_or_a_document_is_not_outdated_by_a_change_of_one_line():
    assert not outdates("PORT=9090", "PORT=8080\nHOST=example.com")
    assert not outdates("The port is 81.", "The port is 80. " + "More is said here. " * 3)


def test_templated_texts_are_told_apart():
    index = index_of(*(f"Service {n} listens on port {n + 1000}" for n in range(2000)))
    assert index.same("service 7 listens on port 1007.") == 7
    assert index.contradicted("Service 7 listens on port 80") == 7
    assert index.contradicted("Service 9999 listens on port 1007") is None


@settings(derandomize=True, deadline=None, max_examples=600)
@given(SENTENCES, SENTENCES, st.booleans())
def test_any_words_can_be_compared(one, other, announced):
    outdates(one, other, announced=announced, closeness=lambda *_: 1)
    assert contradicts(one, other) == contradicts(other, one)
    if not tells_of_change(one):
        assert not contradicts(one, one)
        if contradicts(one, other) and not tells_of_change(other):
            assert topics(one) & topics(other)
