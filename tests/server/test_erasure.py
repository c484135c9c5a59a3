"""What the store keeps of messages, and what a deletion leaves: nothing."""

import random
import sqlite3
from contextlib import closing

from fake_server import clock
from fake_server.store import copies
from tests.server.rig import assistant, in_files, mounted

PROMPT = "Can you explain the quokkafern log?"


async def scrub(server, *texts):
    assert await server.post("/v1/scrub/", user_id="u", texts=texts) == {"clean": True}


async def test_a_prompt_that_gave_no_memory_is_gone_when_its_conversation_rests_and_a_resend_is_known(
    tmp_path,
):
    async with mounted(tmp_path) as server:
        await server.say(
            PROMPT, "My favourite instrument is the oboe", {"role": "tool", "content": "zebrawood"}
        )
        assert await server.stored_messages() == ["My favourite instrument is the oboe"]
        assert (await server.queue(PROMPT))["deduped_count"] == 1
    assert in_files(tmp_path, "quokkafern", "zebrawood", "oboe") == ["oboe"]


async def test_a_short_answer_finds_its_question_after_that_was_extracted(server):
    question = assistant("Which database do you want, Postgres or MySQL?")
    await server.say("Set up the storage layer", question)
    await server.say("Postgres")
    [decision] = await server.memories()
    source = await server.call("GET", f"/v1/memories/{decision['id']}/source/")
    assert decision["memory"].startswith("Postgres")
    assert [message["content"] for message in source["messages"]] == [question["content"], "Postgres"]


async def test_messages_held_for_the_next_one_are_few_and_go_after_a_day(server, monkeypatch):
    await server.queue(*(f"{PROMPT} {n}?" for n in range(8)), assistant("Which log?"))
    await server.post("/v1/messages/flush-all/", user_id="u")
    assert await server.stored_messages() == [*(f"{PROMPT} {n}?" for n in range(4, 8)), "Which log?"]
    now = clock.now
    monkeypatch.setattr(clock, "now", lambda: now() + clock.DAY)
    await server.eventually(server.stored_messages, [])


async def test_a_deleted_memory_is_in_no_file_after_a_scrub_and_a_resend_does_not_bring_it_back(server):
    turn = ["My locker name is quokkafern", assistant("I'll remember quokkafern.")]
    await server.say(*turn, *(f"I own {n} hats" for n in range(50)))
    memory = await server.put(await server.memory(turn[0]), "My locker name is zebrawood")
    await server.queue("My locker name is zebrawood", run_id="still pending")
    await server.delete(memory)
    await server.say(*turn)
    await server.post("/v1/messages/flush-all/", user_id="u")
    await scrub(server)
    assert await server.recall("locker") == []
    assert await server.history(memory) == [(event, None, None) for event in ("ADD", "UPDATE", "DELETE")]
    assert in_files(server.folder, "quokkafern", "zebrawood", "locker", "hats") == ["hats"]


async def test_deleting_a_memory_spares_the_rest_of_a_pending_message(server):
    [memory] = await server.note("I like tea")
    await server.queue("I like tea. I like teak.", "I like tea with milk")
    await server.delete(memory)
    assert await server.stored_messages() == [". I like teak.", "I like tea with milk"]


async def test_an_erased_text_leaves_the_history_of_the_memory_that_survives(server):
    [memory] = await server.note("Our HTTP port is 80.")
    await server.put(memory, "Our HTTP port is 8080.")
    await server.put(memory, "Our HTTP port is 80.")
    await scrub(server, "Our HTTP port is 8080.")
    assert [new for *_, new in await server.history(memory)] == [
        "Our HTTP port is 80.",
        None,
        "Our HTTP port is 80.",
    ]
    assert in_files(server.folder, "port is 8080") == []


