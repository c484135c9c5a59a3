"""What the server raises. It does not depend on the plugin's errors, so it has a tree of its own.

ServerError
├── BadRequest    a request that will not be served; carries the HTTP status
├── StoreError    the store cannot be opened
└── ModelError    the embedding model cannot be fetched or loaded
"""


class ServerError(Exception):
    """The message names the cause and can be shown to a user."""


class BadRequest(ServerError):
    def __init__(self, detail: str, status: int = 400) -> None:
        super().__init__(detail)
        self.status = status


class StoreError(ServerError):
    pass


class ModelError(ServerError):
    pass
