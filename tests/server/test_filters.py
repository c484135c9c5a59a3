import anyio
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.server.rig import mounted

VALUES = {"agent_id": ["a", "ab", "b"], "run_id": ["r", "s"], "n": [1, 2, 3], "it's a.b": ["x%", "xy"]}
ROWS = [
    {
        key: value
        for at, (key, values) in enumerate(VALUES.items())
        if (value := [*values, None][n // (at + 1) % (len(values) + 1)])
    }
    for n in range(120)
]
TESTS = {
    "eq": lambda have, want: have == want,
    "ne": lambda have, want: have != want,
    "gt": lambda have, want: have is not None and have > want,
    "lte": lambda have, want: have is not None and have <= want,
    "in": lambda have, want: have in want,
    "nin": lambda have, want: have not in want,
    "contains": lambda have, want: have is not None and want in have,
    "startswith": lambda have, want: have is not None and have.startswith(want),
}


@st.composite
def comparisons(draw):
    key = draw(st.sampled_from(list(VALUES)))
    operator = draw(st.sampled_from(list(TESTS)[: 6 if key == "n" else 8]))
    values = st.sampled_from(VALUES[key])
    return {key: {operator: draw(st.lists(values, max_size=2) if operator in ("in", "nin") else values)}}


FILTERS = st.recursive(
    comparisons(),
    lambda inner: st.dictionaries(
        st.sampled_from(["AND", "OR", "NOT"]), st.lists(inner, min_size=1, max_size=3), min_size=1, max_size=1
    ),
    max_leaves=6,
)


def matches(row, node):
    [(key, value)] = node.items()
    if key in VALUES:
        [(operator, want)] = value.items()
        return TESTS[operator](row.get(key), want)
    passed = [matches(row, child) for child in value]
    return {"AND": all(passed), "OR": any(passed), "NOT": not any(passed)}[key]


def test_list_and_search_agree_with_a_plain_reading_of_any_filter(tmp_path):
    with (
        anyio.from_thread.start_blocking_portal() as loop,
        loop.wrap_async_context_manager(mounted(tmp_path)) as server,
    ):
        notes = [
            {"content": f"row {n}", "agent_id": r.get("agent_id"), "metadata": r} for n, r in enumerate(ROWS)
        ]
        loop.call(server.note, *notes)

        @settings(derandomize=True, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck))
        @given(FILTERS)
        def agree(node):
            expected = [f"row {n}" for n, row in enumerate(ROWS) if matches(row, node)]
            assert loop.call(lambda: server.texts(**node)) == expected
            found = loop.call(lambda: server.recall("row", node, top_k=10, threshold=0))
            assert set(found) <= set(expected)
            assert len(found) == min(10, len(expected))

        agree()


@pytest.mark.parametrize(
    "filters",
    [
        {"tags": "b"},
        {"flag": True},
        {"data": {"contains": "rst"}},
        {"timestamp": {"gte": "2024-01-01T09:00:00+08:00"}},
        {"created_at": {"lt": "2020-01-01T09:00:00+08:00"}},
        {"kind": "episode"},
    ],
)
async def test_lists_booleans_text_and_times_in_any_zone_can_be_filtered_on(server, filters):
    times = {"timestamp": "2024-01-01T02:00:00Z", "created_at": "2020-01-01T00:00:00Z"}
    await server.note("first", metadata={"tags": ["a", "b"], "flag": True, "kind": "episode", **times})
    await server.note("second", metadata={"tags": ["a"], "flag": False, "timestamp": "2024-01-01T00:00:00Z"})
    assert await server.texts(**filters) == ["first"]


async def test_a_memory_is_found_by_the_start_of_its_id(server):
    first, _ = await server.note("first", "second")
    assert await server.texts(id={"startswith": first["id"][:8]}) == ["first"]


async def test_the_typescript_clients_bare_and_names_its_user(server):
    await server.note("mine", agent_id="a")
    await server.note("theirs", agent_id="a", user_id="v")
    page = await server.post("/v2/memories/", filters={"AND": [{"user_id": "u"}, {"agent_id": "a"}]})
    assert [memory["memory"] for memory in page["results"]] == ["mine"]
