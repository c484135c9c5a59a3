"""The app on a loopback port."""

import socket
from contextlib import suppress
from pathlib import Path

import anyio
import uvicorn

from ..config import Settings
from ..errors import InputError
from .access import Login, PanelGuard
from .app import build_app
from .backend import open_backend


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on port {port}: {error}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(listener: socket.socket, home: Path, settings: Settings, login: Login) -> None:
    """Returns when interrupted."""

    async def run() -> None:
        async with open_backend(home, settings) as backend:
            app = build_app(backend, is_ending=lambda: server.should_exit)
            config = uvicorn.Config(
                PanelGuard(app, login, allow_remote=settings.webui_allow_remote),
                lifespan="off",
                ws="none",
                log_level="error",
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=2,
            )
            server: uvicorn.Server = uvicorn.Server(config)
            await server.serve([listener])

    with suppress(KeyboardInterrupt):
        anyio.run(run)
