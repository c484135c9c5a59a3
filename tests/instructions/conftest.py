import json

import pytest

from dsh_neatmem.instructions import Instructions
from rigs import SAMPLES


@pytest.fixture
def store(tmp_path):
    return Instructions(tmp_path / "home")


@pytest.fixture
def write(store):
    """Save memory.json as an editor would: in place, with no lock."""

    def save(document):
        store.path.parent.mkdir(parents=True, exist_ok=True)
        store.path.write_bytes(document if isinstance(document, bytes) else json.dumps(document).encode())

    return save


@pytest.fixture
def on_disk(store):
    return lambda: json.loads(store.path.read_bytes())


@pytest.fixture
def samples():
    return SAMPLES / "instruction-memory"
