// English is the key. "one|many" chooses by `n`, and {name} takes a value.
export const language = document.documentElement.lang
const translations = language === 'en' ? {} : (await import('./zh.js')).default
const locale = navigator.languages.find((each) => each.startsWith(language.slice(0, 2))) ?? language

export const number = (value) => value.toLocaleString(language)

export function t(english, values = {}) {
  const [one, many = one] = (translations[english] ?? english).split('|')
  const shown = (value) => (typeof value === 'number' ? number(value) : value)
  return (values.n === 1 ? one : many).replace(/\{(\w+)\}/g, (_, name) => shown(values[name]))
}

export function bytes(count) {
  const [size, unit] = count < 1e3 ? [count, 'B'] : count < 1e6 ? [count / 1e3, 'kB'] : [count / 1e6, 'MB']
  return `${size.toLocaleString(language, { maximumFractionDigits: 1 })} ${unit}`
}

const dated = (date, options) => date.toLocaleString(locale.replace(/@.*/, ''), options)
export const day = (seconds) => dated(new Date(seconds * 1000), { dateStyle: 'medium' })
export const moment = (seconds) => dated(new Date(seconds * 1000), { dateStyle: 'medium', timeStyle: 'short' })
export const clock = (seconds) =>
  dated(new Date(seconds * 1000), { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' })
export const calendarDay = (iso) => dated(new Date(`${iso}T12:00`), { month: 'short', day: 'numeric' })
