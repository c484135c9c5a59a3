"""The judge that extraction asks about each sentence."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fake_server.embed.encoder import Encoder


class Judge:
    """Tells what sentences do. Make one for each encoder and keep it; threads may share it."""

    def __init__(self, encoder: "Encoder | None") -> None:
        self._encoder = encoder
