"""The NeatMem protocol and our extensions to it. Each handler runs on a worker thread."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any, NamedTuple, TypeVar, get_type_hints

from fake_server import clock, limits
from fake_server.api import bodies
from fake_server.errors import Refused
from fake_server.service import BATCH_DEADLINE_S, BATCH_SIZE, POLL_S, Service
from fake_server.store import filters, memories, messages
from fake_server.store.memories import Draft, Json
from fake_server.store.scopes import Owner

EXTENSIONS = ["paging", "prefix", "bulk", "stats", "scrub"]
_VERSION = version("dsh-neatmem")
_Handler = TypeVar("_Handler", bound=Callable[..., Json])


class Endpoint(NamedTuple):
    method: str
    path: str
    handler: Callable[..., Json]
    body: type[bodies.Body] | None

    @property
    def is_search(self) -> bool:
        return self.body is bodies.Search


ENDPOINTS: list[Endpoint] = []


def route(method: str, path: str) -> Callable[[_Handler], _Handler]:
    """Register a handler. It is given the service, the path's parameters, and `body` if it asks for one."""

    def register(handler: _Handler) -> _Handler:
        ENDPOINTS.append(Endpoint(method, path, handler, get_type_hints(handler).get("body")))
        return handler

    return register


def _ok(message: str) -> Json:
    return {"status": "ok", "message": message}


@route("GET", "/v1/ping/")
def ping(service: Service) -> Json:
    return {"status": "ok", "version": _VERSION, "backend": "dsh-neatmem"}


@route("GET", "/health")
def health(service: Service) -> Json:
    with service.database.read() as db:
        count = db.execute("SELECT coalesce(sum(facts + episodes), 0) FROM scopes").fetchone()[0]
    return {"status": "healthy", "timestamp": clock.to_iso(clock.now()), "signals": {"mem0_points": count}}


@route("GET", "/v1/config/")
def config(service: Service) -> Json:
    return {
        "client_policy": {
            "inject_timing": "every",
            "min_query_chars": 5,
            "recent_memory_delay_seconds": 0,
            "per_turn_forward": True,
            "query_rewrite": False,
        },
        "server_info": {
            "version": _VERSION,
            "extensions": EXTENSIONS,
            "llm_model": None,
            "message_batching_enabled": True,
            "message_batching_check_interval_secs": POLL_S,
            "message_batch_size": BATCH_SIZE,
            "message_batch_deadline_secs": BATCH_DEADLINE_S,
        },
    }


@route("POST", "/v1/search/")
@route("POST", "/v2/memories/search/")
def search(service: Service, body: bodies.Search) -> Json:
    wanted = filters.parse(body.filters)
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
        raise Refused("A memory's text must not be empty")
    if len(text) > limits.MEMORY_CHARS:
        raise Refused(f"A memory may have at most {limits.MEMORY_CHARS} characters", 413)
    metadata = dict(metadata)
    run_id, created_at = metadata.pop("run_id", None), metadata.pop("created_at", None)
    if not isinstance(run_id, str | None):
        raise Refused("metadata.run_id must be text")
    if created_at is not None and clock.from_iso(created_at) is None:
        raise Refused("metadata.created_at must be an ISO 8601 time")
    return Draft(text, owner._replace(run_id=run_id or owner.run_id), metadata, created_at)


@route("POST", "/v1/memories/")
def add_memories(service: Service, body: bodies.AddMemories) -> Json:
    if bool(body.messages) == bool(body.message_ids):
        raise Refused("Send either messages or message_ids")
    if not any(body.owner):
        raise Refused("At least one of user_id, agent_id and run_id is required")
    results = _infer(service, body) if body.infer or not body.messages else _store_as_given(service, body)
    service.embedder.await_new(len(results))
    return {"results": results, "duplicates": [], "merged": []}


def _store_as_given(service: Service, body: bodies.AddMemories) -> list[Json]:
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
        return [memories.to_json(memories.add(db, draft)) | {"event": "ADD"} for draft in drafts]


def _infer(service: Service, body: bodies.AddMemories) -> list[Json]:
    with service.database.write() as db:
        queued = messages.add(db, body.owner, body.app_id, [m.incoming for m in body.messages or []])
        rows = messages.by_ids(db, body.owner.user_id, body.message_ids or [m["message_id"] for m in queued])
        return service.extract(db, [row for row in rows if row["pending"]], body.metadata or {})


