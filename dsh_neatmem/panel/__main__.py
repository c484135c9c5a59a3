"""The panel's process under a host. bridge/panel.js starts it, and sends one line of JSON."""

import json
import os
import threading
from pathlib import Path
from typing import BinaryIO

from ..config import load_settings
from ..startup import skip_httpx_cli
from .access import BridgeLogin


def _end_with(pipe: BinaryIO) -> None:
    pipe.read()
    os._exit(0)  # every write is safe against a crash, so nothing is waited for


def main() -> None:
    skip_httpx_cli()
    from .serve import listen, serve

    # Off descriptor 0: on Windows a blocked read of it stalls the loading of libraries.
    pipe = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    start = json.loads(pipe.readline())
    threading.Thread(target=_end_with, args=(pipe,), daemon=True).start()
    origin = start["origin"]
    settings = load_settings(origin["config"], origin["record"], origin["env"])
    with listen(0) as listener:
        print(f"port {listener.getsockname()[1]}", flush=True)
        serve(listener, Path(start["home"]), settings, BridgeLogin(start["secret"]))


main()
