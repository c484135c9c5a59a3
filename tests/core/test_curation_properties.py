"""Random sequences of the user's actions, against two promises: nothing is lost, and all can be undone."""

import random
from contextlib import suppress

import pytest

from dsh_neatmem import InputError
from dsh_neatmem.curation import catalog, cleanup, conflicts, edits, states, undo
from dsh_neatmem.curation.reconcile import reconcile
from dsh_neatmem.ledger import undo as undo_log
from dsh_neatmem.model.scopes import USER, View

EVERYTHING = View(everything=True)
SHOP = "dsh-neatmem:project:shop:1"
SHOP_VIEW = View(project=(SHOP,))
TEXTS = [
    "port = 22",
    "port = 2200",
    "port = 8022",
    "I like green tea",
    "User likes green tea",
    "用 pnpm 装依赖",
]
STEPS = 12


async def snapshot(context):
    await reconcile(context)
    records = [entry.record for entry in await catalog.everything(context)]
    fields = ("text", "state", "owner", "pinned", "kind", "speaker", "updated_at")
    memories = {record.id: [getattr(record, field) for field in fields] for record in records}
    assert len(memories) == len(records), "a memory is there twice"
    return memories, context.tombstones.every()


async def act(context, chance):
    entries = sorted(await catalog.everything(context), key=lambda entry: entry.record.created_at)
    chosen = [chance.choice(entries)]
    disputes = await conflicts.waiting(context, EVERYTHING)
    groups = await cleanup.find_groups(context, EVERYTHING)
    actions = [
        lambda: states.archive(context, chosen),
        lambda: states.trash(context, chosen),
        lambda: states.reject(context, chosen),
        lambda: states.restore(context, chosen),
        lambda: edits.pin(context, chosen, not chosen[0].record.pinned),
        lambda: edits.set_kind(context, chosen, chance.choice(["rule", "episode"])),
        lambda: edits.edit(context, chosen[0], chance.choice(TEXTS), chance.choice(["user", "assistant"])),
        lambda: edits.rescope(context, chosen, chance.choice([USER, SHOP])),
        lambda: edits.remember(context, SHOP_VIEW, chance.choice(TEXTS), "project"),
        lambda: conflicts.resolve(context, disputes[:2], chance.choice(conflicts.CHOICES)),
        lambda: cleanup.integrate(context, [group.shown for group in groups]),
    ]
    with suppress(InputError):  # Such as restoring an active memory.
        await chance.choice(actions)()


@pytest.mark.parametrize("seed", range(6))
def test_no_action_loses_a_memory_and_undo_takes_each_back(plugin, seed):
    chance = random.Random(seed)

    async def play(context):
        for text in TEXTS:
            await edits.remember(context, SHOP_VIEW, text, chance.choice(["project", "project", "user"]))
        steps = []
        while len(steps) < STEPS:
            before, last_token = await snapshot(context), undo_log.last_token(context.user_ledger)
            await act(context, chance)
            after, token = await snapshot(context), undo_log.last_token(context.user_ledger)
            assert before[0].keys() <= after[0].keys()
            if token == last_token:
                assert after == before, "a change that cannot be undone"
            else:
                steps.append((token, before))
        for token, before in reversed(steps):
            await undo.undo(context, token)
            memories, tombstones = await snapshot(context)
            added = [memories.pop(memory_id) for memory_id in memories.keys() - before[0].keys()]
            assert (memories, tombstones) == before and all("trashed" in fields for fields in added)

    plugin.run(play)
