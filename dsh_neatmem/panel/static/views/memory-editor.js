// The dialogs in which a memory is typed: a new one, or a new text for an old one.
import { button, field, notice, toast } from '../lib/controls.js'
import { dialog } from '../lib/dialog.js'
import { h } from '../lib/dom.js'
import { t, translated } from '../lib/i18n.js'
import { pickerField } from '../lib/picker.js'
import { write } from './changes.js'
import { KIND_OPTIONS, USER_WIDE, hasScopes, targetOptions } from './options.js'

/** Say that it is `done`. If part of the text was not stored, the word on that waits to be read. */
function report(done, { left_out }) {
  toast(`${done} ${translated(left_out)}`.trim(), { stays: Boolean(left_out) })
}

/** `was` is the text that the user started from. */
export function editMemory({ id, was, typed = was }) {
  const box = dialog(t('Edit memory'))
  const text = h('textarea', { value: typed, rows: 6, autofocus: true })
  let seen = was
  box.keepDraft('memory', { isChanged: () => text.value !== was, read: () => ({ id, was, typed: text.value }) })

  async function save() {
    const answer = await write('memories/edit', { id, text: text.value, was: seen })
    if (answer.saved) {
      box.close()
      return report(t('Saved.'), answer)
    }
    seen = answer.text
    const title = h('strong', t('This was changed elsewhere. Save again to replace it. It now says:'))
    box.warn(notice('warn', h('.grow', title, h('p.text', seen))))
  }

  box.show(field(t('Text'), text, t('The old text stays in the history.')), [
    box.cancel(),
    button(t('Save'), save, { kind: 'primary' }),
  ])
}

/** `place` is one of `targetOptions`. With no `kind`, the text is judged as if it had been said in a chat. */
export function addMemory({ typed = '', place = USER_WIDE, kind = '' } = {}) {
  const box = dialog(t('Add a memory'))
  const text = h('textarea', { value: typed, rows: 4, autofocus: true })
  let chosen = place
  function choose(_, option) {
    chosen = option
  }
  const scopes = pickerField({
    label: t('Scope'),
    options: targetOptions,
    value: place.value,
    text: place.label,
    onPick: choose,
  })
  const kinds = pickerField({
    label: t('Kind'),
    options: [{ value: '', label: t('By its wording') }, ...KIND_OPTIONS],
    value: kind,
  })
  box.keepDraft('new memory', {
    isChanged: () => text.value.trim() !== '',
    read: () => ({ typed: text.value, place: chosen, kind: kinds.control.value }),
  })

  async function save() {
    const target = hasScopes() ? chosen.target : null
    const memory = await write('memories/remember', { text: text.value, target, kind: kinds.control.value || null })
    box.close()
    if (memory.state !== 'active')
      return toast(`${translated(memory.note)} ${t('It waits for your review.')}`, { stays: true })
    const done = memory.is_new ? t('Remembered.') : t('That was already remembered.')
    report(done, memory)
  }

  box.show(
    [field(t('Text'), text), h('.actions', kinds, hasScopes() && scopes)],
    [box.cancel(), button(t('Save'), save, { kind: 'primary' })],
  )
}
