// Small parts that the views share.
import { explain } from './api.js'
import { fill, h, icon, newId } from './dom.js'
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

const toasts = h('.toasts', { role: 'status' })
document.body.append(toasts)

/** `undo` is offered for as long as the toast stands: five seconds. A failure stays until it is dismissed. */
export function toast(text, { undo, isFailure } = {}) {
  const dismiss = () => element.remove()
  const element = h(
    '.toast',
    h('span', text),
    undo && button(t('Undo'), () => (dismiss(), undo()), { kind: 'link' }),
    isFailure && h('button.icon', { onclick: dismiss, 'aria-label': t('Dismiss') }, icon('close')),
  )
  toasts.replaceChildren(element)
  if (!isFailure) setTimeout(dismiss, 5000)
}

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
    else toast(explain(error), { isFailure: true })
  } finally {
    control.ariaDisabled = null
  }
}

export function button(
  content,
  action,
  { kind = '', key = typeof content === 'string' ? content : undefined, ...rest } = {},
) {
  const element = h(
    `button.${kind}`,
    { type: 'button', 'data-key': key, onclick: () => attempt(element, action), ...rest },
    content,
  )
  return element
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

/** A region that shows `render(await load(signal))`. `refresh()` aborts the load before it, and redraws only for news. */
export function live(load, render) {
  const element = h('.region', loading())
  let latest
  let drawn
  const region = {
    element,
    data: undefined,
    redraw: () => region.data !== undefined && fill(element, render(region.data)),
    async refresh() {
      latest?.abort()
      const { signal } = (latest = new AbortController())
      element.ariaBusy = 'true'
      const [data, error] = await load(signal).then(
        (answer) => [answer],
        (reason) => [undefined, reason],
      )
      if (signal.aborted) return
      element.ariaBusy = null
      const state = JSON.stringify(error ? explain(error) : data)
      if (state === drawn) return
      drawn = state
      region.data = data
      fill(element, error ? failure(error, region.refresh) : render(data))
    },
  }
  return region
}
