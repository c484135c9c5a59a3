"""What is remembered and recalled of real work, beside NeatMem and plain search. See docs/quality.md."""

import argparse
import json
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

import fake_server
from benchmarks.plugin.report import print_table
from benchmarks.plugin.stage import scratch
from benchmarks.replay import baselines, plugin
from benchmarks.replay.added import System
from benchmarks.replay.measures import MEASURES, Run
from benchmarks.replay.vector_cache import cached_vectors
from benchmarks.server.rivals import our_embedder
from rigs import REPO
from rigs.real_neatmem import RealNeatMem

DATA = REPO.parent / "shared" / "data"
_BASELINES = {
    "bm25-5": partial(baselines.plain, top_k=5, hybrid=False),
    "bm25-10": partial(baselines.plain, top_k=10, hybrid=False),
    "hybrid-5": partial(baselines.plain, top_k=5, hybrid=True),
    "hybrid-10": partial(baselines.plain, top_k=10, hybrid=True),
}
_SYSTEMS = ["bundled", "neatmem", *_BASELINES]


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality", description=__doc__)
    add = parser.add_argument
    add("--measures", nargs="+", choices=MEASURES, default=list(MEASURES), help="by default, all")
    add("--systems", nargs="+", choices=_SYSTEMS, default=_SYSTEMS, help="by default, all")
    add("--split", choices=["tuning", "held-out"], default="tuning")
    add("--only", nargs="+", default=[], metavar="HISTORY", help="file names, without .json")
    add("--data", type=Path, default=DATA, help="the folder of histories")
    add("--host", action="store_true", help="go through the real host, which is slower")
    add("--config", type=json.loads, default={}, help='changes to the default, such as {"topK": 10}')
    add("--dump", type=Path, help="a folder in which to write every store and recall")
    add("--stores", type=Path, help="a folder that keeps replayed stores; empty it when capture changes")
    add("--cache", type=Path, help="a file that keeps what the models computed, for the next run")
    options = parser.parse_args()
    if not (options.data / "conversations").is_dir():
        parser.error(f"{options.data} has no histories; docs/quality.md says how to lay them out")
    return options


def _system(name: str, options: argparse.Namespace, stack: ExitStack, temporary: Path) -> System:
    if name in _BASELINES:
        return _BASELINES[name]
    replay = plugin.in_host if options.host else plugin.in_process
    if name == "bundled":
        return partial(replay, options.stores or temporary / name, {"server": "bundled"} | options.config)
    neatmem = stack.enter_context(RealNeatMem(embed=cache(our_embedder())))
    return partial(replay, temporary / name, {"baseUrl": neatmem.url} | options.config)


def _dump_folder(dump: Path | None, system: str) -> Path | None:
    if dump is None:
        return None
    (dump / system).mkdir(parents=True, exist_ok=True)
    return dump / system


def main() -> None:
    options = _options()
    fake_server.fetch_model()
    columns: dict[str, dict[str, str]] = {}
    with ExitStack() as stack:
        temporary = stack.enter_context(scratch())
        if options.cache:
            stack.enter_context(cached_vectors(options.cache))
        for name in options.systems:
            system, dump = _system(name, options, stack, temporary), _dump_folder(options.dump, name)
            run = Run(system, options.data, options.split == "held-out", options.only, dump)
            columns[name] = {}
            for measure in options.measures:
                if dump:
                    (dump / f"{measure}.recalls.txt").unlink(missing_ok=True)
                columns[name] |= MEASURES[measure](run)
    figures = columns[options.systems[0]]
    rows = [[figure, *(column[figure] for column in columns.values())] for figure in figures]
    print_table([f"Measure ({options.split})", *columns], rows)


if __name__ == "__main__":
    main()
