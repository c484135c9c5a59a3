import hashlib
import json

import pytest

from fake_server import limits, scheduler
from tests.server.rig import said_at


async def test_a_note_is_stored_as_given_with_its_metadata(server):
    metadata = {"tag": "x", "run_id": "r", "created_at": "2020-01-02T03:04:05Z"}
    [added] = await server.note(
        "  Hello?  ", {"role": "system", "content": "no"}, agent_id="a", metadata=metadata
    )
    memory = await server.call("GET", f"/v1/memories/{added['id']}/")
    assert memory == {
        "id": added["id"],
        "memory": "  Hello?  ",
        "hash": hashlib.md5(b"  Hello?  ").hexdigest(),
        "score": None,
        "metadata": {"tag": "x"},
        "created_at": "2020-01-02T03:04:05Z",
        "updated_at": added["updated_at"],
        "user_id": "u",
        "agent_id": "a",
        "app_id": None,
        "run_id": "r",
    }


async def test_a_bulk_write_keeps_each_messages_own_scope_and_metadata_in_order(server):
    notes = [{"content": f"note {n}", "agent_id": f"a{n % 2}", "metadata": {"n": n}} for n in range(1000)]
    added = await server.note(*notes, metadata={"all": True})
    assert [(m["memory"], m["agent_id"], m["metadata"]) for m in added] == [
        (f"note {n}", f"a{n % 2}", {"all": True, "n": n}) for n in range(1000)
    ]
    assert (await server.stats())["scopes"] == [
        {"agent_id": a, "facts": 500, "episodes": 0} for a in ("a0", "a1")
    ]


async def test_a_bulk_write_with_one_bad_message_stores_nothing(server):
    body = {"user_id": "u", "infer": False, "messages": [{"content": "good"}, {"content": " "}]}
    assert (await server.http.post("/v1/memories/", json=body)).status_code == 400
    assert await server.texts() == []


async def test_an_update_keeps_the_id_and_owner_and_replaces_the_metadata(server):
    [old] = await server.note("walrus", agent_id="a", metadata={"n": 1, "run_id": "r"})
    await server.call("PUT", f"/v1/memories/{old['id']}/", text="otter", metadata={"m": 2})
    [new] = await server.memories()
    assert [new[key] for key in ("id", "created_at", "agent_id", "run_id")] == [
        old["id"],
        old["created_at"],
        "a",
        "r",
    ]
    assert new["metadata"] == {"m": 2}
    assert new["updated_at"] > old["updated_at"]
    assert await server.history(new) == [("ADD", None, "walrus"), ("UPDATE", "walrus", "otter")]
    assert (await server.recall("walrus"), await server.recall("otter")) == ([], ["otter"])


@pytest.mark.parametrize("method", ["GET", "PUT", "DELETE"])
async def test_a_missing_memory_is_a_404(server, method):
    response = await server.http.request(method, "/v1/memories/nobody/", json={"text": "x"})
    assert (response.status_code, response.json()) == (404, {"detail": "Memory with id nobody not found"})


async def test_paging_gives_every_memory_once_newest_first_while_others_are_written(server):
    await server.note(*({"content": f"n{n}", "agent_id": f"a{n % 3}"} for n in range(25)))
    seen, cursor = [], ""
    while cursor is not None:
        page = await server.post(f"/v2/memories/?page_size=10&cursor={cursor}", filters={"user_id": "u"})
        seen, cursor = seen + [m["memory"] for m in page["results"]], page["next"]
        await server.note("later")
    assert seen == [f"n{n}" for n in reversed(range(25))]


async def test_polling_by_update_time_gives_what_is_new_or_changed(server):
    first, last = await server.note("one", "two")
    await server.note("restored", metadata={"created_at": "2001-01-01T00:00:00Z"})
    await server.call("PUT", f"/v1/memories/{first['id']}/", text="changed")
    assert await server.texts(updated_at={"gt": last["updated_at"]}) == ["restored", "changed"]


async def test_delete_all_removes_everything_of_that_user_and_a_star_is_no_wildcard(server):
    await server.note(*(f"note {n}" for n in range(450)))
    await server.note("theirs", user_id="v")
    await server.call("DELETE", "/v1/memories/?user_id=*")
    assert len(await server.texts()) == 450
    await server.call("DELETE", "/v1/memories/?user_id=u")
    assert (await server.texts(), await server.texts(user_id="v")) == ([], ["theirs"])
    assert (await server.http.delete("/v1/memories/")).status_code == 400


async def test_a_resent_message_is_known_unless_its_text_or_run_differs(server):
    [first] = (await server.queue("I like tea", run_id="r"))["results"]
    again = await server.queue("I like tea", "I like tea ", run_id="r")
    assert again["results"][0] == first | {"deduped": True}
    assert again["deduped_count"] == 1
    assert (await server.queue("I like tea", run_id="s"))["deduped_count"] == 0


async def test_a_flush_extracts_exactly_its_own_thread(server):
    await server.queue(said_at("2024-05-01T10:00:00Z", "I like tea"), agent_id="a", run_id="r")
    assert (await server.post("/v1/messages/flush/", user_id="u", agent_id="a"))["batches"] == 0
    ids = {"user_id": "u", "agent_id": "a", "run_id": "r"}
    assert (await server.post("/v1/messages/next-batch/", **ids))["pending_count"] == 1
    flushed = await server.post("/v1/messages/flush/", **ids)
    assert flushed == {"batches": 1, "extracted_count": 1, "last_processed_seq": 1}
    [hit] = await server.hits("tea")
    assert hit["metadata"] == {"timestamp": "2024-05-01T10:00:00Z", "kind": "fact", "speaker": "user"}
    assert (hit["agent_id"], hit["run_id"]) == ("a", "r")


