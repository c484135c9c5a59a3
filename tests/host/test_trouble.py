"""Trouble costs memory for a while, never the chat and never a turn."""

import json
import os
import random
import signal
import sqlite3
import subprocess
import sys

import psutil
import pytest
from deepseek_harness.errors import TransportClosedError

from rigs import wait_until
from rigs.host import recalls

FACT, QUESTION = "The staging database is called walrus.", "What is the staging database called?"


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_hung_server_is_told_once_skipped_and_welcomed_back(home, reference):
    home.install(reference.url)
    home.cli("remember", FACT)
    with home.open() as host:
        session = host.start_session()
        session.run("hello there")
        reference.fault("hang", path="/v2/memories/search")
        [down] = recalls(session.run(QUESTION))
        assert [recalls(session.run(QUESTION)) for _ in range(3)] == [[], [], []]
        reference.fault(None)
        wait_until(lambda: "Memory is back" in host.stderr)
        back, block = recalls(session.run(QUESTION))
    assert "Memory is down" in down and "Memory is back" in back and FACT in block
    assert host.stderr.count("Memory is down") == host.stderr.count("Memory is back") == 1


def test_turns_of_an_outage_are_delivered_by_the_next_host_of_that_server_alone(home2, reference):
    home2.install(reference.url)
    home2.install("bundled", profile="personal")
    reference.kill()
    with home2.open() as host:
        host.run(FACT)
    assert "1 left behind" not in home2.cli("outbox", "--profile", "sdk").stdout
    assert "2 left behind" in home2.cli("outbox", "--profile", "personal").stdout
    assert "--profile" in home2.cli("list", check=False).stderr
    home2.configure(server="bundled")
    with home2.open() as host:
        assert recalls(host.run(QUESTION)) == []
    reference.start()
    home2.configure()
    with home2.open() as host:
        assert FACT in recalls(host.run(QUESTION))[0]


def test_a_killed_worker_is_replaced_and_no_turn_is_lost(home):
    home.install()
    with home.open() as host:
        session = host.start_session()
        (first := host.worker()).kill()
        session.run(FACT)
        wait_until(lambda: host.command("/memory list", session)["kind"] == "success")
        assert host.worker().pid != first.pid
        assert FACT in recalls(host.run(QUESTION))[-1]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_worker_never_outlives_its_host_and_the_turn_survives(home, how):
    home.install()
    with home.open() as host:
        host.run(FACT)
        worker = host.worker()
        os.kill(host.pid, how)
        wait_until(lambda: is_gone(worker), "the worker to end", timeout=15)
    with home.open() as host:
        assert FACT in recalls(host.run(QUESTION))[0]


def test_a_reload_leaves_no_extra_worker(home2):
    home2.install(profile="web")
    with home2.web() as web:

        def workers():
            children = [child for child in psutil.Process(web.pid).children() if not is_gone(child)]
            return [child.pid for child in children if "dsh_neatmem.worker" in child.cmdline()]

        [before] = wait_until(workers)
        home2.configure(profile="web", userId="reloaded")
        wait_until(lambda: len(now := workers()) == 1 and now != [before], "one new worker")
        session = web.start_session()
        wait_until(
            lambda: web.api("commands/execute", agentId=session, line="/memory list", submittedAttachments=[])
        )
        assert "user reloaded" in web.command("/memory doctor", session)["text"]


def test_a_damaged_ledger_gives_one_message_and_the_turns_wait(home2, reference):
    home2.install(reference.url)
    ledger = home2.path / "neatmem" / "ledger.sqlite"
    ledger.parent.mkdir(exist_ok=True)
    ledger.write_bytes(b"not a database" * 100)
    with home2.open() as host:
        session = host.start_session()
        [notice] = recalls(session.run(FACT)) + recalls(session.run("And more."))
        assert "is damaged" in notice and host.stderr.count("is damaged") == 1
        assert "is damaged" in home2.cli("doctor", check=False).stdout
        ledger.unlink()
        wait_until(lambda: "Memory is back" in host.stderr)
        assert FACT in recalls(host.run(QUESTION))[0]


def test_a_locked_ledger_gives_one_message_and_loses_nothing(home2, reference):
    home2.install(reference.url)
    home2.cli("remember", "The deploy script is named ship.sh.")
    with home2.open() as host:
        host.run("hello")
        lock = sqlite3.connect(home2.path / "neatmem" / "ledger.sqlite", timeout=30)
        lock.execute("BEGIN IMMEDIATE")
        assert "ship.sh" in recalls(host.run(f"{FACT} What is the deploy script named?"))[-1]
        wait_until(lambda: "is locked" in host.stderr)
        lock.close()
        wait_until(lambda: "Memory is back" in host.stderr)
        assert FACT in recalls(host.run(QUESTION))[0]
    assert host.stderr.count("Memory is down") == 1


