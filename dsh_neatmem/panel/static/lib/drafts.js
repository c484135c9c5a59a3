// What the user has typed and not saved. The host drops our frame without warning when Settings closes
// or turns to another entry, so it is kept for as long as this browser tab is open.
const keyOf = (name) => `neatmem-draft ${name}`

export const readDraft = (name) => JSON.parse(sessionStorage.getItem(keyOf(name)))
export const saveDraft = (name, draft) => sessionStorage.setItem(keyOf(name), JSON.stringify(draft))
export const dropDraft = (name) => sessionStorage.removeItem(keyOf(name))

/** Let a field outside any dialog keep its text. */
export function keepingText(name, input) {
  input.value = readDraft(name) ?? ''
  input.addEventListener('input', () => saveDraft(name, input.value))
  return input
}
