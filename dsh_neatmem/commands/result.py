"""What a command answers, and its plain-text form."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..text.terminal import printable


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]

    def __str__(self) -> str:
        from rich.cells import cell_len

        lines = [[" ".join(str(cell).split()) for cell in row] for row in (self.columns, *self.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
        return "\n".join(
            "  ".join(
                cell + " " * (n - cell_len(cell)) for cell, n in zip(line, widths, strict=True)
            ).rstrip()
            for line in lines
        )


class Result:
    """`data` is what `--json` prints. `failed` exits non-zero; `verbatim` prints the blocks untouched."""

    def __init__(self, data: object, *blocks: str | Table, failed: bool = False, verbatim: bool = False):
        self.data, self.blocks, self.failed, self.verbatim = data, blocks, failed, verbatim

    def __str__(self) -> str:
        shown = [block for block in self.blocks if (block.rows if isinstance(block, Table) else block)]
        joined = "\n\n".join(map(str, shown))
        return joined if self.verbatim else printable(joined)
