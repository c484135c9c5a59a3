"""Once the models are there, the bundled server opens no connection and leaves nothing in the home folder."""

import os
import platform
import signal
import sys

import pytest

import fake_server
from fake_server.embed import cache
from rigs import REPO, run

SOCKET_CALL = {"x86_64": 41, "aarch64": 198}.get(platform.machine())
pytestmark = pytest.mark.skipif(sys.platform != "linux" or not SOCKET_CALL, reason="needs Linux's seccomp")

# Python's audit hooks do not see native libraries, so the kernel ends a process that makes a network socket.
FORBID_SOCKETS = f"""
import ctypes, socket, struct
LOAD, JUMP_IF, RETURN, KILL, ALLOW = 0x20, 0x15, 0x06, 0x80000000, 0x7FFF0000
NO_NEW_PRIVILEGES, SET_SECCOMP, FILTER = 38, 22, 2
steps = [
    (LOAD, 0, 0, 0),  # which system call
    (JUMP_IF, 0, 3, {SOCKET_CALL}),
    (LOAD, 0, 0, 16),  # its first argument
    (JUMP_IF, 2, 0, socket.AF_INET),
    (JUMP_IF, 1, 0, socket.AF_INET6),
    (RETURN, 0, 0, ALLOW),
    (RETURN, 0, 0, KILL),
]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
program = struct.pack("HP", len(steps), ctypes.addressof(code))
prctl = ctypes.CDLL(None).prctl
assert prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0) == prctl(SET_SECCOMP, FILTER, program, 0, 0) == 0
"""
USE_THE_SERVER = """
import sys, anyio, fake_server
from tests.server.rig import mounted

async def main():
    fake_server.fetch_model()
    async with mounted(sys.argv[1], fake_server.DEFAULT_MODEL) as server:
        await server.embedded()
        await server.note("I'm allergic to peanuts.")
        print(await server.recall("Which nuts are unsafe for me?"))

anyio.run(main)
"""


def test_the_guard_ends_a_process_that_makes_a_socket():
    done = run(sys.executable, "-c", f"{FORBID_SOCKETS}\nsocket.socket()", check=False)
    assert done.returncode == -signal.SIGSYS


def test_storing_and_searching_with_the_default_models_needs_no_network(tmp_path):
    fake_server.fetch_model()
    home = tmp_path / "home"
    home.mkdir()
    assets = cache.prepared(fake_server.DEFAULT_MODEL)[0].parents[2]
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "HF_ASSETS_CACHE": str(assets)}
    done = run(sys.executable, "-c", FORBID_SOCKETS + USE_THE_SERVER, tmp_path / "store", env=env, cwd=REPO)
    assert "peanuts" in done.stdout
    assert list(home.rglob("*")) == []
