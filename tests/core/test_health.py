"""The breaker that keeps turns from waiting for a server that is down, and how the worker is started."""

import json
import shutil
import subprocess
import sys

import pytest

from dsh_neatmem.config import load_settings
from dsh_neatmem.errors import Unreachable
from dsh_neatmem.worker.health import Health
from rigs import REPO, run


@pytest.mark.parametrize(("waited_s", "is_skipped"), [(0.002, False), (0.5, True), (2, True)])
async def test_only_a_refusal_that_cost_a_wait_makes_later_turns_skip_recall(waited_s, is_skipped):
    told = []
    health = Health(load_settings({"server": "bundled"}, env={}), told.append)
    health.failed("server", Unreachable("Refused."), waited_s=waited_s)
    assert health.is_stalled == is_skipped
    health.worked("server")
    assert not health.is_stalled and told == ["Refused.", None]


def test_the_workers_pipe_is_off_descriptor_0_and_still_reads():
    code = "import os; from dsh_neatmem.worker.pipe import Pipe; pipe = Pipe()\n"
    code += "pipe.send(zero=len(os.read(0, 9)), **pipe.receive())"
    done = subprocess.run([sys.executable, "-c", code], input=b'{"id": 1}\n', capture_output=True, check=True)
    assert json.loads(done.stdout) == {"jsonrpc": "2.0", "zero": 0, "id": 1}


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_worker_is_detached_except_on_windows_where_that_opens_a_console():
    module = (REPO / "dsh_neatmem" / "bridge" / "worker.js").as_uri()
    code = f"""const {{ apartFromTerminal }} = await import('{module}')
        console.log(JSON.stringify(['linux', 'darwin', 'win32'].map(apartFromTerminal)))"""
    options = json.loads(run("node", "--input-type=module", "-e", code).stdout)
    assert [each["detached"] for each in options] == [True, True, False]
    assert all(each["windowsHide"] for each in options)
