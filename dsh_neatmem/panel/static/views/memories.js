// Searching and filtering memories, beside the review queue.
import { post } from '../lib/api.js'
import { button, empty, segments } from '../lib/controls.js'
import { fill, h, icon } from '../lib/dom.js'
import { number, t } from '../lib/i18n.js'
import { optionsOf, picker } from '../lib/picker.js'
import { toReview } from '../lib/status.js'
import { SCOPES, STATES } from '../lib/words.js'
import { projectOptions } from './actions.js'
import { memoryList } from './list.js'
import { addMemory } from './memory.js'
import { reviewQueue } from './review.js'

const TYPING_MS = 200

export default function memories() {
  const filters = { query: '', state: 'active', scope: '', owners: '' }
  const allProjects = { value: '', label: t('All projects') }
  let project = allProjects
  let part = 'browse'
  let typing

  const list = memoryList(
    () => ({ ...filters }),
    () =>
      filters.query || filters.scope || filters.state !== 'active'
        ? empty(t('Nothing matches'), t('Try other words, or another state, scope or project.'))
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
    placeholder: t('Search memories'),
    'aria-label': t('Search memories'),
    oninput() {
      clearTimeout(typing)
      typing = setTimeout(() => filter({ query: search.value.trim() }), TYPING_MS)
    },
  })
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
      return filter(owners ? { scope: 'project' } : {})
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

  function turnTo(chosen) {
    part = chosen
    if (part === 'review') post('review/look').catch(() => {}) // the queue and the banner tell of a failure
    refresh(['status', 'memories'])
  }

  function refresh(topics) {
    const parts = {
      browse: t('All'),
      review: toReview() ? `${t('To review')} · ${number(toReview())}` : t('To review'),
    }
    if (topics.includes('status')) fill(switcher, segments(t('Show'), parts, part, turnTo))
    const [element, region] = part === 'browse' ? [browse, list] : [review.element, review]
    if (body.firstChild !== element) body.replaceChildren(element)
    if (topics.includes('memories')) region.refresh()
  }

  drawPickers()
  return {
    element: h(
      '',
      h('.toolbar', switcher, button([icon('plus'), t('Add a memory')], addMemory, { kind: 'primary', key: 'add' })),
      body,
    ),
    refresh,
  }
}
