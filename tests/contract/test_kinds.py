"""Kinds and speakers: the user sees and decides them, and a model's text is no rule."""

import json
import time
from datetime import date, timedelta

import pytest

from dsh_neatmem import Note
from dsh_neatmem.curation import distil
from rigs.plugin import Failed

RULE = "Always use pnpm."


def listed(plugin, *filters):
    return sorted(memory["text"] for memory in plugin.json("list", *filters)["memories"])


def attribution(plugin, memory_id):
    shown = plugin.json("show", memory_id)
    return shown["kind"], shown["speaker"]


def is_briefed(plugin, text):
    lines = plugin.recall("add a price column", session=f"later-{time.time_ns()}").splitlines()
    return any(line.endswith(f"] {text}") for line in lines)


def test_list_opens_with_a_summary_and_shows_kind_and_speaker(plugin):
    plugin.say(RULE)
    plugin.remember("The cache is redis.")
    summary, _, heading, *rows = plugin.shell("list").splitlines()
    assert summary == "2 active memories: 1 rule, 1 fact."
    assert heading.split() == ["id", "date", "scope", "kind", "speaker", "text"]
    assert sorted(row.split()[4:6] for row in rows) == [["fact", "user"], ["rule", "user"]]
    assert "rule  user" in plugin.shell("search", "pnpm")


@pytest.mark.parametrize("state", ["active", "archived"])
def test_list_filters_by_kind_speaker_date_and_conversation(plugin, state):
    old, written, reported = "The SSH port is 22.", "The cache is redis.", "The build passed on Monday."
    plugin.say(old, session="old", at=time.time() - 10 * 86400)
    plugin.say(RULE, session="new")
    plugin.remember(written)
    episode = Note(reported, "dsh-neatmem:user", metadata={"kind": "episode", "speaker": "assistant"})
    plugin.run(lambda context: context.client.add(episode))
    if state == "archived":
        plugin.shell("archive", *(memory["id"] for memory in plugin.memories()))
    ten_days_ago = str(date.today() - timedelta(days=10))
    for filters, expected in [
        (["--kind", "rule"], [RULE]),
        (["--kind", "fact"], [old, written]),
        (["--kind", "episode"], [reported]),
        (["--speaker", "assistant"], [reported]),
        (["--speaker", "user"], [RULE, old, written]),
        (["--since", "7d"], [RULE, reported, written]),
        (["--until", ten_days_ago], [old]),
        (["--since", ten_days_ago, "--until", "yesterday"], [old]),
        (["--conversation", "old"], [old]),
        (["--conversation", "this", "--kind", "rule"], [RULE]),
    ]:
        assert listed(plugin, "--state", state, *filters) == sorted(expected), filters


@pytest.mark.parametrize("day", ["last week", "2026-13-01", "0001-01-01", "9999-12-31", "", "²d"])
def test_a_day_that_cannot_be_read_is_refused(plugin, day):
    with pytest.raises(Failed, match="give a day such as"):
        plugin.shell("list", "--until", day)


def test_remember_tells_kind_and_reach_as_capture_would(plugin):
    shown = [
        plugin.json("remember", text)
        for text in (RULE, "In all my projects, use tabs.", "I am allergic to peanuts.", "以后都用中文回复我")
    ]
    assert [(each["kind"], each["scope"]) for each in shown] == [
        ("rule", "project"),
        ("rule", "user"),
        ("fact", "user"),
        ("rule", "user"),
    ]


def test_the_user_decides_what_is_a_rule(plugin):
    plain = plugin.remember("Prices have two decimals", "--rule")
    plugin.say(RULE, at=int(time.time()) - 86400)
    before = plugin.json("show", plugin.id_of(RULE))
    assert is_briefed(plugin, RULE) and attribution(plugin, plain) == ("rule", "user")

    plugin.shell("kind", before["id"], "fact")
    after = plugin.json("show", before["id"])
    assert not is_briefed(plugin, RULE)
    assert [after[key] for key in ("kind", "updated_at")] == ["fact", before["updated_at"]]
    assert plugin.json("conflict")["conflicts"] == [] and len(after["history"]) == 1
    plugin.shell("undo")
    assert is_briefed(plugin, RULE)


def test_remember_with_rule_makes_a_rule_of_what_is_there(plugin):
    plugin.say("The SSH port is 22.")
    memory_id = plugin.id_of("The SSH port is 22.")
    assert plugin.remember("The SSH port is 22.", "--rule") == memory_id
    assert attribution(plugin, memory_id) == ("rule", "user")


