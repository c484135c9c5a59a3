"""How a module declares its routes."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar, get_type_hints

from fake_server.api import bodies
from fake_server.store.memories import Json

_Handler = TypeVar("_Handler", bound=Callable[..., Json])


class Endpoint(NamedTuple):
    method: str
    path: str
    handler: Callable[..., Json]
    body: type[bodies.Body] | None

    @property
    def is_search(self) -> bool:
        return self.body is bodies.SearchMemories


class Routes:
    """A decorator that collects handlers.

    A handler is given the service, the path's parameters, and `body` if it asks for one.
    """

    def __init__(self) -> None:
        self.endpoints: list[Endpoint] = []

    def __call__(self, method: str, path: str) -> Callable[[_Handler], _Handler]:
        def register(handler: _Handler) -> _Handler:
            self.endpoints.append(Endpoint(method, path, handler, get_type_hints(handler).get("body")))
            return handler

        return register
