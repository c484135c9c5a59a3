"""A scripted stand-in for the model API that DeepSeek Harness calls, on loopback.

DSH 0.1.5 streams from ``POST /chat/completions`` (OpenAI style) and DSH 0.2.1 from
``POST /v1/messages`` (Anthropic style). Both are answered from one script, and both
are recorded in one shape. It plays the model in `chat` without a key, and in the tests::

    with ScriptedModel([ToolCall("memory_search", {"query": "tea"}), "Green."]) as model:
        ...  # run the host with model.base_url
        assert "memory_search" in model.requests[0].tools
"""

from __future__ import annotations

import json
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    """A reply that asks the host to run one tool. `text` is what the model says before the call."""

    name: str
    arguments: Json = field(default_factory=dict)
    text: str = ""


@dataclass(frozen=True)
class HttpError:
    """A reply that fails the request. A 400 ends the turn with an error, without a retry."""

    status: int = 400


@dataclass(frozen=True)
class RequestPart:
    """One piece of the conversation; ``role`` is user, assistant, tool or system."""

    role: str
    text: str


@dataclass(frozen=True)
class Request:
    """What the model saw in one call. ``body`` and ``headers`` are the raw wire data."""

    system: str
    messages: list[RequestPart]
    tools: dict[str, Json]  # name -> {"description": ..., "parameters": ...}
    headers: dict[str, str]
    body: Json

    def texts(self, role: str) -> list[str]:
        return [part.text for part in self.messages if part.role == role]


Reply = str | ToolCall | HttpError
Step = Reply | Callable[[Request], Reply]  # a callable may block, to hold a turn open


def _parts(role: str, content: str | list[Json] | None) -> Iterator[RequestPart]:
    if isinstance(content, str):
        content = [{"type": "text", "text": content}] if content else []
    for block in content or []:
        if block["type"] == "text":
            yield RequestPart(role, block["text"])
        elif block["type"] == "tool_result":
            yield from _parts("tool", block.get("content"))


def _record(body: Json, headers: dict[str, str]) -> Request:
    parts = list(_parts("system", body.get("system")))
    for message in body["messages"]:
        parts += _parts(message["role"], message.get("content"))
    system = parts.pop(0).text if parts and parts[0].role == "system" else ""
    tools = {}
    for tool in body.get("tools") or []:
        spec = tool.get("function", tool)
        schema = spec.get("parameters") or spec.get("input_schema")
        tools[spec["name"]] = {"description": spec.get("description"), "parameters": schema}
    return Request(system, parts, tools, headers, body)


def _chat_stream(reply: str | ToolCall, call_id: str) -> str:
    delta: Json
    if isinstance(reply, str):
        delta, finish = {"content": reply}, "stop"
    else:
        function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
        call = {"index": 0, "id": call_id, "type": "function", "function": function}
        delta, finish = {"tool_calls": [call]}, "tool_calls"
        if reply.text:
            delta["content"] = reply.text
    chunks = [
        {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {
            "choices": [{"index": 0, "delta": {}, "finish_reason": finish}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1},
        },
    ]
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"


def _block_events(index: int, block: Json, delta: Json) -> list[Json]:
    return [
        {"type": "content_block_start", "index": index, "content_block": block},
        {"type": "content_block_delta", "index": index, "delta": delta},
        {"type": "content_block_stop", "index": index},
    ]


def _text_events(text: str) -> list[Json]:
    return _block_events(0, {"type": "text", "text": ""}, {"type": "text_delta", "text": text})


def _call_events(reply: ToolCall, call_id: str) -> list[Json]:
    call = {"type": "tool_use", "id": call_id, "name": reply.name, "input": {}}
    arguments = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
    if not reply.text:
        return _block_events(0, call, arguments)
    return _text_events(reply.text) + _block_events(1, call, arguments)


def _messages_stream(reply: str | ToolCall, call_id: str) -> str:
    if isinstance(reply, str):
        content, stop = _text_events(reply), "end_turn"
    else:
        content, stop = _call_events(reply, call_id), "tool_use"
    events: list[Json] = [
        {"type": "message_start", "message": {"usage": {"input_tokens": 1}}},
        *content,
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 1}},
        {"type": "message_stop"},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


_STREAMS = {"/chat/completions": _chat_stream, "/v1/messages": _messages_stream}


class ScriptedModel:
    """Answers each request with the next step of ``script``, then with ``default``."""

    def __init__(self, script: Iterable[Step] = (), default: Step = "ok") -> None:
        self.script: deque[Step] = deque(script)
        self.default = default
        self.requests: list[Request] = []
        self._lock = threading.Lock()

    def __enter__(self) -> ScriptedModel:
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                status, text = answer(self.path, headers, raw)
                try:
                    self.send_response(status)
                    kind = "text/event-stream" if status == 200 else "application/json"
                    self.send_header("Content-Type", kind)
                    self.end_headers()
                    self.wfile.write(text.encode())
                except ConnectionError:
                    pass  # the host hangs up when a turn is cancelled

            def log_message(self, format: str, *args: Any) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    @property
    def base_url(self) -> str:
        return f"http://127.0.0.1:{self._server.server_port}"

    def _answer(self, path: str, headers: dict[str, str], raw: bytes) -> tuple[int, str]:
        if path not in _STREAMS:
            return 404, json.dumps({"error": {"message": f"no scripted route for {path}"}})
        request = _record(json.loads(raw), headers)
        with self._lock:
            self.requests.append(request)
            call_id = f"call_{len(self.requests)}"
            step = self.script.popleft() if self.script else self.default
        reply = step(request) if callable(step) else step
        if isinstance(reply, HttpError):
            return reply.status, json.dumps({"error": {"message": "scripted failure"}})
        return 200, _STREAMS[path](reply, call_id)
