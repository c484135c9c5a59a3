// Forgetting a conversation or a project: all that would go is shown first.
import { get } from '../lib/api.js'
import { button } from '../lib/controls.js'
import { dialog } from '../lib/dialog.js'
import { h } from '../lib/dom.js'
import { t } from '../lib/i18n.js'
import { writeWithUndo } from './changes.js'

/** `what` is the API's `{session}`, `{owners}` or `{run}` of `learn`, and `name` is what the user knows it as. */
export async function offerToForget(what, name) {
  let found = await get('forget', what)
  const box = dialog(t('Forget “{name}”?', { name }))

  async function forget() {
    const ids = found.map(({ id }) => id)
    const done = t('Forgotten. {n} memory is in the trash.|Forgotten. {n} memories are in the trash.', {
      n: ids.length,
    })
    try {
      await writeWithUndo('forget', { ...what, ids }, done)
    } catch (error) {
      found = await get('forget', what) // it may have grown, which the user must see
      draw()
      throw error
    }
    box.close()
  }

  function draw() {
    const count = t(
      '{n} memory goes to the trash, where it can be restored.|{n} memories go to the trash, where they can be restored.',
      { n: found.length },
    )
    const rows = found.map(({ text }) => h('li', h('p.text', text)))
    box.show(
      [
        h('p', found.length ? count : t('It has left no memories.')),
        rows.length > 0 && h('ul.list.found', { tabIndex: 0, 'aria-label': t('Memories') }, rows),
        h('p.hint', t('The records of what was asked and done are deleted for good.')),
      ],
      [Object.assign(box.cancel(), { autofocus: true }), button(t('Forget'), forget, { kind: 'danger' })],
    )
  }

  draw()
}
