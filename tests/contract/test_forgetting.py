"""Forgetting takes all that is meant, and loses nothing else."""

import time

import pytest

from dsh_neatmem import Note
from rigs.plugin import Failed

ILL, RULE, PORT = "I am diabetic.", "Always use pnpm.", "The SSH port is 22."


def exported(plugin):
    path = plugin.folder.parent / "export.json"
    path.unlink(missing_ok=True)
    plugin.shell("export", path)
    return path.read_text("utf-8")


def test_a_command_sees_what_was_said_just_before_it(plugin):
    plugin.queue(ILL)
    assert plugin.texts() == [ILL]


@pytest.mark.parametrize(
    ("held", "asked", "reply", "word"),
    [
        (ILL, "Forget that I am diabetic.", "I have forgotten that you are diabetic.", "diabet"),
        (ILL, "Get rid of the diabetes note, I am diabetic.", "Done: your diabetes is gone.", "diabet"),
        ("我对花生过敏。", "请忘掉我对花生过敏。", "好的，我已经忘记你对花生过敏了。", "花生"),
    ],
)
def test_the_turn_that_asks_to_forget_does_not_store_it_again(plugin, held, asked, reply, word):
    memory_id, asked_at = plugin.remember(held), time.time()
    plugin.tool("memory_delete", id=memory_id)
    plugin.say(f"{asked}\n{RULE}", reply=reply, at=asked_at)
    plugin.shell("trash", "empty", "--yes")
    assert plugin.texts() == [RULE]
    assert word not in exported(plugin) and plugin.files_holding(word) == []


@pytest.mark.parametrize("turn_ends", ["before the deletion", "after it"])
@pytest.mark.parametrize(
    ("held", "said"),
    [
        ("I am allergic to tree nuts.", "I am allergic to tree nuts and penicillin."),
        ("My dog is called Biscuit.", "My dog is called Max."),
        ("我对坚果过敏。", "我对坚果和青霉素过敏。"),
    ],
)
def test_the_successor_of_a_deleted_memory_is_stored(plugin, held, said, turn_ends):
    memory_id, said_at = plugin.remember(held), time.time()
    if turn_ends == "before the deletion":
        plugin.queue(said, at=said_at)
    plugin.tool("memory_delete", id=memory_id)
    if turn_ends == "after it":
        plugin.queue(said, at=said_at)
    assert plugin.texts() == [said]


@pytest.mark.parametrize("said", ["Remember that we use Windows.", "Remember that I use Windows."])
def test_remember_that_overrules_a_rejection(plugin, said):
    plugin.shell("reject", plugin.remember("I use Windows."))
    plugin.say(said)
    assert ["use Windows" in text for text in plugin.texts()] == [True]


def test_a_rejected_claim_that_is_made_again_waits_for_review(plugin):
    plugin.shell("reject", plugin.remember(ILL))
    plugin.say(ILL, session="s2")
    plugin.say(ILL, session="s3")
    assert plugin.texts() == [] and "1 more to review" in plugin.shell("list")
    [waiting] = plugin.memories("pending")
    assert "rejected this before" in waiting["note"]
    plugin.shell("confirm", waiting["id"])
    assert plugin.texts() == [ILL]


@pytest.mark.parametrize("words", [["diabetes"], ["diab"], ["I", "am", "diabetic"]])
def test_forget_by_words_shows_what_it_found_and_asks(plugin, words):
    plugin.say(ILL, RULE)
    archived = plugin.remember("The diabetic menu is on page 4.")
    plugin.shell("archive", archived)
    with pytest.raises(Failed, match=r"(?s)Move 2 memories to the trash.*--yes.*I am diabetic"):
        plugin.shell("forget", *words)
    assert plugin.texts("trashed") == []
    assert ILL in plugin.shell("forget", *words, "--yes")
    assert (plugin.texts(), len(plugin.texts("trashed"))) == ([RULE], 2)
    plugin.shell("undo")
    assert (plugin.texts(), len(plugin.texts("archived"))) == ([RULE, ILL], 1)


def test_in_a_conversation_forget_stays_within_it(plugin, tmp_path):
    plugin.remember("The SSH port of the blog is 2222.", "--project", tmp_path)
    plugin.say(PORT, session="mine")
    plugin.say(RULE, session="other")
    for line in ("forget --all --yes", "forget --conversation other --yes"):
        with pytest.raises(Failed, match="in a shell"):
            plugin.slash(line, "mine")
    with pytest.raises(Failed, match="Move 1 memory"):
        plugin.slash("forget SSH port", "mine")
    assert "SSH" not in plugin.slash("forget --last --yes", "mine")
    assert plugin.texts("trashed") == [PORT]


def test_forgetting_reaches_a_conversations_record(plugin):
    plugin.say("Rename the zanzibar module.", session="one", reply="I renamed it.")
    plugin.say("Fix the flaky test.", session="two", reply="It was the time zone.")
    plugin.shell("forget", "zanzibar", "--yes")
    assert "zanzibar" not in plugin.shell("conversations")
    [record] = plugin.json("conversations")["conversations"]
    assert "flaky" in plugin.shell("show", record["id"][:8])
    plugin.shell("delete", record["id"][:8])
    assert plugin.json("conversations")["conversations"] == []


