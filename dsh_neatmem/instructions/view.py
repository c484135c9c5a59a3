"""What the model, the commands and the panel are shown of one state of the store."""

from pathlib import Path
from typing import Any

from . import model
from .model import Entry, InstructionSet, Item, Profile
from .render import Plan, Prompt, block, budget_warning
from .storage import State
from .values import length


def _plan(state: State, now: int) -> Plan:
    return state.plan if state.store.enabled and state.store.muted_until <= now else Plan("", [], [])


def prompt(state: State, now: int) -> Prompt:
    text, _, left_out = _plan(state, now)
    warnings = state.warnings
    if left_out:
        warnings += (budget_warning(left_out, state.store.budget),)
    if state.store.muted_until > now + model.MAX_MUTE_MS:
        warnings += ("The instructions are muted for longer than the limit of 7 days (disabledUntil).",)
    return Prompt(text, len(left_out), length(text), state.store.budget, warnings)


def snapshot(state: State, now: int, path: Path) -> dict[str, Any]:
    store, plan, shown = state.store, _plan(state, now), prompt(state, now)
    fates = {id(item): "sent" for item in plan.sent} | {id(item): "left-out" for item in plan.left_out}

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
        }

    def describe_set(each: InstructionSet) -> dict[str, Any]:
        return each.known() | {
            kind.LIST: sum(item.set_id == each.id for item in store.members(kind))
            for kind in (Entry, Profile)
        }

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
        "entries": [describe(entry) for entry in sorted(store.entries, key=Entry.rank)],
        "profiles": [describe(profile) for profile in store.profiles],
        "limits": {
            "minBudget": model.MIN_BUDGET,
            "maxBudget": model.MAX_BUDGET,
            "muteSeconds": model.MAX_MUTE_MS // 1000,
            "tagsPerEntry": model.MAX_TAGS,
            **{
                kind.LIST: {"count": kind.MAX} | {key: most for key, _, most in kind.FIELDS.values() if most}
                for kind in model.KINDS
            },
        },
    }
