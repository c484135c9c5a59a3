"""Cutting down what is too long to read whole. People put their point at either end."""

from typing import TypeVar

T = TypeVar("T")


def text_ends(text: str, limit: int, gap: str = " ") -> str:
    return text if len(text) <= limit else text[: limit // 2] + gap + text[-limit // 2 :]


def list_ends(items: list[T], limit: int) -> list[T]:
    return items if len(items) <= limit else items[: limit // 2] + items[-limit // 2 :]
