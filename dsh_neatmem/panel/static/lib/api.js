// The panel's API, and the stream of changes.
import { t } from './i18n.js'

const API = new URL('../../api/', import.meta.url) // relative: DSH may stand behind a proxy that adds a prefix

/** Rejects with an Error whose `code` is the server's, or `login` or `offline`. */
async function request(path, options) {
  const offline = () => Promise.reject(Object.assign(new Error(), { code: 'offline' }))
  const response = await fetch(API + path, options).catch(offline)
  const text = await response.text().catch(offline)
  const answer = response.headers.get('content-type') === 'application/json' ? JSON.parse(text) : { error: text }
  if (response.ok) return answer
  throw Object.assign(new Error(answer.error), { code: response.status === 401 ? 'login' : 'other' }, answer)
}

export function get(path, query = {}, signal = undefined) {
  return request(`${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`, { signal })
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
  return (
    {
      offline: t(
        'The panel cannot be reached. Start DSH or `dsh-neatmem panel` again, and open the address that it prints.',
      ),
      login: t('You are logged out. Open the address that DSH or `dsh-neatmem panel` printed.'),
      stale: t('The instructions were changed elsewhere, so nothing was saved. Look again.'),
    }[error.code] ?? error.message
  )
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
  setInterval(connect, 3000) // after an error status, EventSource does not try again by itself
  connect()
}
