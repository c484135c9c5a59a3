"""What each route accepts. Unknown keys are ignored, as NeatMem ignores them."""

import json
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from fake_server import limits
from fake_server.store.messages import Incoming, ReachIds
from fake_server.store.scopes import Owner


def _storable(metadata: dict[str, Any]) -> dict[str, Any]:
    if len(json.dumps(metadata, ensure_ascii=False, allow_nan=False).encode()) > limits.METADATA_BYTES:
        raise ValueError(f"metadata may take at most {limits.METADATA_BYTES} bytes")
    return metadata


Id = Annotated[str, Field(max_length=limits.ID_CHARS)]
UserId = Annotated[str, Field(min_length=1, max_length=limits.ID_CHARS)]
Text = Annotated[str, Field(max_length=limits.MEMORY_CHARS)]
Metadata = Annotated[dict[str, Any], AfterValidator(_storable)]
Count = Annotated[int, Field(ge=0, lt=2**31)]


class Body(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)


class MessageBody(Body):
    role: Id = "user"
    content: str
    name: Id | None = None
    event_at: Any = None
    agent_id: Id | None = None
    metadata: Metadata | None = None

    @property
    def incoming(self) -> Incoming:
        return Incoming(self.role, self.content, self.name, self.event_at)


Messages = Annotated[list[MessageBody], Field(max_length=limits.MESSAGES_PER_REQUEST)]


class Ids(Body):
    user_id: Id | None = None
    agent_id: Id | None = None
    run_id: Id | None = None
    app_id: Id | None = None

    @property
    def owner(self) -> Owner:
        return Owner(self.user_id or "", self.agent_id or "", self.run_id or "")

    @property
    def given(self) -> dict[str, str]:
        return {name: value for name in Ids.model_fields if (value := getattr(self, name))}


class Thread(Ids):
    user_id: UserId


class AddMemories(Ids):
    messages: Messages | None = None
    message_ids: Annotated[list[Id], Field(max_length=limits.MESSAGES_PER_REQUEST)] | None = None
    metadata: Metadata | None = None
    infer: bool = True


class UpdateMemory(Body):
    text: Text
    metadata: Metadata | None = None


class SearchMemories(Body):
    query: str
    filters: dict[str, Any] | None = None
    top_k: Annotated[int, Field(ge=0, le=limits.TOP_K)] = 20
    threshold: float = 0.1
    rerank: bool | None = None


class ListMemories(Body):
    filters: dict[str, Any] | None = None
    page: Annotated[Count, Field(ge=1)] = 1
    page_size: Annotated[int, Field(ge=1, le=limits.PAGE_SIZE)] = 100
    cursor: Annotated[int, Field(ge=0, lt=2**62)] | None = None


class Reach(Body):
    user: Id | None = None
    session: Id | None = None

    @property
    def ids(self) -> ReachIds:
        return ReachIds(self.user, self.session)


class AddMessages(Thread):
    messages: Messages
    reach: Reach = Field(default_factory=Reach)


class DeleteMessages(Ids):
    keep_digests: bool = False


class MarkProcessed(Thread):
    last_processed_seq: Annotated[int, Field(lt=2**62)]


class QueryMessages(Ids):
    content_like: str | None = None
    roles: list[str] | None = None
    after: str | None = None
    before: str | None = None
    limit: Count = 100
    offset: Count = 0
    order: Literal["asc", "desc"] = "desc"


class Texts(Body):
    texts: Annotated[list[Text], Field(max_length=limits.MESSAGES_PER_REQUEST)]


class Scrub(Body):
    user_id: Id | None = None
    texts: list[str] = Field(default_factory=list)


class Stats(Body):
    user_id: UserId
    check: bool = False
