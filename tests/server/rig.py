"""The server as a client sees it, mounted in this process."""

from contextlib import asynccontextmanager

import anyio
import httpx

import fake_server

SMALL_MODEL = "Xenova/all-MiniLM-L6-v2"


class Server:
    def __init__(self, http, folder):
        self.http, self.folder = http, folder

    async def call(self, method, path, **body):
        response = await self.http.request(method, path, json=body or None)
        assert response.status_code == 200, response.text
        return response.json()

    async def post(self, path, **body):
        return await self.call("POST", path, **body)

    async def queue(self, *messages, **ids):
        """A message is a dict, or the user's text."""
        messages = [m if isinstance(m, dict) else {"role": "user", "content": m} for m in messages]
        return await self.post("/v1/messages/add/", messages=messages, **{"user_id": "u", **ids})

    async def say(self, *messages, **ids):
        await self.queue(*messages, **ids)
        return await self.post("/v1/messages/flush/", **{"user_id": "u", **ids})

    async def note(self, *texts, **fields):
        messages = [t if isinstance(t, dict) else {"role": "user", "content": t} for t in texts]
        body = {"user_id": "u", "messages": messages, "infer": False, **fields}
        return (await self.post("/v1/memories/", **body))["results"]

    async def memories(self, **filters):
        """Oldest first."""
        page = await self.post("/v2/memories/?page_size=1000", filters={"user_id": "u", **filters})
        return page["results"][::-1]

    async def texts(self, **filters):
        return [memory["memory"] for memory in await self.memories(**filters)]

    async def links(self, **filters):
        """Each outdated memory's text with its successor's, sorted."""
        found = await self.memories(**filters)
        texts = {memory["id"]: memory["memory"] for memory in found}
        successors = [(memory["memory"], (memory["metadata"] or {}).get("outdated_by")) for memory in found]
        return sorted((text, texts[successor]) for text, successor in successors if successor)

    async def memory(self, text):
        [found] = await self.memories(memory=text)
        return found

    async def put(self, memory, text=None, **metadata):
        body = {"text": text or memory["memory"], "metadata": (memory["metadata"] or {}) | metadata}
        return await self.call("PUT", f"/v1/memories/{memory['id']}/", **body)

    async def delete(self, memory):
        await self.call("DELETE", f"/v1/memories/{memory['id']}/")

    async def stored_messages(self):
        """The texts that the server still has, oldest first."""
        found = await self.post("/v1/messages/query/", user_id="u", order="asc")
        return [message["content"] for message in found["messages"]]

    async def hits(self, query, filters=None, **options):
        body = {"query": query, "filters": {"user_id": "u", **(filters or {})}, "top_k": 5, "threshold": 0.3}
        return (await self.post("/v2/memories/search/", **body | options))["results"]

    async def recall(self, query, filters=None, **options):
        return [hit["memory"] for hit in await self.hits(query, filters, **options)]

    async def history(self, memory):
        rows = (await self.call("GET", f"/v1/memories/{memory['id']}/history/"))["results"]
        return [(row["event"], row["old_memory"], row["new_memory"]) for row in rows]

    async def stats(self, query=""):
        return await self.post(f"/v1/stats/{query}", user_id="u")

    async def until(self, reached):
        """Wait for `reached(stats)`."""
        with anyio.fail_after(120):
            while not reached(stats := await self.stats()):  # noqa: ASYNC110
                await anyio.sleep(0.05)
        return stats

    async def eventually(self, read, expected):
        """Wait until `await read()` gives what is expected."""
        with anyio.fail_after(120):
            while await read() != expected:  # noqa: ASYNC110
                await anyio.sleep(0.05)

    async def settled(self):
        """Wait for the sorting and comparing that go on in the background."""
        return await self.until(lambda stats: not stats["unsorted"] and not stats["uncompared"])

    async def embedded(self):
        def is_done(stats):
            search = stats["search"]
            return search["mode"] == "hybrid" and not search["loading"] and not search["unembedded"]

        return await self.until(is_done)


def in_files(folder, *words):
    """Those of `words` that are in some file under `folder`."""
    stored = b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
    return [word for word in words if word.encode() in stored]


def assistant(text):
    return {"role": "assistant", "content": text}


def said_at(moment, text):
    return {"role": "user", "content": text, "event_at": moment}


@asynccontextmanager
async def mounted(folder, model=""):
    async with (
        fake_server.open_app(folder, model=model) as app,
        httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://server") as http,
    ):
        yield Server(http, folder)