@route("GET", "/v1/memories/{memory_id}/")
def get_memory(service: Service, memory_id: str) -> Json:
    with service.database.read() as db:
        return memories.to_json(memories.get(db, memory_id))


@route("PUT", "/v1/memories/{memory_id}/")
def update_memory(service: Service, memory_id: str, body: bodies.UpdateMemory) -> Json:
    with service.database.write() as db:
        old = memories.get(db, memory_id)
        draft = _draft(body.text, memories.owner_of(old), body.metadata or {})
        new = memories.replace(db, old, draft)
    service.embedder.await_new(1)
    return memories.to_json(new)


@route("DELETE", "/v1/memories/{memory_id}/")
def delete_memory(service: Service, memory_id: str) -> Json:
    with service.database.write() as db:
        row = memories.get(db, memory_id)
        memories.erase_mentions(db, row)
        memories.delete(db, row)
    return _ok("Memory deleted")


@route("GET", "/v1/memories/{memory_id}/history/")
def memory_history(service: Service, memory_id: str) -> Json:
    with service.database.read() as db:
        return {"results": memories.history(db, memory_id)}


@route("DELETE", "/v1/memories/")
def delete_memories(service: Service, body: bodies.Ids) -> Json:
    wanted, count = filters.parse(dict[str, Any](body.given)), 0
    while True:
        with service.database.write() as db:
            rows = memories.newest(db, wanted, 200)
            for row in rows:
                memories.delete(db, row)
            if not rows:
                messages.erase(db, body.given)
                return _ok(f"{count} memories deleted")
        count += len(rows)
        service.let_others_write()


@route("DELETE", "/v2/entities/user/{user_id}/")
def delete_user(service: Service, user_id: str) -> Json:
    return delete_memories(service, bodies.Ids(user_id=user_id))


@route("POST", "/v1/messages/add/")
def add_messages(service: Service, body: bodies.AddMessages) -> Json:
    if not body.messages:
        raise Refused("messages must not be empty")
    with service.database.write() as db:
        results = messages.add(db, body.owner, body.app_id, [message.incoming for message in body.messages])
    deduped = sum(result["deduped"] for result in results)
    return {"results": results, "count": len(results), "deduped_count": deduped}


@route("POST", "/v1/messages/flush/")
def flush(service: Service, body: bodies.Thread) -> Json:
    return service.flush(body.owner)


@route("POST", "/v1/messages/next-batch/")
def next_batch(service: Service, body: bodies.Thread) -> Json:
    with service.database.read() as db:
        count = sum(thread["count"] for thread in messages.backlog(db, body.owner))
        batch = messages.pending(db, body.owner, BATCH_SIZE) if count >= BATCH_SIZE else []
    return {
        "message_ids": [row["message_id"] for row in batch],
        "seqs": [row["seq"] for row in batch],
        "pending_count": count,
    }


@route("POST", "/v1/messages/mark-processed/")
def mark_processed(service: Service, body: bodies.MarkProcessed) -> Json:
    if body.last_processed_seq < 1:
        raise Refused("last_processed_seq must be at least 1")
    with service.database.write() as db:
        if body.last_processed_seq <= messages.cursor(db, body.owner):
            raise Refused("last_processed_seq must be past the cursor", 409)
        messages.mark_processed(db, body.owner, body.last_processed_seq)
    return {"marked": True, "last_processed_seq": body.last_processed_seq}


@route("POST", "/v1/messages/query/")
def query_messages(service: Service, body: bodies.QueryMessages) -> Json:
    if body.limit > limits.PAGE_SIZE:
        raise Refused(f"limit may be at most {limits.PAGE_SIZE}")
    with service.database.read() as db:
        return messages.query(db, body.given, body.model_dump())


@route("POST", "/v1/messages/sessions/")
def list_sessions(service: Service, body: bodies.QueryMessages) -> Json:
    with service.database.read() as db:
        return messages.sessions(db, body.given, body.limit, body.offset)


@route("POST", "/v1/messages/delete/")
def delete_messages(service: Service, body: bodies.Ids) -> Json:
    with service.database.write() as db:
        return {"deleted": messages.delete(db, body.given)}


@route("POST", "/v1/stats/")
def stats(service: Service, body: bodies.Stats) -> Json:
    return service.stats(body.user_id, body.check)


@route("POST", "/v1/scrub/")
def scrub(service: Service) -> Json:
    return {"clean": service.database.scrub()}
