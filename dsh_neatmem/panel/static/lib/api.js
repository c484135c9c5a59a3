// The panel's API, and the stream of changes.
import { t, translated } from './i18n.js'

const API = new URL('../../api/', import.meta.url) // relative: DSH may stand behind a proxy that adds a prefix
const RECONNECT_MS = 3000

/** An Error whose `code` tells the page which words to choose. */
export const failed = (code, message = '') => Object.assign(new Error(message), { code })

/** Rejects with an Error whose `code` is the server's, or `login` or `offline`. */
async function request(path, options) {
  const offline = () => Promise.reject(failed('offline'))
  const response = await fetch(API + path, options).catch(offline)
  const text = await response.text().catch(offline)
  const isJson = response.headers.get('content-type') === 'application/json'
  const answer = isJson ? JSON.parse(text) : { error: text }
  if (response.ok) return answer
  throw Object.assign(failed(response.status === 401 ? 'login' : 'other', answer.error), answer)
}

/** Empty values are left out of the query. */
export function get(path, query = {}, signal = undefined) {
  const given = Object.entries(query).filter(([, value]) => value)
  return request(`${path}?${new URLSearchParams(given)}`, { signal })
}

const wellFormed = (_, value) => (typeof value === 'string' ? value.toWellFormed() : value)

export function post(path, body = {}) {
  return request(path, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body, wellFormed),
  })
}

/** What went wrong, and what to do next. */
export function explain(error) {
  switch (error.code) {
    case 'offline':
      return t(
        'The panel cannot be reached. Start DSH or `dsh-neatmem panel` again, and open the address that it prints.',
      )
    case 'login':
      return t('You are logged out. Open the address that DSH or `dsh-neatmem panel` printed.')
    case 'stale':
      return t('The instructions were changed elsewhere, so nothing was saved. Look again.')
    default:
      return translated(error.message)
  }
}

const listeners = []
export const ALL = ['instructions', 'memories', 'recalls', 'ledger']
export const onChange = (listener) => listeners.push(listener)
export const changed = (topics) => listeners.forEach((listener) => listener(topics))

/** A hidden page lets go of its stream: browsers allow a site only six connections. */
export function listen() {
  let stream
  const connect = () => {
    if (document.hidden) stream?.close()
    else if (!stream || stream.readyState === EventSource.CLOSED) {
      stream = new EventSource(`${API}events`)
      stream.onmessage = ({ data }) => changed(JSON.parse(data))
    }
  }
  document.addEventListener('visibilitychange', connect)
  setInterval(connect, RECONNECT_MS) // after an error status, EventSource does not try again by itself
  connect()
}