def test_forget_takes_chinese_words_and_ids(plugin):
    plugin.remember("我对花生过敏。")
    by_id, _ = plugin.remember(PORT), plugin.remember(RULE)
    plugin.shell("forget", "花生", "--yes")
    plugin.shell("forget", by_id[:8], "--yes")
    assert plugin.texts() == [RULE]


def test_forget_takes_nothing_that_lacks_one_of_the_words(plugin):
    plugin.remember(PORT)
    assert "nothing was forgotten" in plugin.shell("forget", "HTTP", "port", "--yes")
    assert plugin.texts() == [PORT]


@pytest.mark.parametrize("words", [[], ["the"], ["port", "--all"], ["--last", "--project"], ["."]])
def test_forget_refuses_what_names_nothing_or_two_things(plugin, words):
    plugin.remember(PORT)
    with pytest.raises(Failed, match=r"Give one of|names nothing"):
        plugin.shell("forget", *words, "--yes")
    assert plugin.texts() == [PORT]


def test_forget_last_takes_what_the_last_exchange_left(plugin):
    plugin.say(PORT, at=time.time() - 5)
    plugin.queue(f"{ILL}\n{RULE}")
    plugin.shell("forget", "--last", "--yes")
    assert plugin.texts() == [PORT]


def test_forget_a_conversation_takes_its_memories_in_every_scope(plugin):
    plugin.say(ILL, RULE, session="one")
    plugin.say(PORT, session="two")
    plugin.shell("forget", "--conversation", "one", "--yes")
    assert (plugin.texts(), plugin.texts("trashed")) == ([PORT], [RULE, ILL])


def test_forget_a_project_leaves_the_others_and_what_is_user_wide(plugin, tmp_path):
    plugin.say(ILL, RULE)
    plugin.remember("Keep answers short.", "--scope", "session")
    plugin.remember(PORT, "--project", tmp_path)
    plugin.shell("forget", "--project", "--yes")
    assert plugin.texts() == [ILL, PORT]


def test_forget_all_spares_instructions_other_clients_and_other_users(plugin):
    plugin.say(ILL, RULE)
    plugin.shell("reject", plugin.remember(PORT))
    plugin.shell("instructions", "add", "Answer briefly.")
    plugin.run(lambda context: context.client.add(Note("Stored by another client.", "their-agent")))
    mine = plugin.env["DSH_NEATMEM_USER_ID"]
    plugin.env["DSH_NEATMEM_USER_ID"] = f"{mine}-too"
    plugin.remember("The cache is redis.")
    plugin.env["DSH_NEATMEM_USER_ID"] = mine

    plugin.shell("forget", "--all", "--yes")
    plugin.shell("trash", "empty", "--yes")
    assert plugin.texts() == ["Stored by another client."] and plugin.texts("archived") == []
    assert [plugin.files_holding(word) for word in ("diabetic", "pnpm", "SSH")] == [[], [], []]
    assert "Answer briefly." in plugin.shell("instructions", "list")
    plugin.env["DSH_NEATMEM_USER_ID"] = f"{mine}-too"
    assert plugin.texts() == ["The cache is redis."]


@pytest.mark.parametrize(("choice", "erased"), [("keep-old", 8081), ("keep-both", 8081), ("keep-both", 7070)])
def test_the_erased_side_of_a_conflict_is_in_no_history(plugin, choice, erased):
    plugin.say("port = 7070")
    plugin.say("port = 8081")
    plugin.shell("conflict", choice, "--all")
    plugin.shell("forget", f"= {erased}", "--yes")
    plugin.shell("trash", "empty", "--yes")
    assert len(plugin.texts()) == 1
    assert f"= {erased}" not in exported(plugin) and plugin.files_holding(f"= {erased}") == []


def test_an_erased_text_leaves_the_history_of_a_memory_that_once_said_it(plugin):
    edited = plugin.remember("The safe word is zanzibar.")
    plugin.shell("edit", edited, "The safe word is timbuktu.")
    plugin.shell("delete", plugin.remember("The safe word is zanzibar."))
    plugin.shell("trash", "empty", "--yes")
    assert "zanzibar" not in exported(plugin) + plugin.shell("show", edited)


def test_erasing_a_merged_memory_erases_its_originals(plugin):
    texts = ["I like zanzibar tea", "User likes zanzibar tea", "I like green tea", "User likes green tea"]
    plugin.run(lambda context: context.client.add_many([Note(text, "dsh-neatmem:user") for text in texts]))
    plugin.shell("integrate", "run")
    plugin.shell("delete", next(each["id"] for each in plugin.memories() if "zanzibar" in each["text"]))
    plugin.shell("trash", "empty", "--yes")
    assert plugin.texts("archived") == ["I like green tea", "User likes green tea"]
    assert "zanzibar" not in exported(plugin) and plugin.files_holding("zanzibar") == []
