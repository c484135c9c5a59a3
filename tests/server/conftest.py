import pytest

from tests.server.rig import mounted


@pytest.fixture
async def server(tmp_path):
    """An empty store, searched by words."""
    async with mounted(tmp_path / "store") as running:
        yield running
