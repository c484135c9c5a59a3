"""Learning from past conversations."""

from typing import Literal

from ...history.survey import Survey
from ...model.scopes import project_name
from ..backend import Backend
from .table import Json, get, post

AgentKey = Literal["dsh", "claude-code", "codex"]


def _survey_json(found: Survey) -> Json:
    by_project = found.turns_by_owner.most_common()
    return {
        "conversations": found.conversations,
        "turns": found.turns,
        "notes": found.new_notes,
        "characters": found.characters,
        "projects": [{"name": project_name(owner), "turns": turns} for owner, turns in by_project],
        "spends_tokens": found.spends_tokens,
        "has_work": found.has_work,
    }


@get("learn")
async def state(backend: Backend) -> Json:
    job = backend.learning
    shown: Json = {"doing": job.doing, "agent": job.agent, "progress": job.progress, "problem": job.problem}
    if job.found:
        shown["found"] = _survey_json(job.found)
    if job.learnt:
        shown["learnt"] = {
            "run": job.learnt.run,
            "turns": job.learnt.turns,
            "memories": job.learnt.memories,
            "rules": [{"id": entry.id, "text": entry.record.text} for entry in job.learnt.rules],
            "proposed": [{"id": record.id, "text": record.text} for record in job.proposed],
        }
    return shown


@post("learn/survey")
async def start_survey(backend: Backend, agent: AgentKey) -> None:
    backend.learning.start_survey(await backend.context_with_server(), agent)


@post("learn/start")
async def start_learning(backend: Backend, agent: AgentKey, turns: int) -> None:
    backend.learning.start_learning(await backend.context_with_server(), agent, turns)


@post("learn/stop")
async def stop(backend: Backend) -> None:
    backend.learning.stop()
