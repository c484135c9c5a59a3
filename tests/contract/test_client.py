"""The public client hides each of NeatMem's traps."""

import time
from datetime import UTC, datetime, timedelta, timezone

import anyio
import httpx
import pytest

from dsh_neatmem import InputError, Memory, Message, NeatMemClient, Note, NotFound, ServerFault
from dsh_neatmem.client import Watermark
from rigs.plugin import new_user


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def client(url):
    async with NeatMemClient(url, user_id=new_user()) as opened:
        yield opened


async def texts(client, **options):
    return sorted([memory.text async for memory in client.memories(**options)])


async def test_a_memory_can_be_added_found_changed_and_deleted(client):
    memory_id = await client.add("I take my tea green")
    [hit] = await client.search("green tea")
    assert (hit.id, hit.text, hit.user_id) == (memory_id, "I take my tea green", client.user_id)
    await client.update(memory_id, "I take my tea black")
    assert (await client.get(memory_id)).text == "I take my tea black"
    assert [(change.event, change.old) for change in await client.history(memory_id)] == [
        ("ADD", None),
        ("UPDATE", "I take my tea green"),
    ]
    await client.delete(memory_id)
    for operation in (client.get, client.delete, client.history):
        with pytest.raises(NotFound):
            await operation(memory_id)


async def test_listing_and_deleting_go_past_20_and_100(client):
    stored = [f"note number {number}" for number in range(130)]
    await client.add_many([Note(text) for text in stored])
    assert await texts(client) == sorted(stored)
    paged, cursor = [], None
    for _ in range(3):
        page = await client.page(size=50, cursor=cursor)
        paged, cursor = paged + [memory.text for memory in page.results], page.next
    assert (sorted(paged), cursor) == (sorted(stored), None)
    await client.delete_all()
    assert await texts(client) == []


async def test_a_bare_and_filter_stays_within_the_user(client, url):
    async with NeatMemClient(url, user_id="default_user") as other:
        await other.add(Note("someone else likes tea", agent_id="a"))
    await client.add_many([Note("I like tea", agent_id="a"), Note("we like tea", agent_id="b")])
    hits = await client.search("tea", filters={"AND": [{"agent_id": "a"}]}, threshold=0)
    assert [hit.text for hit in hits] == ["I like tea"]


async def test_another_users_memory_cannot_be_read_changed_or_deleted(client, url):
    async with NeatMemClient(url, user_id=new_user()) as other:
        theirs = await other.add("their fact")
        for attempt in (
            client.get(theirs),
            client.update(theirs, "mine"),
            client.delete(theirs),
            client.history(theirs),
        ):
            with pytest.raises(NotFound):
                await attempt
        assert await texts(other) == ["their fact"]


@pytest.mark.parametrize("memory_id", ["", ".", "*", "?user_id=u&", "../reset", " ", "0" * 32])
async def test_what_is_not_an_id_is_never_sent(client, memory_id):
    with pytest.raises(InputError):
        await client.delete(memory_id)


@pytest.mark.parametrize("user_id", ["", "*", "a b"])
def test_a_wildcard_or_spaced_user_is_refused(user_id):
    with pytest.raises(InputError):
        NeatMemClient("http://127.0.0.1:1", user_id=user_id)


async def test_metadata_survives_search_and_update_and_cannot_change_the_owner(client):
    day = datetime(2026, 3, 14, tzinfo=UTC)
    note = Note("the cache is redis", "a", "r", day, {"topic": "infra", "user_id": "thief", "data": "x"})
    memory_id = await client.add(note)
    await client.update(memory_id, "the cache is valkey", metadata={"agent_id": "b"})
    [hit] = await client.search("cache valkey")
    assert (hit.metadata["topic"], hit.agent_id, hit.run_id, hit.created_at) == ("infra", "a", "r", day)


async def test_flush_takes_the_exact_triple_and_a_resend_adds_nothing(client):
    said = [Message("user", "editor = vim", datetime(2026, 5, 1, 10, tzinfo=UTC))]
    for _ in range(2):
        await client.send(said, agent_id="a", run_id="r")
    await client.add(Note("a note of the same run", "a", "r"))  # must not move that run's cursor
    await client.flush(agent_id="a", run_id="r")
    [memory] = [each async for each in client.memories() if each.text == "editor = vim"]
    assert (memory.said_at, memory.agent_id, memory.run_id) == (said[0].said_at, "a", "r")


async def test_something_really_said_twice_is_not_taken_for_a_resend(client):
    await client.send(
        [Message("user", "go on"), Message("user", "go on", repeat=1)], agent_id="a", run_id="r"
    )
    await client.send([Message("user", "go on", repeat=1)], agent_id="a", run_id="r")
    assert len(await client.last_messages(agent_id="a", run_id="r", limit=10)) == 2


