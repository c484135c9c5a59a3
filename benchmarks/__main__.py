"""Run the benchmarks, each in a process of its own, and print their Markdown tables."""

import os
import pkgutil
import platform
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.plugin.report import options, progress

FOLDER = Path(__file__).parent
NAMES = [
    each.name for each in pkgutil.iter_modules([str(FOLDER)]) if not each.ispkg and each.name != "__main__"
]


def machine() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError):
        processor = [*re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()), processor][0]
    return (
        f"{processor}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()} {platform.machine()}, Python {platform.python_version()}, "
        f"SQLite {sqlite3.sqlite_version}. Load average at the start: {psutil.getloadavg()[0]:.1f}."
    )


def main() -> int:
    parser = options(__doc__)
    parser.prog = "python -m benchmarks"
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)}; by default, all")
    chosen = parser.parse_intermixed_args()
    if unknown := [name for name in chosen.names if name not in NAMES]:
        parser.error(f"there is no benchmark {unknown[0]}; choose from {', '.join(NAMES)}")
    print(f"# Benchmarks{' (quick)' * chosen.quick}\n\n{machine()}", flush=True)
    failed = []
    for name in chosen.names or NAMES:
        print(f"\n## `python -m benchmarks.{name}`\n", flush=True)
        has_quick = re.search(r"--quick|\.quick\b", (FOLDER / f"{name}.py").read_text(encoding="utf-8"))
        flags = ["--quick"] if chosen.quick and has_quick else []
        started = time.monotonic()
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *flags], cwd=FOLDER.parent).returncode:
            failed.append(name)
        progress(f"{name} took {time.monotonic() - started:.0f} s")
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
