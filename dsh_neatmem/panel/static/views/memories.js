// Searching and filtering memories, beside the review queue.
import { post } from '../lib/api.js'
import { button, empty, segments } from '../lib/controls.js'
import { fill, h, icon } from '../lib/dom.js'
import { keepingText } from '../lib/drafts.js'
import { number, t } from '../lib/i18n.js'
import { optionsOf, picker } from '../lib/picker.js'
import { toReview } from '../lib/status.js'
import { KINDS, SCOPES, STATES } from '../lib/words.js'
import { memoryList } from './list.js'
import { addMemory } from './memory-editor.js'
import { projectOptions } from './options.js'
import { reviewQueue } from './review.js'

const TYPING_MS = 200

export default function memories() {
  const filters = { query: '', state: 'active', kind: '', scope: '', owners: '' }
  const allProjects = { value: '', label: t('All projects') }
  let project = allProjects
  let part = 'browse'
  let typing

  const list = memoryList(
    () => ({ ...filters }),
    () =>
      filters.query || filters.kind || filters.scope || filters.state !== 'active'
        ? empty(t('Nothing matches'), t('Try other words, or another state, kind, scope or project.'))
        : empty(
            t('Nothing is remembered yet'),
            t('Memories appear as you chat. You can also add one here, or bring yours with `dsh-neatmem import`.'),
          ),
  )
  const review = reviewQueue()
  const [switcher, pickers, body] = [h('.grow'), h('.actions'), h('')]
  const search = h('input.grow', {
    type: 'search',
    maxLength: 1000,
    placeholder: t('Search by words or id'),
    'aria-label': t('Search memories'),
    oninput() {
      clearTimeout(typing)
      typing = setTimeout(() => filter({ query: search.value.trim() }), TYPING_MS)
    },
  })
  filters.query = keepingText('search', search).value.trim()
  const browse = h('', h('.toolbar', search, pickers), list.element)

  function filter(change) {
    Object.assign(filters, change)
    if (filters.scope !== 'project') project = allProjects
    filters.owners = project.value
    drawPickers()
    return list.restart()
  }

  function drawPickers() {
    const pickProject = (owners, option) => {
      project = option
      return filter({ scope: owners ? 'project' : '' })
    }
    fill(
      pickers,
      picker({
        label: t('State'),
        options: optionsOf(STATES),
        value: filters.state,
        onPick: (state) => filter({ state }),
      }),
      picker({
        label: t('Kind'),
        options: optionsOf({ '': t('All kinds'), ...KINDS }),
        value: filters.kind,
        onPick: (kind) => filter({ kind }),
      }),
      picker({
        label: t('Scope'),
        options: optionsOf({ '': t('All scopes'), ...SCOPES }),
        value: filters.scope,
        onPick: (scope) => filter({ scope }),
      }),
      picker({
        label: t('Project'),
        options: async () => [allProjects, ...(await projectOptions())],
        value: project.value,
        text: project.label,
        onPick: pickProject,
      }),
    )
  }

  /** The part is kept in the address, so that a reload returns to it. */
  function turnTo(chosen = part) {
    part = chosen === 'review' ? 'review' : 'browse'
    history.replaceState(null, '', part === 'review' ? '#memories/review' : '#memories')
    post('catch-up').catch(() => {}) // the list and the banner tell of a failure
  }

  function choosePart(chosen) {
    turnTo(chosen)
    refresh(['status', 'memories'])
  }

  function refresh(topics) {
    const parts = {
      browse: t('All'),
      review: toReview() ? `${t('To review')} · ${number(toReview())}` : t('To review'),
    }
    if (topics.includes('status')) fill(switcher, segments(t('Show'), parts, part, choosePart))
    const [element, region] = part === 'browse' ? [browse, list] : [review.element, review]
    if (body.firstChild !== element) body.replaceChildren(element)
    if (topics.includes('memories')) region.refresh()
  }

  drawPickers()
  return {
    element: h(
      '',
      h(
        '.toolbar',
        switcher,
        button([icon('plus'), t('Add a memory')], () => addMemory(), { kind: 'primary', key: 'add' }),
      ),
      body,
    ),
    refresh,
    turnTo,
  }
}
