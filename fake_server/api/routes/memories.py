"""Routes that read, write and delete memories."""

import sqlite3
from typing import Any

from fake_server import clock, limits
from fake_server.api import bodies
from fake_server.api.routes.table import Routes
from fake_server.errors import BadRequest
from fake_server.service import Service
from fake_server.store import (
    erasure,
    filters,
    history,
    links,
    memories,
    message_log,
    messages,
    rivals,
    sources,
)
from fake_server.store.memories import Draft, Json
from fake_server.store.scopes import Owner

# A write of more memories than this is compared with the store in the background.
_COMPARED_AT_ONCE = 50
_DELETED_TOGETHER = 200

route = Routes()


def _ok(message: str) -> Json:
    return {"status": "ok", "message": message}


@route("POST", "/v1/search/")
@route("POST", "/v2/memories/search/")
def search(service: Service, body: bodies.SearchMemories) -> Json:
    wanted = filters.parse(body.filters)
    service.embedder.wait_for_search()
    return {
        "results": service.searcher.search(body.query, wanted, body.top_k, body.threshold, bool(body.rerank))
    }


@route("POST", "/v2/memories/")
def list_memories(service: Service, body: bodies.ListMemories) -> Json:
    wanted, size = filters.parse(body.filters), body.page_size
    offset = (body.page - 1) * size if body.cursor is None else 0
    with service.database.read() as db:
        rows = memories.newest(db, wanted, size + 1, before=body.cursor, offset=offset)
    return {
        "results": [memories.to_json(row, 0.0) for row in rows[:size]],
        "page": body.page,
        "page_size": size,
        "next": str(rows[size - 1]["updated"]) if len(rows) > size else None,
    }


def _draft(text: str, owner: Owner, metadata: Json) -> Draft:
    """As in NeatMem, `run_id` and `created_at` in the metadata set those fields."""
    if not text.strip():
        raise BadRequest("A memory's text must not be empty")
    if len(text) > limits.MEMORY_CHARS:
        raise BadRequest(f"A memory may have at most {limits.MEMORY_CHARS} characters", 413)
    metadata = dict(metadata)
    run_id, created_at = metadata.pop("run_id", None), metadata.pop("created_at", None)
    if not isinstance(run_id, str | None):
        raise BadRequest("metadata.run_id must be text")
    if created_at is not None and clock.from_iso(created_at) is None:
        raise BadRequest("metadata.created_at must be an ISO 8601 time")
    return Draft(text, owner._replace(run_id=run_id or owner.run_id), metadata, created_at)


def _compare(service: Service, written: list[sqlite3.Row]) -> None:
    """Link new memories with those that they outdate, if there are any that they might."""
    if len(written) > _COMPARED_AT_ONCE:
        return
    with service.database.read() as db:
        has_rivals = any(rivals.candidates(db, row) for row in written)
    if has_rivals:
        service.pipeline.outdating.compare([row["doc"] for row in written], service.priority.give_way)


@route("POST", "/v1/memories/")
def add_memories(service: Service, body: bodies.AddMemories) -> Json:
    if bool(body.messages) == bool(body.message_ids):
        raise BadRequest("Send either messages or message_ids")
    if not any(body.owner):
        raise BadRequest("At least one of user_id, agent_id and run_id is required")
    added = _infer(service, body) if body.infer or not body.messages else _store_as_given(service, body)
    service.embedder.await_new(len(added))
    results = [memories.to_json(row) | {"event": "ADD"} for row in added]
    return {"results": results, "duplicates": [], "merged": []}


def _store_as_given(service: Service, body: bodies.AddMemories) -> list[sqlite3.Row]:
    drafts = [
        _draft(
            message.content,
            body.owner._replace(agent_id=message.agent_id or body.owner.agent_id),
            (body.metadata or {}) | (message.metadata or {}),
        )
        for message in body.messages or []
        if message.role != "system"
    ]
    with service.database.write() as db:
        added = [memories.add(db, draft) for draft in drafts]
        for row, draft in zip(added, drafts, strict=True):
            if isinstance(draft.metadata.get("outdated_by"), str):
                links.link(db, row, draft.metadata["outdated_by"])
    _compare(service, added)
    return added


def _infer(service: Service, body: bodies.AddMemories) -> list[sqlite3.Row]:
    incoming = [message.incoming for message in body.messages or []]
    with service.database.write() as db:
        queued = messages.add(db, body.owner, body.app_id, incoming)
    message_ids = body.message_ids or [message["message_id"] for message in queued]
    return service.pipeline.extractor.extract_these(body.owner.user_id, message_ids, body.metadata or {})


@route("GET", "/v1/memories/{memory_id}/")
def get_memory(service: Service, memory_id: str) -> Json:
    with service.database.read() as db:
        return memories.to_json(memories.get(db, memory_id))


@route("PUT", "/v1/memories/{memory_id}/")
def update_memory(service: Service, memory_id: str, body: bodies.UpdateMemory) -> Json:
    with service.database.write() as db:
        old = memories.get(db, memory_id)
        draft = _draft(body.text, memories.owner_of(old), body.metadata or {})
        row = memories.update(db, old, draft)
        successor_id = draft.metadata.get("outdated_by", old["outdated_by"])
        if successor_id is None and old["outdated_by"]:
            links.undo(db, old)
        elif isinstance(successor_id, str) and successor_id != old["outdated_by"]:
            links.link(db, row, successor_id)
    _compare(service, [row])
    service.embedder.await_new(1)
    return get_memory(service, memory_id)


@route("DELETE", "/v1/memories/{memory_id}/")
def delete_memory(service: Service, memory_id: str) -> Json:
    with service.database.write() as db:
        row = memories.get(db, memory_id)
        erasure.delete_memory(db, row)
        erasure.erase_recent_quotations(db, row)
    return _ok("Memory deleted")


@route("GET", "/v1/memories/{memory_id}/history/")
def memory_history(service: Service, memory_id: str) -> Json:
    with service.database.read() as db:
        return {"results": history.as_json(db, memory_id)}


@route("GET", "/v1/memories/{memory_id}/source/")
def memory_source(service: Service, memory_id: str) -> Json:
    with service.database.read() as db:
        found = sources.of(db, memories.get(db, memory_id)["id"])
    return {
        "messages": [
            {"role": row["role"], "content": row["content"], "event_at": messages.said_at(row)}
            for row in found
        ]
    }


@route("DELETE", "/v1/memories/")
def delete_memories(service: Service, body: bodies.Ids) -> Json:
    wanted = filters.parse(dict[str, Any](body.given))
    # The messages go first, or a pending one could give a new memory meanwhile.
    with service.database.write() as db:
        message_log.erase(db, body.given)
    count = 0
    while True:
        with service.database.write() as db:
            rows = memories.newest(db, wanted, _DELETED_TOGETHER)
            for row in rows:
                erasure.delete_memory(db, row)
        if not rows:
            return _ok(f"{count} memories deleted")
        count += len(rows)
        service.let_others_write()


@route("DELETE", "/v2/entities/user/{user_id}/")
def delete_user(service: Service, user_id: str) -> Json:
    return delete_memories(service, bodies.Ids(user_id=user_id))
