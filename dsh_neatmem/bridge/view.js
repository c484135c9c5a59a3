// Reading the host's sessions and messages, and making our own.
export const KIND = 'plugin:neatmem-dsh'

export const isSubagent = (session) => session.header.origin === 'subagent'
/** Typed by a person: the user, or a guest. */
export const isTyped = (message) => message.source?.kind === 'user'
/** In a shared conversation the host names who sent each message. */
export const isFromGuest = (message) => (message.source?.principal?.kind ?? 'owner') !== 'owner'
export const isFromUser = (message) => isTyped(message) && !isFromGuest(message)
export const isOurs = (message) => message.source?.kind === KIND
export const textOf = (message) => message.content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n')

/** Plain, with an id and a kind of our own, so that the log still loads when the plugin is gone. */
export const ourMessage = (text, source) => ({
  id: crypto.randomUUID(),
  role: 'user',
  source: { kind: KIND, ...source },
  content: [{ type: 'text', text }],
})

export const statusMessage = (line, source) =>
  ourMessage(`plugin/neatmem-dsh/status: ${line.replace(/\s+/g, ' ')}`, { form: 'notice', summary: line.slice(0, 120), ...source })

/** The conversation that a session serves: a sub-agent has its scope and mode. */
export function rootOf(ctx, session) {
  const parent = isSubagent(session) && ctx.get('sessions')?.get(session.header.parentSession)
  return parent ? rootOf(ctx, parent) : session
}
