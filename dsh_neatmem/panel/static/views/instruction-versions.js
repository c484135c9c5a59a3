// Two versions of one instruction, field by field: after a change elsewhere, and in an import.
import { h, newId } from '../lib/dom.js'
import { t } from '../lib/i18n.js'

export const PRIORITIES = [
  { value: 2, label: t('High') },
  { value: 1, label: t('Normal') },
  { value: 0, label: t('Low') },
]

export const titleOf = (item) => item.title ?? item.name

/** An item as the form shows it and the API takes it. A title that was made from the text is none. */
export function fieldsOf(kind, item) {
  const { ownTitle = '', content = '', setId, mode = 'always', when = '', priority = 1, tags = [] } = item
  const common = { title: ownTitle, content, set_id: setId }
  return kind === 'entries' ? { ...common, mode, when, priority, tags: tags.join(', ') } : common
}

export function appliesText({ mode, when }) {
  if (mode !== 'auto') return t('Always')
  return when ? t('When: {scenario}', { scenario: when }) : t('When relevant')
}

/** What the user thinks of as one thing, with the fields that hold it and its wording. */
const aspects = (sets) => [
  { label: t('Text'), names: ['content'], show: ({ content }) => content },
  { label: t('Applies'), names: ['mode', 'when'], show: appliesText },
  { label: t('Title'), names: ['title'], show: ({ title }) => title },
  {
    label: t('Priority'),
    names: ['priority'],
    show: ({ priority }) => PRIORITIES.find(({ value }) => value === priority).label,
  },
  { label: t('Tags'), names: ['tags'], show: ({ tags }) => tags },
  { label: t('Set'), names: ['set_id'], show: ({ set_id }) => sets.find(({ id }) => id === set_id)?.name },
  { label: t('Switched on'), names: ['enabled'], show: ({ enabled }) => (enabled ? t('Yes') : t('No')) },
]
const differ = ({ names }, one, other) => names.some((name) => one[name] !== other[name])
const wording = (aspect, fields) => h('span.text.whole', aspect.show(fields) || t('(none)'))

function table(heads, rows) {
  const head = h(
    'tr',
    h('td'),
    heads.map((each) => h('th', { scope: 'col' }, each)),
  )
  const row = ([label, ...cells]) =>
    h(
      'tr',
      h('th', { scope: 'row' }, label),
      cells.map((cell) => h('td', cell)),
    )
  return h('table.versions', h('thead', head), h('tbody', rows.map(row)))
}

export function compare(mine, theirs) {
  const differing = aspects([]).filter((aspect) => differ(aspect, mine, theirs))
  const row = (aspect) => [aspect.label, wording(aspect, mine), wording(aspect, theirs)]
  return table([t('Mine'), t('In the file')], differing.map(row))
}

/**
 * Lets the user choose a side wherever `mine()` and `theirs` differ. Mine is chosen at first where the user has
 * changed it since `opened`. `chosen()` gives the fields that result.
 */
export function chooseBetween({ opened, mine, theirs, sets }) {
  const shown = mine()
  const takesTheirs = new Map()
  function row(aspect) {
    const name = newId()
    const isTouched = differ(aspect, shown, opened)
    const [ours, other] = [isTouched, !isTouched].map((checked) => h('input', { type: 'radio', name, checked }))
    takesTheirs.set(aspect, other)
    return [aspect.label, h('label', ours, wording(aspect, shown)), h('label', other, wording(aspect, theirs))]
  }
  const rows = aspects(sets)
    .filter((aspect) => differ(aspect, shown, theirs))
    .map(row)

  function chosen() {
    const fields = mine()
    for (const [aspect, radio] of takesTheirs) {
      // What was typed since the choice was shown is newer than both sides.
      if (!radio.checked || differ(aspect, fields, shown)) continue
      for (const name of aspect.names) fields[name] = theirs[name]
    }
    return fields
  }
  return { element: rows.length > 0 && table([t('Mine'), t('Changed elsewhere')], rows), chosen }
}

/**
 * What `item` has become, given its list `before` and `now`. An entry of a hand-written file has an id made from
 * all that it says, so after an edit it is known by its text, or else by its place among those that stayed.
 */
export function successorOf(item, before, now) {
  const same = now.find(({ id }) => id === item.id)
  if (same || !item.hasMadeUpId) return same
  const isIn = (list) => (each) => list.some(({ id }) => id === each.id)
  const newcomers = now.filter((each) => !isIn(before)(each))
  const stayedAhead = (each, list, other) =>
    list.filter(({ position }) => position < each.position).filter(isIn(other)).length
  const gap = stayedAhead(item, before, now)
  const inGap = newcomers.filter((each) => stayedAhead(each, now, before) === gap)
  const distance = (each) => Math.abs(each.position - item.position)
  const nearest = inGap.sort((one, other) => distance(one) - distance(other))[0]
  return newcomers.find(({ content }) => content === item.content) ?? nearest
}
