// Junk and near-duplicates, then the archive and the trash.
import { get } from '../lib/api.js'
import { badge, button, empty, loading, segments, setting, toast } from '../lib/controls.js'
import { fill, h } from '../lib/dom.js'
import { number, t } from '../lib/i18n.js'
import { status } from '../lib/status.js'
import { JUNK, nameOf } from '../lib/words.js'
import { erase, write } from './actions.js'
import { memoryList, summary } from './list.js'

// A search for junk reads every memory, so a larger store is searched only on request.
const SEARCHED_UNASKED = 2000

/** A setting whose button searches the whole store. `draw(found)` gives its `action` and `details`. */
function finder({ title, hint, verb, path, draw }) {
  const element = h('section', { 'aria-label': title })
  const show = ({ finding = hint, action, details } = {}) =>
    fill(
      element,
      setting(title, h('span', { role: 'status' }, finding), action ?? button(verb, look, { key: path })),
      details,
    )
  async function look() {
    show({ action: loading(t('Reading every memory…')) })
    try {
      show(draw(await get(path)))
    } catch (error) {
      show()
      throw error
    }
  }
  show()
  return { element, look, show }
}

function junkFinder() {
  async function purge(ids) {
    const { count } = await write('junk/purge', { ids })
    junk.show({ finding: t('The junk is in the archive, where it can be restored.') })
    const undo = () => write('junk/undo').then(junk.look)
    toast(t('Archived and blacklisted {n} memory.|Archived and blacklisted {n} memories.', { n: count }), {
      undo: count > 0 && undo,
    })
  }
  const junk = finder({
    title: t('Junk'),
    hint: t('Sub-agent receipts, prompts and tool output that were stored as memories.'),
    verb: t('Look for junk'),
    path: 'junk',
    draw: ({ ids, shown }) =>
      ids.length
        ? {
            finding: t('{n} found. Nothing is deleted, and you can undo it.', { n: ids.length }),
            action: button(t('Archive and blacklist'), () => purge(ids), { kind: 'primary', key: 'junk' }),
            details: h(
              'ul.list.found',
              shown.map((memory) => h('li', summary(memory, badge(nameOf(JUNK, memory.reason))))),
            ),
          }
        : { finding: t('No junk found.') },
  })
  return junk
}

function duplicateFinder() {
  async function merge(groups) {
    const { count } = await write('duplicates/merge', {
      groups: groups.map(({ memories }) => memories.map(({ id }) => id)),
    })
    toast(
      t('Merged {n} group, and archived the originals.|Merged {n} groups, and archived the originals.', { n: count }),
    )
    await duplicates.look()
  }
  const group = ({ merged, memories }) =>
    h(
      'li',
      h(
        '.grow',
        memories.map(({ text }) => h('p.text.hint', text)),
        h('p.text', h('strong', t('Becomes:')), ' ', merged),
      ),
    )
  const duplicates = finder({
    title: t('Near-duplicates'),
    hint: t('Memories in one scope that say the same.'),
    verb: t('Look for duplicates'),
    path: 'duplicates',
    draw: ({ count, shown }) =>
      count
        ? {
            finding: t(
              '{n} group found. Merging archives the originals.|{n} groups found. Merging archives the originals.',
              { n: count },
            ),
            action: button(t('Merge {n}', { n: shown.length }), () => merge(shown), {
              kind: 'primary',
              key: 'duplicates',
            }),
            details: h('ul.list.found', { tabIndex: 0 }, shown.map(group)),
          }
        : { finding: t('No near-duplicates found.') },
  })
  return duplicates
}

export default function cleanup() {
  const [junk, duplicates, toolbar] = [junkFinder(), duplicateFinder(), h('.toolbar')]
  let state = 'archived'
  let hasLooked = false
  const list = memoryList(
    () => ({ state }),
    () =>
      state === 'archived'
        ? empty(t('The archive is empty'), t('Archive a memory under Memories to stop its recall and keep it.'))
        : empty(t('The trash is empty'), t('What you move here can be restored, or deleted for good.')),
  )

  function drawToolbar() {
    const { archived = 0, trashed = 0 } = status.data?.counts ?? {}
    const places = {
      archived: `${t('The archive')} · ${number(archived)}`,
      trashed: `${t('The trash')} · ${number(trashed)}`,
    }
    const turnTo = (chosen) => {
      state = chosen
      drawToolbar()
      return list.restart()
    }
    const emptyTrash = () => erase(trashed, () => write('trash/empty', { count: trashed }))
    fill(
      toolbar,
      h('.grow', segments(t('Show'), places, state, turnTo)),
      state === 'trashed' && trashed > 0 && button(t('Empty the trash'), emptyTrash, { kind: 'danger' }),
    )
  }

  function refresh(topics) {
    if (topics.includes('status')) drawToolbar()
    if (topics.includes('memories')) list.refresh()
    if (!hasLooked && (status.data?.server.active ?? Infinity) <= SEARCHED_UNASKED) {
      hasLooked = true
      junk.look().catch(() => {}) // its button is back, and tells why when pressed
    }
  }

  return { element: h('.cleanup', junk.element, duplicates.element, toolbar, list.element), refresh }
}
