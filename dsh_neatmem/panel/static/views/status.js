// The server, the outbox, today's activity, costs, and the settings that apply to every conversation.
import { post } from '../lib/api.js'
import { badge, failure, loading, notice, prose, setting } from '../lib/controls.js'
import { fill, h } from '../lib/dom.js'
import { number, t, translated } from '../lib/i18n.js'
import { picker } from '../lib/picker.js'
import { refreshStatus, status } from '../lib/status.js'
import { MODES } from '../lib/words.js'
import { costSection } from './costs.js'

const COUNTERS = {
  writes: t('Writes'),
  pending: t('Pending'),
  rejections: t('Rejections'),
  injections: t('Injections'),
}

const SERVER_STATES = {
  up: [t('Running'), 'good'],
  failing: [t('Searches fail'), 'bad'],
  down: [t('Down'), 'bad'],
  refused: [t('Key refused'), 'bad'],
}

function searchRemarks(search) {
  if (!search) return []
  if (search.mode !== 'words') return [t('Searches by meaning and words')]
  const whyNoModel = search.model && search.detail
  return [t('Searches by words only'), whyNoModel && translated(whyNoModel)]
}

/** `server` is missing until it has answered, or has been given up on. */
function health({ server_name, user, outbox, extraction_problem }, server) {
  const name = server_name === 'bundled' ? t('Bundled') : server_name
  const facts = [name, t('User {name}', { name: user }), ...searchRemarks(server?.search)].filter(Boolean)
  const state = server ? badge(...SERVER_STATES[server.state]) : badge(t('Asking…'))
  const stuck = outbox['set aside'] + outbox['left behind']
  const outboxHint = stuck
    ? t('Some messages need you. Run `dsh-neatmem outbox list`.')
    : t('Messages on their way to the server.')
  return [
    setting(t('Server'), facts.join(' · '), state),
    setting(
      t('Outbox'),
      prose(outboxHint),
      stuck > 0 && badge(t('{n} held back', { n: stuck }), 'warn'),
      badge(t('{n} waiting', { n: outbox.waiting })),
    ),
    extraction_problem &&
      notice('warn', `${t('Extraction failed, and is tried again.')} ${translated(extraction_problem)}`),
  ]
}

function distillationHint(route, routes, tokensLeft) {
  if (route) return t('{n} tokens are left in today’s budget.', { n: tokensLeft })
  if (routes.length) return t('Turns finished conversations into facts, and spends that model’s tokens.')
  return t('Start DSH once, and its models are listed here.')
}

function settings({ mode, distillation: { route, routes, tokens_left, problem } }) {
  const keyOf = (each) => (each ? JSON.stringify([each.provider, each.model]) : '')
  const models = [
    { value: '', label: t('Off'), route: null },
    ...routes.map((each) => ({ value: keyOf(each), label: each.model, hint: each.provider, route: each })),
  ]
  const hint = distillationHint(route, routes, tokens_left)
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
    route && problem && notice('warn', `${t('Distillation failed. Choose another model.')} ${translated(problem)}`),
  ]
}

export default function runtime() {
  const element = h('.region')
  let unit = 'tokens'

  function chooseUnit(chosen) {
    unit = chosen
    draw()
  }

  function draw() {
    const { data, error, server } = status
    if (!data) return fill(element, error ? failure(error, refreshStatus) : loading())
    const counter = ([name, label]) =>
      h('.tile', h('dt.hint', label), h('dd', h('strong', number(data.today[name] ?? 0))))
    fill(
      element,
      health(data, server),
      settings(data),
      h('h2', t('Today')),
      h('dl.counters', Object.entries(COUNTERS).map(counter)),
      costSection(server?.costs ?? data.costs, unit, chooseUnit),
    )
  }

  return { element, refresh: (topics) => topics.includes('status') && draw() }
}
