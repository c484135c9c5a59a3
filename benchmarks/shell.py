"""How long the commonest commands take in a shell, against `--version`."""

import sys
from collections import defaultdict
from statistics import median

from benchmarks.plugin import corpus
from benchmarks.plugin.report import ms, options, table, timed
from benchmarks.plugin.stage import NAMES, await_embeddings, connect, home_at, scratch
from fake_server import DEFAULT_MODEL
from rigs.host import CLI
from rigs.reference import ReferenceServer

SIZE = 300
COMMANDS = ("list", "briefing", "search thumbnail logs")
LIBRARIES_ALONE = """
from dsh_neatmem import startup
startup.skip_httpx_cli()
startup.collect_garbage_rarely()
import anyio, asyncio, httpcore, httpx, pydantic_settings, sqlite3, tenacity, yaml
"""

METHOD = """Each program runs {rounds} times, in rotation, on a store of {size} memories with the default
models. A time is the median, from the start of the process to its end. The last row only imports the
libraries that a command on memories cannot do without."""


def main() -> None:
    rounds = 3 if options(__doc__).parse_args().quick else 21
    times = defaultdict(list)
    with (
        scratch() as root,
        home_at(root / "bundled", "bundled") as bundled,
        ReferenceServer(bundled.path / "neatmem", model=DEFAULT_MODEL) as server,
        home_at(root / "external", server.url) as external,
        connect(server.url) as http,
    ):
        bundled.cli(
            "import", corpus.write_export(root / "seed.json", corpus.records(SIZE, bundled.workspace))
        )
        await_embeddings(http)
        programs = {"`--version`": (bundled, [CLI, "--version"])}
        for line in COMMANDS:
            for name, home in (NAMES["bundled"], bundled), (NAMES["reference"], external):
                programs[f"`{line}`: {name}"] = home, [CLI, *line.split()]
        programs["The libraries alone"] = bundled, [sys.executable, "-c", LIBRARIES_ALONE]
        for _ in range(rounds):
            for row, (home, words) in programs.items():
                times[row].append(timed(home.run, *words))
    version = median(times["`--version`"])
    rows = [[row, ms(median(taken)), f"{median(taken) / version:.1f}"] for row, taken in times.items()]
    method = METHOD.format(rounds=rounds, size=SIZE)
    table("Commands in a shell", method, ["Program", "Time, ms", "Against `--version`"], rows)


if __name__ == "__main__":
    main()
