"""The client on real sockets."""

import json
import os
import socket
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import StreamRequestHandler, TCPServer

import httpx
import pytest

from dsh_neatmem import NeatMemClient, Refused, ServerFault, Unauthorized, Unreachable
from dsh_neatmem.client.network import timeout_for
from dsh_neatmem.text.hosts import is_loopback
from rigs import free_port


@contextmanager
def answering(reply, status=200, host="127.0.0.1"):
    """A server with one answer. Yields its port and the (path, Authorization) of each request."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((self.path, self.headers["Authorization"]))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    class Server(HTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

    try:
        server = Server((host, 0), Handler)
    except OSError:
        pytest.skip(f"this machine has no {host}")
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_address[1], seen
        server.shutdown()


PONG = {"backend": "test", "version": "1"}


async def ping(url, **options):
    async with NeatMemClient(url, **options) as client:
        return await client.ping()


@pytest.mark.parametrize("address", ["127.0.0.1", "::1"])
async def test_localhost_reaches_either_family(address):
    if address not in {found[4][0] for found in socket.getaddrinfo("localhost", 0)}:
        pytest.skip(f"localhost is not {address} on this machine")
    with answering(PONG, host=address) as (port, _):
        assert await ping(f"http://localhost:{port}") == "test 1"


async def test_remote_requests_honour_the_proxy_and_loopback_ones_do_not(monkeypatch):
    with answering(PONG) as (proxy, proxied), answering(PONG) as (port, direct):
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name)
        for name in ("http_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy}")
        await ping(f"http://localhost:{port}/base", api_key="k")
        await ping("http://memory.invalid")
    assert (direct, proxied) == ([("/base/v1/ping/", "Token k")], [("http://memory.invalid/v1/ping/", None)])


async def test_errors_tell_unreachable_from_refused_and_hold_no_credentials():
    with pytest.raises(Unreachable) as raised:
        await ping(f"http://me:s3cret@127.0.0.1:{free_port()}")
    assert "s3cret" not in str(raised.value)
    with answering({"detail": "bad key s3cret"}, 401) as (port, _), pytest.raises(Unauthorized) as raised:
        await ping(f"http://127.0.0.1:{port}", api_key="s3cret")
    assert "s3cret" not in str(raised.value)
    with answering(["not the protocol"]) as (port, seen), pytest.raises(ServerFault):
        await ping(f"http://127.0.0.1:{port}")
    assert len(seen) == 2


async def test_an_error_carries_its_request_and_names_the_route():
    with (
        answering({"detail": "no"}, 400) as (port, _),
        pytest.raises(Refused, match="GET /v1/ping/") as raised,
    ):
        await ping(f"http://127.0.0.1:{port}")
    assert (raised.value.status, raised.value.request.url.path) == (400, "/v1/ping/")


@contextmanager
def socks_proxy(*, is_broken=False):
    """A SOCKS 5 proxy that answers for the server itself. Yields its port and the hosts asked for."""
    hosts = []

    class Handler(StreamRequestHandler):
        def handle(self):
            self.rfile.read(3)
            if is_broken:
                return
            self.wfile.write(b"\x05\x00")
            length = self.rfile.read(5)[-1]
            hosts.append(self.rfile.read(length + 2)[:-2].decode())
            self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
            while self.rfile.readline().strip():
                pass
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + json.dumps(PONG).encode())

    with TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_address[1], hosts
        server.shutdown()


def use_only_proxy(monkeypatch, url):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ALL_PROXY", url)


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
async def test_a_remote_server_is_reached_through_a_socks_proxy(monkeypatch, scheme):
    with socks_proxy() as (port, hosts):
        use_only_proxy(monkeypatch, f"{scheme}://127.0.0.1:{port}")
        assert await ping("http://memory.invalid") == "test 1"
    assert hosts == ["memory.invalid"]


async def test_a_socks_proxy_that_hangs_up_makes_the_server_unreachable(monkeypatch):
    with socks_proxy(is_broken=True) as (port, _), pytest.raises(Unreachable):
        use_only_proxy(monkeypatch, f"socks5://127.0.0.1:{port}")
        await ping("http://memory.invalid")


def test_only_windows_limits_the_wait_for_a_connection_and_only_to_this_machine(monkeypatch):
    def limit(platform, url):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", platform)
            return timeout_for(httpx.URL(url)).connect

    assert limit("win32", "http://localhost:1") < 2
    assert (limit("win32", "http://memory.invalid"), limit("linux", "http://localhost:1")) == (None, None)


def test_loopback_is_told_from_names_that_only_look_like_it():
    assert all(map(is_loopback, ["LocalHost", "127.0.0.2", "::1", "::ffff:127.0.0.1"]))
    assert not any(map(is_loopback, ["", "0.0.0.0", "localhost.example.com", "127.0.0.1.example.com"]))


async def test_a_hung_server_is_given_up_on(reference):
    reference.fault("hang")
    with pytest.raises(Unreachable, match="no answer"):
        await ping(reference.url, timeout=0.2)
