"""Labelled pairs of statements, for testing and measuring the test of contradiction."""

from pathlib import Path
from typing import NamedTuple

from rigs import REPO

FOLDER = REPO / "tests" / "text" / "contradictions"


class Pair(NamedTuple):
    label: str  # the heading that it stands under
    earlier: str
    later: str


def read_pairs(path: Path) -> list[Pair]:
    pairs, label = [], ""
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("["):
            label = line.strip("[]")
        elif line and not line.startswith("#"):
            pairs.append(Pair(label, *line.replace("⏎", "\n").split(" | ")))
    return pairs
