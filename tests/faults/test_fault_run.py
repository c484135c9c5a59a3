"""A short fault run through real hosts, and proof that its checker sees each kind of fault."""

from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from benchmarks.faults import TROUBLES, fault_run
from benchmarks.plugin.arrival import Said, compare
from rigs.envs import NEW_HOST, OLD_HOST

SAID = [
    Said(0, "a", "user", "vim", 100, 100),
    Said(0, "a", "user", "emacs", 101, 101),
    Said(0, "a", "user", "vim", 102, 102),
    Said(0, "b", "user", "nano", 103, 103),
    Said(1, "c", "user", "ed", 99, 99),
]
VIM, EMACS, VIM_AGAIN, NANO, ED = HELD = [
    {
        "run_id": each.session,
        "role": each.role,
        "content": each.text,
        "event_at": datetime.fromtimestamp(each.earliest, UTC).isoformat(),
    }
    for each in SAID
]


def kinds(said, held):
    return Counter(kind for kind, _ in compare(said, held))


@pytest.mark.parametrize(("server", "version"), [("reference", NEW_HOST), ("bundled", OLD_HOST)])
def test_every_turn_arrives_once_and_in_order_whatever_crashes(isolated, server, version):
    outcome = fault_run(isolated, server, turns=40, hosts=2, rounds=1, seed=1, version=version)
    assert outcome.turns >= 40 and outcome.troubles == Counter(TROUBLES[server])
    assert (outcome.faults, outcome.unextracted, outcome.orphans) == ([], 0, 0)
    # The checker is not blind to what real servers hold.
    assert kinds(outcome.said, [])["lost"] == 2 * outcome.turns
    assert kinds(outcome.said, outcome.held * 2) == {"doubled": len(outcome.held)}
    assert kinds(outcome.said, outcome.held[::-1]).keys() == {"out of order"}


@pytest.mark.parametrize(
    ("held", "expected"),
    [
        (HELD, {}),
        ([ED, VIM, EMACS, VIM_AGAIN | {"content": "vim\t"}, NANO], {}),
        ([VIM, EMACS, NANO, ED], {"lost": 1}),
        ([*HELD, EMACS | {"content": "emacs\t"}], {"doubled": 1}),
        ([VIM, VIM, EMACS, NANO, ED], {"doubled": 1, "lost": 1}),
        ([VIM, VIM_AGAIN, EMACS, NANO, ED], {"out of order": 1}),
        ([VIM, EMACS, NANO, VIM_AGAIN, ED], {"out of order": 1}),
        ([*HELD[:4], ED | {"event_at": NANO["event_at"]}], {"wrong time": 1}),
        ([*HELD[:4], ED | {"event_at": None}], {"wrong time": 1}),
        ([*HELD[:4], ED | {"run_id": "a"}], {"never said": 1, "lost": 1}),
    ],
)
def test_the_checker_names_each_fault(held, expected):
    assert kinds(SAID, held) == expected


@pytest.mark.parametrize(("copies", "expected"), [(0, {}), (1, {}), (2, {"doubled": 1})])
def test_a_turn_that_was_cut_short_may_arrive_but_only_once(copies, expected):
    assert kinds([replace(SAID[0], counts=False)], [VIM] * copies) == expected
