"""Thousands of turns in one host: do memory, file handles and the time of a turn stay flat?"""

from collections.abc import Sequence
from itertools import islice
from statistics import median

import psutil

from benchmarks.plugin import corpus
from benchmarks.plugin.report import ms, options, progress, table
from benchmarks.plugin.stage import (
    USER_ID,
    backlog,
    connect,
    home_at,
    mebibytes,
    post,
    scratch,
    take_turn,
)
from rigs import wait_until
from rigs.host import Home, Host
from rigs.reference import ReferenceServer

REPORTS = 5

METHOD = """One real DSH 0.2 host holds {conversations} conversations of {turns} turns, one after another, and
is never restarted. Each prompt tells a new fact and asks a question, and each answer states another fact, so
the store grows from nothing to {stored:,} memories. The server is the bundled one, inside the worker,
{search}. A second host with no plugin holds each conversation too, right after the first; DSH keeps every
conversation in memory, so both hosts grow. No pause is left between turns, so a turn also competes with the
capture of the one before. Memory is resident MiB, read at the end of each stretch, and a turn's time is the
stretch's median, from the SDK's call to the turn's end. {recalled:,} turns recalled something."""


def handles(process: psutil.Process) -> int:
    return process.num_handles() if psutil.WINDOWS else process.num_fds()


def hold_conversation(home: Home, host: Host, notes: Sequence[corpus.Note]) -> list[tuple[float, bool]]:
    session = host.start_session()
    turns = (
        take_turn(home, session, f"{told.text} {answered.question}", answered.text)
        for told, answered in zip(notes[::2], notes[1::2], strict=True)
    )
    return [(turn.took, bool(turn.injected)) for turn in turns]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--words", action="store_true", help="no embedding model")
    parser.add_argument("--conversations", type=int, default=50, help=f"a multiple of {REPORTS}")
    chosen = parser.parse_args()
    conversations, turns = (5, 10) if chosen.quick else (chosen.conversations, 100)
    notes, rows, recalled = corpus.notes(seed=1), [], 0
    with (
        scratch() as root,
        home_at(root / "ours", "bundled", embeddingModel="none" if chosen.words else "") as home,
        home_at(root / "plain", None) as plain_home,
        home.open() as host,
        plain_home.open() as plain,
    ):
        worker, processes = host.worker(), [psutil.Process(host.pid), psutil.Process(plain.pid)]
        for stretch in range(1, REPORTS + 1):
            ours, others = [], []
            for _ in range(conversations // REPORTS):
                said = list(islice(notes, 2 * turns))
                ours += hold_conversation(home, host, said)
                others += hold_conversation(plain_home, plain, said)
            recalled += sum(has_recalled for _, has_recalled in ours)
            rows.append(
                [
                    stretch * len(ours),
                    *(round(mebibytes(each)) for each in (worker, *processes)),
                    f"{handles(worker)} / {worker.num_threads()}",
                    " / ".join(str(handles(each)) for each in processes),
                    *(ms(median(took for took, _ in each)) for each in (ours, others)),
                ]
            )
            progress(f"soak: {rows[-1]}")
        host.run("That is all for today.")
        wait_until(lambda: not backlog(home, "outbox"), "delivery")
        assert host.worker() == worker and "neatmem-dsh:" not in host.stderr, host.stderr
        with ReferenceServer(home.path / "neatmem") as server, connect(server.url) as http:
            scopes = post(http, "/v1/stats/", user_id=USER_ID)["scopes"]
    method = METHOD.format(
        conversations=conversations,
        turns=turns,
        stored=sum(scope["facts"] + scope["episodes"] for scope in scopes),
        search="searching by words" if chosen.words else "with its default embedding model",
        recalled=recalled,
    )
    head = ["Turns", "Worker, MiB", "Host, MiB", "Host with no plugin, MiB", "Worker's handles / threads"]
    head += ["Host's handles / with no plugin", "Turn, ms", "With no plugin, ms"]
    table("Soak", method, head, rows)


if __name__ == "__main__":
    main()
