// Standing instructions: the list, its sets, the switch and the budget.
import { get } from '../lib/api.js'
import { badge, bar, button, empty, fold, link, live, meta, notice, setting, toggle } from '../lib/controls.js'
import { confirm } from '../lib/dialog.js'
import { h, icon } from '../lib/dom.js'
import { clock, t, translated } from '../lib/i18n.js'
import { picker } from '../lib/picker.js'
import { fileButtons } from './instruction-files.js'
import { PRIORITIES, appliesText, titleOf } from './instruction-versions.js'
import { askForLine, change, openEditor } from './instruction.js'

const HOUR = 3600
const MUTES = [
  { value: HOUR / 4, label: t('For 15 minutes') },
  { value: HOUR, label: t('For 1 hour') },
  { value: 8 * HOUR, label: t('For 8 hours') },
  { value: 24 * HOUR, label: t('For 1 day') },
  { value: 7 * 24 * HOUR, label: t('For 7 days') },
]

function row(kind, item, snapshot) {
  const name = titleOf(item)
  const isEntry = kind === 'entries'
  const edit = (fields) => change('edit', { id: item.id, base: item.revision, fields })
  const words = [item.ownTitle && h('strong', item.ownTitle), h('span.text', item.content)]
  const details = meta(
    item.status === 'left-out' && badge(t('Left out: over the budget'), 'warn'),
    isEntry && appliesText(item),
    t('{n} character|{n} characters', { n: item.chars }),
    item.tags?.map((tag) => badge(tag)),
  )
  const priority = {
    label: t('Priority: {name}', { name }),
    key: `priority ${item.id}`,
    options: PRIORITIES,
    value: item.priority,
    onPick: (chosen) => edit({ priority: chosen }),
  }
  return h(
    item.enabled ? 'li' : 'li.off',
    h(
      '.grow',
      button(words, () => openEditor({ kind, item, snapshot }), { kind: 'plain', key: item.id }),
      details,
    ),
    h(
      '.actions.small',
      isEntry && picker(priority),
      toggle(t('Enabled: {name}', { name }), item.enabled, (enabled) => edit({ enabled }), `enabled ${item.id}`),
    ),
  )
}

function master({ enabled, mutedUntil }) {
  const title = t('Standing instructions')
  const onOff = toggle(t('Send instructions'), enabled, (on) => change('switch', { on }))
  const mute = (seconds) => change('mute', { seconds })
  if (!enabled) return setting(title, t('Switched off: none is sent.'), onOff)
  if (mutedUntil) {
    const unmute = button(t('Unmute'), () => mute(0), { key: 'mute' })
    return setting(title, t('Muted until {time}.', { time: clock(mutedUntil / 1000) }), unmute, onOff)
  }
  const mutes = picker({ label: t('Mute'), text: t('Mute'), key: 'mute', options: MUTES, onPick: mute })
  return setting(title, t('Sent on every turn. Only you can write them.'), mutes, onOff)
}

function budget({ used, budget: most, preview, leftOut, limits }) {
  const figures = t('{used} of {budget} characters used', { used, budget: most })
  const question = {
    title: t('Change the budget'),
    label: t('Budget'),
    hint: t('From {least} to {most} characters.', { least: limits.minBudget, most: limits.maxBudget }),
    value: String(most),
    path: 'budget',
    name: 'characters',
  }
  const nothing = t('Nothing is sent just now. A conversation that had instructions is told that they no longer apply.')
  return h(
    'section',
    h(
      '.figures',
      h('span', figures),
      link(question.title, () => askForLine(question)),
    ),
    bar(figures, [{ share: used / most, tone: leftOut.length ? 'large' : '' }]),
    fold('preview', t('Preview what the model gets'), preview ? h('pre', preview) : h('p.hint', nothing)),
  )
}

function confirmSetRemoval({ id, name, entries, profiles, revision }) {
  const warning = t('All that it holds goes with it ({n}). This cannot be undone.', { n: entries + profiles })
  async function remove() {
    try {
      await change('sets/delete', { id, base: revision })
    } catch (error) {
      if (error.code !== 'stale') throw error
      // What it holds has changed, so the question is asked anew.
      confirmSetRemoval(error.snapshot.sets.find((each) => each.id === id))
    }
  }
  return confirm(t('Remove the set “{name}”?', { name }), warning, t('Remove'), remove)
}

/** The picker of sets, and what can be done to the `shown` one. `view(id)` shows another. */
function sets({ sets: all, activeSetId }, shown, view) {
  const { id, name } = shown
  const isInUse = id === activeSetId
  const naming = (title, question) =>
    link(title, () =>
      askForLine({ title, label: t('Name'), name: 'name', ...question }, ({ ids }) => view(ids[0] ?? id)),
    )
  const option = (each) => ({ value: each.id, label: each.name, hint: each.id === activeSetId && t('In use') })
  return setting(
    isInUse ? t('Set in use') : t('This set is not in use'),
    h(
      '.links',
      naming(t('New set'), { path: 'sets/create' }),
      naming(t('Copy'), { path: 'sets/create', body: { source: id } }),
      naming(t('Rename'), { path: 'sets/rename', body: { id }, value: name }),
      !isInUse && link(t('Remove'), () => confirmSetRemoval(shown)),
    ),
    !isInUse && button(t('Use this set'), () => change('sets/use', { id })),
    picker({ label: t('Set'), options: all.map(option), value: id, onPick: view }),
  )
}

export default function instructions() {
  let viewed // a set can be edited without being put to use

  function view(id) {
    viewed = id
    shown.redraw()
  }

  function draw(snapshot) {
    const setOf = (wanted) => snapshot.sets.find(({ id }) => id === wanted)
    const set = setOf(viewed) ?? setOf(snapshot.activeSetId)
    const add = (kind) => () => openEditor({ kind, item: { setId: set.id }, snapshot })
    const list = (kind, whenEmpty) => {
      const items = snapshot[kind].filter(({ setId }) => setId === set.id)
      return items.length
        ? h(
            `ul.list.${kind}`,
            items.map((item) => row(kind, item, snapshot)),
          )
        : whenEmpty
    }
    const addEntry = button([icon('plus'), t('Add an instruction')], add('entries'), { kind: 'primary', key: 'add' })
    const addProfile = button([icon('plus'), t('Add a profile')], add('profiles'), { key: 'add profile' })
    const advice = t('Add what the agent should always do, such as “Answer in short sentences”, or import an export.')
    return [
      snapshot.warnings.map((warning) => notice('warn', translated(warning))),
      master(snapshot),
      sets(snapshot, set, view),
      budget(snapshot),
      h('.toolbar', h('h2', t('Instructions')), h('.actions', fileButtons(set.id), addEntry)),
      list('entries', empty(t('No instructions yet'), advice)),
      h('.toolbar', h('h2', t('About you')), addProfile),
      list(
        'profiles',
        h('p.hint', t('A profile tells the agent who you are, such as your role or what you already know.')),
      ),
    ]
  }

  const shown = live(() => get('instructions'), draw)
  return { element: shown.element, refresh: (topics) => topics.includes('instructions') && shown.refresh() }
}
