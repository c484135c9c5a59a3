"""Checks on ids. NeatMem takes `*` for a wildcard, and an odd memory id for another route."""

import re

from ..errors import InputError

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def is_memory_id(value: object) -> bool:
    return isinstance(value, str) and _UUID.fullmatch(value) is not None


def owner_id(name: str, value: str) -> str:
    if not re.fullmatch(r"[^\s*]+", value):
        raise InputError(f"{name} is {value!r}; it must not be empty or hold a space or *.")
    return value


def memory_path(memory_id: str) -> str:
    if not is_memory_id(memory_id):
        raise InputError(f"{memory_id[:60]!r} is not a memory id.")
    return f"/v1/memories/{memory_id}/"
