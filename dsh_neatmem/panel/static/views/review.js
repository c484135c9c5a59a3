// The review queue: conflicts with old and new side by side, then pending memories.
import { get } from '../lib/api.js'
import { button, empty, live, meta, toast } from '../lib/controls.js'
import { h } from '../lib/dom.js'
import { day, t } from '../lib/i18n.js'
import { scopeOf } from '../lib/words.js'
import { move, write } from './actions.js'
import { summary } from './list.js'

const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' })
const wordsOf = (text) => Array.from(segmenter.segment(text), ({ segment }) => segment)

/** `text`, with the stretch in which it differs from `other` marked. */
function marked(text, other) {
  const [ours, theirs] = [wordsOf(text), wordsOf(other)]
  const most = Math.min(ours.length, theirs.length)
  let [start, end] = [0, 0]
  while (start < most && ours[start] === theirs[start]) start++
  while (start + end < most && ours.at(-1 - end) === theirs.at(-1 - end)) end++
  const stop = ours.length - end
  return [
    ours.slice(0, start).join(''),
    stop > start && h('mark', ours.slice(start, stop).join('')),
    ours.slice(stop).join(''),
  ]
}

function conflict(dispute) {
  const { id, text, old_text } = dispute
  const side = (label, ours, theirs) => h('.side', h('span.hint', label), h('p.text.whole', marked(ours, theirs)))
  const choice = (value, label) =>
    button(
      label,
      () => write('review/resolve', { id, text, choice: value }).then(() => toast(t('The conflict is settled.'))),
      { key: `${value} ${id}` },
    )
  const cause = dispute.conflict === 'replacement' ? t('The new text is in use') : t('The old text is in use')
  return h(
    'li.conflict',
    h('.sides', side(t('Old'), old_text, text), side(t('New'), text, old_text)),
    meta(cause, scopeOf(dispute), dispute.updated_at && day(dispute.updated_at)),
    h(
      '.actions.small.end.grow',
      choice('keep-old', t('Keep old')),
      choice('keep-both', t('Keep both')),
      choice('keep-new', t('Keep new')),
    ),
  )
}

function pending(memory) {
  const decide = (action, label) => button(label, () => move(action, [memory.id]), { key: `${action} ${memory.id}` })
  return h('li', summary(memory), h('.actions.small', decide('reject', t('Reject')), decide('confirm', t('Accept'))))
}

function draw(queue) {
  if (!queue.conflicts.length && !queue.pending.length) {
    return empty(t('Nothing to review'), t('Unsure facts and changed memories wait here for your word.'))
  }
  return [
    queue.conflicts.length > 0 && [h('h2', t('Conflicts')), h('ul.list', queue.conflicts.map(conflict))],
    queue.pending.length > 0 && [
      h('h2', t('Pending')),
      h('p.hint', t('These are not recalled until you accept them. Rejecting archives and blacklists.')),
      h('ul.list', queue.pending.map(pending)),
    ],
    queue.more && h('p.hint', t('More appear as you settle these.')),
  ]
}

export const reviewQueue = () => live((signal) => get('review', {}, signal), draw)
