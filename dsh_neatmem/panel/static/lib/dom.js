// Building elements. Strings only ever become text nodes, so stored text stays text.
const ICONS = {
  down: 'M4 6l4 4 4-4',
  check: 'M3 8.5l3.2 3.2L13 4.8',
  close: 'M3.5 3.5l9 9m0-9l-9 9',
  plus: 'M8 3v10M3 8h10',
  pin: 'M5.5 2h5M6.5 2v4.5L4 9.5h8L9.5 6.5V2M8 9.5V14',
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0)

/** `h('button.primary', {onclick, 'aria-label': …}, children…)`. False and missing children are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.')
  const element = document.createElement(tag || 'div')
  element.classList.add(...classes.filter(Boolean))
  const properties = children[0]?.constructor === Object ? children.shift() : {}
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) continue
    if (name === 'style') Object.assign(element.style, value)
    else if (name.includes('-')) element.setAttribute(name, value)
    else element[name] = value
  }
  element.append(...present(children))
  return element
}

export function icon(name) {
  const make = (tag) => document.createElementNS('http://www.w3.org/2000/svg', tag)
  const svg = make('svg')
  svg.setAttribute('viewBox', '0 0 16 16')
  svg.ariaHidden = 'true'
  svg.appendChild(make('path')).setAttribute('d', ICONS[name])
  return svg
}

let lastId = 0
export const newId = () => `n${++lastId}`

// Redrawing under a pressed pointer would swallow its click, and under an open picker would close it.
const PICKER_IN_USE = '[role=combobox]:is([aria-expanded=true], .opening)'
const waiting = new Map()
let pressed

export function fillWaiting() {
  const due = [...waiting] // a copy: a region that is still in use goes back into the map
  for (const [region, children] of due) fill(region, children)
}

function notePress({ target, button }) {
  pressed = button === 0 ? target : undefined
}

addEventListener('pointerdown', notePress, true)
for (const event of ['pointerup', 'pointercancel', 'blur']) {
  addEventListener(event, () => {
    pressed = undefined
    setTimeout(fillWaiting) // after the click
  })
}

export const topDialog = () => [...document.querySelectorAll('dialog[open]')].at(-1)
export const byKey = (root, key) => key && root.querySelector(`[data-key="${CSS.escape(key)}"]`)

/** Replace what `region` holds. Focus, unfolded details and scrolled lists carry over by `data-key`. */
export function fill(region, ...children) {
  waiting.delete(region)
  const isInUse = region.contains(pressed ?? null) || region.querySelector(PICKER_IN_USE)
  if (isInUse) {
    waiting.set(region, children)
    return
  }
  const hadFocus = region.contains(document.activeElement)
  const focused = document.activeElement?.dataset.key
  const unfolded = [...region.querySelectorAll('details[open]')].map((details) => details.dataset.key)
  const scrolled = [...region.querySelectorAll('.found')].map((list) => [list.dataset.key, list.scrollTop])
  region.replaceChildren(...present(children))
  for (const key of unfolded) byKey(region, key)?.setAttribute('open', '')
  for (const [key, top] of scrolled) byKey(region, key)?.scrollTo({ top })
  if (!hadFocus) return
  const successor = byKey(region, focused)
  if (!successor) region.tabIndex = -1
  const target = successor || region
  target.focus({ preventScroll: true })
}
