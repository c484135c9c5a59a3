"""Each way to install, from outside the checkout, down to a fact that crosses two conversations."""

import json
import os
import shutil
import sys

import pytest

from dsh_neatmem.dsh import profile
from rigs import wait_until
from rigs.envs import NEW_HOST, PNPM_VERSIONS, make_venv, pnpm_folder, program
from tests.setup.steps import (
    FACT,
    assert_a_fact_crosses_conversations,
    assert_recalled,
    commit,
    follow,
    tell,
    wait_for_recall,
    write_plugin,
)

pytestmark = pytest.mark.timeout(900)  # a cold uv cache downloads the server's libraries


def release(clone, version):
    current = json.loads((clone / "package.json").read_text())["version"]
    for name, line in {"package.json": '"version": "{}"', "pyproject.toml": '\nversion = "{}"'}.items():
        path = clone / name
        path.write_text(path.read_text("utf-8").replace(line.format(current), line.format(version)), "utf-8")


def mark_worker(clone, mark):
    """Change the Python source alone, so that a worker which runs it leaves a file behind."""
    with (clone / "dsh_neatmem" / "__init__.py").open("a", encoding="utf-8") as source:
        source.write(f"\nopen({str(mark)!r}, 'w').close()\n")


def environments(home):
    return sorted(home.path.glob("profiles/sdk/dsh-neatmem/python/*"))


def add_another_plugin(home):
    other = write_plugin(home.root / "other", "other-plugin", "other")
    home.dsh("plugin", "--profile", "sdk", "add", f"file:{other}")


def assert_gone_with_the_data_kept(home):
    assert "neatmem-dsh" not in home.dsh("--profile", "sdk", "--dump-config").stdout
    assert not (home.path / "profiles/sdk/node_modules/dsh-neatmem").exists()
    with home.open() as host:
        assert host.run("Hello").finish_reason == "completed"
    assert "memory_search" not in home.model.requests[-1].tools
    home.install()
    assert_recalled(home)


def test_a_clone_installs_upgrades_and_uninstalls_as_documented(stranger2, clone, tmp_path):
    release(clone, "0.0.1")
    *_, dumped = follow(stranger2, "install.md", "With its own command", cwd=clone)
    assert "id: neatmem-dsh" in dumped
    assert profile.installed_version(stranger2.path, "sdk") == "0.0.1"
    tell(stranger2)

    release(clone, "9.0.0")
    mark_worker(clone, tmp_path / "upgraded")
    follow(stranger2, "install.md", "Upgrade", cwd=clone)
    assert profile.installed_version(stranger2.path, "sdk") == "9.0.0"
    (tmp_path / "upgraded").unlink()
    assert_recalled(stranger2)
    assert (tmp_path / "upgraded").exists()

    follow(stranger2, "install.md", "Remove")
    assert_gone_with_the_data_kept(stranger2)


def test_the_wheel_installs_and_survives_pnpm_adding_and_removing(stranger, clone):
    stranger.run("uv", "build", "--quiet", clone)  # the wheel is built from the sdist
    [wheel] = clone.glob("dist/*.whl")
    make_venv(stranger.root / "env", f"{wheel}[server]")
    stranger.run(program(stranger.root / "env", "dsh-neatmem"), "install", "--profile", "sdk")
    shutil.rmtree(clone / "dsh_neatmem")
    tell(stranger)

    add_another_plugin(stranger)
    with stranger.open() as host:
        wait_for_recall(stranger, host)
    assert "loaded other-plugin" in host.stderr

    follow(stranger, "install.md", "Remove with dsh plugin")
    assert_gone_with_the_data_kept(stranger)


def test_without_the_extra_it_runs_against_a_server_and_bundled_names_the_extra(stranger2, clone, reference):
    follow(stranger2, "install.md", "Against a NeatMem server", cwd=clone, server=reference.url)
    tool = stranger2.root / "tools" / "dsh-neatmem"
    assert stranger2.run(program(tool, "python"), "-c", "import numpy", check=False).returncode
    assert_a_fact_crosses_conversations(stranger2)

    for arguments, extra in [
        (["install", "--profile", "sdk", "--server", "bundled"], "server"),
        (["install", "--profile", "new"], "server"),
        (["serve", "--port", "0"], "server"),
        (["chat"], "chat"),
    ]:
        done = stranger2.run(program(tool, "dsh-neatmem"), *arguments, check=False)
        assert (done.returncode, f"dsh-neatmem[{extra}]" in done.stderr) == (1, True), done.stderr
    assert profile.install_record(stranger2.path, "sdk")["baseUrl"] == reference.url


def test_a_git_url_installs_and_a_python_that_is_gone_names_the_remedy(stranger2, clone):
    stranger2.run("uv", "tool", "install", f"dsh-neatmem[server] @ git+{clone.as_uri()}")
    stranger2.run(program(stranger2.root / "tools/dsh-neatmem", "dsh-neatmem"), "install", "--profile", "sdk")
    assert_a_fact_crosses_conversations(stranger2)

    stranger2.run("uv", "tool", "uninstall", "dsh-neatmem")
    with stranger2.open() as host:
        assert host.run("Hello").finish_reason == "completed"
        wait_until(lambda: "`dsh-neatmem install --profile sdk`" in host.stderr, "the remedy")


