// The frame around the views: tabs, and what is shown above every one.
import { ALL, listen, onChange } from './lib/api.js'
import { fill, h } from './lib/dom.js'
import { readDraft } from './lib/drafts.js'
import { isInstructionsOnly } from './lib/host.js'
import { language, number, t } from './lib/i18n.js'
import { optionsOf, picker } from './lib/picker.js'
import { refreshStatus, toReview } from './lib/status.js'
import { tiles, troubleNotice } from './views/glance.js'

const POLL_MS = 5000
const TABS = {
  project: t('Project'),
  context: t('Context'),
  memories: t('Memories'),
  cleanup: t('Clean-up'),
  status: t('Status'),
  instructions: t('Instructions'),
}
// For each draft, the module and the function that open its editor again.
const EDITORS = {
  instruction: ['instruction', 'openEditor'],
  line: ['instruction', 'askForLine'],
  memory: ['memory-editor', 'editMemory'],
  'new memory': ['memory-editor', 'addMemory'],
}
const root = document.documentElement
const isFramed = root.classList.contains('framed')

const views = {}
const trouble = h('')
const glance = h('.glance')
const tabs = h('.tabs', { role: 'tablist', 'aria-label': t('Views'), onkeydown: moveBetweenTabs })
const panel = h('', isInstructionsOnly ? {} : { id: 'view', role: 'tabpanel' })
let current

/** `place` is a view, and perhaps a part of it: `memories/review`. Views are loaded on first use and then kept. */
async function show(place) {
  const [wanted, part] = place.split('/')
  const name = Object.hasOwn(TABS, wanted) ? wanted : 'project'
  current = name
  history.replaceState(null, '', `#${name}`)
  drawFrame()
  views[name] ??= import(`./views/${name}.js`).then((module) => module.default())
  const view = await views[name]
  if (name !== current) return
  if (!isInstructionsOnly) panel.setAttribute('aria-labelledby', `tab-${name}`)
  if (!view.element.isConnected) panel.replaceChildren(view.element)
  view.turnTo?.(part)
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

function tab([name, label]) {
  const properties = {
    id: `tab-${name}`,
    role: 'tab',
    'data-key': name,
    'aria-selected': name === current,
    'aria-controls': 'view',
    tabIndex: name === current ? 0 : -1,
    onclick: () => show(name),
  }
  const waiting = name === 'memories' ? toReview() : 0
  const count = waiting > 0 && h('span.count', { title: t('{n} to review', { n: waiting }) }, number(waiting))
  return h('button', properties, label, count)
}

function drawFrame() {
  if (isInstructionsOnly) return
  fill(tabs, Object.entries(TABS).map(tab))
  fill(glance, tiles(show))
  fill(trouble, current !== 'instructions' && troubleNotice())
}

/** Escape closes the host's Settings, unless something of ours has a use for it. */
function passEscapeToHost({ key, defaultPrevented, isComposing, target }) {
  if (key !== 'Escape' || defaultPrevented || isComposing) return
  if (target.matches('input') || document.querySelector('dialog[open]')) return
  const escape = new parent.KeyboardEvent('keydown', { key, code: key, bubbles: true, cancelable: true })
  window.frameElement?.dispatchEvent(escape)
}

function preferences() {
  const themes = optionsOf({ system: t('System'), light: t('Light'), dark: t('Dark') })
  const languages = optionsOf({ en: 'English', 'zh-CN': '中文' })
  function setTheme(theme) {
    root.dataset.theme = theme
    localStorage.setItem('neatmem-theme', theme)
  }
  function setLanguage(chosen) {
    localStorage.setItem('neatmem-language', chosen)
    location.reload()
  }
  return h(
    '.actions',
    picker({ label: t('Theme'), options: themes, value: root.dataset.theme, keeps: true, onPick: setTheme }),
    picker({ label: t('Language'), options: languages, value: language, onPick: setLanguage }),
  )
}

async function reopenEditors() {
  for (const [name, [file, opener]] of Object.entries(EDITORS)) {
    const draft = readDraft(name)
    if (!draft || (isInstructionsOnly && file !== 'instruction')) continue
    const module = await import(`./views/${file}.js`)
    module[opener](draft)
  }
}

async function follow(topics) {
  if (topics.includes('status')) drawFrame()
  else if (!isInstructionsOnly && (topics.includes('ledger') || topics.includes('memories'))) refreshStatus()
  const view = await views[current]
  view.refresh(topics)
}

document.title = isInstructionsOnly ? t('Instructions') : t('Memory')
document.body.prepend(
  h('header', h(isFramed ? 'h1.unseen' : 'h1', document.title), !isFramed && preferences()),
  h('main', !isInstructionsOnly && [glance, tabs, trouble], panel),
)
onChange(follow)
addEventListener('keydown', passEscapeToHost)
addEventListener('hashchange', () => show(location.hash.slice(1)))
show(isInstructionsOnly ? 'instructions' : location.hash.slice(1))
reopenEditors()
listen()
if (!isInstructionsOnly) {
  refreshStatus()
  setInterval(() => document.hidden || refreshStatus(), POLL_MS)
}
