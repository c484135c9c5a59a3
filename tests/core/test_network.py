"""The client on real sockets."""

import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from dsh_neatmem import NeatMemClient, ServerFault, Unauthorized, Unreachable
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


async def test_a_hung_server_is_given_up_on(reference):
    reference.fault("hang")
    with pytest.raises(Unreachable, match="no answer"):
        await ping(reference.url, timeout=0.2)
