// The frame around the views: tabs, the glance, and word of a server that is down.
import { ALL, explain, listen, onChange } from './lib/api.js'
import { button, notice, prose } from './lib/controls.js'
import { fill, h } from './lib/dom.js'
import { bytes, language, number, t } from './lib/i18n.js'
import { optionsOf, picker } from './lib/picker.js'
import { isUp, refreshStatus, status, toReview } from './lib/status.js'

const POLL_MS = 5000
const TABS = {
  context: t('Context'),
  memories: t('Memories'),
  cleanup: t('Clean-up'),
  status: t('Runtime status'),
  instructions: t('Instructions'),
}
const root = document.documentElement
const isFramed = root.classList.contains('framed')
// The host's "Instruction Memory" entry. It asks nothing of the ledger or the server.
const isInstructionsOnly = isFramed && location.hash === '#instructions'

const views = {}
const trouble = h('')
const glance = h('.glance')
const tabs = h('.tabs', { role: 'tablist', 'aria-label': t('Views'), onkeydown: moveBetweenTabs })
const panel = h('', isInstructionsOnly ? {} : { id: 'view', role: 'tabpanel' })
let current

/** Views are loaded on first use and then kept, with all that was typed in them. */
async function show(wanted) {
  const name = (current = Object.hasOwn(TABS, wanted) ? wanted : 'context')
  history.replaceState(null, '', `#${name}`)
  drawFrame()
  views[name] ??= import(`./views/${name}.js`).then((module) => module.default())
  const view = await views[name]
  if (name !== current) return
  if (!isInstructionsOnly) panel.setAttribute('aria-labelledby', `tab-${name}`)
  if (!view.element.isConnected) panel.replaceChildren(view.element)
  view.refresh([...ALL, 'status'])
}

function moveBetweenTabs({ key }) {
  const names = Object.keys(TABS)
  const index = names.indexOf(current)
  const next = { ArrowRight: (index + 1) % names.length, ArrowLeft: index - 1, Home: 0, End: -1 }[key]
  if (next === undefined) return
  show(names.at(next))
  document.getElementById(`tab-${current}`).focus()
}

function drawFrame() {
  if (isInstructionsOnly) return
  const waiting = toReview()
  const tab = ([name, label]) =>
    h(
      'button',
      {
        id: `tab-${name}`,
        role: 'tab',
        'data-key': name,
        'aria-selected': name === current,
        'aria-controls': 'view',
        tabIndex: name === current ? 0 : -1,
        onclick: () => show(name),
      },
      label,
      name === 'memories' &&
        waiting > 0 &&
        h('span.count', { title: t('{n} to review', { n: waiting }) }, number(waiting)),
    )
  fill(tabs, Object.entries(TABS).map(tab))
  fill(glance, tiles(status.data))
  fill(trouble, current !== 'instructions' && troubleNotice())
}

function tiles(data) {
  const tile = (view, label, figure, detail) =>
    h(
      'button.tile',
      { 'data-key': view, onclick: () => show(view) },
      h('span.hint', label),
      h('strong', figure ?? '–'),
      h('span.hint', detail ?? '\u00a0'),
    )
  const [active, recall] = [data?.server.active, data?.last_recall]
  const paid = data?.costs && data.costs.today.injection.tokens + data.costs.today.distillation.tokens
  return [
    tile(
      'memories',
      t('Remembered'),
      Number.isInteger(active) ? t('{n} memory|{n} memories', { n: active }) : isUp() ? t('On the server') : undefined,
      data && (toReview() ? t('{n} to review', { n: toReview() }) : t('Nothing to review')),
    ),
    tile(
      'context',
      t('Last recall'),
      recall ? t('{n} entry|{n} entries', { n: recall.lines.filter((line) => !line.reason).length }) : undefined,
      recall ? bytes(recall.bytes) : data && t('None yet'),
    ),
    tile(
      'status',
      t('Cost today'),
      data?.costs && t('{n} token|{n} tokens', { n: paid }),
      data?.costs && t('For the model, estimated'),
    ),
  ]
}

function troubleNotice() {
  const { data, error } = status
  if (isUp() || !(data || error)) return
  const [title, detail, advice] = error
    ? [
        t('Memory cannot be opened'),
        explain(error),
        error.code === 'store' || error.code === 'input'
          ? t('`dsh-neatmem doctor` says more. Instructions still work.')
          : '',
      ]
    : data.server.state === 'refused'
      ? [t('The memory server refuses our key'), data.server.detail, t('Correct `apiKey` in the plugin’s config.')]
      : [
          t('The memory server is down'),
          data.server.detail,
          t('Start it, correct `baseUrl`, or set `server: bundled`. Chats go on, and their turns wait in the outbox.'),
        ]
  return notice(
    'bad',
    h('.grow', h('strong', title), h('p', prose(detail)), advice && h('p', prose(advice))),
    button(t('Try again'), refreshStatus, { kind: 'outline' }),
  )
}

/** Escape closes the host's Settings, unless something of ours has a use for it. */
function passEscapeToHost({ key, defaultPrevented, isComposing, target }) {
  if (
    key !== 'Escape' ||
    defaultPrevented ||
    isComposing ||
    target.matches('input') ||
    document.querySelector('dialog[open]')
  )
    return
  window.frameElement?.dispatchEvent(
    new parent.KeyboardEvent('keydown', { key, code: key, bubbles: true, cancelable: true }),
  )
}

function preferences() {
  const themes = optionsOf({ system: t('System'), light: t('Light'), dark: t('Dark') })
  const setTheme = (theme) => localStorage.setItem('neatmem-theme', (root.dataset.theme = theme))
  const setLanguage = (chosen) => {
    localStorage.setItem('neatmem-language', chosen)
    location.reload()
  }
  return h(
    '.actions',
    picker({ label: t('Theme'), options: themes, value: root.dataset.theme, keeps: true, onPick: setTheme }),
    picker({
      label: t('Language'),
      options: optionsOf({ en: 'English', 'zh-CN': '中文' }),
      value: language,
      onPick: setLanguage,
    }),
  )
}

document.title = isInstructionsOnly ? t('Instruction Memory') : t('Memory')
document.body.prepend(
  h('header', h(isFramed ? 'h1.unseen' : 'h1', document.title), !isFramed && preferences()),
  h('main', !isInstructionsOnly && [glance, tabs, trouble], panel),
)
onChange(async (topics) => {
  if (topics.includes('status')) drawFrame()
  else if (!isInstructionsOnly && (topics.includes('ledger') || topics.includes('memories'))) refreshStatus()
  ;(await views[current]).refresh(topics)
})
addEventListener('keydown', passEscapeToHost)
addEventListener('hashchange', () => show(location.hash.slice(1)))
show(location.hash.slice(1))
listen()
if (!isInstructionsOnly) {
  refreshStatus()
  setInterval(() => document.hidden || refreshStatus(), POLL_MS)
}
