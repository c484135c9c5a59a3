// Standing instructions: the list, its sets, the switch and the budget.
import { get } from '../lib/api.js'
import { badge, bar, button, empty, live, meta, notice, setting, toggle } from '../lib/controls.js'
import { ask, confirm } from '../lib/dialog.js'
import { h, icon } from '../lib/dom.js'
import { clock, t } from '../lib/i18n.js'
import { picker } from '../lib/picker.js'
import { fileButtons } from './instruction-files.js'
import { PRIORITIES, change, openEditor, ownTitle, titleOf } from './instruction.js'

const HOUR = 3600
const MUTES = [
  { value: HOUR / 4, label: t('For 15 minutes') },
  { value: HOUR, label: t('For 1 hour') },
  { value: 8 * HOUR, label: t('For 8 hours') },
  { value: 24 * HOUR, label: t('For 1 day') },
  { value: 7 * 24 * HOUR, label: t('For 7 days') },
]

function row(kind, item, sets) {
  const [name, title] = [titleOf(item), ownTitle(item)]
  const edit = (fields) => change('edit', { id: item.id, base: item.revision, fields })
  const applies =
    item.mode === 'auto'
      ? item.when
        ? t('When: {scenario}', { scenario: item.when })
        : t('When relevant')
      : item.mode && t('Always')
  return h(
    `li.${item.enabled ? '' : 'off'}`,
    h(
      '.grow',
      button([title && h('strong', title), h('span.text', item.content)], () => openEditor(kind, item, sets), {
        kind: 'plain',
        key: item.id,
      }),
      meta(
        item.status === 'left-out' && badge(t('Left out: over the budget'), 'warn'),
        applies,
        t('{n} character|{n} characters', { n: item.chars }),
        item.tags?.map((tag) => badge(tag)),
      ),
    ),
    h(
      '.actions.small',
      kind === 'entries' &&
        picker({
          label: t('Priority: {name}', { name }),
          key: `priority ${item.id}`,
          options: PRIORITIES,
          value: item.priority,
          onPick: (priority) => edit({ priority }),
        }),
      toggle(t('Enabled: {name}', { name }), item.enabled, (enabled) => edit({ enabled }), `enabled ${item.id}`),
    ),
  )
}

function master({ enabled, mutedUntil }) {
  const hint = !enabled
    ? t('Switched off: none is sent.')
    : mutedUntil
      ? t('Muted until {time}.', { time: clock(mutedUntil / 1000) })
      : t('Sent on every turn. Only you can write them.')
  const mute = (seconds) => change('mute', { seconds })
  return setting(
    t('Standing instructions'),
    hint,
    enabled &&
      (mutedUntil
        ? button(t('Unmute'), () => mute(0), { key: 'mute' })
        : picker({ label: t('Mute'), text: t('Mute'), key: 'mute', options: MUTES, onPick: mute })),
    toggle(t('Send instructions'), enabled, (on) => change('switch', { on })),
  )
}

function budget({ used, budget: most, preview, leftOut, limits }) {
  const figures = t('{used} of {budget} characters used', { used, budget: most })
  const hint = t('From {least} to {most} characters.', { least: limits.minBudget, most: limits.maxBudget })
  const edit = () =>
    ask(t('Change the budget'), { label: t('Budget'), value: String(most), hint }, (characters) =>
      change('budget', { characters }),
    )
  return h(
    'section',
    h('.figures', h('span', figures), button(t('Change the budget'), edit, { kind: 'link' })),
    bar(figures, [{ share: used / most, tone: leftOut.length ? 'large' : '' }]),
    h(
      'details',
      { 'data-key': 'preview' },
      h('summary', { 'data-key': 'preview summary' }, t('Preview what the model gets')),
      preview ? h('pre', preview) : h('p.hint', t('Nothing is sent just now.')),
    ),
  )
}

export default function instructions() {
  let viewed // a set can be edited without being put to use

  function view(id) {
    viewed = id
    shown.redraw()
  }

  function sets({ sets: all, activeSetId, revision }, set) {
    const { id, name } = set
    const named = (title, value, save) =>
      button(title, () => ask(title, { label: t('Name'), value }, save), { kind: 'link' })
    const create = (source) => (typed) => change('sets/create', { name: typed, source }).then(({ ids }) => view(ids[0]))
    const remove = () =>
      confirm(
        t('Remove the set “{name}”?', { name }),
        t('All that it holds goes with it ({n}). This cannot be undone.', { n: set.entries + set.profiles }),
        t('Remove'),
        () => change('sets/delete', { id, base: revision }),
      )
    const options = all.map((each) => ({
      value: each.id,
      label: each.name,
      hint: each.id === activeSetId && t('In use'),
    }))
    return setting(
      id === activeSetId ? t('Set in use') : t('This set is not in use'),
      h(
        '.links',
        named(t('New set'), '', create()),
        named(t('Copy'), '', create(id)),
        named(t('Rename'), name, (typed) => change('sets/rename', { id, name: typed })),
        id !== activeSetId && button(t('Remove'), remove, { kind: 'link' }),
      ),
      id !== activeSetId && button(t('Use this set'), () => change('sets/use', { id })),
      picker({ label: t('Set'), options, value: id, onPick: view }),
    )
  }

  function draw(snapshot) {
    const set =
      snapshot.sets.find(({ id }) => id === viewed) ?? snapshot.sets.find(({ id }) => id === snapshot.activeSetId)
    const add = (kind) => () => openEditor(kind, { setId: set.id }, snapshot.sets)
    const list = (kind) => {
      const items = snapshot[kind].filter(({ setId }) => setId === set.id)
      return items.length
        ? h(
            `ul.list.${kind}`,
            items.map((item) => row(kind, item, snapshot.sets)),
          )
        : undefined
    }
    return [
      snapshot.warnings.map((warning) => notice('warn', warning)),
      master(snapshot),
      sets(snapshot, set),
      budget(snapshot),
      h(
        '.toolbar',
        h('h2.grow', t('Instructions')),
        fileButtons(),
        button([icon('plus'), t('Add an instruction')], add('entries'), { kind: 'primary', key: 'add' }),
      ),
      list('entries') ??
        empty(
          t('No instructions yet'),
          t('Add what the agent should always do, such as “Answer in short sentences”, or import an export.'),
        ),
      h(
        '.toolbar',
        h('h2.grow', t('About you')),
        button([icon('plus'), t('Add a profile')], add('profiles'), { key: 'add profile' }),
      ),
      list('profiles') ??
        h('p.hint', t('A profile tells the agent who you are, such as your role or what you already know.')),
    ]
  }

  const shown = live(() => get('instructions'), draw)
  return { element: shown.element, refresh: (topics) => topics.includes('instructions') && shown.refresh() }
}
