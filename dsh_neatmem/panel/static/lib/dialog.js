// Modal dialogs. They stand outside the views, so a refresh never touches what is being typed.
import { button, field } from './controls.js'
import { fill, h, icon, newId } from './dom.js'
import { t } from './i18n.js'

/** Opens at once. `show(content, buttons)` fills it; Enter in a field, or Ctrl+Enter, presses the primary button. */
export function dialog(title) {
  const opener = document.activeElement?.dataset.key
  const close = () => element.close()
  const [heading, body, problem, footer] = [
    h('h2', { id: newId() }, title),
    h('.body'),
    h('.problem'),
    h('.actions.end'),
  ]
  const element = h(
    'dialog',
    { 'aria-labelledby': heading.id },
    h('.head', heading, h('button.icon', { onclick: close, 'aria-label': t('Close') }, icon('close'))),
    body,
    problem,
    footer,
  )
  element.onkeydown = (event) => {
    const submits = event.target.matches('input') || event.ctrlKey || event.metaKey
    if (event.key !== 'Enter' || event.isComposing || !submits) return
    event.preventDefault()
    footer.querySelector('.primary')?.click()
  }
  const closed = new Promise((resolve) => (element.onclose = resolve)).then(() => {
    element.remove()
    // The opener may have been drawn anew meanwhile.
    const twins =
      opener && document.activeElement === document.body
        ? document.querySelectorAll(`[data-key="${CSS.escape(opener)}"]`)
        : []
    ;[...twins].find((twin) => twin.checkVisibility())?.focus()
  })
  document.body.append(element)
  element.showModal()
  return {
    close,
    closed,
    cancel: () => button(t('Cancel'), close),
    warn: (...content) => fill(problem, content),
    show(content, buttons = []) {
      fill(body, content)
      fill(footer, buttons)
      element.querySelector('[autofocus]')?.focus()
    },
  }
}

/** Asks before `action`, which cannot be undone. The safe button has the focus. */
export function confirm(title, text, verb, action) {
  const box = dialog(title)
  const proceed = button(verb, () => action().then(box.close), { kind: 'danger' })
  box.show(h('p', text), [Object.assign(box.cancel(), { autofocus: true }), proceed])
  return box.closed
}

/** Asks for one line, and stays open if `save` refuses it. */
export function ask(title, { label, value = '', hint }, save) {
  const box = dialog(title)
  const input = h('input', { value, autofocus: true })
  box.show(field(label, input, hint), [
    box.cancel(),
    button(t('Save'), () => save(input.value).then(box.close), { kind: 'primary' }),
  ])
  input.select()
}
