"""Real hosts, servers and browsers for tests and benchmarks. tests/conftest.py has them as fixtures."""

import socket
import subprocess
import time
from pathlib import Path

REPO = Path(__file__).parents[1]
SAMPLES = REPO / "tests" / "samples"


def wait_until(check, what="the condition", timeout=60.0, interval=0.05):
    """Poll `check()` and return its first truthy value; fail with `what` after `timeout` seconds."""
    deadline = time.monotonic() + timeout
    while not (value := check()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout:g} s for {what}")
        time.sleep(interval)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def stop(child):
    """End a process that a rig started: politely, then by force."""
    child.terminate()
    try:
        child.wait(10)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()


def run(*command, check=True, timeout=900, input="", **options):
    """`subprocess.run` with text captured. Unless `check=False`, a failure shows what was printed."""
    arguments = [str(part) for part in command]
    done = subprocess.run(
        arguments, capture_output=True, encoding="utf-8", timeout=timeout, input=input, **options
    )
    if check and done.returncode:
        raise AssertionError(f"{arguments} exited {done.returncode}:\n{done.stdout}\n{done.stderr}")
    return done