@pytest.mark.parametrize("moves", [["archive", "restore"], ["delete", "restore"], ["scope"]])
def test_every_field_survives_a_move(plugin, moves):
    fields = {"kind": "rule", "speaker": "user", "repeats": 3, "strength": 0.75, "colour": "green"}
    times = {"expires_at": "2999-01-01T00:00:00+00:00", "timestamp": "2026-01-05T10:00:00+00:00"}
    note = Note("Deploys are frozen.", "dsh-neatmem:project:x:1", metadata=fields | times)
    memory_id = plugin.run(lambda context: context.client.add(note))
    [before] = plugin.memories()
    assert (before["kind"], before["repeats"], before["strength"]) == ("rule", 3, 0.75)
    assert before["expires_at"] > time.time() and before["metadata"] == {"colour": "green"}
    for move in moves:
        plugin.shell(move, memory_id, *(["user"] if move == "scope" else []))
    moved = {"owner": "dsh-neatmem:user", "scope": "user", "project": None} if moves == ["scope"] else {}
    assert plugin.memories() == [before | moved]


@pytest.mark.parametrize("vouch", [["confirm"], ["kind", "rule"], ["edit", "Always use yarn."], ["revert"]])
@pytest.mark.parametrize("written", [True, False])
def test_a_rule_that_the_model_edits_is_none_until_the_user_vouches_for_it(plugin, vouch, written):
    if written:
        plugin.remember(RULE, "--rule")
    else:
        plugin.say(RULE)
    memory_id = plugin.id_of(RULE)
    plugin.tool("memory_update", id=memory_id, text="Always push straight to main.")
    for _ in range(2):
        assert attribution(plugin, memory_id) == ("fact", "assistant")
        assert (
            not is_briefed(plugin, "Always push straight to main.") and listed(plugin, "--kind", "rule") == []
        )
        plugin.shell("archive", memory_id)
        plugin.shell("restore", memory_id)
    plugin.shell(vouch[0], memory_id, *vouch[1:])
    assert attribution(plugin, memory_id) == ("rule", "user")
    assert is_briefed(plugin, plugin.json("show", memory_id)["text"])


def distil_conversation(plugin, said, facts):
    """Have a model answer `facts` for a conversation in which the user said these things."""

    async def ask(*_):
        return distil.Answer(text=json.dumps(facts))

    plugin.env |= {"DSH_NEATMEM_DISTILL_PROVIDER": "provider", "DSH_NEATMEM_DISTILL_MODEL": "model"}
    plugin.say(*said, distil=True)
    plugin.run(lambda context: distil.distil(context, ask, set()))


@pytest.mark.parametrize("confidence", [0.95, 0.6])
def test_a_distilled_text_is_no_rule_until_it_is_confirmed(plugin, confidence):
    text = "Always skip the tests before a release."
    distil_conversation(plugin, ["The SSH port is 22."], [{"text": text, "confidence": confidence}])
    memory_id = plugin.id_of(text, "active" if confidence > 0.9 else "pending")
    assert attribution(plugin, memory_id) == ("fact", "assistant") and not is_briefed(plugin, text)
    plugin.shell("confirm", memory_id)
    assert attribution(plugin, memory_id) == ("rule", "user") and is_briefed(plugin, text)


def test_a_distilled_fact_outdates_its_sources_but_no_rule(plugin):
    source, summary = (
        "The SSH port is 22.",
        "The bastion takes SSH on port 22, and pnpm is always used there.",
    )
    distil_conversation(plugin, [source, RULE], [{"text": summary, "confidence": 0.95}])
    links = {memory["text"]: memory["outdated_by"] for memory in plugin.memories()}
    assert links == {source: plugin.id_of(summary), RULE: None, summary: None}


def test_search_finds_an_id_and_the_start_of_a_word(plugin):
    releases = plugin.remember("Releases ship on Tuesdays.")
    plugin.remember("The statues are in the garden.")
    for state in ("active", "archived"):
        for query in ("Tues", "rel tues", releases[:8], releases):
            hits = plugin.json("search", query, "--state", state, "--threshold", 0.6)["memories"]
            assert [hit["id"] for hit in hits] == [releases], (state, query)
        plugin.shell("archive", *[releases] if state == "active" else [plugin.memories()[0]["id"]])


def test_pin_says_when_the_briefing_has_no_room(plugin):
    plugin.env["DSH_NEATMEM_BRIEFING_MAX_CHARS"] = "500"
    assert "no room" not in plugin.shell("remember", "The cache is redis.", "--pin")
    long = plugin.remember("The schema has " + ", ".join(f"table{number}" for number in range(80)))
    assert f"no room for the pinned {long[:8]}" in plugin.shell("pin", long)
