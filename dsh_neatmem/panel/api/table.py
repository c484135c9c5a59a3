"""The table of endpoints. A handler takes the backend, then arguments that its signature checks."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, create_model

Json = dict[str, Any]
Handler = TypeVar("Handler", bound=Callable[..., Awaitable[object]])


@dataclass(frozen=True)
class PanelEndpoint:
    method: str
    path: str
    arguments: type[BaseModel]  # from the query of a GET, or the JSON body of a POST
    run: Callable[..., Awaitable[object]]


ENDPOINTS: list[PanelEndpoint] = []


def _endpoint(method: str, path: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        _, *parameters = inspect.signature(handler).parameters.values()
        fields: Json = {
            each.name: (each.annotation, ... if each.default is each.empty else each.default)
            for each in parameters
        }
        arguments = create_model(path, __config__=ConfigDict(extra="forbid", defer_build=True), **fields)
        ENDPOINTS.append(PanelEndpoint(method, path, arguments, handler))
        return handler

    return register


get, post = partial(_endpoint, "GET"), partial(_endpoint, "POST")
