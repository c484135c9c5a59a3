"""The worker's start. The host waits for the answer to `hello`, so all else is imported after it."""

import os
from pathlib import Path

from .. import __version__
from ..config import load_settings
from ..errors import ConfigError
from ..startup import skip_httpx_cli
from ..tools.specs import tool_specs
from .pipe import INVALID_CONFIG, Pipe


def main() -> None:
    pipe = Pipe()
    if not (hello := pipe.receive()):
        return
    start = hello["params"]
    try:
        settings = load_settings(start["origin"]["config"], start["origin"]["record"], start["origin"]["env"])
    except ConfigError as error:
        pipe.fail(hello["id"], str(error), INVALID_CONFIG)
        return
    answer = {
        "version": __version__,
        "enabled": settings.enabled,
        "recall": settings.recall_enabled,
        "capture": settings.capture_enabled,
        "timeoutMs": settings.recall_timeout_ms,
        "tools": tool_specs() if settings.tools_enabled else [],
    }
    pipe.send(id=hello["id"], result=answer)
    if settings.enabled:
        skip_httpx_cli()
        import anyio

        from .runtime import HostInfo
        from .worker import Worker

        host = HostInfo(Path(start["home"]), settings, start["origin"], start.get("hostVersion"))
        anyio.run(Worker(pipe, host).serve)


main()
os._exit(0)  # a thread that is loading a model must not keep the process alive
