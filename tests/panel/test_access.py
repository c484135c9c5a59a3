"""Who is let in, and the life of the panel's process. Other names are only headers, sent over loopback."""

import signal
import sys

import httpx
import psutil
import pytest
from starlette.responses import PlainTextResponse

from dsh_neatmem.ledger.conversations import default_mode
from dsh_neatmem.panel.access import BridgeLogin, PanelGuard
from dsh_neatmem.panel.api import ENDPOINTS
from dsh_neatmem.panel.app import BODY_MAX_BYTES
from rigs import wait_until
from rigs.panel import open_site, panel_processes, standalone

NAME = "desk.test"
TRUST = [{"id": "connection", "config": {"trustedHosts": [NAME]}}]
CONFIG = {"rows": TRUST}
PAUSE = {"mode": "pause"}


def client(url, **headers):
    return httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60)


def login_cookie(web, host):
    """The host's cookie for a browser that knows it as `host`."""
    with client(web.url, Host=host) as http:
        return http.get(web.login_url).headers["set-cookie"].partition(";")[0]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_without_the_hosts_login_nothing_is_served(site):
    files = ["/nexus", "/nexus/static/main.js", "/nexus/api/events", "/neatmem/news"]
    routes = [("GET", path) for path in files] + [(e.method, f"/nexus/api/{e.path}") for e in ENDPOINTS]
    routes.append(("POST", "/neatmem/take-back?id=abc"))
    with client(site.web.url, Origin=site.web.url) as http:
        assert {http.request(method, path).status_code for method, path in routes} == {401}


def test_a_write_needs_an_origin_equal_to_the_host_port_included(site, store):
    url = httpx.URL(site.web.url)
    others = ["null", "http://127.0.0.1", f"http://127.0.0.1:{url.port + 1}", f"http://localhost:{url.port}"]
    for headers in {}, *({"Origin": origin} for origin in others):
        assert site.web.http.post("/nexus/api/mode", json=PAUSE, headers=headers).status_code == 403, headers
    assert site.web.http.get("/nexus/api/mode?mode=pause").status_code == 405
    assert default_mode(store.user_ledger) == "read-write"
    assert site.post("mode", **PAUSE).is_success
    assert default_mode(store.user_ledger) == "pause"


def test_a_name_that_the_host_trusts_is_still_not_loopback(site):
    with client(site.web.url, Host=NAME, Cookie=login_cookie(site.web, NAME)) as http:
        assert http.get("/").is_success
        refusal = http.get("/nexus/api/memories")
    assert (refusal.status_code, "webuiAllowRemote" in refusal.text) == (403, True)


def test_with_remote_use_allowed_login_and_origin_still_apply_and_the_panel_dies_with_its_host(tmp_path):
    with (
        open_site(tmp_path, rows=TRUST, webuiAllowRemote=True) as site,
        client(site.web.url, Host=NAME) as http,
    ):
        assert http.get("/nexus/api/memories").status_code == 401
        http.headers["Cookie"] = login_cookie(site.web, NAME)
        assert http.get("/nexus/api/memories").is_success
        for origin, status in (None, 403), (f"http://{NAME}:81", 403), (f"https://{NAME}", 200):
            headers = {"Origin": origin} if origin else {}
            assert http.post("/nexus/api/mode", json=PAUSE, headers=headers).status_code == status
        [panel] = panel_processes(site.web)
        psutil.Process(site.web.pid).kill()
        wait_until(lambda: has_ended(panel), "the panel to end")


@pytest.mark.parametrize(
    ("peer", "host", "allow_remote", "status"),
    [
        ("127.0.0.1", "localhost:3080", False, 200),
        ("::ffff:127.0.0.1", "127.0.0.1:3080", False, 200),
        ("::1", "[::1]:3080", False, 200),
        ("127.0.0.1", "0.0.0.0:3080", False, 403),
        ("127.0.0.1", "localhost.desk.test", False, 403),
        ("127.0.0.1", "127.0.0.1.desk.test", False, 403),
        ("192.0.2.7", "localhost:3080", False, 403),
        ("", "localhost:3080", False, 403),
        ("192.0.2.7", NAME, True, 200),
    ],
)
async def test_wherever_the_host_is_bound_both_name_and_peer_must_be_loopback(
    peer, host, allow_remote, status
):
    guard = PanelGuard(PlainTextResponse("in"), BridgeLogin("s3cret"), allow_remote=allow_remote)
    headers = {"Host": host, "x-panel-secret": "s3cret", "x-panel-peer": peer}
    async with httpx.AsyncClient(transport=httpx.ASGITransport(guard)) as http:
        assert (await http.get("http://panel/nexus", headers=headers)).status_code == status


