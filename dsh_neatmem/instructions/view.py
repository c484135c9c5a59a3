"""What the model, the commands and the panel are shown of one state of the store."""

from collections import Counter
from pathlib import Path
from typing import Any

from . import model
from .model import Instruction, InstructionSet, Item, Member
from .render import Fitted, InstructionText, block, budget_warning
from .storage import StoreReading
from .values import length


def _plan(state: StoreReading, now: int) -> Fitted:
    if not state.store.enabled or state.store.muted_until > now:
        return Fitted("", [], [])
    return state.plan


def prompt(state: StoreReading, now: int) -> InstructionText:
    text, _, left_out = _plan(state, now)
    warnings = state.warnings
    if left_out:
        warnings += (budget_warning(left_out, state.store.budget),)
    if state.store.muted_until > now + model.MAX_MUTE_MS:
        warnings += ("The instructions are muted for longer than the limit of 7 days.",)
    return InstructionText(text, len(left_out), length(text), state.store.budget, warnings)


def _limits(kind: type[Member]) -> dict[str, int]:
    return {"count": kind.MAX} | {kind.file_keys()[name]: most for name, most in kind.LIMITS.items()}


def snapshot(state: StoreReading, now: int, path: Path) -> dict[str, Any]:
    store, plan, shown = state.store, _plan(state, now), prompt(state, now)
    fates = {id(item): "sent" for item in plan.sent} | {id(item): "left-out" for item in plan.left_out}
    positions = {item.id: position for position, item in enumerate(store.items)}

    def status(item: Item) -> str:
        if item.set_id != store.active_set_id:
            return "other-set"
        if not item.enabled:
            return "disabled"
        return fates.get(id(item), "paused") if item.content else "empty"

    def describe(item: Item) -> dict[str, Any]:
        return item.known() | {
            "revision": item.revision,
            "status": status(item),
            "chars": length(block(item)),
            "ownTitle": item.own_title,
            "position": positions[item.id],
            "hasMadeUpId": item.has_made_up_id,
        }

    def describe_set(each: InstructionSet) -> dict[str, Any]:
        held = Counter(item.LIST for item in store.items_in(each))
        counts = {"entries": held["entries"], "profiles": held["profiles"]}
        return each.known() | counts | {"revision": store.revision_of(each)}

    return {
        "revision": state.revision,
        "path": str(path),
        "writable": not state.refusal,
        "enabled": store.enabled,
        "mutedUntil": store.muted_until if store.muted_until > now else None,
        "budget": store.budget,
        "used": shown.used,
        "preview": shown.text,
        "leftOut": [item.id for item in plan.left_out],
        "warnings": list(shown.warnings),
        "activeSetId": store.active_set_id,
        "sets": [describe_set(each) for each in store.sets],
        "entries": [describe(entry) for entry in sorted(store.entries, key=Instruction.rank)],
        "profiles": [describe(profile) for profile in store.profiles],
        "limits": {
            "minBudget": model.MIN_BUDGET,
            "maxBudget": model.MAX_BUDGET,
            "muteSeconds": model.MAX_MUTE_MS // 1000,
            "tagsPerEntry": model.MAX_TAGS,
            **{kind.LIST: _limits(kind) for kind in model.KINDS},
        },
    }
