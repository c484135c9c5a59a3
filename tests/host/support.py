"""What the host's tests share."""

import json
import threading

from rigs.scripted_model import ToolCall

ASK_USER = {"insert": [{"id": "tool-ask-user", "name": "@deepseek-ai/dsh-tool-ask-user"}]}
MENTIONS = {"insert": [{"id": "session-reference", "name": "@deepseek-ai/dsh-session-reference"}]}
SOME_TOOL = ToolCall("glob", {"pattern": "*.md"})


class Held:
    """A step of the model's script that keeps its turn open for as long as the test is inside `with`."""

    def __init__(self, reply="ok"):
        self._reply, self._reached, self._released = reply, threading.Event(), threading.Event()

    def __call__(self, request):
        self._reached.set()
        self._released.wait(120)
        return self._reply

    def __enter__(self):
        assert self._reached.wait(120), "the model was never asked"

    def __exit__(self, *_):
        self._released.set()


def remember(home, text, *options, **run_options):
    return json.loads(home.cli("remember", text, *options, "--json", **run_options).stdout)["id"]


def seen(request):
    """All that the model was shown in the user's role."""
    return "\n".join(request.texts("user"))


def files_holding(text, *folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if text.encode() in path.read_bytes()]
