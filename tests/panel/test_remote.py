"""`webuiAllowRemote`, with the host bound to an address that is not loopback.

The address exists only in a network namespace that the test makes, which has no way out.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from rigs import REPO
from rigs.panel import open_site

ADDRESS = "192.0.2.7"  # reserved for documentation
IN_A_NAMESPACE = ["unshare", "--user", "--map-root-user", "--net"]


def statuses(root, is_allowed):
    with open_site(root, address=ADDRESS, webuiAllowRemote=is_allowed) as site:
        http, pause = site.web.http, {"mode": "pause"}
        return {
            "read": http.get("/nexus/api/memories").status_code,
            "write": site.post("mode", **pause).status_code,
            "write with no origin": http.post("/nexus/api/mode", json=pause).status_code,
            "logged out": httpx.get(f"{site.web.url}/nexus", trust_env=False).status_code,
        }


def can_make_a_namespace():
    if not (shutil.which("unshare") and shutil.which("ip")):
        return False
    return subprocess.run([*IN_A_NAMESPACE, "true"], check=False).returncode == 0


@pytest.mark.skipif(not can_make_a_namespace(), reason="needs Linux's user and network namespaces, and `ip`")
@pytest.mark.parametrize(("is_allowed", "status"), [(False, 403), (True, 200)])
def test_another_address_is_served_only_when_allowed_and_logged_in(tmp_path, is_allowed, status):
    command = [
        *IN_A_NAMESPACE,
        sys.executable,
        "-m",
        "tests.panel.test_remote",
        tmp_path,
        json.dumps(is_allowed),
    ]
    done = subprocess.run(command, cwd=REPO, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {
        "read": status,
        "write": status,
        "write with no origin": 403,
        "logged out": 401,
    }


if __name__ == "__main__":
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    subprocess.run(["ip", "address", "add", f"{ADDRESS}/32", "dev", "lo"], check=True)
    print(json.dumps(statuses(Path(sys.argv[1]), json.loads(sys.argv[2]))))
