import os
import shutil

import pytest

from rigs import REPO, run
from rigs.envs import HOST_VERSIONS, NEW_HOST
from rigs.host import Home
from tests.setup.steps import commit


@pytest.fixture
def clone(tmp_path):
    """A git repository of the working tree's files."""
    folder = tmp_path / "clone"
    folder.mkdir()
    for name in "dsh_neatmem", "fake_server":
        shutil.copytree(REPO / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in [
        ".gitignore",
        "LICENSE",
        "README.md",
        "cordis.patch.yml",
        "package.json",
        "pyproject.toml",
        "uv.lock",
    ]:
        shutil.copy(REPO / name, folder)
    run("git", "init", "--quiet", folder)
    commit(folder)
    return folder


def _stranger(root, model, version, monkeypatch):
    home = Home(root / "张三 的电脑", model, version)
    tools = home.root / "tools"
    home.env |= {"UV_TOOL_DIR": str(tools), "UV_TOOL_BIN_DIR": str(tools / ".bin")}
    home.env["npm_config_store_dir"] = str(root / "pnpm-store")
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.setenv("PATH", str(tools / ".bin"), prepend=os.pathsep)
    return home


@pytest.fixture(params=HOST_VERSIONS)
def stranger(request, isolated, model, monkeypatch):
    """A `Home` with spaces and Chinese in its paths, and its own uv tools, on each host version."""
    return _stranger(isolated, model, request.param, monkeypatch)


@pytest.fixture
def stranger2(isolated, model, monkeypatch):
    return _stranger(isolated, model, NEW_HOST, monkeypatch)
