// Our own popup in place of <select>: WAI-ARIA's select-only combobox.
import { attempt } from './controls.js'
import { fillWaiting, h, icon, newId } from './dom.js'

const GAP = 4
const MARGIN = 8
const MAX_HEIGHT = 360
const TYPING_MS = 700 // letters typed within this time make one word

/**
 * `options` is a list of `{value, label, hint}`, or a function that fetches one when the popup opens.
 * An option with `more` is replaced, when chosen, by the options that this function fetches.
 * `text` is what the button says, by default the chosen label. With `keeps`, the picker holds the choice in
 * `.value` by itself; otherwise it shows what its owner draws next.
 */
export function picker({ label, options, value, text, keeps, key = label, onPick = () => {} }) {
  let shown = Array.isArray(options) ? options : []
  let active = 0
  let typed = { text: '', at: 0 }
  const list = h('.popup', { id: newId(), role: 'listbox', popover: 'manual', 'aria-label': label })
  const face = h('span', text ?? shown.find((option) => option.value === value)?.label)
  const control = h(
    'button.picker',
    {
      type: 'button',
      role: 'combobox',
      'data-key': key,
      'aria-label': label,
      'aria-expanded': false,
      'aria-controls': list.id,
    },
    face,
    icon('down'),
  )
  const element = Object.assign(h('span.picking', control, list), { value })
  const isOpen = () => control.ariaExpanded === 'true'

  function row(option, index) {
    const properties = {
      id: newId(),
      role: 'option',
      'aria-selected': option.value === element.value,
      onclick: () => pick(index),
      onpointermove: () => move(index),
    }
    const words = h('span.grow', h('span.title', option.label), option.hint && h('span.hint', option.hint))
    return h('', properties, words, icon('check'))
  }

  async function fetchOptions() {
    control.classList.add('opening') // holds back a redraw, as an open popup does
    try {
      return await options()
    } finally {
      control.classList.remove('opening')
      setTimeout(fillWaiting)
    }
  }

  async function open() {
    if (!Array.isArray(options)) shown = await fetchOptions()
    if (document.activeElement !== control) return
    list.replaceChildren(...shown.map(row))
    control.ariaExpanded = 'true'
    list.showPopover()
    place()
    move(shown.findIndex((option) => option.value === element.value))
    for (const event of ['scroll', 'resize']) addEventListener(event, place, true)
  }

  async function showMore(index) {
    shown = [...shown.slice(0, index), ...(await shown[index].more())]
    list.replaceChildren(...shown.map(row))
    move(index)
  }

  function place() {
    const box = control.getBoundingClientRect()
    const above = box.top - GAP - MARGIN
    const below = innerHeight - box.bottom - GAP - MARGIN
    const isBelow = below >= list.scrollHeight || below >= above
    list.style.minWidth = `${box.width}px`
    list.style.maxHeight = `${Math.min(isBelow ? below : above, MAX_HEIGHT)}px`
    const left = Math.min(box.left, document.documentElement.clientWidth - list.offsetWidth - MARGIN)
    list.style.left = `${Math.max(left, 2)}px`
    list.style.top = `${isBelow ? box.bottom + GAP : box.top - GAP - list.offsetHeight}px`
  }

  function close() {
    if (!isOpen()) return
    for (const event of ['scroll', 'resize']) removeEventListener(event, place, true)
    list.hidePopover()
    control.ariaExpanded = 'false'
    control.removeAttribute('aria-activedescendant')
    setTimeout(fillWaiting)
  }

  function move(index) {
    list.children[active]?.classList.remove('active')
    active = Math.max(0, Math.min(index, shown.length - 1))
    const option = list.children[active]
    option?.classList.add('active')
    option?.scrollIntoView({ block: 'nearest' })
    if (option) control.setAttribute('aria-activedescendant', option.id)
  }

  function pick(index) {
    const option = shown[index]
    if (option?.more) return attempt(control, () => showMore(index))
    close()
    if (!option) return
    if (keeps) {
      element.value = option.value
      face.textContent = option.label
    }
    attempt(control, () => onPick(option.value, option))
    if (keeps) element.dispatchEvent(new Event('input', { bubbles: true })) // as a field of a form does
  }

  function seek(letter) {
    const earlier = Date.now() - typed.at < TYPING_MS ? typed.text : ''
    typed = { text: earlier + letter.toLowerCase(), at: Date.now() }
    const fits = (option) => option.label.toLowerCase().startsWith(typed.text)
    // A first letter moves on to the next option; more letters refine the present one.
    const from = earlier ? active : active + 1
    const onward = shown.findIndex((option, index) => index >= from && fits(option))
    if (shown.some(fits)) move(onward < 0 ? shown.findIndex(fits) : onward)
  }

  const keys = {
    ArrowDown: () => move(active + 1),
    ArrowUp: () => move(active - 1),
    PageDown: () => move(active + 10),
    PageUp: () => move(active - 10),
    Home: () => move(0),
    End: () => move(Infinity),
    Enter: () => pick(active),
    ' ': () => pick(active),
    Escape: close,
  }
  control.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey) return
    if (!isOpen() && ['ArrowDown', 'ArrowUp', 'Enter', ' '].includes(event.key)) attempt(control, open)
    else if (isOpen() && keys[event.key]) keys[event.key]()
    else if (isOpen() && event.key.length === 1) seek(event.key)
    else return
    event.preventDefault()
  }
  control.onkeyup = (event) => event.key === ' ' && event.preventDefault() // Firefox clicks on the release
  control.onclick = () => {
    control.focus() // Safari does not focus a clicked button
    if (isOpen()) close()
    else attempt(control, open)
  }
  control.onblur = close
  list.onmousedown = (event) => event.preventDefault() // the focus stays on the button
  return element
}

/** `{value: label}` as a picker's options. */
export const optionsOf = (labels) => Object.entries(labels).map(([value, label]) => ({ value, label }))

/** A picker under a visible label, in a form. */
export const pickerField = (options) => {
  const control = picker({ keeps: true, ...options })
  return Object.assign(h('.field', h('span.label', { 'aria-hidden': true }, options.label), control), { control })
}
