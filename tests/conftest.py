"""Fixtures for every test. The rigs behind them are in rigs, and are imported on first use."""

import os
from pathlib import Path

import pytest

import rigs.guard.sitecustomize as guard
from rigs.envs import HOST_VERSIONS, NEW_HOST

# The tests start hundreds of Python processes, and each would compile all that it imports.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_xdist_auto_num_workers(config):
    """Two workers for the whole suite, and none for chosen tests. `-n` overrides this."""
    return 0 if config.option.file_or_dir else 2


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path_factory):
    """Give each test an empty DSH_HOME, and none of the developer's settings, keys or loopback proxies.

    The one setting left is DSH_NEATMEM_EMBEDDING_MODEL=none, for speed; delete it to get the default.
    Python processes are refused NeatMem's default port, and a test in which one tried fails.
    """
    root = tmp_path_factory.mktemp("dsh")
    for name in [name for name in os.environ if name.upper().startswith(("DSH_", "DEEPSEEK_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("DSH_HOME", str(root / "home"))
    monkeypatch.setenv("DSH_AGENTS_HOME", str(root / "agents"))
    monkeypatch.setenv("DSH_TELEMETRY_DISABLED", "1")
    monkeypatch.setenv("DSH_NEATMEM_EMBEDDING_MODEL", "none")
    for name in "NO_PROXY", "no_proxy":
        monkeypatch.setenv(name, "localhost,127.0.0.1", prepend=",")
    monkeypatch.setenv("PYTHONPATH", str(Path(guard.__file__).parent))
    attempts = root / "default-port.log"
    monkeypatch.setenv("TEST_GUARD_LOG", str(attempts))
    yield root
    assert not attempts.exists(), (
        f"name a server: this test aimed at the default port\n{attempts.read_text()}"
    )


@pytest.fixture
def model():
    """A running ScriptedModel: it answers "ok" unless you add to its `script`, and keeps `requests`."""
    from rigs.scripted_model import ScriptedModel

    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture(params=HOST_VERSIONS)
def home(request, isolated, model):
    """An empty `Home` (rigs/host.py) at this test's DSH_HOME, once for each host version."""
    from rigs.host import Home

    return Home(isolated, model, request.param)


@pytest.fixture
def home2(isolated, model):
    """Like `home`, on DSH 0.2 alone."""
    from rigs.host import Home

    return Home(isolated, model, NEW_HOST)


@pytest.fixture
def reference(tmp_path_factory):
    """A running, empty ReferenceServer (rigs/reference.py) of this test's own."""
    from rigs.reference import ReferenceServer

    with ReferenceServer(tmp_path_factory.mktemp("reference") / "data") as server:
        yield server


@pytest.fixture(scope="session")
def neatmem():
    """A running RealNeatMem (rigs/real_neatmem.py). Tests share it: use a user id of your own."""
    from rigs.real_neatmem import RealNeatMem

    with RealNeatMem() as server:
        yield server


@pytest.fixture(params=["reference", "neatmem"])
def server_url(request):
    """The URL of each server in turn. NeatMem is shared between tests: use a user id of your own."""
    return request.getfixturevalue(request.param).url
