"""How requests reach a server: directly on this machine, and through the user's proxy beyond it."""

import ssl
import sys
from urllib.request import getproxies, proxy_bypass

import httpx

from ..text.hosts import is_loopback

# Below uvicorn's five seconds, so that we never pick a connection that the server is closing.
LIMITS = httpx.Limits(keepalive_expiry=4)
# Twice the quarter second after which "localhost" is tried as IPv4 too.
_WINDOWS_CONNECT_S = 0.5


def _is_this_machine(url: httpx.URL) -> bool:
    return is_loopback(url.host) or url.host in ("0.0.0.0", "::") or url.host.endswith(".localhost")


def timeout_for(url: httpx.URL) -> httpx.Timeout:
    """No limit, since each call sets its own, but for Windows: it retries a refused connection for 2 s."""
    if sys.platform == "win32" and _is_this_machine(url):
        return httpx.Timeout(None, connect=_WINDOWS_CONNECT_S)
    return httpx.Timeout(None)


def transport_for(url: httpx.URL) -> httpx.AsyncBaseTransport | None:
    """None where httpx may follow the proxy variables itself. Given a transport, it ignores them."""
    if _is_this_machine(url):
        # Plain HTTP needs no certificates, which are slow to load.
        verify = url.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        return httpx.AsyncHTTPTransport(verify=verify, limits=LIMITS)
    proxies = getproxies()
    if not any(proxy.startswith("socks://") for proxy in proxies.values()):
        return None
    # Desktop proxy settings write "socks://" for SOCKS 5. httpx refuses that, even if it would not use it.
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if proxy is None or proxy_bypass(url.host):
        return httpx.AsyncHTTPTransport(limits=LIMITS)
    return httpx.AsyncHTTPTransport(proxy=proxy.replace("socks://", "socks5://", 1), limits=LIMITS)