def test_dsh_plugin_add_of_a_git_url_makes_its_own_python_and_keeps_what_was_said(stranger, clone):
    [said] = follow(stranger, "install.md", "With dsh plugin", cwd=clone)
    assert "approve-builds" not in said
    stranger.configure(server="bundled")
    # The workspace may be a stranger's clone: its settings must not steer uv.
    (stranger.workspace / ".env").write_text("UV_CONFIG_FILE=no-such-file.toml\n")
    (stranger.workspace / "uv.toml").write_text("no-index = true\n")
    with stranger.open() as host:
        assert host.run(FACT).finish_reason == "completed"
        wait_for_recall(stranger, host)
    assert "Setting up Python with uv" in host.stderr

    with stranger.open() as host:
        wait_for_recall(stranger, host)
    assert "Setting up" not in host.stderr

    follow(stranger, "install.md", "Remove with dsh plugin")
    assert_gone_with_the_data_kept(stranger)


@pytest.mark.skipif(os.name == "nt", reason="the slow uv is a shell script")
def test_a_host_that_exits_before_uv_is_done_loses_no_turn(stranger2, clone, reference, tmp_path):
    follow(stranger2, "install.md", "From a tarball", cwd=clone)
    stranger2.configure(baseUrl=reference.url)
    gate, slow_uv = tmp_path / "gate", tmp_path / "slow" / "uv"
    slow_uv.parent.mkdir()
    slow_uv.write_text(
        '#!/bin/sh\nif [ "$1" = tool ]; then\n'
        f"  for _ in $(seq 1200); do [ -e '{gate}' ] && break; sleep 0.1; done\nfi\n"
        f"exec '{shutil.which('uv')}' \"$@\"\n"
    )
    slow_uv.chmod(0o700)
    stranger2.env["PATH"] = f"{slow_uv.parent}{os.pathsep}{os.environ['PATH']}"
    try:
        with stranger2.open() as host:
            assert host.run(FACT).finish_reason == "completed"
            wait_until(lambda: "Setting up Python" in host.stderr, "uv to start")
            assert host.worker() is None
    finally:
        gate.touch()

    [built] = environments(stranger2)
    wait_until((built / "dsh-neatmem/uv-receipt.toml").exists, "uv to finish with no host", timeout=600)
    assert not list(built.rglob("numpy"))
    assert_recalled(stranger2)


@pytest.mark.parametrize("pnpm", PNPM_VERSIONS)
def test_dsh_plugin_upgrades_to_new_code_of_the_same_version(
    stranger2, clone, reference, tmp_path, monkeypatch, pnpm
):
    monkeypatch.setattr("rigs.host.pnpm_folder", lambda: pnpm_folder(pnpm))
    stranger2.install(reference.url)
    tell(stranger2)

    def assert_brings_new_code(page, step):
        mark = tmp_path / step
        mark_worker(clone, mark)
        commit(clone)
        [said] = follow(stranger2, page, step, cwd=clone)
        assert f"pnpm v{pnpm}." in said
        assert_recalled(stranger2)
        assert mark.exists()

    assert_brings_new_code("install.md", "With dsh plugin")
    assert_brings_new_code("install.md", "Upgrade with dsh plugin")
    assert len(environments(stranger2)) == 1

    stranger2.cli("uninstall")
    assert environments(stranger2) == []
    assert "neatmem-dsh" not in stranger2.dsh("--profile", "sdk", "--dump-config").stdout


def test_pnpm_does_not_bring_back_the_source_that_install_replaced(stranger2, clone):
    follow(stranger2, "install.md", "With dsh plugin", cwd=clone)
    stranger2.install()
    add_another_plugin(stranger2)
    loaded = profile.installed_bundle(stranger2.path, "sdk")
    assert (loaded / "dsh_neatmem/bridge/bridge.js").exists()
    assert not (loaded / "pyproject.toml").exists()


def test_with_no_uv_it_says_what_to_install_and_the_python_key_is_enough(stranger, clone, tmp_path):
    follow(stranger, "install.md", "From a tarball", cwd=clone)
    stranger.configure(server="bundled")
    stranger.env["PATH"] = str(tmp_path / "nothing")
    with stranger.open() as host:
        assert host.run("Hello").finish_reason == "completed"
        wait_until(lambda: "Install uv" in host.stderr and "`python` key" in host.stderr, "the remedy")

    stranger.configure(server="bundled", python=sys.executable)
    assert_a_fact_crosses_conversations(stranger)


def test_a_host_outside_the_declared_range_refuses_or_warns_and_still_chats(home):
    home.install()
    manifest = profile.installed_bundle(home.path, "sdk") / "package.json"
    declared = json.loads(manifest.read_text())
    manifest.write_text(json.dumps(declared | {"engines": {"dsh": ">=0.2.5-rc.1 <0.3.0-0"}}))
    with home.open() as host:
        assert host.run("Hello").finish_reason == "completed"
    assert ">=0.2.5-rc.1 <0.3.0-0" in host.stderr
    assert ("memory_search" in home.model.requests[-1].tools) == (home.version != NEW_HOST)
