"""The parts that judge and link memories, put together around one store."""

from fake_server.embed.embedder import Embedder
from fake_server.extract.extractor import Extractor
from fake_server.extract.models import Models
from fake_server.extract.outdating import Outdating
from fake_server.extract.resorting import Resorting
from fake_server.priority import Priority
from fake_server.store.database import Database


class Pipeline:
    def __init__(
        self, database: Database, embedder: Embedder, priority: Priority, *, has_model: bool
    ) -> None:
        self.models = Models(embedder, priority, is_configured=has_model)
        self.outdating = Outdating(database, self.models)
        self.extractor = Extractor(database, self.models, self.outdating, priority)
        self.resorting = Resorting(database, self.models)
