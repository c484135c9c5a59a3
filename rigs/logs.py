"""Logs in DSH's format 4, written directly, for cases that need chosen times, damage or great numbers."""

import json
import uuid

from dsh_neatmem.history.logs.lines import zstd


class DshLog:
    """One conversation under `home`. Times are in seconds."""

    def __init__(self, home, folder, at, **header):
        self.id = f"session-{uuid.uuid4().hex}"
        self.path = home / "sessions" / "--any--" / self.id / "session.v4.jsonl.zstd"
        self.path.parent.mkdir(parents=True)
        self._seq = 0
        start = {"type": "session", "version": 4, "id": self.id, "createdAt": at * 1000, "cwd": str(folder)}
        self.append(json.dumps(start | header))

    def append(self, *lines):
        """As one frame, the way that DSH writes."""
        with self.path.open("ab") as file:
            file.write(zstd.compress("".join(f"{line}\n" for line in lines).encode()))

    def events(self, at, *events):
        """Each is a type and its data."""
        lines = []
        for kind, data in events:
            self._seq += 1
            lines.append(json.dumps({"type": kind, "seq": self._seq, "time": at * 1000, "data": data}))
        self.append(*lines)
        return self

    def turn(self, at, asked, answer="ok", source=None):
        """With no answer, the user cancelled it."""
        events = [("turn/start", {}), ("user/message", message(asked, source or {"kind": "user"}))]
        if answer:
            events.append(("assistant/message", {"message": message(answer, {"kind": "model"})}))
        events.append(("turn/end", {"reason": {"kind": "completed" if answer else "aborted"}}))
        return self.events(at, *events)


def message(text, source):
    return {"id": str(uuid.uuid4()), "source": source, "content": [{"type": "text", "text": text}]}
