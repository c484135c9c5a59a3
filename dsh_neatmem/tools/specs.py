"""The five tools as the model sees them. The host checks no arguments, so these models do."""

from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel
from pydantic.json_schema import SkipJsonSchema

from ..errors import InputError

MemoryId = Annotated[str, Field(max_length=100, description="The memory's id, as shown with it.")]
SessionScope = Annotated[bool, Field(description="Only memories from this conversation.")]


class Tool(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", strict=True)
    name: ClassVar[str]
    writes: ClassVar[bool] = False


class Search(Tool):
    """Search long-term memory of earlier conversations. Try it before saying that you do not know something that the user may have told you."""  # noqa: E501

    name = "memory_search"
    query: str = Field(min_length=1, max_length=100_000, description="What to look for, in a few words.")
    # Left out, these two come from the settings.
    top_k: Annotated[int, Field(ge=1, le=50)] | SkipJsonSchema[None] = Field(
        None, description="The most results to return."
    )
    threshold: Annotated[float, Field(ge=0, le=1)] | SkipJsonSchema[None] = Field(
        None, description="The lowest score; lower it to find more."
    )
    rerank: bool = Field(False, description="Slower, for a better order.")
    session_scope: SessionScope = False


class Get(Tool):
    """Read one memory in full, with the exchange that it came from."""

    name = "memory_get"
    id: MemoryId


class List(Tool):
    """List memories, newest first."""

    name = "memory_list"
    session_scope: SessionScope = False
    limit: int = Field(20, ge=1, le=100, description="The most to return.")
    offset: int = Field(0, ge=0, le=10_000, description="How many to skip.")


class Update(Tool):
    """Correct a memory that the user says is wrong. New facts are remembered automatically."""

    name, writes = "memory_update", True
    id: MemoryId
    text: str = Field(min_length=1, max_length=100_000, description="The whole new text.")


class Delete(Tool):
    """Move a memory to the trash, when the user asks you to forget it."""

    name, writes = "memory_delete", True
    id: MemoryId


TOOLS: dict[str, type[Tool]] = {tool.name: tool for tool in (Search, Get, List, Update, Delete)}


def tool_specs() -> list[dict[str, Any]]:
    specs = []
    for name, tool in TOOLS.items():
        schema = tool.model_json_schema()
        for part in (schema, *schema["properties"].values()):
            for noise in ("title", "default", "minLength", "maxLength"):
                part.pop(noise, None)
        specs.append({"name": name, "description": schema.pop("description"), "parameters": schema})
    return specs


def parse_call(name: str, arguments: object) -> Tool:
    tool = TOOLS[name]
    if isinstance(arguments, dict):  # some models send null for what they leave out
        arguments = {key: value for key, value in arguments.items() if value is not None}
    try:
        return tool.model_validate(arguments)
    except ValidationError as error:
        problems = [
            f"{str((each['loc'] or ['arguments'])[0])[:40]}: {each['msg']}" for each in error.errors()[:3]
        ]
        keys = ", ".join(map(to_camel, tool.model_fields))
        raise InputError(f"{'; '.join(problems)}. Call {name} again; it takes {keys}.") from None
