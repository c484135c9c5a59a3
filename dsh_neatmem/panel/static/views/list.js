// A list of memories in which many can be selected.
import { get } from '../lib/api.js'
import { badge, button, checkbox, live, meta } from '../lib/controls.js'
import { h, icon } from '../lib/dom.js'
import { day, t } from '../lib/i18n.js'
import { KINDS, scopeOf, sourceOf, speakerOf } from '../lib/words.js'
import { actionsFor } from './actions.js'
import { pin } from './changes.js'
import { openMemory } from './memory.js'

const PAGE = 50
const NAME_CHARS = 60

/** A memory's text, which opens it. */
export const opener = ({ id, text }) => button(h('span.text', text), () => openMemory(id), { kind: 'plain', key: id })

/** Who said it, or else how it came. */
export const originOf = (memory) => (memory.source === 'conversation' && speakerOf(memory)) || sourceOf(memory)

/** A memory's text over a line on what it is and where it is from. */
export function summary(memory, ...badges) {
  const { kind, outdated_by, updated_at } = memory
  const outdated = outdated_by && badge(t('Outdated'))
  return h(
    '.grow',
    opener(memory),
    meta(badges, outdated, KINDS[kind], scopeOf(memory), originOf(memory), updated_at && day(updated_at)),
  )
}

export const selectLabel = (text) => t('Select: {name}', { name: text.slice(0, NAME_CHARS) })

/** Loads the first `count` pages of `path` anew, so that a change anywhere in them shows. */
export async function loadPages(path, query, count, signal) {
  const memories = new Map()
  let next
  for (let page = 0; page < count && next !== null; page++) {
    const answer = await get(path, { ...query, cursor: next }, signal)
    for (const memory of answer.memories) memories.set(memory.id, memory)
    next = answer.next
  }
  return { memories: [...memories.values()], hasMore: next !== null }
}

export const moreButton = (showMore, key = undefined) => h('.actions.centre', button(t('Show more'), showMore, { key }))

/** `filters()` gives the API's query, and `whenEmpty()` what to show for no match. */
export function memoryList(filters, whenEmpty) {
  const selected = new Set()
  let pages = 1

  function select(memories, isOn) {
    for (const { id } of memories) {
      if (isOn) selected.add(id)
      else selected.delete(id)
    }
    region.redraw()
  }

  function row(memory) {
    const { id, text, pinned, state } = memory
    const pinOptions = {
      kind: 'icon.pin',
      key: `pin ${id}`,
      title: pinned ? t('Unpin') : t('Pin'),
      'aria-label': t('Pin: {name}', { name: text.slice(0, NAME_CHARS) }),
      'aria-pressed': pinned,
    }
    return h(
      'li',
      checkbox(selectLabel(text), `select ${id}`, selected.has(id), (isOn) => select([memory], isOn)),
      summary(memory, memory.conflict_with && badge(t('Conflict'), 'warn')),
      state === 'active' && button(icon('pin'), () => pin([id], !pinned), pinOptions),
    )
  }

  function selection(memories) {
    const chosen = memories.filter(({ id }) => selected.has(id))
    const all = checkbox(t('Select all shown'), 'select all', chosen.length === memories.length, (isOn) =>
      select(memories, isOn),
    )
    all.indeterminate = chosen.length > 0 && !all.checked
    const count = chosen.length ? t('{n} selected', { n: chosen.length }) : t('{n} shown', { n: memories.length })
    const actions =
      chosen.length > 0 &&
      h(
        '.actions.small',
        actionsFor(chosen, () => select(chosen, false)),
      )
    return h('.selection', all, h('span.hint.grow', { role: 'status' }, count), actions)
  }

  function showMore() {
    pages++
    return region.refresh()
  }

  function draw({ memories, hasMore }) {
    if (!memories.length && !hasMore) return whenEmpty()
    return [selection(memories), h('ul.list.memories', memories.map(row)), hasMore && moreButton(showMore)]
  }

  /** After the filters have changed. */
  function restart() {
    pages = 1
    selected.clear()
    region.redraw()
    return region.refresh()
  }

  const region = live((signal) => loadPages('memories', { ...filters(), size: PAGE }, pages, signal), draw)
  return Object.assign(region, { restart })
}
