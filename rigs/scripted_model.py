"""The model that a host under test talks to. `chat` uses the same one as its stand-in.

    model.script += [ToolCall("memory_search", {"query": "tea"}), "Green."]  # then it answers "ok"
    model.requests[-1].texts("user"), .texts("tool"), .system, .tools

A step is a text, a `ToolCall`, an `HttpError`, or a function from the `Request` to one of those.
"""

from dsh_neatmem.dsh.scripted_model import HttpError, Request, ScriptedModel, ToolCall

__all__ = ["HttpError", "Request", "ScriptedModel", "ToolCall"]
