// The editor of one instruction or profile.
import { changed, post } from '../lib/api.js'
import { button, field, notice, toast } from '../lib/controls.js'
import { confirm, dialog } from '../lib/dialog.js'
import { h } from '../lib/dom.js'
import { t, translated } from '../lib/i18n.js'
import { optionsOf, pickerField } from '../lib/picker.js'
import { PRIORITIES, chooseBetween, fieldsOf, successorOf, titleOf } from './instruction-versions.js'

export async function change(path, body) {
  const saved = await post(`instructions/${path}`, body).finally(() => changed(['instructions']))
  if (saved.snapshot && saved.notes.length) toast(saved.notes.map(translated).join(' '), { stays: true })
  return saved
}

/** The form's `elements`, and `read()` for what they show, as `fieldsOf` names it. */
function form(kind, fields, sets) {
  const isEntry = kind === 'entries'
  const title = h('input', { value: fields.title })
  const content = h('textarea', { value: fields.content, rows: 5, autofocus: true })
  const when = h('input', { value: fields.when ?? '', placeholder: t('For example: writing commit messages') })
  const tags = h('input', { value: fields.tags ?? '', placeholder: t('Separated by commas') })
  const scenario = field(t('Scenario'), when, t('Left empty, it applies when the model finds it relevant.'))
  const showScenario = (mode) => {
    scenario.hidden = mode !== 'auto'
  }
  const modes = optionsOf({ always: t('Always'), auto: t('In a scenario') })
  const mode = pickerField({ label: t('Applies'), options: modes, value: fields.mode, onPick: showScenario })
  const priority = pickerField({ label: t('Priority'), options: PRIORITIES, value: fields.priority })
  const setOptions = sets.map(({ id, name }) => ({ value: id, label: name }))
  const set = pickerField({ label: t('Set'), options: setOptions, value: fields.set_id })
  showScenario(fields.mode)

  function read() {
    const common = { title: title.value, content: content.value, set_id: set.control.value }
    if (!isEntry) return common
    return { ...common, mode: mode.control.value, when: when.value, priority: priority.control.value, tags: tags.value }
  }

  const elements = [
    field(isEntry ? t('Instruction') : t('About you'), content),
    h('.actions', isEntry && [mode, priority], sets.length > 1 && set),
    isEntry && scenario,
    h('.pair', field(t('Title (optional)'), title), isEntry && field(t('Tags'), tags)),
  ]
  return { elements, read }
}

/** Only what differs, so that a hand-edited value which the form cannot hold is left alone. */
export function differences(fields, from) {
  const differing = Object.fromEntries(Object.entries(fields).filter(([name, value]) => value !== from[name]))
  // A scenario alone would decide by itself whether it applies.
  if ('when' in differing) differing.mode = fields.mode
  return differing
}

function heading(kind, item) {
  if (kind === 'entries') return item.id ? t('Edit instruction') : t('New instruction')
  return item.id ? t('Edit profile') : t('New profile')
}

/**
 * `kind` is the snapshot's list, `entries` or `profiles`. An `item` without an id is new.
 * `typed` is what the form held when the page last went away.
 */
export function openEditor({ kind, item, snapshot, typed }) {
  const box = dialog(heading(kind, item))
  const opened = fieldsOf(kind, item)
  const { elements, read } = form(kind, typed ?? opened, snapshot.sets)
  // All that `successorOf` needs of the list: a draft should not hold every instruction.
  const seen = { sets: snapshot.sets, [kind]: snapshot[kind].map(({ id, position }) => ({ id, position })) }
  box.keepDraft('instruction', {
    isChanged: () => Object.keys(differences(read(), opened)).length > 0,
    read: () => ({ kind, item, snapshot: seen, typed: read() }),
  })

  const warn = (title, content, ...choices) =>
    box.warn(notice('warn', h('.grow', h('strong', title), content, h('.actions.small', choices))))
  const choice = (label, action) => button(label, action, { kind: 'outline' })

  /** Write `fields()` over `target`, or as a new item if there is none. */
  async function save(target, fields, insist = false) {
    try {
      if (target?.id) {
        const edit = { id: target.id, base: target.revision, fields: differences(fields(), fieldsOf(kind, target)) }
        await change('edit', { ...edit, insist })
      } else await change('add', { kind, fields: fields(), insist })
      box.close()
    } catch (error) {
      if (error.code === 'secret') warnOfSecret(() => save(target, fields, true))
      else if (error.code === 'stale') warnOfConflict(error.snapshot)
      else throw error
    }
  }

  function warnOfSecret(insist) {
    const risk = h('p', t('It would be stored in plain text, and sent to the model on every turn.'))
    warn(t('This looks like a secret'), risk, choice(t('Save anyway'), insist))
  }

  function warnOfConflict(current) {
    const theirs = successorOf(item, seen[kind], current[kind])
    const saveAsNew = choice(t('Save as new'), () => save(undefined, read))
    if (!theirs) return warn(t('This was removed elsewhere, so nothing was saved.'), '', saveAsNew)
    const versions = chooseBetween({ opened, mine: read, theirs: fieldsOf(kind, theirs), sets: current.sets })
    warn(
      t('This was changed elsewhere, so nothing was saved. Choose what to keep.'),
      versions.element,
      choice(t('Save what is chosen'), () => save(theirs, versions.chosen)),
      theirs.id !== item.id && saveAsNew,
    )
  }

  function confirmRemoval(target, warning) {
    const title = t('Remove “{name}”?', { name: titleOf(target) })
    return confirm(title, warning, t('Remove'), () => remove(target))
  }

  async function remove(target) {
    try {
      await change('remove', { id: target.id, base: target.revision })
    } catch (error) {
      if (error.code !== 'stale') throw error
      const theirs = successorOf(item, seen[kind], error.snapshot[kind])
      // Only a text that the user has not seen is a reason to ask again.
      if (theirs?.content === target.content) return remove(theirs)
      if (theirs) {
        confirmRemoval(theirs, t('It was changed elsewhere, and now says: {text}', { text: theirs.content }))
        return
      }
    }
    box.close()
  }

  const warning = t('This cannot be undone. To keep it without sending it, switch it off.')
  box.show(elements, [
    item.id && button(t('Remove'), () => confirmRemoval(item, warning), { kind: 'danger.apart' }),
    box.cancel(),
    button(t('Save'), () => save(item, read), { kind: 'primary' }),
  ])
}

/** Asks for one line, and sends it to `path` as the field `name` of `body`. Stays open if it is refused. */
export function askForLine(question, after = undefined) {
  const { title, label, hint, value = '', typed = value, path, name, body } = question
  const box = dialog(title)
  const input = h('input', { value: typed, autofocus: true })
  box.keepDraft('line', { isChanged: () => input.value !== value, read: () => ({ ...question, typed: input.value }) })
  async function save() {
    const saved = await change(path, { ...body, [name]: input.value })
    box.close()
    after?.(saved)
  }
  box.show(field(label, input, hint), [box.cancel(), button(t('Save'), save, { kind: 'primary' })])
  input.select()
}
