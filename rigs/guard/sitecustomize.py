"""Keeps every Python process of a test off NeatMem's default port, where a developer's own memory may be."""

import os
import sys

DEFAULT_PORT = 8790


def _refuse_default_port(event, arguments):
    if event in ("socket.connect", "socket.bind") and arguments[1][1:2] == (DEFAULT_PORT,):
        with open(os.environ.get("TEST_GUARD_LOG", os.devnull), "a", encoding="utf-8") as log:  # noqa: PTH123
            print(event, *sys.orig_argv[1:], file=log)
        raise ConnectionRefusedError("tests may not use the default port")


sys.addaudithook(_refuse_default_port)
