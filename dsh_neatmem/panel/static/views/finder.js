// A search of the whole store whose findings are shown in full, can be unticked, and are then acted on.
import { get } from '../lib/api.js'
import { button, checkbox, loading, setting } from '../lib/controls.js'
import { fill, h } from '../lib/dom.js'
import { t } from '../lib/i18n.js'
import { status } from '../lib/status.js'
import { selectLabel } from './list.js'

// A search reads every memory, so on a larger store, or on a server that gives no count, only the user starts one.
const SEARCHED_UNASKED = 2000
export const isSmallStore = () => (status.server?.active ?? Infinity) <= SEARCHED_UNASKED

/**
 * `path` answers `{count, shown}`, and each finding has a `key` and a `text`. `draw(finding)` shows one,
 * `words` are the wordings, and `act(findings)` changes those that are ticked.
 */
export function finder({ path, words, draw, act }) {
  const element = h('section', { 'aria-label': words.title })
  const unticked = new Set()
  let found
  let isStale = false
  let latest

  function tick({ key }, isOn) {
    if (isOn) unticked.delete(key)
    else unticked.add(key)
    show()
  }

  function row(finding) {
    const box = checkbox(selectLabel(finding.text), `select ${finding.key}`, !unticked.has(finding.key), (isOn) =>
      tick(finding, isOn),
    )
    return h('li', box, draw(finding))
  }

  const head = (finding, ...controls) => setting(words.title, h('span', { role: 'status' }, finding), ...controls)
  const lookButton = (label) => button(label, look, { key: `look ${path}` })

  function show() {
    if (!found) return fill(element, head(words.hint, lookButton(words.look)))
    const again = lookButton(t('Look again'))
    if (isStale) return fill(element, head(t('Memories have changed since this search.'), again))
    if (!found.count) return fill(element, head(words.none, again))
    const ticked = found.shown.filter(({ key }) => !unticked.has(key))
    const action =
      ticked.length > 0 && button(words.act(ticked.length), () => act(ticked), { kind: 'primary', key: `act ${path}` })
    const hidden = found.count - found.shown.length
    fill(
      element,
      head(words.found(found.count), again, action),
      h('ul.list.found', { 'data-key': path }, found.shown.map(row)),
      hidden > 0 && h('p.hint', t('{n} more are left as they are, and appear after these.', { n: hidden })),
    )
  }

  async function search() {
    latest?.abort()
    latest = new AbortController()
    const { signal } = latest
    try {
      found = await get(path, {}, signal)
      isStale = false
    } catch (error) {
      if (signal.aborted) return
      isStale = true
      show()
      throw error
    }
    show()
  }

  function look() {
    fill(element, head(words.hint, loading(t('Reading every memory…'))))
    return search()
  }

  /** Search again unasked. After a failure the button is back, and tells why when pressed. */
  const searchQuietly = () => search().catch(() => {})

  /** Memories have changed: what was found follows, or is withdrawn. */
  function follow() {
    if (!found) return
    if (isSmallStore()) return searchQuietly()
    isStale = true
    show()
  }

  show()
  return { element, follow, searchQuietly }
}
