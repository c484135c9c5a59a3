import uuid

import pytest


@pytest.fixture
def user():
    """A user id of this test's own, since tests share one NeatMem."""
    return f"user-{uuid.uuid4().hex[:8]}"
