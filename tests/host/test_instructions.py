"""Standing instructions, as the model gets them."""

import json
import signal

from dsh_neatmem.instructions import Instructions
from rigs import free_port, wait_until
from rigs.host import recalls

TEMPLATES = (
    "Keep {{name}}, {{}}, {{ .Values.x | quote }}, {% if a %}{{ b }}{% endif %}, $& and $1 as they are."
)


def test_any_text_reaches_the_model_and_an_edit_counts_on_the_next_turn(home):
    home.install(f"http://127.0.0.1:{free_port()}")  # no server is needed
    store = home.path / "instruction-memory" / "memory.json"
    with home.open() as host:
        session = host.start_session()
        session.run("one")
        assert not store.exists()
        assert host.command(f"/memory instructions add {TEMPLATES}", session)["kind"] == "success"
        preview = home.cli("instructions", "preview").stdout.removesuffix("\n")
        assert session.run("two").finish_reason == session.run("three").finish_reason == "completed"
        store.write_text(store.read_text("utf-8").replace("Keep", "Hold"), "utf-8")
        session.run("four")
        home.cli("instructions", "off")
        session.run("five")
    systems = [[request.system, *request.texts("system")][-1] for request in home.model.requests]
    assert TEMPLATES in preview and preview in systems[1] and systems[1] == systems[2]
    assert TEMPLATES.replace("Keep", "Hold") in systems[3]
    assert systems[4] == systems[0]


def test_the_model_is_told_once_of_each_withdrawal_and_not_of_an_addition(home):
    home.install()
    store = Instructions(home.path)
    [last] = store.add("Answer in haiku.", priority="low").ids
    changes = [
        (lambda: None, 0),
        (lambda: store.add("Use tabs."), 0),
        (lambda: store.remove(last), 1),
        (lambda: None, 0),
        (lambda: store.mute(3600), 1),
        (lambda: store.mute(0), 0),
        (lambda: store.switch(False), 1),
    ]
    with home.open() as host:
        session = host.start_session()
        for change, notices in changes:
            change()
            assert len([text for text in recalls(session.run("go")) if "no longer apply" in text]) == notices
    assert any("no longer apply" in text for text in home.model.requests[-1].texts("user"))


def test_the_last_known_instructions_apply_while_the_worker_is_stuck(home):
    home.install()
    home.cli("instructions", "add", "Answer in haiku.")
    with home.open() as host:
        session = host.start_session()
        session.run("one")
        worker = host.worker()
        worker.send_signal(signal.SIGSTOP)
        try:
            assert session.run("The deploy script is named ship.sh.").final_response == "ok"
        finally:
            worker.send_signal(signal.SIGCONT)
        wait_until(lambda: host.command("/memory list", session)["kind"] == "success")
    assert "ship.sh" in home.cli("list").stdout
    assert "Answer in haiku." in home.model.requests[1].system


def test_the_user_is_told_once_what_the_budget_left_out(home2):
    home2.install()
    for number in range(3):
        home2.cli("instructions", "add", f"Rule {number}: " + "be brief " * 200)
    [warning] = Instructions(home2.path).prompt().warnings
    with home2.open() as host:
        session = host.start_session()
        told = recalls(session.run("one")) + recalls(session.run("two"))
    assert told == [f"plugin/neatmem-dsh/status: {warning}"] and host.stderr.count(warning) == 1


def test_nothing_is_injected_twice_beside_the_old_plugin(home, tmp_path):
    home.install()
    home.cli("instructions", "add", "Answer in haiku.")
    (tmp_path / "old.mjs").write_text(
        "export const inject = ['systemPrompt']\n"
        "export async function apply(ctx) {"
        " ctx.systemPrompt.section({ name: 'instruction-memory', order: 950, text: 'Answer in haiku.' }) }"
    )
    (tmp_path / "old.yml").write_text(
        json.dumps([{"insert": [{"id": "old", "name": str(tmp_path / "old.mjs")}]}])
    )
    with home.open(patches=[tmp_path / "old.yml"]) as host:
        host.run("one")
    assert home.model.requests[0].system.count("Answer in haiku.") == 1
    assert "dsh-instruction-memory is still loaded" in host.stderr


def test_the_minimal_preset_gets_them_as_a_message_once(home2):
    home2.install(profile="web")
    home2.cli("instructions", "add", TEMPLATES)
    requests = home2.model.requests
    with home2.web() as web:
        session = web.start_session(agentPreset="minimal")
        for turn in (1, 2, 3):
            if turn == 3:
                home2.cli("instructions", "off")
            web.prompt(session, f"turn {turn}")
            wait_until(lambda turn=turn: len(requests) == turn)
    ours = [text for text in requests[-1].texts("user") if text.startswith("plugin/neatmem-dsh/instructions")]
    assert len(ours) == 2 and TEMPLATES in ours[0] and "no longer apply" in ours[1]
    assert TEMPLATES not in requests[0].system