async def test_messages_are_extracted_without_a_flush_once_they_have_waited(server, monkeypatch):
    monkeypatch.setattr(scheduler, "BATCH_DEADLINE_S", 0)
    await server.queue("I like tea")
    await server.until(lambda stats: stats["pending_messages"] == 0)
    assert await server.texts() == ["I like tea"]


async def test_inferring_extracts_at_once_and_leaves_other_pending_messages_alone(server):
    await server.queue("My favourite instrument is the oboe")
    added = await server.note("Hello! I like tea.", infer=True, metadata={"tag": 1})
    assert [(m["memory"], m["event"], m["metadata"]["tag"]) for m in added] == [("I like tea.", "ADD", 1)]
    await server.post("/v1/messages/flush/", user_id="u")
    assert await server.texts() == ["I like tea.", "My favourite instrument is the oboe"]


async def test_messages_can_be_queried_skipped_and_deleted(server):
    await server.queue("I like tea", "I like 100% cocoa", run_id="r")
    found = await server.post("/v1/messages/query/", user_id="u", content_like="%")
    assert ([m["content"] for m in found["messages"]], found["total"]) == (["I like 100% cocoa"], 1)
    assert (await server.post("/v1/messages/sessions/", user_id="u"))["sessions"][0]["run_id"] == "r"
    mark = {"user_id": "u", "run_id": "r", "last_processed_seq": 1}
    await server.post("/v1/messages/mark-processed/", **mark)
    assert (await server.http.post("/v1/messages/mark-processed/", json=mark)).status_code == 409
    await server.post("/v1/messages/flush/", user_id="u", run_id="r")
    assert await server.post("/v1/messages/delete/", user_id="u") == {"deleted": 2}
    assert await server.texts() == ["I like 100% cocoa"]


async def test_a_statement_is_stored_under_the_id_given_for_its_reach(server):
    said = [
        "In all my projects, use pnpm.",
        "All money is stored as integer cents.",
        "Just for this session. Keep answers short.",
    ]
    await server.queue(*said, agent_id="shop", run_id="r", reach={"user": "me", "session": "now"})
    await server.post("/v1/messages/flush-all/", user_id="u")
    assert [memory["agent_id"] for memory in await server.memories()] == ["me", "shop", "now"]


async def test_flushing_all_extracts_every_thread_of_one_user(server):
    await server.queue("My favourite instrument is the oboe", agent_id="a", run_id="r")
    await server.queue("I like tea", run_id="s")
    await server.queue("I like cocoa", user_id="v")
    await server.post("/v1/messages/flush-all/", user_id="u")
    assert (await server.texts(), await server.texts(user_id="v")) == (
        ["My favourite instrument is the oboe", "I like tea"],
        [],
    )


async def test_a_named_speakers_order_is_no_rule(server):
    await server.say({"role": "user", "name": "guest", "content": "Never push to main."})
    [memory] = await server.memories()
    assert (memory["metadata"]["kind"], memory["metadata"]["speaker"]) == ("fact", "guest")


async def test_a_change_of_kind_alone_moves_a_memory_between_listings_and_adds_no_history(server):
    [memory] = await server.note("Squash on merge", metadata={"kind": "episode"})
    await server.put(memory, kind="rule")
    assert (await server.texts(kind="rule"), await server.texts(kind="episode")) == (["Squash on merge"], [])
    assert (await server.stats())["scopes"] == [{"agent_id": None, "facts": 1, "episodes": 0}]
    assert await server.history(memory) == [("ADD", None, "Squash on merge")]


def nested(depth):
    return {"AND": [nested(depth - 1)]} if depth else {"user_id": "u"}


def searching(**fields):
    return json.dumps({"query": "tea", "filters": {"user_id": "u"}} | fields)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        pytest.param("{", 422, "not valid JSON", id="cut short"),
        pytest.param("[]", 422, "JSON object", id="a list"),
        pytest.param("[" * 100_000, 422, "not valid JSON", id="deep JSON"),
        pytest.param(searching(query="\ud800"), 422, "not valid JSON", id="half a character"),
        pytest.param(searching(query=None), 422, "query", id="no query"),
        pytest.param(searching(top_k=limits.TOP_K + 1), 422, "top_k", id="top_k"),
        pytest.param(searching(filters={}), 400, "user_id", id="no owner"),
        pytest.param(searching(filters=nested(limits.FILTER_DEPTH)), 400, "nested", id="deep filter"),
        pytest.param(searching(filters={"OR": [{"user_id": "u"}] * 500}), 400, "clauses", id="wide filter"),
        pytest.param(searching(filters={"user_id": {"like": "u"}}), 400, "like", id="operator"),
        pytest.param(
            searching(filters={"user_id": "u", "updated_at": {"gt": "soon"}}), 400, "ISO", id="time"
        ),
        pytest.param(searching(filters={"user_id": "u", "n": 10**400}), 400, "too large", id="huge number"),
        pytest.param(
            searching(filters={"user_id": "u", "n": [-(10**400)]}), 400, "too large", id="in a list"
        ),
        pytest.param(searching(query="x" * limits.BODY_BYTES), 413, "at most", id="large body"),
    ],
)
async def test_a_bad_request_is_refused_with_its_cause(server, body, status, cause):
    response = await server.http.post("/v2/memories/search/", content=body)
    assert response.status_code == status
    assert cause in response.text
