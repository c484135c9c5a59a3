// The editor of one instruction or profile.
import { changed, post } from '../lib/api.js'
import { button, field, notice, toast } from '../lib/controls.js'
import { confirm, dialog } from '../lib/dialog.js'
import { h } from '../lib/dom.js'
import { t } from '../lib/i18n.js'
import { optionsOf, pickerField } from '../lib/picker.js'

export const PRIORITIES = [
  { value: 2, label: t('High') },
  { value: 1, label: t('Normal') },
  { value: 0, label: t('Low') },
]

export const titleOf = (item) => item.title ?? item.name

/** A title that was only made from the start of the text is not worth showing. */
export const ownTitle = (item) =>
  item.content.replace(/\s+/g, ' ').startsWith(titleOf(item).replace(/…$/, '').trim()) ? '' : titleOf(item)

export async function change(path, body) {
  const saved = await post(`instructions/${path}`, body).finally(() => changed(['instructions']))
  if (saved.notes?.length && saved.snapshot) toast(saved.notes.join(' '), { isFailure: true })
  return saved
}

/** The form's `elements`, and `read()` for the API's fields. */
function form(kind, item, sets) {
  const isEntry = kind === 'entries'
  const title = h('input', { value: titleOf(item) ?? '' })
  const content = h('textarea', { value: item.content ?? '', rows: 5, autofocus: true })
  const when = h('input', { value: item.when ?? '', placeholder: t('For example: writing commit messages') })
  const tags = h('input', { value: item.tags?.join(', ') ?? '', placeholder: t('Separated by commas') })
  const scenario = Object.assign(field(t('Scenario'), when), { hidden: item.mode !== 'auto' })
  const modes = optionsOf({ always: t('Always'), auto: t('In a scenario') })
  const mode = pickerField({
    label: t('Applies'),
    options: modes,
    value: item.mode ?? 'always',
    onPick: (chosen) => (scenario.hidden = chosen !== 'auto'),
  })
  const priority = pickerField({ label: t('Priority'), options: PRIORITIES, value: item.priority ?? 1 })
  const set = pickerField({
    label: t('Set'),
    options: sets.map(({ id, name }) => ({ value: id, label: name })),
    value: item.setId,
  })
  return {
    elements: [
      field(isEntry ? t('Instruction') : t('About you'), content),
      h('.actions', isEntry && [mode, priority], sets.length > 1 && set),
      isEntry && scenario,
      h('.pair', field(t('Title (optional)'), title), isEntry && field(t('Tags'), tags)),
    ],
    read: () => ({
      title: title.value,
      content: content.value,
      set_id: set.control.value,
      ...(isEntry && {
        mode: mode.control.value,
        when: when.value,
        priority: priority.control.value,
        tags: tags.value,
      }),
    }),
  }
}

/** `kind` is the snapshot's list, `entries` or `profiles`. An `item` without an id is new. */
export function openEditor(kind, item, sets) {
  const titles = {
    entries: [t('New instruction'), t('Edit instruction')],
    profiles: [t('New profile'), t('Edit profile')],
  }
  const box = dialog(titles[kind][item.id ? 1 : 0])
  const { elements, read } = form(kind, item, sets)
  const opened = read()

  async function save({ id = item.id, base = item.revision, insist = false } = {}) {
    // Only what the user touched, so that a hand-edited value which the form cannot hold is left alone.
    const touched = Object.fromEntries(Object.entries(read()).filter(([name, value]) => value !== opened[name]))
    try {
      await (id
        ? change('edit', { id, base, fields: touched, insist })
        : change('add', { kind, fields: read(), insist }))
      box.close()
    } catch (error) {
      if (error.code === 'secret') warnOfSecret(() => save({ id, base, insist: true }))
      else if (error.code === 'stale') warnOfConflict(error.snapshot)
      else throw error
    }
  }

  const warn = (title, text, ...choices) =>
    box.warn(notice('warn', h('.grow', h('strong', title), text, h('.actions.small', choices))))

  function warnOfSecret(insist) {
    warn(
      t('This looks like a secret'),
      h('p', t('It would be stored in plain text, and sent to the model on every turn.')),
      button(t('Save anyway'), insist, { kind: 'outline' }),
    )
  }

  function warnOfConflict(snapshot) {
    const theirs = snapshot[kind].find(({ id }) => id === item.id)
    if (!theirs)
      return warn(
        t('This was removed elsewhere, so nothing was saved.'),
        '',
        button(t('Save as new'), () => save({ id: null }), { kind: 'outline' }),
      )
    const takeTheirs = () => {
      box.close()
      openEditor(kind, theirs, snapshot.sets)
    }
    warn(
      t('This was changed elsewhere, so nothing was saved. It now says:'),
      h('p.text', theirs.content),
      button(t('Save mine over it'), () => save({ base: theirs.revision }), { kind: 'outline' }),
      button(t('Discard mine'), takeTheirs, { kind: 'outline' }),
    )
  }

  const remove = () =>
    confirm(
      t('Remove “{name}”?', { name: titleOf(item) }),
      t('This cannot be undone. To keep it without sending it, switch it off.'),
      t('Remove'),
      () => change('remove', { id: item.id, base: item.revision }).then(box.close),
    )
  box.show(elements, [
    item.id && button(t('Remove'), remove, { kind: 'danger.apart' }),
    box.cancel(),
    button(t('Save'), () => save(), { kind: 'primary' }),
  ])
}
