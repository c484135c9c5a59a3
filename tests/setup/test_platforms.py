"""Systems that the tests do not run on are checked by the resolver, and the lowest bounds by running them."""

import json

import pytest

from rigs import REPO, run
from rigs.envs import make_venv, program
from tests.setup.steps import assert_a_fact_crosses_conversations

# uv's name for the system; Node's platform, architecture and kernel; the newest Python that it gets.
SYSTEMS = [
    ("x86_64-manylinux_2_28", "linux", "x64", "6.1.0", "3.14"),
    ("aarch64-manylinux_2_28", "linux", "arm64", "6.1.0", "3.14"),
    ("x86_64-pc-windows-msvc", "win32", "x64", "10.0.26100", "3.14"),
    ("aarch64-pc-windows-msvc", "win32", "arm64", "10.0.26100", "3.14"),
    ("aarch64-apple-darwin", "darwin", "arm64", "23.6.0", "3.14"),
    ("aarch64-apple-darwin", "darwin", "arm64", "22.6.0", "3.13"),
    ("x86_64-apple-darwin", "darwin", "x64", "24.1.0", "3.13"),
]


def ask_the_bridge(expression):
    module = (REPO / "dsh_neatmem" / "bridge" / "python.js").as_uri()
    code = f"import * as python from {json.dumps(module)}; console.log(JSON.stringify(python.{expression}))"
    return json.loads(run("node", "--input-type=module", "--eval", code).stdout)


@pytest.mark.parametrize(("system", "platform", "arch", "kernel", "newest"), SYSTEMS)
def test_what_the_bridge_asks_of_uv_has_wheels(tmp_path, monkeypatch, system, platform, arch, kernel, newest):
    after_newest = f"3.{int(newest.removeprefix('3.')) + 1}"
    assert ask_the_bridge(f"pythonRange('{platform}', '{arch}', '{kernel}')") == f">=3.11,<{after_newest}"

    pins = tmp_path / "pins.txt"
    run("uv", *ask_the_bridge("EXPORT_PINS"), "--project", REPO, "--output-file", pins)
    if platform == "darwin":
        monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", f"{int(kernel.split('.')[0]) - 9}.0")
    target = "--python-platform", system, "--python-version", newest, "--only-binary", ":all:"
    resolved = run("uv", "pip", "compile", REPO / "pyproject.toml", "--extra", "server", "-c", pins, *target)
    assert "onnxruntime==" in resolved.stdout


@pytest.mark.timeout(900)
def test_the_lowest_bounds_install_and_remember_in_the_host(stranger2, clone, monkeypatch):
    folder = stranger2.root / "lowest"
    bounds = "--requirements", clone / "pyproject.toml", "--extra", "server"
    make_venv(folder, "--resolution", "lowest-direct", *bounds, clone)
    monkeypatch.delenv("DSH_NEATMEM_EMBEDDING_MODEL")
    stranger2.run(program(folder, "dsh-neatmem"), "install", "--profile", "sdk")
    assert_a_fact_crosses_conversations(stranger2)
    assert "6543" in stranger2.run(program(folder, "dsh-neatmem"), "search", "staging database").stdout
