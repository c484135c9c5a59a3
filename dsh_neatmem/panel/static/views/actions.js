// What can be done to memories, for one or for many.
import { changed, get, post } from '../lib/api.js'
import { button, toast } from '../lib/controls.js'
import { confirm } from '../lib/dialog.js'
import { t } from '../lib/i18n.js'
import { picker } from '../lib/picker.js'
import { status } from '../lib/status.js'
import { SCOPES, conversationOption } from '../lib/words.js'

const MOVES = {
  confirm: { label: t('Accept'), done: (n) => t('Accepted {n} memory.|Accepted {n} memories.', { n }) },
  reject: {
    label: t('Reject'),
    done: (n) => t('Archived and blacklisted {n} memory.|Archived and blacklisted {n} memories.', { n }),
  },
  restore: { label: t('Restore'), done: (n) => t('Restored {n} memory.|Restored {n} memories.', { n }) },
  archive: { label: t('Archive'), done: (n) => t('Archived {n} memory.|Archived {n} memories.', { n }) },
  trash: {
    label: t('Move to trash'),
    done: (n) => t('Moved {n} memory to the trash.|Moved {n} memories to the trash.', { n }),
  },
}
const MOVES_FROM = {
  active: ['archive', 'trash'],
  pending: ['confirm', 'reject'],
  archived: ['restore', 'trash'],
  trashed: ['restore'],
}

export const hasScopes = () => status.data?.has_scopes !== false

/** The page is refreshed after a failure too: a change can be saved while the server is away. */
export const write = (path, body) => post(path, body).finally(() => changed(['memories']))

export async function move(action, ids, from) {
  await write('memories/move', { ids, action })
  toast(MOVES[action].done(ids.length), { undo: from === 'active' && (() => move('restore', ids)) })
}

/** True deletion, after a confirmation. `request` makes it. */
export function erase(n, request) {
  const warning = t(
    'This cannot be undone. The text is removed from all of the plugin’s files. DSH’s own session logs keep what was said, and a NeatMem server keeps its history.',
  )
  return confirm(
    t('Delete {n} memory for good?|Delete {n} memories for good?', { n }),
    warning,
    t('Delete for good'),
    async () => {
      const { is_scrubbed } = await request()
      const done = t('Deleted {n} memory for good.|Deleted {n} memories for good.', { n })
      if (is_scrubbed) toast(done)
      else
        toast(`${done} ${t('A busy store may still hold old copies. Run “dsh-neatmem trash empty” later.')}`, {
          isFailure: true,
        })
    },
  )
}

/** Projects as options. Two of one name are told apart by the end of their ids. */
export async function projectOptions() {
  const projects = await get('projects')
  return projects.map(({ name, owners, count }) => ({
    value: owners.join(' '),
    label: projects.filter((other) => other.name === name).length > 1 ? `${name} (${owners[0].slice(-6)})` : name,
    hint: t('{n} memory|{n} memories', { n: count }),
  }))
}

/** Where a memory can go. Each option has the API's `target`. */
export async function targetOptions() {
  const [projects, conversations] = await Promise.all([projectOptions(), get('conversations')])
  return [
    { value: 'user', label: SCOPES.user, hint: t('Recalled in every project'), target: { scope: 'user' } },
    ...projects.map(({ value, label, hint }) => {
      const [project] = value.split(' ')
      return {
        value: project,
        label: t('Project {name}', { name: label }),
        hint,
        target: { scope: 'project', project },
      }
    }),
    ...conversations
      .slice(0, 10)
      .map(conversationOption)
      .map(({ value, label, hint }) => ({
        value,
        label: t('Only in “{name}”', { name: label }),
        hint,
        target: { scope: 'session', session: value },
      })),
  ]
}

/** The controls for `memories`, which share a state. `after` runs when one has done its work. */
export function actionsFor(memories, after) {
  const [{ state }] = memories
  const ids = memories.map(({ id }) => id)
  const pinned = !memories.every((memory) => memory.pinned)
  const rescope = async (_, { target, label }) => {
    await write('memories/scope', { ids, target })
    toast(t('Moved {n} memory: {scope}.|Moved {n} memories: {scope}.', { n: ids.length, scope: label }))
    after()
  }
  return [
    state === 'active' &&
      button(pinned ? t('Pin') : t('Unpin'), () => write('memories/pin', { ids, pinned }).then(after), { key: 'pin' }),
    state !== 'trashed' &&
      hasScopes() &&
      picker({ label: t('Change scope'), text: t('Change scope'), options: targetOptions, onPick: rescope }),
    MOVES_FROM[state].map((action) => button(MOVES[action].label, () => move(action, ids, state).then(after))),
    state === 'trashed' &&
      button(t('Delete for good'), () => erase(ids.length, () => write('trash/delete', { ids }).finally(after)), {
        kind: 'danger',
      }),
  ]
}
