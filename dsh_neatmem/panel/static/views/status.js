// The server, the outbox, today's activity, costs, and the settings that apply to every conversation.
import { post } from '../lib/api.js'
import { badge, failure, loading, notice, prose, segments, setting } from '../lib/controls.js'
import { fill, h } from '../lib/dom.js'
import { bytes, calendarDay, number, t } from '../lib/i18n.js'
import { picker } from '../lib/picker.js'
import { refreshStatus, status } from '../lib/status.js'
import { MODES } from '../lib/words.js'

const KINDS = { injection: t('Injection'), distillation: t('Distillation'), encoding: t('Encoding') }
const COUNTERS = {
  writes: t('Writes'),
  pending: t('Pending'),
  rejections: t('Rejections'),
  injections: t('Injections'),
}

function amount(cost, unit) {
  if (cost[unit] === null) return t('unknown')
  return unit === 'bytes' ? bytes(cost.bytes) : (cost.estimated && cost.tokens ? '≈' : '') + number(cost.tokens)
}

function health({ server, outbox, extraction_problem }) {
  const name = server.name === 'bundled' ? t('Bundled') : server.name
  const search =
    server.search && (server.search.mode === 'words' ? t('Searches by words only') : t('Searches by meaning and words'))
  const delay = server.search?.model && server.search.mode === 'words' && server.search.detail // why the model is not in use
  const states = {
    up: badge(t('Running'), 'good'),
    down: badge(t('Down'), 'bad'),
    refused: badge(t('Key refused'), 'bad'),
  }
  const stuck = outbox['set aside'] + outbox['left behind']
  return [
    setting(
      t('Server'),
      [name, t('User {name}', { name: server.user }), search, delay].filter(Boolean).join(' · '),
      states[server.state],
    ),
    setting(
      t('Outbox'),
      stuck
        ? prose(t('Some messages need you. Run `dsh-neatmem outbox list`.'))
        : t('Messages on their way to the server.'),
      stuck > 0 && badge(t('{n} held back', { n: stuck }), 'warn'),
      badge(t('{n} waiting', { n: outbox.waiting })),
    ),
    extraction_problem && notice('warn', `${t('Extraction failed, and is tried again.')} ${extraction_problem}`),
  ]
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
    h(
      'details',
      { 'data-key': 'days' },
      h('summary', { 'data-key': 'days summary' }, t('Figures by day')),
      table(
        [t('Day'), ...Object.values(KINDS)],
        entries
          .toReversed()
          .map(([iso, costs]) => [calendarDay(iso), ...kinds.map((kind) => amount(costs[kind], unit))]),
      ),
    ),
  ]
}

function costTable({ today, total }) {
  const row = ([kind, name]) => [
    [h(`span.swatch.${kind}`), name],
    ...[today, total].flatMap((period) => [amount(period[kind], 'tokens'), amount(period[kind], 'bytes')]),
  ]
  const remark =
    total.encoding.tokens === null
      ? t('This server does not report what encoding costs.')
      : t('Encoding runs on the server’s own processor.')
  return [
    table(
      [t('Kind'), t('Tokens today'), t('Bytes today'), t('Tokens in all'), t('Bytes in all')],
      Object.entries(KINDS).map(row),
    ),
    h('p.hint', `${t('≈ marks an estimate.')} ${remark}`),
  ]
}

function settings({ mode, distillation: { route, routes, tokens_left, problem } }) {
  const keyOf = (each) => (each ? JSON.stringify([each.provider, each.model]) : '')
  const models = [
    { value: '', label: t('Off'), route: null },
    ...routes.map((each) => ({ value: keyOf(each), label: each.model, hint: each.provider, route: each })),
  ]
  const hint = route
    ? t('{n} tokens are left in today’s budget.', { n: tokens_left })
    : routes.length
      ? t('Turns finished conversations into facts, and spends that model’s tokens.')
      : t('Start DSH once, and its models are listed here.')
  return [
    setting(
      t('Default mode'),
      t('For conversations that have no mode of their own.'),
      picker({
        label: t('Default mode'),
        options: MODES,
        value: mode,
        onPick: (chosen) => post('mode', { mode: chosen }).then(refreshStatus),
      }),
    ),
    setting(
      t('Distillation model'),
      hint,
      picker({
        label: t('Distillation model'),
        options: models,
        value: keyOf(route),
        text: route?.model,
        onPick: (_, option) => post('distillation', { route: option.route }).then(refreshStatus),
      }),
    ),
    route && problem && notice('warn', `${t('Distillation failed. Choose another model.')} ${problem}`),
  ]
}

export default function runtime() {
  const element = h('.region')
  let unit = 'tokens'

  function draw() {
    const { data, error } = status
    if (!data) return fill(element, error ? failure(error, refreshStatus) : loading())
    const counter = ([name, label]) =>
      h('.tile', h('dt.hint', label), h('dd', h('strong', number(data.today[name] ?? 0))))
    const units = segments(
      t('Unit'),
      { tokens: t('Tokens'), bytes: t('Bytes') },
      unit,
      (chosen) => ((unit = chosen), draw()),
    )
    fill(
      element,
      health(data),
      settings(data),
      h('h2', t('Today')),
      h('dl.counters', Object.entries(COUNTERS).map(counter)),
      data.costs && [
        h('h2', t('Cost')),
        costTable(data.costs),
        h('.toolbar', h('h2.grow', t('By day')), units),
        chart(data.costs.days, unit),
      ],
    )
  }

  return { element, refresh: (topics) => topics.includes('status') && draw() }
}
