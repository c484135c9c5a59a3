"""The arrays that a search works on. A memory has the same slot in each."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Slots = NDArray[np.intp]
Mask = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]


def best(values: Floats, among: Slots, count: int) -> Slots:
    """The `count` slots with the highest values, in no order."""
    if len(among) <= count:
        return among
    return among[np.argpartition(values[among], -count)[-count:]]
