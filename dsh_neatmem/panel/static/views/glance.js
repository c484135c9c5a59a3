// What stands above every view: three figures, and word of any trouble.
import { explain } from '../lib/api.js'
import { button, notice, prose } from '../lib/controls.js'
import { h } from '../lib/dom.js'
import { bytes, t, translated } from '../lib/i18n.js'
import { hasTrouble, isUp, refreshStatus, status, toReview } from '../lib/status.js'
import { SKIPPED_TURNS } from '../lib/words.js'

function remembered({ data, server }) {
  const waiting = toReview() ? t('{n} to review', { n: toReview() }) : t('Nothing to review')
  if (!isUp()) return [undefined, data && waiting]
  const figure = server.active === null ? t('On the server') : t('{n} memory|{n} memories', { n: server.active })
  return [figure, data && waiting]
}

function lastRecall({ data }) {
  const recall = data?.last_recall
  if (!recall) return [undefined, data && t('None yet')]
  const sent = recall.lines.filter((line) => !line.reason)
  const detail = !sent.length && recall.skipped ? SKIPPED_TURNS[recall.skipped].label : bytes(recall.bytes)
  return [t('{n} entry|{n} entries', { n: sent.length }), detail]
}

function costToday({ data }) {
  if (!data) return []
  const { injection, distillation } = data.costs.today
  return [t('{n} token|{n} tokens', { n: injection.tokens + distillation.tokens }), t('For the model, estimated')]
}

/** `show(place)` turns to a view. */
export function tiles(show) {
  const tile = (place, label, [figure, detail]) =>
    h(
      'button.tile',
      { 'data-key': label, onclick: () => show(place) },
      h('span.hint', label),
      h('strong', figure ?? '–'),
      h('span.hint', detail ?? '\u00a0'),
    )
  return [
    tile(toReview() ? 'memories/review' : 'memories', t('Remembered'), remembered(status)),
    tile('context', t('Last recall'), lastRecall(status)),
    tile('status', t('Cost today'), costToday(status)),
  ]
}

/** A title, the cause, and what to do. */
function trouble({ error, server }) {
  if (error) {
    const isOurs = error.code === 'store' || error.code === 'input'
    return [
      t('Memory cannot be opened'),
      explain(error),
      isOurs && t('`dsh-neatmem doctor` says more. Instructions still work.'),
    ]
  }
  const cause = translated(server.detail)
  if (server.state === 'refused') {
    return [t('The memory server refuses our key'), cause, t('Correct `apiKey` in the plugin’s config.')]
  }
  if (server.state === 'failing') {
    return [
      t('The memory server answers, but its searches fail'),
      cause,
      t('Turns get no recall until this is mended. The server’s log says more.'),
    ]
  }
  const advice = t(
    'Start it, correct `baseUrl`, or set `server: bundled`. Chats go on, and their turns wait in the outbox.',
  )
  return [t('The memory server is down'), cause, advice]
}

export function troubleNotice() {
  if (!hasTrouble()) return undefined
  const [title, cause, advice] = trouble(status)
  return notice(
    'bad',
    h('.grow', h('strong', title), h('p', prose(cause)), advice && h('p', prose(advice))),
    button(t('Try again'), refreshStatus, { kind: 'outline' }),
  )
}