def test_the_panels_own_port_serves_only_the_bridge_and_a_crash_costs_one_request(site):
    [panel] = panel_processes(site.web)
    [address] = [each.laddr for each in panel.net_connections() if each.status == psutil.CONN_LISTEN]
    assert address.ip == "127.0.0.1"
    with client(f"http://127.0.0.1:{address.port}") as http:
        assert http.get("/nexus/api/memories", headers={"x-panel-peer": "127.0.0.1"}).status_code == 401
    panel.kill()
    wait_until(lambda: not panel.is_running(), "the host to notice")
    assert 200 in [site.web.http.get("/nexus/api/memories").status_code for _ in range(2)]
    assert len(panel_processes(site.web)) == 1


def test_a_stuck_panel_does_not_hold_up_a_recall(site, store):
    store.add("My telescope is a Dobsonian.")
    [panel] = panel_processes(site.web)
    panel.suspend()
    try:
        site.chat("Which telescope do I have?")
        [request] = wait_until(lambda: site.home.model.requests, "the model's request")
    finally:
        panel.resume()
    assert "Dobsonian" in "".join(request.texts("user"))


def test_the_page_has_a_strict_policy_and_memories_are_not_cached(site):
    policy = site.web.http.get("/nexus/", follow_redirects=True).headers["content-security-policy"]
    assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'self'"} <= set(policy.split("; "))
    assert "unsafe" not in policy
    assert site.web.http.get("/nexus/api/memories").headers["cache-control"] == "no-store"


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("memories/move", {"ids": "abc", "action": "archive"}, "ids:"),
        ("memories/move", {"ids": ["abc"], "action": "erase"}, "action:"),
        ("memories/move", {"ids": ["abc"], "action": "archive"}, "There is no memory abc"),
        ("memories/remember", {"text": "x", "target": {"scope": "project"}}, "which project"),
        ("memories/remember", {"text": "x" * 9000}, "8,000 at most"),
        ("mode", {"mode": "loud"}, "must be one of"),
        ("distillation", {"route": {"provider": "a", "model": "b"}}, "no route a b"),
        ("instructions/add", {"kind": "profiles", "fields": {"content": "x", "priority": 2}}, "no priority"),
        ("instructions/add", {"kind": "entries", "fields": {}}, "has no text"),
        ("instructions/mute", {"seconds": -1}, "at most 7 days"),
    ],
)
def test_a_bad_request_is_told_its_cause(site, path, body, cause):
    answer = site.post(path, **body)
    assert answer.is_client_error
    assert cause in answer.json()["error"]


def test_an_oversized_request_is_refused(site):
    answer = site.post("memories/remember", text="x" * BODY_MAX_BYTES)
    assert (answer.status_code, answer.json()["error"]) == (400, "The request is larger than 16 MB.")


def test_on_either_host_the_panel_starts_on_the_first_request_and_ends_with_the_host(home):
    home.install(profile="web")
    with home.web() as web:
        assert panel_processes(web) == []
        wait_until(lambda: web.http.get("/nexus").is_success, "the panel")
        assert web.http.get("/nexus/api/server").json()["state"] == "up"
        with client(web.url) as stranger:
            assert stranger.get("/nexus").status_code == 401
        [panel] = panel_processes(web)
    wait_until(lambda: has_ended(panel), "the panel to end")


def test_alone_the_panel_is_behind_its_token_and_keeps_the_same_rules(home2):
    home2.install(profile="web")
    home2.configure(profile="web", webuiAllowRemote=True)
    with standalone(home2) as (child, address), client(origin := address.partition("/nexus")[0]) as http:
        assert [http.get(path).status_code for path in ("/nexus", "/nexus?token=wrong")] == [401, 401]
        assert http.get(address, follow_redirects=True).url == f"{origin}/nexus"
        assert http.get("/nexus/api/memories").is_success
        for headers in {"Host": NAME}, {"Origin": f"http://{NAME}"}, {"Sec-Fetch-Site": "same-site"}:
            assert http.get("/nexus/api/memories", headers=headers).status_code == 403
        for given, status in ("http://127.0.0.1:1", 403), (origin, 200):
            assert http.post("/nexus/api/mode", json=PAUSE, headers={"Origin": given}).status_code == status
        taken = home2.cli("panel", "--port", httpx.URL(origin).port, check=False)
        assert (taken.returncode, "Cannot listen on port" in taken.stderr) == (1, True)
        if sys.platform != "win32":
            with http.stream("GET", "/nexus/api/events") as events:
                lines = events.iter_lines()
                next(lines)
                child.send_signal(signal.SIGINT)
                assert (child.communicate(timeout=60)[1], child.returncode) == ("", 0)
