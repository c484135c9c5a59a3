// Small parts that the views share.
import { explain } from './api.js'
import { fill, h, icon, newId, topDialog } from './dom.js'
import { t } from './i18n.js'

/** Our own wording, where `this` is code. Never for stored text. */
export const prose = (text) => text.split('`').map((part, index) => (index % 2 ? h('code', part) : part))

export const badge = (text, tone = '') => h(`span.badge.${tone}`, text)
export const empty = (title, advice) => h('.empty', h('strong', title), h('p', prose(advice)))
export const notice = (tone, ...children) => h(`.notice.${tone}`, { role: 'status' }, ...children)
export const meta = (...parts) =>
  h(
    '.meta',
    parts
      .flat()
      .filter(Boolean)
      .map((part) => (part.nodeType ? part : h('span', part))),
  )

/** A line of the host's Settings: a title and its explanation, with controls at the side. */
export function setting(title, explanation, ...controls) {
  return h('.setting', h('.grow', h('.title', title), h('.hint', explanation)), h('.actions', controls))
}

export function field(label, control, hint) {
  control.id ||= newId()
  const help = hint && h('.hint', { id: newId() }, hint)
  if (help) control.setAttribute('aria-describedby', help.id)
  return h('.field', h('label', { htmlFor: control.id }, label), control, help)
}

const TOAST_MS = 5000
const toasts = h('.toasts', { role: 'status' })

/** All that is outside a modal dialog is inert, so the toast moves into the one on top, and out again. */
export function placeToasts() {
  const place = topDialog() ?? document.body
  if (toasts.parentNode !== place) place.append(toasts)
}
placeToasts()

/** `undo` is offered for as long as the toast stands. One that `stays` waits to be dismissed. */
export function toast(text, { undo, stays, isOutage } = {}) {
  const dismiss = () => element.remove()
  const takeBack = () => {
    dismiss()
    return undo()
  }
  const element = h(
    isOutage ? '.toast.outage' : '.toast',
    h('span', text),
    undo && button(t('Undo'), takeBack, { kind: 'link' }),
    stays && h('button.icon', { onclick: dismiss, 'aria-label': t('Dismiss') }, icon('close')),
  )
  placeToasts()
  toasts.replaceChildren(element)
  if (!stays) setTimeout(dismiss, TOAST_MS)
}

/** Take down what was said of an outage, which is no longer true. */
export const endOutage = () => toasts.querySelector('.outage')?.remove()

/** Run what `control` stands for, once at a time, and tell of a failure where the user is looking. */
export async function attempt(control, action) {
  if (control.ariaDisabled) return
  const problem = control.closest('dialog')?.querySelector('.problem')
  problem?.replaceChildren()
  control.ariaDisabled = 'true' // not `disabled`, which would drop the focus
  try {
    await action()
  } catch (error) {
    if (!error.code) reportError(error)
    if (problem?.isConnected) fill(problem, notice('bad', explain(error)))
    else toast(explain(error), { stays: true, isOutage: ['server', 'offline'].includes(error.code) })
  } finally {
    control.ariaDisabled = null
  }
}

export function button(content, action, { kind = '', key, ...rest } = {}) {
  function onclick(event) {
    // The second click of a double-click would land on whatever has taken the first one's place.
    if (event.detail < 2) attempt(element, action)
  }
  const dataKey = key ?? (typeof content === 'string' ? content : undefined)
  const element = h(`button.${kind}`, { type: 'button', 'data-key': dataKey, onclick, ...rest }, content)
  return element
}

export const link = (text, action, key = undefined) => button(text, action, { kind: 'link', key })

export function checkbox(label, key, checked, change) {
  const onchange = ({ target }) => change(target.checked)
  return h('input', { type: 'checkbox', 'data-key': key, 'aria-label': label, checked, onchange })
}

/** A part that is folded away until the user asks. `onUnfold` is told each time whether it is open. */
export function fold(key, title, content, onUnfold = undefined) {
  const ontoggle = ({ target }) => onUnfold?.(target.open)
  return h('details', { 'data-key': key, ontoggle }, h('summary', { 'data-key': `${key} summary` }, title), content)
}

export function toggle(label, isOn, change, key = label) {
  return button('', () => change(!isOn), {
    kind: 'switch',
    key,
    role: 'switch',
    'aria-checked': isOn,
    'aria-label': label,
  })
}

/** A few exclusive choices side by side. `choices` maps each value to its label. */
export function segments(label, choices, chosen, choose) {
  const each = ([value, text]) =>
    button(text, () => choose(value), { key: `${label} ${value}`, 'aria-pressed': value === chosen })
  return h('.segments', { role: 'group', 'aria-label': label }, Object.entries(choices).map(each))
}

/** `parts` are `{share, tone, title}`, drawn from the left. */
export function bar(label, parts) {
  const draw = ({ share, tone = '', title }) => h(`span.${tone}`, { title, style: { width: `${100 * share}%` } })
  return h('.bar', { role: 'img', 'aria-label': label }, parts.map(draw))
}

export const loading = (text = t('Loading… The first time takes a few seconds.')) =>
  h('.loading', { role: 'status' }, text)

export function failure(error, retry) {
  const advice =
    error.code === 'server' ? t('This needs the memory server, and appears when it answers again.') : explain(error)
  return h(
    '.empty',
    h('strong', t('This cannot be shown just now')),
    h('p', prose(advice)),
    button(t('Try again'), retry),
  )
}

const PATIENCE_MS = 400 // longer than a healthy server takes, so that nothing flickers

/**
 * A region that shows `render(await load(signal))`. `refresh()` aborts the load before it, and redraws only for news.
 * If the first load is slow, `meanwhile(signal)` gives something to show until it ends.
 */
export function live(load, render, meanwhile = undefined) {
  const element = h('.region', loading())
  let latest
  let drawn

  function show({ data, error }) {
    const state = JSON.stringify(error ? explain(error) : data)
    if (state === drawn) return
    drawn = state
    region.data = data
    fill(element, error ? failure(error, region.refresh) : render(data))
  }

  const settled = (answer) =>
    answer.then(
      (data) => ({ data }),
      (error) => ({ error }),
    )

  async function showMeanwhile(signal) {
    const { data } = await settled(meanwhile(signal))
    if (data && !drawn) show({ data })
  }

  const region = {
    element,
    data: undefined,
    redraw: () => region.data !== undefined && fill(element, render(region.data)),
    async refresh() {
      latest?.abort()
      latest = new AbortController()
      const { signal } = latest
      element.ariaBusy = 'true'
      const stopgap = meanwhile && !drawn && setTimeout(() => showMeanwhile(signal), PATIENCE_MS)
      const outcome = await settled(load(signal))
      clearTimeout(stopgap)
      if (signal.aborted) return
      element.ariaBusy = null
      show(outcome)
    },
  }
  return region
}