def test_loopback_ignores_proxies_and_pipes_ignore_the_locale(home2, reference):
    home2.install(reference.url.replace("127.0.0.1", "localhost"))
    home2.env |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "ascii"}
    home2.env |= {"ALL_PROXY": home2.model.base_url, "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    with home2.open() as host:
        host.run("我叫李明😀")
        assert "我叫李明😀" in recalls(host.run("我叫什么"))[0]


def mutations(value, chance):
    """`value` with some of its parts replaced by junk."""
    junk = [None, True, -1, 1e308, "", "\x00", "\ud83d", "* ", "x" * 5000, [], {}, [[]], {"id": {}}]
    if chance.random() < 0.12:
        return chance.choice(junk)
    if isinstance(value, dict):
        return {key: mutations(item, chance) for key, item in value.items() if chance.random() > 0.03}
    return [mutations(item, chance) for item in value] if isinstance(value, list) else value


def test_the_worker_answers_every_malformed_request_with_no_fault_of_its_own(isolated):
    origin = {"config": {"server": "bundled", "embeddingModel": "none"}, "record": {}, "env": {}}
    session = {"id": "s", "cwd": str(isolated), "createdAt": 1, "parent": "p"}
    message = {"id": "m", "role": "user", "text": FACT, "at": 1.7e12}
    recall = {
        "text": QUESTION,
        "deadline": 4e12,
        "isFirst": True,
        "isNew": True,
        "marks": ["a"],
        "oldestMessage": "m",
        "wantsBriefing": True,
        "sentAt": 1.7e12,
        "earlier": [message],
        "mentions": [{"session": "other", "label": "Staging", "messages": [message]}],
    }
    answers = {"questions": [{"id": "q", "question": "Which?"}], "answers": [{"id": "q", "selected": ["A"]}]}
    turn = {
        "messages": [message, {"id": "call", "role": "answers", "text": json.dumps(answers), "at": 1.7e12}],
        "recalled": ["x"],
        "files": ["a.py"],
        "commands": [{"line": "make test", "exitCode": 2}],
        "title": "Staging",
        "utcOffsetS": 28_800,
        "endedAt": 1.7e12,
    }
    calls = [
        ("recall", {"session": session, **recall}),
        ("capture", {"session": session, "origin": origin, **turn}),
        ("tool", {"session": session, "name": "memory_search", "arguments": {"query": "db", "topK": 3}}),
        ("tool", {"session": session, "name": "memory_update", "arguments": {"id": "0", "text": "t"}}),
        ("command", {"session": session, "line": "search db"}),
        ("started", {"session": session}),
        ("take_back", {"id": "0"}),
        ("routes", {"routes": [["a", "b"]]}),
    ]
    chance = random.Random(7)
    lines = [{"id": 0, "method": "hello", "params": {"home": str(isolated / "home"), "origin": origin}}]
    for number in range(1, 500):
        method, params = chance.choice(calls)
        # The config stays whole: a mutated one could name the default server.
        params = mutations(params, chance)
        params = params | {"origin": origin} if isinstance(params, dict) else params
        lines.append({"id": number, "method": mutations(method, chance) or "x", "params": params})
    sent = [json.dumps(line).encode() for line in lines] + [b"\xff", b"[" * 10**5, b"7"]
    streams = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "dsh_neatmem.worker"], **streams) as worker:
        answers = []
        for line in sent:
            worker.stdin.write(line + b"\n")
            worker.stdin.flush()
            answers.append(next(answer for answer in map(json.loads, worker.stdout) if "id" in answer))
    assert [answer["id"] for answer in answers] == [*range(500), None, None, None]
    faults = [line for line, answer in zip(sent, answers, strict=True) if "fault of its own" in str(answer)]
    assert [line[:400] for line in faults] == [] and sum("result" in answer for answer in answers) > 80


def test_a_turn_is_on_disk_before_anyone_hears_that_it_ended(home, tmp_path):
    home.install()
    (tmp_path / "crash.mjs").write_text(
        "export async function apply(ctx) { ctx.on('session/event', (_, { type }) =>"
        " type === 'turn/end' && process.kill(process.pid, 'SIGKILL')) }"
    )
    row = {"id": "crash", "name": str(tmp_path / "crash.mjs")}
    (tmp_path / "crash.yml").write_text(json.dumps([{"insert": [row]}]))
    with home.open(patches=[tmp_path / "crash.yml"]) as host, pytest.raises(TransportClosedError):
        host.run(FACT)
    with home.open() as host:
        assert FACT in recalls(host.run(QUESTION))[0]
