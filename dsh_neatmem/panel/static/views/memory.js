// One memory in a dialog: its text, who said it and where, and its history.
import { get } from '../lib/api.js'
import { button } from '../lib/controls.js'
import { dialog } from '../lib/dialog.js'
import { h } from '../lib/dom.js'
import { moment, number, t, translated } from '../lib/i18n.js'
import { EVENTS, KINDS, STATES, nameOf, scopeOf, sourceOf, speakerOf, titleOfConversation } from '../lib/words.js'
import { actionsFor } from './actions.js'
import { editMemory } from './memory-editor.js'

function facts(memory) {
  const { state, pinned, conversation, repeats, expires_at, note } = memory
  const rows = [
    [t('Kind'), KINDS[memory.kind]],
    [t('State'), pinned ? `${STATES[state]} · ${t('Pinned')}` : STATES[state]],
    [t('Scope'), scopeOf(memory)],
    [t('Speaker'), speakerOf(memory)],
    [t('Source'), sourceOf(memory)],
    [t('Conversation'), conversation ? titleOfConversation(conversation) : memory.session],
    [t('Outdated by'), memory.successor],
    [t('Holds until'), expires_at && moment(expires_at)],
    [t('Times said again'), repeats > 0 && number(repeats)],
    [t('Times recalled'), number(memory.recalled)],
    [t('Note'), note && translated(note)],
    [t('Id'), memory.id],
  ]
  return h(
    'dl',
    rows.map(([name, value]) => value && [h('dt', name), h('dd', value)]),
  )
}

function exchange(messages) {
  const said = ({ role, text }) => h('li', h('span.hint', speakerOf({ speaker: role })), h('p.text', text))
  return messages.length > 0 && [h('h3', t('Where it was said')), h('ol.history.exchange', messages.map(said))]
}

function history(changes) {
  const wasEdited = changes.some(({ event }) => event === 'UPDATE') // else the one text stands above
  const step = ({ at, event, new: text }) =>
    h(
      'li',
      h('span.hint', [nameOf(EVENTS, event), at && moment(at)].filter(Boolean).join(' · ')),
      wasEdited && text && h('p.text', text),
    )
  return (
    changes.length > 0 && [h('h3', t('History')), h('ol.history', { reversed: true }, changes.toReversed().map(step))]
  )
}

export async function openMemory(id) {
  const memory = await get('memory', { id })
  const box = dialog(t('Memory'))
  function edit() {
    box.close()
    editMemory({ id: memory.id, was: memory.text })
  }
  box.show(
    [h('p.text.whole', memory.text), facts(memory), exchange(memory.exchange), history(memory.history)],
    h('.actions.small.end', memory.state !== 'trashed' && button(t('Edit'), edit), actionsFor([memory], box.close)),
  )
}
