"""Routes that queue messages, have them extracted, and read or delete them."""

from itertools import islice

from fake_server import limits
from fake_server.api import bodies
from fake_server.api.routes.table import Routes
from fake_server.errors import BadRequest
from fake_server.scheduler import BATCH_SIZE
from fake_server.service import Service
from fake_server.store import message_log, messages
from fake_server.store.memories import Json

route = Routes()


@route("POST", "/v1/messages/add/")
def add_messages(service: Service, body: bodies.AddMessages) -> Json:
    if not body.messages:
        raise BadRequest("messages must not be empty")
    incoming = [message.incoming for message in body.messages]
    with service.database.write() as db:
        results = messages.add(db, body.owner, body.app_id, incoming, body.reach.ids)
    deduped = len([result for result in results if result["deduped"]])
    return {"results": results, "count": len(results), "deduped_count": deduped}


@route("POST", "/v1/messages/flush/")
def flush(service: Service, body: bodies.Thread) -> Json:
    return service.flush(body.owner)


@route("POST", "/v1/messages/flush-all/")
def flush_all(service: Service, body: bodies.Thread) -> Json:
    return service.extract(
        [backlog for backlog in service.backlogs() if backlog.owner.user_id == body.user_id]
    )


@route("POST", "/v1/messages/next-batch/")
def next_batch(service: Service, body: bodies.Thread) -> Json:
    with service.database.read() as db:
        count = sum(backlog.size for backlog in messages.backlogs(db) if backlog.owner == body.owner)
        batch = list(islice(messages.pending(db, body.owner), BATCH_SIZE)) if count >= BATCH_SIZE else []
    return {
        "message_ids": [row["message_id"] for row in batch],
        "seqs": [row["seq"] for row in batch],
        "pending_count": count,
    }


@route("POST", "/v1/messages/mark-processed/")
def mark_processed(service: Service, body: bodies.MarkProcessed) -> Json:
    if body.last_processed_seq < 1:
        raise BadRequest("last_processed_seq must be at least 1")
    with service.database.write() as db:
        if body.last_processed_seq <= messages.cursor(db, body.owner):
            raise BadRequest("last_processed_seq must be past the cursor", 409)
        messages.skip_up_to(db, body.owner, body.last_processed_seq)
    return {"marked": True, "last_processed_seq": body.last_processed_seq}


@route("POST", "/v1/messages/query/")
def query_messages(service: Service, body: bodies.QueryMessages) -> Json:
    if body.limit > limits.PAGE_SIZE:
        raise BadRequest(f"limit may be at most {limits.PAGE_SIZE}")
    with service.database.read() as db:
        return message_log.query(db, body.given, body.model_dump())


@route("POST", "/v1/messages/sessions/")
def list_sessions(service: Service, body: bodies.QueryMessages) -> Json:
    with service.database.read() as db:
        return message_log.sessions(db, body.given, body.limit, body.offset)


@route("POST", "/v1/messages/delete/")
def delete_messages(service: Service, body: bodies.DeleteMessages) -> Json:
    remove = message_log.erase if body.keep_digests else message_log.delete
    with service.database.write() as db:
        return {"deleted": len(remove(db, body.given))}
