"""The server on a port."""

import socket
from contextlib import suppress
from os import PathLike

import anyio
import uvicorn

from dsh_neatmem.text.hosts import is_loopback
from fake_server import DEFAULT_MODEL, open_app
from fake_server.api.guard import Guard
from fake_server.errors import ServerError


def serve(
    host: str,
    port: int,
    data_dir: str | PathLike[str],
    api_key: str | None = "",
    model: str = DEFAULT_MODEL,
    faults: bool = False,
) -> None:
    """Serve until interrupted; port 0 picks a free one. Prints the URL when ready. Raises ServerError."""
    if not api_key and not is_loopback(host):
        raise ServerError(f"Other machines can reach {host or 'every address'}, so it needs --api-key")
    ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise ServerError(f"Cannot listen on {host} port {port}: {error}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    url_host = f"[{host}]" if ipv6 else host
    url = f"http://{url_host}:{listener.getsockname()[1]}"

    async def run() -> None:
        async with open_app(data_dir, model=model, faults=faults) as app:
            config = uvicorn.Config(
                Guard(app, host, api_key or ""),
                lifespan="off",
                ws="none",
                access_log=False,
                proxy_headers=False,
                log_level="critical" if faults else "warning",
                timeout_graceful_shutdown=2,
            )
            print(f"Memory server listening on {url}", flush=True)
            await uvicorn.Server(config).serve([listener])

    with listener, suppress(KeyboardInterrupt):
        anyio.run(run)
