"""Every test here runs against real NeatMem and against the bundled server, served on a port."""

import pytest

from rigs.plugin import Plugin
from rigs.reference import ReferenceServer


@pytest.fixture(scope="session")
def shared_reference(tmp_path_factory):
    with ReferenceServer(tmp_path_factory.mktemp("reference") / "data") as server:
        yield server


@pytest.fixture(params=["shared_reference", "neatmem"])
def url(request):
    return request.getfixturevalue(request.param).url


@pytest.fixture
def plugin(isolated, url):
    return Plugin(isolated, url)
