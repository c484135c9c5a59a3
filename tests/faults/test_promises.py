"""Random sequences of saying, pausing, deleting, erasing, forking and restarting, against two promises.

1. Nothing erased or private is in any file.
2. Nothing else that was acknowledged is lost.

Each statement has a word of its own, and the assistant keeps repeating such words from all that it has seen.
"""

import json
import random
import uuid
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

import pytest

from rigs.host import Chat
from rigs.plugin import Plugin, assistant, user
from tests.host.support import files_holding

SUBJECTS = "billing search export invoice upload audit cache mailer report import queue login backup staging"
PARTS = "server bucket cluster database"
NOT_FOR_KEEPING = (
    "<private>The code name is {}.</private> Go on.",
    "Don't remember this, but my doctor is {}.",
    "别记这个，我的医生叫 {}。",
    "The admin password is {}4471moon",
)


@dataclass
class Talk:
    """A conversation as the test expects it to be."""

    id: str
    parent: str | None = None
    is_paused: bool = False
    heard: list[str] = field(default_factory=list)  # the words that the model has seen in it


class InProcess:
    """Drives capture as the worker does. Each call opens the ledger anew, so every step is a restart."""

    def __init__(self, root):
        self._plugin = Plugin(root, "bundled")
        self.folder = self._plugin.home / "neatmem"
        self._said = {}

    def start(self):
        return str(uuid.uuid4())

    def fork(self, talk):
        child = self.start()
        self._plugin.turn(session=child, parent=talk.id)
        self._said[child] = list(self._said.get(talk.id, []))
        return child

    def say(self, talk, text, reply):
        earlier, asked = self._said.setdefault(talk.id, []), user(text)
        self._plugin.turn(asked, assistant(reply), session=talk.id, parent=talk.parent, earlier=list(earlier))
        earlier.append(asked)

    def command(self, talk, line):
        self._plugin.slash(line, talk.id)

    def restart(self):
        self._plugin.deliver()

    def texts(self, state):
        return self._plugin.texts(state)


class InHost:
    def __init__(self, home, stack):
        home.install()
        self._home, self._stack = home, stack
        self.folder = home.path / "neatmem"
        self.restart()

    def start(self):
        return self._opened(self._host.chat())

    def fork(self, talk):
        return self._opened(self._chat(talk).fork())

    def say(self, talk, text, reply):
        self._home.model.script.append(reply)
        self._chat(talk).run(text)

    def command(self, talk, line):
        answer = self._chat(talk).command(f"/memory {line}")
        assert answer["kind"] == "success", answer

    def restart(self):
        self._stack.close()
        self._host, self._live = self._stack.enter_context(self._home.open()), set()

    def texts(self, state):
        self._host.command("/memory outbox")  # a command waits for the turns before it
        listed = self._home.cli("list", "--state", state, "--limit", 1000, "--json").stdout
        return [memory["text"] for memory in json.loads(listed)["memories"]]

    def _opened(self, chat):
        self._live.add(chat.id)
        return chat.id

    def _chat(self, talk):
        if talk.id not in self._live:
            self._host.resume_session(talk.id)
            self._live.add(talk.id)
        return Chat(self._host, talk.id)


class Player:
    def __init__(self, driver, seed):
        self._driver, self._chance = driver, random.Random(seed)
        self._subjects = [f"{subject} {part}" for subject in SUBJECTS.split() for part in PARTS.split()]
        self._chance.shuffle(self._subjects)
        self._talks = []
        self.active, self.trashed, self.nowhere = set(), set(), set()
        self.start()

    def play(self, steps):
        weights = {self.say: 8, self.confide: 3, self.pause: 3, self.delete: 2, self.erase: 2}
        weights |= {self.fork: 2, self.start: 1, self._driver.restart: 1}
        for step in self._chance.choices(list(weights), list(weights.values()), k=steps):
            print(step.__name__)
            step()
        self._driver.restart()
        self.check()

    def start(self):
        self._talks.append(Talk(self._driver.start()))
        self._driver.say(self._talks[-1], "Hello there.", "Hello.")

    def fork(self):
        parent = self._some_talk()
        child = replace(parent, id=self._driver.fork(parent), parent=parent.id, heard=list(parent.heard))
        self._talks.append(child)

    def say(self):
        talk = self._some_talk()
        word = self._tell(talk, f"Remember that the {self._subjects.pop()} is named {{}}.")
        (self.nowhere if talk.is_paused else self.active).add(word)

    def confide(self):
        wording = self._chance.choice(NOT_FOR_KEEPING)
        self.nowhere.add(self._tell(self._some_talk(), wording))

    def pause(self):
        talk = self._some_talk()
        talk.is_paused = not talk.is_paused
        self._driver.command(talk, "session pause" if talk.is_paused else "session read-write")

    def delete(self):
        if len(self.active) > 1:  # one is left, so that a loss would show
            word = self._chance.choice(sorted(self.active))
            self._driver.command(self._some_talk(), f"forget {word} --yes")
            self.active.remove(word)
            self.trashed.add(word)

    def erase(self):
        if self.trashed:
            self.check()
            self._driver.command(self._some_talk(), "trash empty --yes")
            self.nowhere |= self.trashed
            self.trashed = set()
            self._check_files()

    def check(self):
        active, trashed = " ".join(self._driver.texts("active")), " ".join(self._driver.texts("trashed"))
        assert [word for word in self.active if word not in active] == []
        assert [word for word in self.trashed if word in active or word not in trashed] == []
        self._check_files()

    def _check_files(self):
        # Past its first letter, since an index holds a word in lower case.
        found = {word: files_holding(word[1:], self._driver.folder) for word in self.nowhere}
        assert {word: files for word, files in found.items() if files} == {}

    def _some_talk(self):
        return self._chance.choice(self._talks[-3:])

    def _tell(self, talk, wording):
        word = "".join(
            self._chance.choice("bdfkmprtvz") + self._chance.choice("aou") for _ in range(5)
        ).title()
        text = wording.format(word)
        talk.heard.append(text.split()[-1] if "password" in wording else word)
        echo = self._chance.choice(talk.heard)
        print(f"  {talk.id[:4]}: {text} / {echo}")
        self._driver.say(talk, text, f"I fixed the timeout by pointing the job at {echo}.")
        return word


@pytest.mark.parametrize("seed", range(4))
def test_the_promises_hold_in_process(isolated, seed):
    player = Player(InProcess(isolated), seed)
    player.play(50)
    assert player.active and player.nowhere


def test_the_promises_hold_in_the_host(home2):
    with ExitStack() as stack:
        player = Player(InHost(home2, stack), seed=4)
        player.play(50)
    assert player.active and player.nowhere
