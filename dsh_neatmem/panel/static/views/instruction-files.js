// Import and export of standing instructions.
import { failed, get } from '../lib/api.js'
import { attempt, badge, button } from '../lib/controls.js'
import { dialog } from '../lib/dialog.js'
import { h } from '../lib/dom.js'
import { t, translated } from '../lib/i18n.js'
import { compare, fieldsOf } from './instruction-versions.js'
import { change, differences } from './instruction.js'

const FILE_MAX_BYTES = 11e6 // as base64 it fits a request
const SKIPPED = {
  duplicate: t('Already saved'),
  changed: t('Differs from yours'),
  secret: t('Looks like a secret'),
  limit: t('Over a limit'),
  empty: t('Empty'),
}

/** As bytes, so that the server reads an upload just as it reads a file. */
function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(reader.result.split(',')[1] ?? '')
    reader.onerror = () => reject(reader.error)
    reader.readAsDataURL(file)
  })
}

const versionOf = (item) => ({ ...fieldsOf('mode' in item ? 'entries' : 'profiles', item), enabled: item.enabled })

/** Import what needs no decision, and then ask about the rest one by one. */
async function importFile(request) {
  const first = await change('import', request)
  const box = dialog(t('Import'))
  const added = new Set(first.added)
  const replaced = new Map() // each skipped item that has since replaced mine, by id
  let { skipped } = first

  async function again(consent) {
    const report = await change('import', { ...request, ...consent })
    for (const id of report.added) added.add(id)
    for (const id of report.replaced)
      replaced.set(
        id,
        skipped.find(({ mine }) => mine?.id === id),
      )
    skipped = report.skipped.filter(({ mine }) => !added.has(mine?.id) && !replaced.has(mine?.id))
    draw()
  }

  async function undo({ mine, theirs }) {
    const fields = differences(versionOf(mine), versionOf(theirs))
    await change('edit', { id: mine.id, base: theirs.revision, fields, insist: true })
    replaced.delete(mine.id)
    await again()
  }

  function insist() {
    request.insist = true
    return again()
  }

  const versions = ({ mine, theirs }, action) => [
    compare(versionOf(mine), versionOf(theirs)),
    h('.actions.small.end', action),
  ]
  const row = (title, label, details) => h('li', h('.grow', h('.figures', h('p.text', title), badge(label)), details))

  function skippedRow(item) {
    const { title, code, reason, mine, theirs } = item
    const replace = () => again({ replace: { [mine.id]: mine.revision } })
    return row(title, SKIPPED[code], [
      code === 'limit' && h('p.hint', translated(reason)),
      code === 'changed' && !theirs && h('p.hint', SKIPPED.secret),
      theirs && versions(item, button(t('Replace mine'), replace, { key: `replace ${mine.id}` })),
    ])
  }

  function replacedRow(item) {
    const takeBack = button(t('Undo'), () => undo(item), { key: `undo ${item.mine.id}` })
    return row(item.title, t('Replaced'), versions(item, takeBack))
  }

  function draw() {
    const figures = { added: added.size, replaced: replaced.size, skipped: skipped.length }
    const holdsSecret = ({ code, theirs }) => code === 'secret' || (code === 'changed' && !theirs)
    const undecidedFirst = skipped.toSorted((one, other) => Number(!one.theirs) - Number(!other.theirs))
    box.show(
      [
        h('p', t('{added} added, {replaced} replaced, {skipped} skipped.', figures)),
        first.notes.map((note) => h('p.hint', translated(note))),
        h('ul.list', [...replaced.values()].map(replacedRow), undecidedFirst.map(skippedRow)),
      ],
      [
        skipped.some(holdsSecret) && button(t('Import secrets too'), insist),
        button(t('Done'), box.close, { kind: 'primary' }),
      ],
    )
  }

  draw()
}

async function exportFile() {
  const { name, text } = await get('instructions/export')
  const href = URL.createObjectURL(new Blob([text], { type: 'application/json' }))
  h('a', { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}

// Outside the view, which may be drawn anew while the user is choosing.
const chooser = h('input', { type: 'file', accept: '.json,.bak,application/json', hidden: true })
document.body.append(chooser)

/** A file that has no sets goes `into` that one. */
function chooseFile(into) {
  async function read() {
    const [file] = chooser.files
    chooser.value = '' // so that the same file can be chosen again
    if (file.size > FILE_MAX_BYTES) throw failed('input', t('That file is too large to be an export of instructions.'))
    await importFile({ name: file.name, data: await base64(file), into })
  }
  chooser.onchange = () => attempt(chooser, read)
  chooser.click()
}

export const fileButtons = (shownSet) => [
  button(t('Import'), () => chooseFile(shownSet)),
  button(t('Export'), exportFile),
]
