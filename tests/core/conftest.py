import pytest

from rigs.plugin import Plugin


@pytest.fixture
def plugin(isolated):
    return Plugin(isolated, "bundled")


@pytest.fixture
def anyio_backend():
    return "asyncio"
