"""The public client, put together from its parts."""

from .messages import MessageQueue
from .writes import MemoryWrites


class NeatMemClient(MemoryWrites, MessageQueue):
    """One user's memories on one server.

        async with NeatMemClient("http://localhost:8790", user_id="ada") as client:
            await client.add("I take my tea green")
            for hit in await client.search("how do I take my tea?"):
                print(hit.score, hit.text)

    `filters` are NeatMem's, such as `{"agent_id": "a"}`; the user is always added to them.
    """
