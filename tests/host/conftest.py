import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Wire:
    """Stands in front of a server, and notes what the plugin sends: the server keeps few messages' text."""

    def __init__(self):
        self.url = None
        self.requests = []  # each a path and a body

    @property
    def rows(self):
        """The messages, each with the ids of its request. A resend counts once."""
        rows = []
        for path, body in self.requests:
            for message in body["messages"] if path == "/v1/messages/add/" else []:
                row = message | {"agent_id": body["agent_id"], "run_id": body["run_id"]}
                if row not in rows:
                    rows.append(row)
        return rows

    @property
    def talk(self):
        return [(row["role"], row["content"].strip()) for row in self.rows]

    def texts(self, role):
        return [text for its_role, text in self.talk if its_role == role]

    def carried(self, text):
        """Whether any request held this text, a search included."""
        return text in json.dumps(self.requests, ensure_ascii=False)


@pytest.fixture
def wire(reference):
    """A `Wire` in front of the `reference` server. Install its `url`."""
    wire = Wire()

    class Forward(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            wire.requests.append((self.path, json.loads(body or "null")))
            headers = {"Content-Type": "application/json"}
            reply = reference.request(self.command, self.path, content=body, headers=headers)
            self.send_response(reply.status_code)
            self.send_header("Content-Length", str(len(reply.content)))
            self.end_headers()
            self.wfile.write(reply.content)

        do_GET = do_POST = do_PUT = do_DELETE = forward

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Forward) as server:
        wire.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield wire
        server.shutdown()
