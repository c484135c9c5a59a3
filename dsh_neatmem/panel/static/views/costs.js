// What memory costs: a table for today and in all, and a chart by day.
import { fold, segments } from '../lib/controls.js'
import { h } from '../lib/dom.js'
import { bytes, calendarDay, number, t } from '../lib/i18n.js'
import { isUp } from '../lib/status.js'

const KINDS = { injection: t('Injection'), distillation: t('Distillation'), encoding: t('Encoding') }

function amount(cost, unit) {
  if (cost[unit] === null) return t('unknown')
  if (unit === 'bytes') return bytes(cost.bytes)
  return cost.estimated && cost.tokens ? `≈${number(cost.tokens)}` : number(cost.tokens)
}

function table(heads, rows) {
  const row = ([name, ...cells]) =>
    h(
      'tr',
      h('th', { scope: 'row' }, name),
      cells.map((cell) => h('td', cell)),
    )
  return h(
    'table',
    h(
      'thead',
      h(
        'tr',
        heads.map((head) => h('th', { scope: 'col' }, head)),
      ),
    ),
    h('tbody', rows.map(row)),
  )
}

function chart(days, unit) {
  const kinds = Object.keys(KINDS)
  const entries = Object.entries(days)
  const most = Math.max(...entries.map(([, costs]) => kinds.reduce((sum, kind) => sum + costs[kind][unit], 0)))
  const column = ([iso, costs]) =>
    h(
      '.column',
      { title: [calendarDay(iso), ...kinds.map((kind) => `${KINDS[kind]}: ${amount(costs[kind], unit)}`)].join('\n') },
      h(
        '.stack',
        kinds.map(
          (kind) =>
            costs[kind][unit] > 0 && h(`span.${kind}`, { style: { height: `${(100 * costs[kind][unit]) / most}%` } }),
        ),
      ),
      h('span.hint', Number(iso.slice(8))),
    )
  const span = `${calendarDay(entries[0][0])} – ${calendarDay(entries.at(-1)[0])}`
  return [
    h(
      '.chart',
      { role: 'img', 'aria-label': t('Cost by day. The figures follow as a table.') },
      h(
        '.figures.hint',
        h('span', unit === 'bytes' ? bytes(most) : t('{n} token|{n} tokens', { n: most })),
        h('span', span),
      ),
      h('.columns', entries.map(column)),
    ),
    fold(
      'days',
      t('Figures by day'),
      table(
        [t('Day'), ...Object.values(KINDS)],
        entries
          .toReversed()
          .map(([iso, costs]) => [calendarDay(iso), ...kinds.map((kind) => amount(costs[kind], unit))]),
      ),
    ),
  ]
}

function encodingRemark({ encoding }) {
  if (encoding.tokens !== null) return t('Encoding runs on the server’s own processor.')
  if (isUp()) return t('This server does not report what encoding costs.')
  return t('What encoding costs appears when the server answers.')
}

function costTable({ today, total }) {
  const row = ([kind, name]) => [
    [h(`span.swatch.${kind}`), name],
    ...[today, total].flatMap((period) => [amount(period[kind], 'tokens'), amount(period[kind], 'bytes')]),
  ]
  return [
    table(
      [t('Kind'), t('Tokens today'), t('Bytes today'), t('Tokens in all'), t('Bytes in all')],
      Object.entries(KINDS).map(row),
    ),
    h('p.hint', `${t('≈ marks an estimate.')} ${encodingRemark(total)}`),
  ]
}

/** `unit` is the chart's, `tokens` or `bytes`. */
export function costSection(costs, unit, chooseUnit) {
  const units = segments(t('Unit'), { tokens: t('Tokens'), bytes: t('Bytes') }, unit, chooseUnit)
  return [h('h2', t('Cost')), costTable(costs), h('.toolbar', h('h2', t('By day')), units), chart(costs.days, unit)]
}