async def test_only_neatmem_needs_a_flush_before_a_correction_or_under_many_writes(client):
    await client.send([Message("user", "The API port is 3000.")], agent_id="a", run_id="r")
    later = [Message("user", "I like tea."), Message("user", "The API port is 4000.")]
    needs = await client.sendable(later, agent_id="a", unflushed_runs=["r"]), await client.is_crowded(501)
    assert needs == ((1, True) if (await client.ping()).startswith("neatmem") else (2, False))


async def test_the_extensions_answer_on_the_bundled_server_and_are_none_on_neatmem(client):
    said = Message(
        "user", "Never push to main.", datetime(2026, 5, 1, 10, tzinfo=timezone(timedelta(hours=8)))
    )
    await client.send([said], agent_id="a", run_id="r", reach={"user": "me"})
    if not await client.flush_all():
        assert (await client.judge(["x"]), await client.source(await client.add("x"))) == (None, None)
        return
    [memory] = (await client.page()).results
    assert await client.source(memory.id) == [said]
    assert memory.said_at.utcoffset() == timedelta(hours=8)
    judged = await client.judge(["In all my projects, use pnpm.", "The API port is 3000."])
    assert [(each.kind, each.reach) for each in judged] == [("rule", "user"), ("fact", "project")]


async def test_changes_are_found_after_a_watermark_even_one_made_while_the_clock_ran_ahead(client):
    await client.add("one")
    found, mark = await client.changes(Watermark(time.time() - 60, 0))
    await client.add("two")
    assert [memory.text for memory in found] == ["one"]
    for since in (mark, Watermark(time.time() + 8 * 3600, 0)):
        found, after = await client.changes(since)
        assert found[0].text == "two"
        assert after.cursor <= time.time()


async def test_deleting_a_scope_or_a_run_spares_the_others(client):
    await client.add_many([Note("one", "a", "r"), Note("two", "a", "s"), Note("three", "b", "s")])
    await client.delete_all(run_id="r")
    assert await texts(client) == ["three", "two"]
    await client.delete_all(agent_id="b")
    assert await texts(client) == ["two"]


async def test_a_speaker_is_kept_and_can_be_filtered_by(client):
    await client.add_many(
        [Note(f"tea of the {who}", metadata={"speaker": who}) for who in ("user", "assistant")]
    )
    [hit] = await client.whole(await client.search("tea", filters={"speaker": "assistant"}, threshold=0))
    assert (hit.text, hit.speaker) == ("tea of the assistant", "assistant")


def test_a_memory_can_be_made_by_hand_and_from_its_own_dump():
    memory = Memory(id="1", text="x", created_at=datetime(2026, 3, 14, tzinfo=UTC), metadata={"kind": "rule"})
    assert Memory.model_validate(memory.model_dump()) == memory
    assert Memory.model_validate_json(memory.model_dump_json()) == memory


async def test_two_flushes_at_once_both_succeed(neatmem, monkeypatch):
    monkeypatch.setattr(neatmem.backend, "llm_delay_s", 0.3)
    async with NeatMemClient(neatmem.url, user_id=new_user()) as client:
        await client.send([Message("user", "shell = fish")], agent_id="a", run_id="r")
        async with anyio.create_task_group() as tasks:
            for _ in range(2):
                tasks.start_soon(lambda: client.flush(agent_id="a", run_id="r"))
        assert "shell = fish" in await texts(client)


async def test_the_connection_that_carried_a_500_is_not_reused(neatmem):
    async with NeatMemClient(neatmem.url, user_id=new_user()) as client:
        for number in range(10):
            with pytest.raises(ServerFault):
                await client.search("x", filters={"broken": None})
            await client.add(f"write {number}")  # never retried, so a dead connection would show
        assert len(await texts(client)) == 10


async def test_a_lone_surrogate_does_no_harm(client):
    await client.send([Message("user", "mascot = crab\ud83dcake")], run_id="r")
    await client.flush(run_id="r")
    assert await texts(client) == ["mascot = crab?cake"]


async def test_junk_dates_from_another_client_fail_no_search(neatmem):
    user = new_user()
    metadata = {"created_at": "yesterday", "timestamp": "9999-12-31T23:59:59-23:00"}
    body = {
        "user_id": user,
        "infer": False,
        "messages": [{"role": "user", "content": "tea"}],
        "metadata": metadata,
    }
    async with httpx.AsyncClient(trust_env=False) as http, NeatMemClient(neatmem.url, user_id=user) as client:
        (await http.post(f"{neatmem.url}/v1/memories/", json=body)).raise_for_status()
        [hit] = await client.search("tea")
    assert (hit.created_at, hit.said_at.year) == (None, 1970)
