// Modal dialogs. They stand outside the views, so a refresh never touches what is being typed.
import { button, notice, placeToasts } from './controls.js'
import { byKey, fill, h, icon, newId, topDialog } from './dom.js'
import { dropDraft, saveDraft } from './drafts.js'
import { t } from './i18n.js'

/** Opens at once. `show(content, buttons)` fills it; Enter in a field, or Ctrl+Enter, presses the primary button. */
export function dialog(title) {
  const opener = document.activeElement?.dataset.key
  const heading = h('h2', { id: newId() }, title)
  const body = h('.body')
  const problem = h('.problem')
  const question = h('')
  const footer = h('.actions.end')
  const cross = h('button.icon', { onclick: leave, 'aria-label': t('Close') }, icon('close'))
  const element = h(
    'dialog',
    { 'aria-labelledby': heading.id },
    h('.head', heading, cross),
    body,
    problem,
    question,
    footer,
  )
  let draft

  function close() {
    if (draft) dropDraft(draft.name)
    draft = undefined
    element.close()
    placeToasts()
  }

  /** Escape and the cross may be a slip, so they ask before anything typed is lost. */
  function leave() {
    if (!draft?.isChanged()) return close()
    const typing = document.activeElement
    const stay = button(t('Keep editing'), () => {
      fill(question)
      typing.focus()
    })
    const choices = h('.actions.small', stay, button(t('Discard'), close, { kind: 'danger' }))
    fill(question, notice('warn', h('.grow', h('strong', t('Discard what you typed?')), choices)))
    stay.focus()
  }

  function storeDraft() {
    if (!draft) return
    if (draft.isChanged()) saveDraft(draft.name, draft.read())
    else dropDraft(draft.name)
  }

  // On the window: a redraw can leave the focus outside the dialog, and the browser would then close it unasked.
  function onKey(event) {
    if (topDialog() !== element || event.defaultPrevented || event.isComposing) return
    const submits = event.target.matches('input:not([type=checkbox])') || event.ctrlKey || event.metaKey
    if (event.key === 'Escape') leave()
    else if (event.key === 'Enter' && submits) footer.querySelector('.primary')?.click()
    else return
    event.preventDefault()
  }

  const onUnload = (event) => draft?.isChanged() && event.preventDefault()

  function cleanUp() {
    document.removeEventListener('keydown', onKey)
    removeEventListener('beforeunload', onUnload)
    element.remove()
    // The opener may have been drawn anew meanwhile.
    if (document.activeElement === document.body) byKey(document, opener)?.focus()
  }

  document.addEventListener('keydown', onKey)
  addEventListener('beforeunload', onUnload)
  element.addEventListener('input', storeDraft)
  element.addEventListener('cancel', (event) => {
    event.preventDefault()
    leave()
  })
  const closed = new Promise((resolve) => element.addEventListener('close', resolve)).then(cleanUp)
  document.body.append(element)
  element.showModal()
  return {
    close,
    closed,
    cancel: () => button(t('Cancel'), close),
    warn: (...content) => fill(problem, content),
    /** `read()` gives what the editor needs to open again as it is now; `main.js` hands that back to it. */
    keepDraft(name, { isChanged, read }) {
      draft = { name, isChanged, read }
      storeDraft()
    },
    show(content, buttons = []) {
      fill(body, content)
      fill(footer, buttons)
      element.querySelector('[autofocus]')?.focus()
    },
  }
}

/** Asks before `action`. The safe button has the focus. */
export function confirm(title, text, verb, action) {
  const box = dialog(title)
  const proceed = button(verb, () => action().then(box.close), { kind: 'danger' })
  box.show(h('p', text), [Object.assign(box.cancel(), { autofocus: true }), proceed])
  return box.closed
}
