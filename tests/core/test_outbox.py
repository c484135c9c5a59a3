"""Delivery to a server in trouble."""

import json

import httpx
import pytest

from dsh_neatmem.errors import LedgerError, NeatMemError
from dsh_neatmem.ledger import Ledger, outbox
from rigs.plugin import Failed, Plugin


@pytest.fixture
def served(isolated, reference):
    return Plugin(isolated, reference.url)


@pytest.fixture
def refusal(monkeypatch):
    """Set `.status` to have each message that says "poison" answered with it."""
    real = httpx.AsyncHTTPTransport.handle_async_request

    async def handle(transport, request):
        if handle.status and request.url.path == "/v1/messages/add/" and b"poison" in request.content:
            return httpx.Response(handle.status, json={"detail": "no"})
        return await real(transport, request)

    monkeypatch.setattr(httpx.AsyncHTTPTransport, "handle_async_request", handle)
    return handle


@pytest.mark.parametrize("status", [400, 413, 422, 500])
def test_a_message_that_is_never_taken_is_set_aside_and_blocks_nothing(served, refusal, status):
    refusal.status = status
    served.say("shell = fish", "drink = poison", "editor = vim")
    assert served.texts() == ["editor = vim", "shell = fish"]
    [aside] = served.json("outbox")["messages"]
    assert (aside["state"], aside["text"]) == ("set aside", "drink = poison") and str(status) in aside[
        "refusal"
    ]
    with pytest.raises(Failed, match="Set aside: 1"):
        served.shell("outbox", "retry")
    refusal.status = None
    served.shell("outbox", "retry", aside["id"])
    assert "drink = poison" in served.texts() and served.queued() == []


@pytest.mark.parametrize("fault", ["error", "drop", "lose_reply", "malformed"])
def test_a_failing_server_sets_nothing_aside_and_gets_each_message_once(served, reference, fault):
    served.queue("shell = fish", "shell = fish")
    reference.fault(fault, path="/v1/messages/add")
    with pytest.raises(NeatMemError):
        served.deliver()
    assert served.json("outbox")["counts"] == {"waiting": 2, "set aside": 0, "left behind": 0}
    reference.fault(None)
    served.deliver(flush=False)
    body = {"user_id": served.env["DSH_NEATMEM_USER_ID"]}
    assert reference.request("POST", "/v1/messages/query/", json=body).json()["total"] == 2


def test_turns_left_by_a_change_of_server_can_be_adopted_or_dropped(served):
    served.queue("shell = fish", "editor = vim")
    del served.env["DSH_NEATMEM_BASE_URL"]
    served.env["DSH_NEATMEM_SERVER"] = "bundled"
    served.deliver()
    first, second = served.json("outbox")["messages"]
    assert (first["state"], served.texts()) == ("left behind", [])
    served.shell("outbox", "drop", second["id"])
    served.shell("outbox", "adopt")
    assert (served.texts(), served.files_holding("editor")) == (["shell = fish"], [])


def test_a_full_outbox_refuses_and_keeps_what_it_has(plugin, monkeypatch):
    monkeypatch.setattr(outbox, "MOST_MESSAGES", 2)
    with pytest.raises(LedgerError, match="outbox is full"):
        plugin.queue("one", "two", "three")
    assert plugin.queued() == ["one", "two"]


async def test_a_full_disk_is_named(tmp_path):
    ledger = await Ledger.open(tmp_path)
    with pytest.raises(LedgerError, match="disk is full"):
        async with ledger.transaction() as db:
            db.execute("PRAGMA max_page_count = 1")
            db.execute("INSERT INTO notes VALUES (1, 'big', ?)", (json.dumps("x" * 100_000),))
    assert await ledger.execute("INSERT INTO notes VALUES (1, 'small', '1')") == 1
    ledger.close()


async def test_a_ledger_from_a_newer_version_is_left_alone(tmp_path):
    ledger = await Ledger.open(tmp_path)
    await ledger.execute("PRAGMA user_version = 99")
    ledger.close()
    with pytest.raises(LedgerError, match="newer"):
        await Ledger.open(tmp_path)


def test_a_change_made_while_the_server_is_down_is_finished_later(served, reference):
    served.shell("archive", memory_id := served.remember("shell = fish"))
    reference.kill()
    with pytest.raises(Failed, match="The change is saved"):
        served.shell("restore", memory_id)
    with pytest.raises(Failed, match="cannot be reached"):
        served.shell("doctor")
    reference.start()
    assert [memory["id"] for memory in served.memories()] == [memory_id]
