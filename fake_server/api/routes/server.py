"""Routes about the server itself."""

from importlib.metadata import version

from fake_server import clock
from fake_server.api import bodies
from fake_server.api.routes.table import Routes
from fake_server.scheduler import BATCH_DEADLINE_S, BATCH_SIZE, POLL_S
from fake_server.service import Service
from fake_server.store import counts, erasure
from fake_server.store.memories import Json

EXTENSIONS = [
    "paging",
    "prefix",
    "bulk",
    "stats",
    "scrub",
    "judge",
    "reach",
    "sources",
    "outdating",
    "flush-all",
]
_VERSION = version("dsh-neatmem")

route = Routes()


@route("GET", "/v1/ping/")
def ping(service: Service) -> Json:
    return {"status": "ok", "version": _VERSION, "backend": "dsh-neatmem"}


@route("GET", "/health")
def health(service: Service) -> Json:
    with service.database.read() as db:
        count = counts.all_memories(db)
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


@route("POST", "/v1/stats/")
def stats(service: Service, body: bodies.Stats) -> Json:
    return service.stats(body.user_id, body.check)


@route("POST", "/v1/scrub/")
def scrub(service: Service, body: bodies.Scrub) -> Json:
    return {"clean": erasure.scrub(service.database, body.user_id, body.texts)}


@route("POST", "/v1/judge/")
def judge(service: Service, body: bodies.Texts) -> Json:
    from fake_server.extract.verdicts import judge_text

    understanding = service.pipeline.models.understanding()
    verdicts = [judge_text(text, understanding.judge) for text in body.texts]
    return {
        "results": [
            {"kind": each.kind, "reach": each.reach, "strength": each.strength, "expires_at": each.expires_at}
            for each in verdicts
        ]
    }
