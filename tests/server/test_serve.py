import re
import subprocess
import sys

import httpx
import pytest

from fake_server import ServerError
from fake_server.serve import serve
from rigs import REPO
from rigs.reference import ReferenceServer

NOTE = {"user_id": "u", "infer": False, "messages": [{"content": "I like tea"}]}


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    with ReferenceServer(tmp_path_factory.mktemp("serve") / "store", api_key="sesame") as server:
        yield server


def count(server):
    return server.request("GET", "/health").json()["signals"]["mem0_points"]


def test_port_zero_prints_its_url_and_has_no_fault_switch(tmp_path):
    command = [sys.executable, "-m", "fake_server", "--port", "0", "--data", tmp_path, "--model", ""]
    with subprocess.Popen(command, cwd=REPO, stdout=subprocess.PIPE, text=True) as child:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", child.stdout.readline())[0]
            assert httpx.get(f"{url}/v1/ping/", timeout=30).json()["status"] == "ok"
            assert httpx.post(f"{url}/faults/", json={"fault": "error"}, timeout=30).status_code == 404
        finally:
            child.terminate()


def test_it_will_not_listen_beyond_loopback_without_a_key(tmp_path):
    with pytest.raises(ServerError, match="--api-key"):
        serve("0.0.0.0", 0, tmp_path, "", "", False)


def test_a_port_in_use_is_named(keyed, tmp_path):
    with pytest.raises(ServerError, match=f"port {keyed.port}"):
        serve("127.0.0.1", keyed.port, tmp_path, "", "", False)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Authorization": "Token wrong"}, 401),
        ({"Authorization": ""}, 401),
        ({"Host": "localhost.example"}, 403),
        ({"Origin": "https://example.com"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_it_wants_its_key_and_refuses_foreign_hosts_and_origins(keyed, headers, status):
    response = keyed.request("GET", "/v1/ping/", headers={"Authorization": "Token sesame", **headers})
    assert response.status_code == status


@pytest.mark.parametrize(
    ("fault", "raised", "written"),
    [
        ("error", httpx.HTTPStatusError, 0),
        ("malformed", ValueError, 0),
        ("drop", httpx.TransportError, 0),
        ("lose_reply", httpx.TransportError, 1),
        ("hang", httpx.ReadTimeout, 0),
    ],
)
def test_a_fault_strikes_its_path_as_often_as_asked(keyed, fault, raised, written):
    keyed.fault(fault, times=1, path="/v1/memories/")
    before = count(keyed)
    with pytest.raises(raised):
        timeout = 0.5 if fault == "hang" else 30
        keyed.request("POST", "/v1/memories/", json=NOTE, timeout=timeout).raise_for_status().json()
    assert count(keyed) == before + written
    assert keyed.request("POST", "/v1/memories/", json=NOTE).is_success


def test_a_slow_reply_is_late_but_whole(keyed):
    keyed.fault("slow", times=1, delay=0.3)
    response = keyed.request("GET", "/v1/ping/")
    assert response.elapsed.total_seconds() >= 0.3
    assert response.json()["status"] == "ok"


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, fake_server; print({'numpy', 'starlette', 'dsh_neatmem'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=REPO, text=True).strip() == "set()"
