"""What a new conversation in this project is told, and the records that earlier ones left."""

from dataclasses import replace

from ..errors import InputError
from .common import PROJECT, begin, count, in_project, when
from .table import Call, Result, arg, command

_MOST_RECORDS = 200


@command("briefing", "Show what a new conversation in this project is told", PROJECT)
async def briefing(call: Call, project: str | None) -> Result:
    from ..model.block import PART_LABELS
    from ..recall.gather import brief

    context, view = await begin(call)
    view = await in_project(call, context, view, project)
    decision = await brief(context, replace(view, session=None))
    left_out = [line for line in decision.lines if line.reason in ("briefing-full", "oversize")]
    data = {
        "lines": [line.as_json() for line in decision.lines],
        "chars": decision.briefing_chars,
        "budget": decision.briefing_budget,
    }
    hint = f"`{call.program} list` shows all that is remembered, and `{call.program} help` every command."
    if not decision.chosen and not left_out:
        return Result(data, "A new conversation here gets no briefing yet.", hint)

    summary = (
        f"A new conversation here is told {count(len(decision.chosen), 'line', 'lines')}, "
        f"in {decision.briefing_chars:,} of {decision.briefing_budget:,} characters."
    )
    parts = []
    for part, label in PART_LABELS.items():
        if lines := [line.shown for line in decision.chosen if line.part == part]:
            parts.append("\n".join([label, *lines]))
    if left_out:
        parts.append(
            "\n".join(["No room, unless a prompt calls for them:", *(line.shown for line in left_out)])
        )
    return Result(data, summary, *parts, hint)


@command(
    "conversations",
    "Show the records that conversations left, latest first",
    arg(PROJECT.name, "only this project, by name or folder"),
    arg("--limit", f"how many, up to {_MOST_RECORDS}", type=int, default=5),
)
async def conversations(call: Call, project: str | None, limit: int) -> Result:
    from ..history import records
    from ..model.scopes import label

    if not 1 <= limit <= _MOST_RECORDS:
        raise InputError(f"The limit is {limit}; it must be from 1 to {_MOST_RECORDS}.")
    context, view = await begin(call)
    if project:
        view = replace(await in_project(call, context, view, project), everything=False)
    found = records.latest(context, view, limit)
    shown = [
        f"{each.id[:8]}  {when(each.ended_at, exact=True)}  {label(each.owner)}  {each.session}\n{each.text}"
        for each in found
    ]
    summary = f"The last {count(len(found), 'conversation', 'conversations')}."
    data = {"conversations": [each.as_json() for each in found]}
    return Result(data, summary if found else "No conversation has left a record yet.", *shown)
