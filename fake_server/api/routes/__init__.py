"""The NeatMem protocol and our extensions to it. Each handler runs on a worker thread."""

from fake_server.api.routes import memories, messages, server
from fake_server.api.routes.table import Endpoint

__all__ = ["ENDPOINTS", "Endpoint"]

ENDPOINTS = [*server.route.endpoints, *memories.route.endpoints, *messages.route.endpoints]
