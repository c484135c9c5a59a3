// The controls for one memory, or for many.
import { button } from '../lib/controls.js'
import { t } from '../lib/i18n.js'
import { picker } from '../lib/picker.js'
import { erase, move, pin, rescope, setKind, write } from './changes.js'
import { openConflicts } from './conflict.js'
import { KIND_OPTIONS, hasScopes, targetOptions } from './options.js'

const MOVES = {
  confirm: t('Accept'),
  reject: t('Reject'),
  restore: t('Restore'),
  archive: t('Archive'),
  trash: t('Move to trash'),
}
const MOVES_FROM = {
  active: ['archive', 'trash'],
  pending: ['confirm', 'reject'],
  archived: ['restore', 'trash'],
  trashed: ['restore'],
}

/** Accept those that contradict nothing. For the others, show the other side first. */
async function accept(memories) {
  const idsOf = (some) => some.map(({ id }) => id)
  const disputed = memories.filter((memory) => memory.conflict_with)
  const undisputed = memories.filter((memory) => !memory.conflict_with)
  if (undisputed.length) await move('confirm', idsOf(undisputed))
  if (disputed.length) openConflicts(idsOf(disputed))
}

/** The controls for `memories`, which share a state. `after` runs when one has done its work. */
export function actionsFor(memories, after) {
  const [{ state }] = memories
  const ids = memories.map(({ id }) => id)
  const arePinned = memories.every((memory) => memory.pinned)
  const choice = (label, options, change) =>
    picker({ label, text: label, options, onPick: (value, option) => change(value, option).then(after) })
  const moveButton = (action) =>
    button(MOVES[action], () => (action === 'confirm' ? accept(memories) : move(action, ids)).then(after))
  const moves = MOVES_FROM[state].map(moveButton)
  if (state === 'trashed') {
    const deletion = () => erase(ids.length, () => write('trash/delete', { ids }).finally(after))
    return [moves, button(t('Delete for good'), deletion, { kind: 'danger' })]
  }
  return [
    state === 'active' &&
      button(arePinned ? t('Unpin') : t('Pin'), () => pin(ids, !arePinned).then(after), { key: 'pin' }),
    choice(t('Change kind'), KIND_OPTIONS, (kind) => setKind(ids, kind)),
    hasScopes() && choice(t('Change scope'), targetOptions, (_, option) => rescope(ids, option)),
    moves,
  ]
}
