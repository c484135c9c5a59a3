// The changes that can be made to memories. Each says what it did, and offers to undo it.
import { changed, post } from '../lib/api.js'
import { toast } from '../lib/controls.js'
import { confirm } from '../lib/dialog.js'
import { t } from '../lib/i18n.js'
import { KINDS } from '../lib/words.js'

const MOVED = {
  confirm: (n) => t('Accepted {n} memory.|Accepted {n} memories.', { n }),
  reject: (n) => t('Archived and blacklisted {n} memory.|Archived and blacklisted {n} memories.', { n }),
  restore: (n) => t('Restored {n} memory.|Restored {n} memories.', { n }),
  archive: (n) => t('Archived {n} memory.|Archived {n} memories.', { n }),
  trash: (n) => t('Moved {n} memory to the trash.|Moved {n} memories to the trash.', { n }),
}

/** The page is refreshed after a failure too: a change can be saved while the server is away. */
export const write = (path, body) => post(path, body).finally(() => changed(['memories']))

/** Make a change whose answer holds an `undo` token, and say that it is `done`. */
export async function writeWithUndo(path, body, done) {
  const { undo: token } = await write(path, body)
  const undo = () => write('undo', { token }).then(() => toast(t('Undone.')))
  toast(done, { undo: token !== null && undo })
}

export const move = (action, ids) => writeWithUndo('memories/move', { ids, action }, MOVED[action](ids.length))

export function setKind(ids, kind) {
  const done = t('Changed the kind of {n} memory: {kind}.|Changed the kind of {n} memories: {kind}.', {
    n: ids.length,
    kind: KINDS[kind],
  })
  return writeWithUndo('memories/kind', { ids, kind }, done)
}

/** `label` is what the user knows the API's `target` as. */
export function rescope(ids, { target, label }) {
  const done = t('Moved {n} memory: {scope}.|Moved {n} memories: {scope}.', { n: ids.length, scope: label })
  return writeWithUndo('memories/scope', { ids, target }, done)
}

export async function pin(ids, pinned) {
  const { without_room } = await write('memories/pin', { ids, pinned })
  if (!without_room) return
  const warning = t(
    'The briefing has no room for {n} pinned memory, so it is not sent. Shorten or unpin one.|The briefing has no room for {n} pinned memories, so they are not sent. Shorten or unpin some.',
    { n: without_room },
  )
  toast(warning, { stays: true, undo: () => pin(ids, false) })
}

/** True deletion, after a confirmation. `request` makes it. */
export function erase(n, request) {
  const title = t('Delete {n} memory for good?|Delete {n} memories for good?', { n })
  const warning = t(
    'This cannot be undone. The text is removed from all of the plugin’s files. DSH’s own session logs keep what was said, and a NeatMem server keeps its history.',
  )
  return confirm(title, warning, t('Delete for good'), async () => {
    const { is_scrubbed } = await request()
    const done = t('Deleted {n} memory for good.|Deleted {n} memories for good.', { n })
    if (is_scrubbed) toast(done)
    else
      toast(`${done} ${t('A busy store may still hold old copies. Run “dsh-neatmem trash empty” later.')}`, {
        stays: true,
      })
  })
}
