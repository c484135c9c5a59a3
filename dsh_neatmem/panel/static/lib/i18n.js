// English is the key. "one|many" chooses by `n`, and {name} takes a value.
export const language = document.documentElement.lang
const isEnglish = language === 'en'
const translations = isEnglish ? {} : (await import('./zh.js')).default
const messages = isEnglish ? {} : (await import('./zh-messages.js')).default
const locale = navigator.languages.find((each) => each.startsWith(language.slice(0, 2))) ?? language

export const number = (value) => value.toLocaleString(language)

export function t(english, values = {}) {
  const [one, many = one] = (translations[english] ?? english).split('|')
  const shown = (value) => (typeof value === 'number' ? number(value) : value)
  return (values.n === 1 ? one : many).replace(/\{(\w+)\}/g, (_, name) => shown(values[name]))
}

// Python's messages, the most exact first. In a key, {0} is a value and {0!} a message of its own.
const SLOT = /\{(\d)(!?)\}/g
const wordingOf = (english) => english.replace(SLOT, '').length
const templates = Object.keys(messages)
  .sort((one, other) => wordingOf(other) - wordingOf(one))
  .map((english) => {
    const escaped = english.replace(/[.*+?^$()|[\]\\]/g, '\\$&').replace(SLOT, '(.+?)')
    // A phrase such as "the server at {0}" must not take the rest of a sentence for its value.
    const end = /[.:] \{\d!?\}$|\.$/.test(english) ? '$' : '(?<!\\.)$'
    return {
      slots: [...english.matchAll(SLOT)],
      text: messages[english],
      pattern: new RegExp(`^${escaped}${end}`, 's'),
    }
  })

function asOneMessage(message) {
  for (const { slots, text, pattern } of templates) {
    const values = pattern.exec(message)?.slice(1)
    if (!values) continue
    return text.replace(SLOT, (_, place) => (slots[place][2] ? translated(values[place]) : values[place]))
  }
  return undefined
}

function asSeveralMessages(message) {
  for (const { index } of message.matchAll(/(?<=\.) /g)) {
    const first = asOneMessage(message.slice(0, index))
    const rest = first && known(message.slice(index + 1))
    if (rest) return first + rest
  }
  return undefined
}

// Several first, or the last value of the first would swallow the others.
const known = (message) => asSeveralMessages(message) ?? asOneMessage(message)

/** A message from Python in the page's language. One that is not known stays as it came. */
export const translated = (message) => known(message) ?? message

export function bytes(count) {
  const scaled = (size, unit) => `${size.toLocaleString(language, { maximumFractionDigits: 1 })} ${unit}`
  if (count < 1e3) return scaled(count, 'B')
  if (count < 1e6) return scaled(count / 1e3, 'kB')
  return scaled(count / 1e6, 'MB')
}

const dated = (date, options) => date.toLocaleString(locale.replace(/@.*/, ''), options)
export const day = (seconds) => dated(new Date(seconds * 1000), { dateStyle: 'medium' })
export const moment = (seconds) => dated(new Date(seconds * 1000), { dateStyle: 'medium', timeStyle: 'short' })
export const clock = (seconds) =>
  dated(new Date(seconds * 1000), { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' })
export const calendarDay = (iso) => dated(new Date(`${iso}T12:00`), { month: 'short', day: 'numeric' })
