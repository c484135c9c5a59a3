"""Options in, Markdown out."""

import argparse
import sys
import textwrap
import time
from collections.abc import Callable, Iterable, Sequence


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="small sizes, to see that it runs")
    return parser


def print_table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [
        "| " + " | ".join(f"{cell:,}" if type(cell) is int else str(cell) for cell in row) + " |"
        for row in [head, ["---"] * len(head), *rows]
    ]
    print("\n".join(lines), end="\n\n", flush=True)


def table(title: str, method: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    paragraph = textwrap.fill(" ".join(method.split()), 120, break_on_hyphens=False)
    print(f"### {title}", paragraph, sep="\n\n", end="\n\n")
    print_table(head, rows)


def progress(text: str) -> None:
    print(f"{time.strftime('%H:%M:%S')} {text}", file=sys.__stderr__, flush=True)


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if abs(seconds) < 0.1 else 0}f}"


def timed(action: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started
