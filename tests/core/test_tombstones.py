"""A deletion keeps out the talk about it, and nothing else."""

import time
from unittest import mock

import pytest

from dsh_neatmem import Note
from dsh_neatmem.capture.deleted import screen_turn
from dsh_neatmem.curation import catalog, states
from dsh_neatmem.curation.catalog import Where
from dsh_neatmem.model.scopes import View

EVERYTHING = View(everything=True)
DOG, PORT, NUTS = "My dog is called Biscuit", "The SSH port is 22", "I am allergic to tree nuts."


def kept_of_turn(plugin, deleted, asked, reply="Done."):
    """What is left of a turn in which the model deleted a memory."""
    memory_id, asked_at = plugin.remember(deleted, "--scope", "user"), time.time()
    plugin.tool("memory_delete", id=memory_id)
    turn = [("user", asked, asked_at), ("assistant", reply, time.time())]

    async def screen(context):
        return screen_turn(context.tombstones, "dsh-neatmem:project:shop:1", turn).texts

    return plugin.run(screen)


@pytest.mark.parametrize(
    ("deleted", "asked", "reply"),
    [
        ("I am diabetic.", "Get rid of the diabetes thing.", "I no longer know about your blood sugar."),
        ("I am diabetic.", "I don't want you to remember that I'm diabetic", "Understood, it is gone."),
        ("I am diabetic.", "I am diabetic, but delete that.", "Your medical condition is off my list."),
        (DOG, "Please drop the note about Biscuit, thanks.", "Your pet's name is gone."),
        (PORT, "Scratch the SSH port.", "Port 22 is no longer in my notes."),
        ("我有糖尿病", "糖尿病那条删了吧", "好的，我不会再提你的病情。"),
        ("我叫李明", "请删掉李明这个名字", "已经删除了。"),
    ],
)
def test_a_request_in_any_words_and_its_confirmation_are_not_stored(plugin, deleted, asked, reply):
    assert kept_of_turn(plugin, deleted, asked, reply) == ["", ""]


@pytest.mark.parametrize(
    ("deleted", "asked"),
    [
        (NUTS, "I am allergic to tree nuts and penicillin."),
        (NUTS, "Remember that I am allergic to tree nuts and penicillin."),
        (NUTS, "I am severely allergic to tree nuts."),
        (NUTS, "I am not allergic to tree nuts."),
        ("We deploy on Tuesdays.", "We deploy on Tuesdays and Thursdays."),
        ("The API runs on port 3000.", "The API runs on port 3000 behind nginx."),
        ("We use Redis.", "We removed Redis and use Postgres."),
        ("我对坚果过敏", "我对坚果过敏，对青霉素也过敏。"),
        ("我们周二发布", "我们周二发布，周四也发布。"),
        (DOG, "Remember that my dog is called Max."),
        (DOG, "My dog is not called Biscuit, he is Max."),
        (PORT, "The SSH port was 22, now it is 2200."),
        (PORT, "We changed the SSH port from 22 to 2200."),
        ("端口是 22", "端口从 22 改成了 2200"),
    ],
)
def test_a_sentence_that_adds_or_corrects_something_stays_whole(plugin, deleted, asked):
    assert kept_of_turn(plugin, deleted, asked)[0] == asked


@pytest.mark.parametrize(
    ("deleted", "asked", "kept"),
    [
        (DOG, "Drop Biscuit, my dog is called Max.", "my dog is called Max."),
        (NUTS, "Remove the tree nuts thing. Always use pnpm.", "Always use pnpm."),
        ("我对坚果过敏", "删掉坚果那条，我其实对青霉素过敏。", "我其实对青霉素过敏。"),
    ],
)
def test_what_is_said_beside_a_request_stays(plugin, deleted, asked, kept):
    assert kept_of_turn(plugin, deleted, asked)[0] == kept


def test_a_model_that_tidies_up_by_itself_keeps_the_rest_of_its_reply(plugin):
    reply = "I removed my note on the old SSH setup. The firewall now lets SSH through."
    kept = kept_of_turn(plugin, PORT, "Open the firewall for the new box.", reply)
    assert kept == ["Open the firewall for the new box.", "The firewall now lets SSH through."]


def test_a_write_with_the_clock_ahead_lets_no_deletion_hide_another_memory(plugin, tmp_path):
    said = {"timestamp": "2026-01-05T10:00:00+00:00"}
    texts = ["I am allergic to tree nuts.", "I am allergic to tree nuts and penicillin.", NUTS.lower()]
    notes = [Note(text, "dsh-neatmem:user", metadata=said) for text in texts]

    async def delete_the_first(context):
        """The server's clock stays ahead, as that of one on another machine may."""
        with mock.patch("fake_server.clock.now", lambda: time.time_ns() // 1000 + 8 * 3600 * 10**6):
            first, *_ = await context.client.add_many(notes)
            await states.trash(context, [await catalog.get(context, first)])
            return sorted(entry.record.text for entry in await catalog.every(context, Where(EVERYTHING)))

    assert plugin.run(delete_the_first) == plugin.texts() == sorted(texts[1:])
    plugin.shell("export", tmp_path / "all.json")
    assert "penicillin" in (tmp_path / "all.json").read_text()


def test_a_deletion_with_the_clock_ahead_does_not_keep_out_what_is_said_later(plugin):
    memory_id = plugin.remember(NUTS)
    with mock.patch("time.time", return_value=time.time() + 8 * 3600):
        plugin.shell("delete", memory_id)
    plugin.say(NUTS)
    assert plugin.texts() == [NUTS]
