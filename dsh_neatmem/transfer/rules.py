"""Imported facts that read as rules. The model follows a rule, so only the user may make one of them."""

from collections.abc import Sequence

from ..context import Context
from ..curation import catalog, edits
from ..curation.judging import judge
from ..model.memories import Record
from ..model.scopes import View
from ..privacy.sanitize import cleaned
from .bundle import Bundle
from .planning import ImportPlan


def _may_be_rule(record: Record) -> bool:
    if record.state != "active" or record.kind != "fact" or record.outdated_by:
        return False
    return record.speaker in (None, "user")


async def proposed_rules(context: Context, bundle: Bundle, plan: ImportPlan) -> list[Record]:
    """Those of an earlier import too, so that the user can read the list first and accept it later."""
    facts = {found_id: record for found_id, record in plan.present.items() if _may_be_rule(record)}
    if bundle.called_rules is not None:
        return [record for found_id, record in facts.items() if found_id in bundle.called_rules]
    # A heading can make a rule of an item, as "Never do" does. It can also hide that the item is one.
    wordings = [(found_id, record.text) for found_id, record in facts.items()]
    wordings += [
        (found_id, cleaned(text)) for found_id, text in bundle.bare_texts.items() if found_id in facts
    ]
    wordings = [(found_id, text) for found_id, text in wordings if text]
    judgements = await judge(context, [text for _, text in wordings])
    rules = {
        found_id for (found_id, _), judged in zip(wordings, judgements, strict=True) if judged.kind == "rule"
    }
    return [record for found_id, record in facts.items() if found_id in rules]


async def accept_rules(context: Context, records: Sequence[Record]) -> None:
    entries = await catalog.find(context, View(everything=True), [record.id for record in records])
    await edits.set_kind(context, entries, "rule")
