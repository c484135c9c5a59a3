// One recall, real or rehearsed: what went in against the budget, and what stayed out.
import { badge, bar, fold, meta, notice } from '../lib/controls.js'
import { h } from '../lib/dom.js'
import { bytes, t } from '../lib/i18n.js'
import { PARTS, REASONS, SKIPPED_TURNS, scopeOf } from '../lib/words.js'
import { opener } from './list.js'

const LARGE_SHARE = 0.3 // of the budget: four such entries would not fit
const TITLE_CHARS = 200

/** The lines that went in, as parts of `budget`. The rest of `chars` is the frame around them. */
export function budgetBar(label, lines, { chars, budget }) {
  const frame = chars - lines.reduce((sum, line) => sum + line.chars, 0)
  const part = (line) => ({
    share: line.chars / budget,
    tone: line.chars / budget > LARGE_SHARE ? 'large' : '',
    title: line.text?.slice(0, TITLE_CHARS),
  })
  const parts = lines.map(part)
  if (frame > 0) parts.unshift({ share: frame / budget, tone: 'frame', title: t('The frame around the entries') })
  return bar(label, parts)
}

function textOf(line, { has_texts }) {
  if (line.text && line.part === 'conversations') return h('p.text.whole', line.text) // a record, which is no memory to open
  if (line.text) return opener(line)
  return h(
    'span.hint',
    has_texts ? t('This memory has since been deleted.') : t('Memory {id}', { id: line.id.slice(0, 8) }),
  )
}

function row(line, recall) {
  const share = line.chars / recall.budget
  const isLarge = !line.reason && share > LARGE_SHARE
  const [scope, project] = line.scope?.split(' ') ?? []
  const isScopeImplied = !line.reason && !['pinned', 'search'].includes(line.part)
  const details = meta(
    isLarge && badge(t('Large: {n}% of the budget', { n: Math.ceil(100 * share) }), 'warn'),
    line.reason ? badge(REASONS[line.reason]) : PARTS[line.part],
    line.successor && badge(t('Outdated')),
    scope && !isScopeImplied && scopeOf({ scope, project }),
    line.score && t('Score {score}', { score: line.score.toFixed(2) }),
    line.bytes && bytes(line.bytes),
  )
  return h(isLarge ? 'li.large' : 'li', h('.grow', textOf(line, recall), details))
}

/** What can be said of the memories that the turn never considered. */
function nearMisses(recall, omitted) {
  if (!recall.can_search) return t('The prompt was not kept, so no search for near misses is possible.')
  if (!recall.has_texts) return t('No search for near misses is possible until the memory server answers.')
  if (!recall.has_near_misses) return t('Looking for near misses…')
  return omitted.length ? undefined : t('No other memory came close.')
}

/** `summary(count)` heads it. `onUnfold` is called when the user asks what stayed out. */
export function explanation(recall, { key, summary, onUnfold }) {
  const { budget, lines, skipped } = recall
  const whyNoSearch = skipped && notice('', SKIPPED_TURNS[skipped].why)
  if (skipped && !lines.length) return whyNoSearch
  const chosen = lines.filter((line) => !line.reason)
  const omitted = lines.filter((line) => line.reason).sort((one, other) => other.score - one.score)
  const list = (selector, some) =>
    some.length > 0 &&
    h(
      selector,
      some.map((line) => row(line, recall)),
    )
  const left = t('{left} of {budget} characters left', { left: recall.left, budget })
  const remark = nearMisses(recall, omitted)
  const briefingUse = { used: recall.briefing_chars, budget: recall.briefing_budget }
  return [
    h('.figures', h('strong', `${summary(chosen.length)} · ${bytes(recall.bytes)}`), h('span.hint', left)),
    budgetBar(left, chosen, recall),
    omitted.some(({ reason }) => reason === 'briefing-full') &&
      h('p.hint', t('The briefing has a budget of its own: {used} of {budget} characters used.', briefingUse)),
    whyNoSearch,
    !recall.has_texts && notice('', t('The texts appear when the memory server answers.')),
    list('ul.list.entries', chosen),
    fold(key, t('What stayed out, and why'), [list('ul.list', omitted), remark && h('p.hint', remark)], onUnfold),
  ]
}
