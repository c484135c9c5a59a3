"""JSON-RPC framing on stdio: one JSON object a line, in UTF-8 whatever the locale."""

import json
import os
from contextlib import suppress
from typing import Any

Json = dict[str, Any]
FAILED, INVALID_CONFIG, BAD_REQUEST = 1, 2, -32600


class Unusable(Exception):
    """Sending this request again would not help."""


class Pipe:
    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        # On Windows a blocked read of descriptor 0 stalls the loading of libraries such as numpy.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)  # so that nothing which a library prints can break the protocol

    def receive(self) -> Json | None:
        """The next message, or None once the host has gone."""
        for line in self._input:
            with suppress(ValueError, RecursionError):
                if isinstance(message := json.loads(line), dict):
                    return message
            self.fail(None, "That line is not a JSON-RPC message.", BAD_REQUEST)
        return None

    def send(self, **message: object) -> None:
        with suppress(OSError):  # the host has gone, and `receive` is about to say so
            self._output.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self._output.flush()

    def fail(self, request_id: object, message: str, code: int = FAILED) -> None:
        self.send(id=request_id, error={"code": code, "message": message})
