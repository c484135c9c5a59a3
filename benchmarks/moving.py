"""Moving from the bundled server to NeatMem and back, by `export` and `import`: is anything lost?"""

import json
import random
import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.plugin import corpus
from benchmarks.plugin.report import options, progress, table, timed
from benchmarks.plugin.stage import home_at, scratch
from dsh_neatmem.model.scopes import UNOWNED, scope_of, session_owner
from rigs.host import Home
from rigs.real_neatmem import RealNeatMem

Export = dict[str, Any]

METHOD = """The bundled server gets {size:,} generated memories in 20 projects and every kind of scope. Some
are told in a real conversation, and others are edited, pinned, archived, trashed, rejected, left pending or
deleted for good, by the commands. Its export is imported into an empty NeatMem 0.8.3, with a mock embedder
and NeatMem's embedded Qdrant, and that one's export into a new bundled store. Each export is compared with
the first: every field of every memory ({fields}), the blacklist and the projects, with times to the
millisecond. NeatMem on a Qdrant server is untested."""


def fill(home: Home, size: int) -> None:
    chance, memories = random.Random(1), corpus.records(size, home.workspace)
    few = max(size // 200, 2)
    picked = iter(chance.sample(memories, 11 * few))
    groups = [[next(picked) for _ in range(few)] for _ in range(11)]
    for owner in UNOWNED, session_owner("an-old-session"), "another-client", None:
        for memory in groups.pop():
            memory.owner, memory.scope = owner, scope_of(owner or "")
    for memory in groups.pop():
        memory.state = "pending"
    home.cli("import", corpus.write_export(home.root / "seed.json", memories))
    with home.open() as host:
        session = host.start_session()
        home.model.script += ["The cause was a stale lock file in the upload folder."]
        for prompt in (
            "Our staging server's SSH port is 2200.",
            "我叫李明",
            "Our staging server's SSH port is 2222.",
        ):
            session.run(prompt)
        session.run(next(corpus.questions(seed=1)))
    for memory in groups.pop()[:3]:
        home.cli("edit", memory.id, f"{memory.text} This was checked again in spring.")
    for command in "pin", "archive", "reject", "delete":
        home.cli(command, *(memory.id for memory in groups.pop()))
    erased = [memory.id for memory in groups.pop()]
    home.cli("delete", *erased)
    home.cli("trash", "delete", "--yes", *erased)


def export(home: Home) -> tuple[Path, float, Export]:
    file = home.root / "export.json"
    took = timed(home.cli, "export", file)
    return (
        file,
        took,
        json.loads(file.read_text(encoding="utf-8"), parse_float=lambda text: round(float(text), 3)),
    )


def differences(first: Export, second: Export) -> Iterator[tuple[str, object, object]]:
    """What differs, with its value in each."""
    before, after = ({memory["id"]: memory for memory in each["memories"]} for each in (first, second))
    if len(after) < len(second["memories"]):
        yield "doubled ids", len(before), len(second["memories"])
    for key in before.keys() ^ after.keys():
        yield "missing" if key in before else "added", before.get(key), after.get(key)
    for key in before.keys() & after.keys():
        for field, value in before[key].items():
            if after[key][field] != value:
                yield field, value, after[key][field]
    for part in "blacklist", "projects":
        old, new = (Counter(map(json.dumps, each[part])) for each in (first, second))
        yield from ((part, item, None) for item in old - new)
        yield from ((part, None, item) for item in new - old)


def main() -> int:
    size = 200 if options(__doc__).parse_args().quick else 10_000
    rows, failed = [], False
    with scratch() as root, RealNeatMem() as neatmem:
        with home_at(root / "first", "bundled", embeddingModel="none") as home:
            fill(home, size)
            file, took, first = export(home)
        rows.append(
            ["Bundled, the source", len(first["memories"]), len(first["blacklist"]), "–", f"{took:.1f}", "–"]
        )
        for folder, name, server in (
            ("second", "To NeatMem", neatmem.url),
            ("third", "Back to bundled", "bundled"),
        ):
            progress(f"moving: {name}")
            with home_at(root / folder, server, embeddingModel="none") as home:
                importing = timed(partial(home.cli, timeout=3600), "import", file)
                file, took, moved = export(home)
            found = list(differences(first, moved))
            for field, (before, after) in {field: values for field, *values in found}.items():
                progress(f"{field}, for example: {before!r} became {after!r}")
            fields = ", ".join(
                f"{field}: {n:,}" for field, n in Counter(field for field, *_ in found).items()
            )
            counts = [len(moved["memories"]), len(moved["blacklist"])]
            rows.append([name, *counts, f"{importing:.1f}", f"{took:.1f}", fields or "none"])
            failed |= bool(found)
    head = ["Store", "Memories", "Blacklist entries", "Import, s", "Export, s", "Differences"]
    table(
        "Moving between servers", METHOD.format(size=size, fields=", ".join(first["memories"][0])), head, rows
    )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
