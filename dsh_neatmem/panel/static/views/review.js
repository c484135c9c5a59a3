// The review queue: conflicts, pending memories, and what later statements have outdated.
import { get } from '../lib/api.js'
import { button, empty, live } from '../lib/controls.js'
import { h } from '../lib/dom.js'
import { t } from '../lib/i18n.js'
import { move } from './changes.js'
import { conflictRow } from './conflict.js'
import { summary } from './list.js'

function pendingRow(memory) {
  const decide = (action, label) => button(label, () => move(action, [memory.id]), { key: `${action} ${memory.id}` })
  return h('li', summary(memory), h('.actions.small', decide('reject', t('Reject')), decide('confirm', t('Accept'))))
}

const section = (title, hint, rows) => rows.length > 0 && [h('h2', title), h('p.hint', hint), h('ul.list', rows)]

function draw({ conflicts, pending, outdated, more }) {
  const rowsOf = (disputes) => disputes.map((dispute) => conflictRow(dispute))
  const isSettled = !conflicts.length && !pending.length
  return [
    isSettled && empty(t('Nothing to review'), t('Unsure facts and changed memories wait here for your word.')),
    section(t('Conflicts'), t('The side that you do not keep goes to the archive.'), rowsOf(conflicts)),
    section(
      t('Pending'),
      t('These are not recalled until you accept them. Rejecting archives and blacklists.'),
      pending.map(pendingRow),
    ),
    section(
      t('Outdated by a later statement'),
      t('These need nothing from you, unless the earlier one still holds.'),
      rowsOf(outdated),
    ),
    more && h('p.hint', t('More appear as you settle these.')),
  ]
}

export const reviewQueue = () => live((signal) => get('review', {}, signal), draw)
