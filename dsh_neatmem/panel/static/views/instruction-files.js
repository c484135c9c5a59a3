// Import and export of standing instructions.
import { get } from '../lib/api.js'
import { attempt, badge, button } from '../lib/controls.js'
import { dialog } from '../lib/dialog.js'
import { h } from '../lib/dom.js'
import { t } from '../lib/i18n.js'
import { change } from './instruction.js'

const FILE_MAX_BYTES = 11e6 // as base64 it fits a request
const SKIPPED = {
  duplicate: t('Already saved'),
  changed: t('Differs from yours'),
  secret: t('Looks like a secret'),
  limit: t('Over a limit'),
  empty: t('Empty'),
}

/** As bytes, so that the server reads an upload just as it reads a file. */
const base64 = (file) =>
  new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), {
      onload: () => resolve(reader.result.split(',')[1] ?? ''),
      onerror: () => reject(reader.error),
    })
    reader.readAsDataURL(file)
  })

async function importFile(request) {
  const { added, replaced, skipped, notes } = await change('import', request)
  const box = dialog(t('Import'))
  const again = (code, label, consent) =>
    skipped.some((each) => each.code === code) &&
    button(label, () => importFile({ ...request, ...consent }).then(box.close))
  const row = ({ title, code, reason }) =>
    h('li', h('.grow', h('p.text', title), code === 'limit' && h('p.hint', reason)), badge(SKIPPED[code]))
  box.show(
    [
      h(
        'p',
        t('{added} added, {replaced} replaced, {skipped} skipped.', {
          added: added.length,
          replaced: replaced.length,
          skipped: skipped.length,
        }),
      ),
      notes.map((note) => h('p.hint', note)),
      skipped.length > 0 && h('ul.list', skipped.map(row)),
    ],
    [
      again('changed', t('Replace mine'), { replace: true }),
      again('secret', t('Import secrets too'), { insist: true }),
      button(t('Done'), box.close, { kind: 'primary' }),
    ],
  )
}

async function exportFile() {
  const { name, text } = await get('instructions/export')
  const href = URL.createObjectURL(new Blob([text], { type: 'application/json' }))
  h('a', { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}

// Outside the view, which may be drawn anew while the user is choosing.
const chooser = document.body.appendChild(
  h('input', { type: 'file', accept: '.json,.bak,application/json', hidden: true }),
)
chooser.onchange = () =>
  attempt(chooser, async () => {
    const [file] = chooser.files
    chooser.value = '' // so that the same file can be chosen again
    if (file.size > FILE_MAX_BYTES)
      throw Object.assign(new Error(t('That file is too large to be an export of instructions.')), { code: 'input' })
    await importFile({ name: file.name, data: await base64(file) })
  })

export const fileButtons = () => [button(t('Import'), () => chooser.click()), button(t('Export'), exportFile)]
