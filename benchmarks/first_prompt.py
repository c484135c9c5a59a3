"""A prompt sent as soon as the host has started: whether it recalls by meaning, and how long it waits."""

import time
from statistics import median

import fake_server
from benchmarks.plugin.report import ms, options, table
from benchmarks.plugin.stage import home_at, scratch
from rigs.host import Home, recalls

# They share no word, so only the models can join them.
FACT = "The warehouse closes at dusk on weekdays."
PROMPT = "When does the depot shut in the evening?"


def first_answer(home: Home) -> tuple[float, bool]:
    """Seconds from starting the host to the end of its first turn, and whether that turn had the fact."""
    started = time.perf_counter()
    with home.open() as host:
        result = host.run(PROMPT)
        return time.perf_counter() - started, FACT in "".join(recalls(result))


def main() -> None:
    rounds = 2 if options(__doc__).parse_args().quick else 7
    fake_server.fetch_model()
    with (
        scratch() as root,
        home_at(root / "bare", None) as bare,
        home_at(root / "ours", "bundled", captureEnabled=False) as ours,
    ):
        ours.cli("remember", FACT)
        pairs = [(first_answer(bare), first_answer(ours)) for _ in range(rounds)]
    without, with_plugin = (median(seconds for seconds, _ in runs) for runs in zip(*pairs, strict=True))
    found = sum(recalled for _, (_, recalled) in pairs)
    table(
        "The first prompt after a start",
        f"Medians of {rounds} starts of each, in turn, from starting the host to the end of its first turn.",
        ["No plugin, ms", "Bundled, ms", "Ratio", "Found by meaning"],
        [[ms(without), ms(with_plugin), f"{with_plugin / without:.2f}", f"{found} of {rounds}"]],
    )


if __name__ == "__main__":
    main()