async def test_an_erased_text_leaves_the_sources_and_the_context_of_other_memories(server):
    task = "Fix the failing import in the quokkafern module"
    await server.say(task, assistant("I fixed it: the cause was a circular import."))
    [outcome] = await server.memories()
    await server.put(outcome, "A circular import was the cause.")
    await scrub(server, task)
    assert await server.recall("quokkafern") == []
    assert in_files(server.folder, "quokkafern", "circular") == ["circular"]


async def test_deleting_a_run_or_forgetting_its_messages_spares_the_others_and_a_resend_adds_nothing(server):
    await server.say("I like quokkafern tea", run_id="r")
    await server.queue("I collect zebrawood", run_id="s")
    await server.say("My favourite instrument is the oboe", run_id="t")
    await server.call("DELETE", "/v1/memories/?user_id=u&run_id=r")
    await server.post("/v1/messages/delete/", user_id="u", run_id="s", keep_digests=True)
    await server.say("I like quokkafern tea", run_id="r")
    await server.say("I collect zebrawood", run_id="s")
    await scrub(server)
    assert await server.texts() == ["My favourite instrument is the oboe"]
    assert in_files(server.folder, "quokkafern", "zebrawood") == []


async def test_no_copy_of_an_erased_text_is_left_however_the_rows_were_moved_about(server):
    draw = random.Random(7)
    kept, erased = {}, []
    for round_number in range(12):
        marks = [f"quokka{round_number}x{n}z" for n in range(150)]
        added = await server.note(*(f"{mark} {'filler ' * draw.randrange(1, 90)}" for mark in marks))
        kept |= zip(marks, added, strict=True)
        for mark in draw.sample(sorted(kept), 60):
            await server.delete(kept.pop(mark))
            erased.append(mark)
    await scrub(server)
    assert in_files(server.folder, *erased) == []
    assert (await server.stats("?check=1"))["integrity"] == "ok"
    assert len(await server.memories(memory={"contains": "quokka0x"})) == len(
        [m for m in kept if "quokka0x" in m]
    )


async def test_a_check_frees_the_room_of_erased_texts(server):
    await server.say(
        *(f"```\n{n} {'log line ' * 9000}\n```" for n in range(20)), "My favourite instrument is the oboe"
    )
    await scrub(server)
    size = (server.folder / "server.sqlite").stat().st_size
    assert (await server.stats("?check=1"))["integrity"] == "ok"
    assert (server.folder / "server.sqlite").stat().st_size < size / 2
    assert await server.stored_messages() == await server.texts() == ["My favourite instrument is the oboe"]


async def test_a_backup_has_what_is_pending_but_no_prompt_that_was_only_held(server, tmp_path):
    await server.queue(PROMPT)
    await server.post("/v1/messages/flush-all/", user_id="u")
    await server.queue("I collect zebrawood")
    copies.back_up(server.folder / "server.sqlite", tmp_path / "backups" / "copy.sqlite")
    assert in_files(tmp_path / "backups", "quokkafern", "zebrawood") == ["zebrawood"]


async def test_true_deletion_reaches_a_backup_which_still_opens(server, tmp_path):
    await server.say("I like quokkafern tea", "My favourite instrument is the oboe", agent_id="ours:a")
    await server.say("I collect zebrawood", agent_id="ours:b")
    await server.note("I row daily", agent_id="theirs")
    copy = tmp_path / "backups" / "server.sqlite"
    copies.back_up(server.folder / "server.sqlite", copy)
    copies.erase_from(copy, "u", ["I like quokkafern tea"])
    assert in_files(copy.parent, "quokkafern", "zebrawood") == ["zebrawood"]
    copies.erase_scopes_from(copy, "u", "ours:")
    assert in_files(copy.parent, "zebrawood", "oboe") == []
    assert [file.name for file in copy.parent.iterdir()] == ["server.sqlite"]
    with closing(sqlite3.connect(copy)) as db:
        assert db.execute("SELECT text FROM memories").fetchall() == [("I row daily",)]
