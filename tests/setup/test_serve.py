"""`dsh-neatmem serve`."""

import os
import socket
import subprocess
from contextlib import contextmanager

import httpx

from rigs import stop
from rigs.host import CLI
from tests.setup.steps import assert_recalled, tell


@contextmanager
def serving(home, *arguments):
    command = [CLI, "serve", "--port", "0", *arguments]
    options = {"cwd": home.workspace, "env": os.environ | home.env, "encoding": "utf-8"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as child:
        try:
            yield child.stdout.readline().split()[-1]
        finally:
            stop(child)


def test_it_serves_the_bundled_store_to_a_host_with_the_key(home2):
    home2.install()
    tell(home2)
    home2.env["DSH_NEATMEM_API_KEY"] = "sesame"
    with serving(home2) as url:
        assert httpx.get(f"{url}/v1/ping/").status_code == 401
        home2.install(url)
        assert_recalled(home2)


def test_it_keeps_its_data_where_asked_and_refuses_foreign_hosts_and_origins(home2):
    with serving(home2, "--data", "我的 记忆") as url:
        headers = {}, {"Host": "example.invalid"}, {"Origin": "http://example.invalid"}
        statuses = [httpx.get(f"{url}/v1/ping/", headers=each).status_code for each in headers]
    assert statuses == [200, 403, 403]
    assert list((home2.workspace / "我的 记忆").iterdir())
    assert not home2.path.exists()


def test_it_will_not_listen_beyond_loopback_without_a_key(home2):
    done = home2.cli("serve", "--host", "0.0.0.0", "--port", "0", check=False, timeout=60)
    assert (done.returncode, "--api-key" in done.stderr) == (1, True)


def test_a_port_in_use_is_one_sentence(home2):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = home2.cli("serve", "--port", taken.getsockname()[1], check=False, timeout=60)
    assert done.returncode == 1
    assert done.stderr.startswith("dsh-neatmem: Cannot listen on 127.0.0.1")
