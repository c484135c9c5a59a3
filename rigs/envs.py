"""Programs that cannot share the project's environment. Each is set up in .cache on first use."""

import os
import shutil
import sys
from functools import cache
from importlib.metadata import version as installed
from pathlib import Path

from filelock import FileLock

from rigs import REPO, run

OLD_HOST, NEW_HOST = HOST_VERSIONS = "0.1.5rc1", "0.2.1rc2"
PNPM_VERSIONS = 10, 12
NEATMEM_VERSION = "0.8.3"
ENVS = REPO / ".cache" / "envs"


def once(name, make):
    """The folder .cache/envs/`name`, after `make(folder)` has finished in some process."""
    folder = ENVS / name
    ENVS.mkdir(parents=True, exist_ok=True)
    with FileLock(ENVS / f"{name}.lock"):
        if not (folder / ".ready").exists():
            folder.mkdir(exist_ok=True)
            make(folder)
            (folder / ".ready").touch()
    return folder


def program(venv, name):
    return venv / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")


def make_venv(folder, *requirements):
    """A virtual environment with `requirements` (arguments of `uv pip install`). Returns its Python."""
    run("uv", "venv", "--quiet", "--allow-existing", "--python", sys.executable, folder, cwd=folder.parent)
    python = program(folder, "python")
    run("uv", "pip", "install", "--quiet", "--python", python, *requirements, cwd=folder.parent)
    return python


def _python_with(name, requirement):
    return program(once(name, lambda folder: make_venv(folder, requirement)), "python")


@cache
def neatmem_python():
    """A Python that has the real NeatMem server."""
    return _python_with(f"neatmem-{NEATMEM_VERSION}", f"neatmem=={NEATMEM_VERSION}")


@cache
def dsh_executable(version):
    """The `dsh` executable of one of HOST_VERSIONS."""
    sdk = "deepseek-harness-sdk"
    python = (
        sys.executable if installed(sdk) == version else _python_with(f"dsh-{version}", f"{sdk}=={version}")
    )
    code = "import deepseek_harness_runtime as runtime; print(runtime.bundled_runtime_path())"
    return Path(run(python, "-X", "utf8", "-c", code).stdout.strip())


@cache
def pnpm_folder(version=PNPM_VERSIONS[-1]):
    """The folder to put on PATH for `dsh plugin`, with the pnpm of one of PNPM_VERSIONS."""
    if not (npm := shutil.which("npm")):
        raise RuntimeError("The tests of `dsh plugin` need Node.js with npm on PATH.")
    folder = once(
        f"pnpm-{version}", lambda folder: run(npm, "install", "--prefix", folder, f"pnpm@{version}")
    )
    return folder / "node_modules" / ".bin"
