"""Wrote server.sqlite.gz beside it. Run it from a checkout of version 0.1.0, with its Python."""

import gzip
import json
import tempfile
from pathlib import Path

import anyio

from tests.server.rig import assistant, mounted, said_at

HERE = Path(__file__).parent
DAY = "2026-03-02T10:00:00+08:00"


async def fill(server):
    async def say(run, *messages):
        dated = [said_at(DAY, each) if isinstance(each, str) else each for each in messages]
        await server.say(*dated, agent_id="shop", run_id=run)

    await say("rules", "Never push to main.", assistant("I understand your frustration, and I apologize."))
    await say("rules", "以后提交信息都用中文写")
    await say("facts", "Our SSH port is 22", "Our SSH port is 2200")
    await say("tools", "We use npm.")
    await say("later", "We use pnpm.")
    await say("pasted", "Fix the grammar.\nMy name is Bob Smith.")
    await say("prompt", "Can you explain the quokkafern log?")
    await say("deleted", "My locker code is zebrawood")
    await say(
        "outcome",
        "Why does the nightly importer hang?",
        assistant("The cause was a stale lock file, and I fixed it by removing the lock on start."),
    )
    [locker] = await server.hits("locker")
    await server.call("DELETE", f"/v1/memories/{locker['id']}/")
    await server.note("Force-push to main", agent_id="shop", metadata={"kind": "fact", "tag": "imported"})
    await server.note("Always deploy on Fridays", agent_id="shop", metadata={"kind": "rule"})
    await server.queue("My favourite instrument is the oboe", agent_id="shop", run_id="pending")
    listed = [memory | {"history": await server.history(memory)} for memory in await server.memories()]
    (HERE / "memories.json").write_text(json.dumps(listed, ensure_ascii=False, indent=1) + "\n", "utf-8")


async def main():
    with tempfile.TemporaryDirectory() as folder:
        async with mounted(Path(folder)) as server:
            await fill(server)
        (HERE / "server.sqlite.gz").write_bytes(gzip.compress(Path(folder, "server.sqlite").read_bytes()))


anyio.run(main)
