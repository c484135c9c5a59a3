// One memory in a dialog: its text, source and history. Also the dialog for a new one.
import { get } from '../lib/api.js'
import { button, field, notice, toast } from '../lib/controls.js'
import { dialog } from '../lib/dialog.js'
import { h } from '../lib/dom.js'
import { moment, number, t } from '../lib/i18n.js'
import { pickerField } from '../lib/picker.js'
import { EVENTS, SCOPES, STATES, nameOf, scopeOf, sourceOf } from '../lib/words.js'
import { actionsFor, hasScopes, targetOptions, write } from './actions.js'

const masking = (stored, typed) =>
  stored.split('[secret]').length > typed.split('[secret]').length ? ` ${t('A secret in it was masked.')}` : ''

function facts(memory) {
  const rows = [
    [t('State'), STATES[memory.state] + (memory.pinned ? ` · ${t('Pinned')}` : '')],
    [t('Scope'), scopeOf(memory)],
    [t('Source'), sourceOf(memory)],
    [t('Conversation'), memory.session],
    [t('Times recalled'), number(memory.recalled)],
    [t('Note'), memory.note],
    [t('Id'), memory.id],
  ]
  return h(
    'dl',
    rows.map(([name, value]) => value && [h('dt', name), h('dd', value)]),
  )
}

function history({ history: changes }) {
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

  function view() {
    const editButton = memory.state !== 'trashed' && button(t('Edit'), edit)
    box.show(
      [h('p.text.whole', memory.text), facts(memory), history(memory)],
      [editButton, actionsFor([memory], box.close)],
    )
  }

  function edit() {
    const text = h('textarea', { value: memory.text, rows: 6, autofocus: true })
    let was = memory.text
    const save = async () => {
      const answer = await write('memories/edit', { id: memory.id, text: text.value, was })
      if (answer.saved) {
        box.close()
        return toast(t('Saved.') + masking(answer.text, text.value))
      }
      was = answer.text
      box.warn(
        notice(
          'warn',
          h(
            '.grow',
            h('strong', t('This was changed elsewhere. Save again to replace it. It now says:')),
            h('p.text', was),
          ),
        ),
      )
    }
    box.show(field(t('Text'), text, t('The old text stays in the history.')), [
      box.cancel(),
      button(t('Save'), save, { kind: 'primary' }),
    ])
  }

  view()
}

export function addMemory() {
  const box = dialog(t('Add a memory'))
  const text = h('textarea', { rows: 4, autofocus: true })
  let target = { scope: 'user' }
  const scope = pickerField({
    label: t('Scope'),
    options: targetOptions,
    value: 'user',
    text: SCOPES.user,
    onPick: (_, option) => (target = option.target),
  })
  const save = async () => {
    const memory = await write('memories/remember', { text: text.value, target: hasScopes() ? target : null })
    box.close()
    if (memory.state !== 'active') return toast(`${memory.note} ${t('It waits for your review.')}`, { isFailure: true })
    toast((memory.is_new ? t('Remembered.') : t('That was already remembered.')) + masking(memory.text, text.value))
  }
  box.show([field(t('Text'), text), hasScopes() && scope], [box.cancel(), button(t('Save'), save, { kind: 'primary' })])
}
