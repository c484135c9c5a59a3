// Two memories that disagree, side by side, and the three ways to settle it.
import { get } from '../lib/api.js'
import { button, meta } from '../lib/controls.js'
import { dialog } from '../lib/dialog.js'
import { h } from '../lib/dom.js'
import { day, t } from '../lib/i18n.js'
import { scopeOf } from '../lib/words.js'
import { writeWithUndo } from './changes.js'

const CHOICES = { 'keep-old': t('Keep old'), 'keep-both': t('Keep both'), 'keep-new': t('Keep new') }
const MEANWHILE = {
  replacement: t('The new text is in use'),
  contradiction: t('The old text is in use'),
  outdated: t('The new text leads, and the old is marked as earlier'),
}

const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' })
const wordsOf = (text) => Array.from(segmenter.segment(text), ({ segment }) => segment)

/** `text`, with the stretch in which it differs from `other` marked. */
function marked(text, other) {
  const [ours, theirs] = [wordsOf(text), wordsOf(other)]
  const most = Math.min(ours.length, theirs.length)
  let start = 0
  let end = 0
  while (start < most && ours[start] === theirs[start]) start++
  while (start + end < most && ours.at(-1 - end) === theirs.at(-1 - end)) end++
  const stop = ours.length - end
  return [
    ours.slice(0, start).join(''),
    stop > start && h('mark', ours.slice(start, stop).join('')),
    ours.slice(stop).join(''),
  ]
}

/** `after` runs once it is settled. */
export function conflictRow(dispute, after = undefined) {
  const { id, text, old_id, old_text } = dispute
  const side = (label, ours, theirs) => h('.side', h('span.hint', label), h('p.text.whole', marked(ours, theirs)))
  const settle = (choice) =>
    writeWithUndo('review/resolve', { id, text, old_id, old_text, choice }, t('The conflict is settled.')).then(after)
  const choiceButton = ([choice, label]) => button(label, () => settle(choice), { key: `${choice} ${id} ${old_id}` })
  return h(
    'li.conflict',
    h('.sides', side(t('Old'), old_text, text), side(t('New'), text, old_text)),
    meta(MEANWHILE[dispute.conflict], scopeOf(dispute), dispute.updated_at && day(dispute.updated_at)),
    h('.actions.small.end.grow', Object.entries(CHOICES).map(choiceButton)),
  )
}

/** The conflicts of these memories, in a dialog that closes when none is left. */
export function openConflicts(ids) {
  const box = dialog(t('This contradicts another memory'))
  async function draw() {
    const disputes = await get('conflicts', { ids: ids.join(' ') })
    if (!disputes.length) return box.close()
    const rows = disputes.map((dispute) => conflictRow(dispute, draw))
    box.show(h('ul.list', rows), [button(t('Decide later'), box.close)])
  }
  return draw()
}
