// Junk and near-duplicates, then the archive and the trash.
import { badge, button, empty, segments } from '../lib/controls.js'
import { fill, h } from '../lib/dom.js'
import { number, t } from '../lib/i18n.js'
import { status } from '../lib/status.js'
import { JUNK, nameOf } from '../lib/words.js'
import { erase, write, writeWithUndo } from './changes.js'
import { finder, isSmallStore } from './finder.js'
import { memoryList, opener, summary } from './list.js'

/** The texts as the user saw them, by id. The server changes nothing if one differs. */
const asShown = (memories) => Object.fromEntries(memories.map(({ id, text }) => [id, text]))

function purge(junk) {
  const done = t('Archived and blacklisted {n} memory.|Archived and blacklisted {n} memories.', { n: junk.length })
  return writeWithUndo('junk/purge', { shown: asShown(junk) }, done)
}

function merge(groups) {
  const done = t('Merged {n} group, and archived the originals.|Merged {n} groups, and archived the originals.', {
    n: groups.length,
  })
  return writeWithUndo('duplicates/merge', { shown: groups.map(({ memories }) => asShown(memories)) }, done)
}

const JUNK_SEARCH = {
  path: 'junk',
  words: {
    title: t('Junk'),
    hint: t('Chatter, prompts and tool output that were stored as memories.'),
    look: t('Look for junk'),
    none: t('No junk found.'),
    found: (n) => t('{n} found. Untick what should stay.', { n }),
    act: (n) => t('Archive and blacklist {n}', { n }),
  },
  draw: (memory) => summary(memory, badge(nameOf(JUNK, memory.reason))),
  act: purge,
}

const DUPLICATE_SEARCH = {
  path: 'duplicates',
  words: {
    title: t('Near-duplicates'),
    hint: t('Memories in one scope that say the same.'),
    look: t('Look for duplicates'),
    none: t('No near-duplicates found.'),
    found: (n) =>
      t('{n} group found. Merging archives the originals.|{n} groups found. Merging archives the originals.', { n }),
    act: (n) => t('Merge {n}', { n }),
  },
  draw: ({ text, memories }) =>
    h('.grow', h('.originals', memories.map(opener)), h('p.text.whole', h('strong', t('Becomes:')), ' ', text)),
  act: merge,
}

export default function cleanup() {
  const junk = finder(JUNK_SEARCH)
  const duplicates = finder(DUPLICATE_SEARCH)
  const toolbar = h('.toolbar')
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
    if (topics.includes('memories')) {
      list.refresh()
      junk.follow()
      duplicates.follow()
    }
    if (!hasLooked && isSmallStore()) {
      hasLooked = true
      junk.searchQuietly()
    }
  }

  return { element: h('.cleanup', junk.element, duplicates.element, toolbar, list.element), refresh }
}
