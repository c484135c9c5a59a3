"""The sentences that the classifiers are fitted on: `examples/<label>.<anything>.txt`, one a line."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fake_server.judge.labels import Label

FOLDER = Path(__file__).with_name("examples")


class Example(NamedTuple):
    text: str
    label: Label


def read_examples() -> list[Example]:
    examples = []
    for path in sorted(FOLDER.glob("*.txt")):
        label = Label(path.name.partition(".")[0])
        for line in path.read_text("utf-8").splitlines():
            if line.strip() and not line.startswith("#"):
                examples.append(Example(line.strip(), label))
    return examples


def digest(examples: Sequence[Example]) -> str:
    """Changes when any example does."""
    lines = sorted(f"{label}\t{text}" for text, label in examples)
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]
