// A list of memories in which many can be selected.
import { get } from '../lib/api.js'
import { badge, button, live, meta } from '../lib/controls.js'
import { h, icon } from '../lib/dom.js'
import { day, t } from '../lib/i18n.js'
import { scopeOf, sourceOf } from '../lib/words.js'
import { actionsFor, write } from './actions.js'
import { openMemory } from './memory.js'

const PAGE = 50

/** A memory's text, which opens it, over a line on where it is from. */
export function summary(memory, ...badges) {
  return h(
    '.grow',
    button(h('span.text', memory.text), () => openMemory(memory.id), { kind: 'plain', key: memory.id }),
    meta(badges, scopeOf(memory), sourceOf(memory), memory.updated_at && day(memory.updated_at)),
  )
}

/** `filters()` gives the API's query, and `whenEmpty()` what to show for no match. */
export function memoryList(filters, whenEmpty) {
  const selected = new Set()
  let pages = 1

  async function load(signal) {
    const [query, memories] = [filters(), new Map()]
    let next
    for (let page = 0; page < pages && next !== null; page++) {
      const answer = await get('memories', { ...query, size: PAGE, cursor: next }, signal)
      for (const memory of answer.memories) memories.set(memory.id, memory)
      next = answer.next
    }
    return { memories: [...memories.values()], hasMore: next !== null }
  }

  function select(memories, isOn) {
    for (const { id } of memories) isOn ? selected.add(id) : selected.delete(id)
    region.redraw()
  }

  const checkbox = (memories, key, label) => {
    const count = memories.filter(({ id }) => selected.has(id)).length
    const state = { checked: count === memories.length, indeterminate: count > 0 && count < memories.length }
    return h('input', {
      type: 'checkbox',
      'data-key': key,
      'aria-label': label,
      ...state,
      onchange: ({ target }) => select(memories, target.checked),
    })
  }

  function row(memory) {
    const { id, text, pinned, state } = memory
    const name = text.slice(0, 60)
    const pin = {
      kind: 'icon.pin',
      key: `pin ${id}`,
      title: pinned ? t('Unpin') : t('Pin'),
      'aria-label': t('Pin: {name}', { name }),
      'aria-pressed': pinned,
    }
    return h(
      'li',
      checkbox([memory], `select ${id}`, t('Select: {name}', { name })),
      summary(memory, memory.conflict_with && badge(t('Conflict'), 'warn')),
      state === 'active' && button(icon('pin'), () => write('memories/pin', { ids: [id], pinned: !pinned }), pin),
    )
  }

  function draw({ memories, hasMore }) {
    if (!memories.length && !hasMore) return whenEmpty()
    const chosen = memories.filter(({ id }) => selected.has(id))
    return [
      h(
        '.selection',
        checkbox(memories, 'select all', t('Select all shown')),
        h(
          'span.hint.grow',
          { role: 'status' },
          chosen.length ? t('{n} selected', { n: chosen.length }) : t('{n} shown', { n: memories.length }),
        ),
        chosen.length > 0 &&
          h(
            '.actions.small',
            actionsFor(chosen, () => select(chosen, false)),
          ),
      ),
      h('ul.list.memories', memories.map(row)),
      hasMore &&
        h(
          '.actions.centre',
          button(t('Show more'), () => (pages++, region.refresh())),
        ),
    ]
  }

  const region = live(load, draw)
  return Object.assign(region, {
    /** After the filters have changed. */
    restart() {
      pages = 1
      selected.clear()
      region.redraw()
      return region.refresh()
    },
  })
}
