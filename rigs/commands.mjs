// A test plugin that does what a person at the host's page can, and the SDK cannot: run slash commands, steer,
// cancel, fork and answer questions. It takes its orders on a free loopback port.
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

export const inject = ['agents', 'commands']

const agentOptions = { provider: 'deepseek-official', model: 'deepseek-v4-flash' }

export async function apply(ctx, { portFile }) {
  const create = async (options) => (await ctx.agents.create({ sessionId: crypto.randomUUID(), agentOptions, ...options })).agent
  const answers = []
  ctx.on('user-questions/request', (_, next) => (answers.length ? { answers: answers.shift() } : next()), { prepend: true })

  const actions = {
    async command(agent, { line }) {
      const done = await ctx.commands.execute(agent, line, [], new AbortController().signal)
      if (!done) throw new Error(`the host has no command for ${line}`)
      return done.result
    },
    create: (agent) => agent.id,
    send(agent, { how, text, source }) {
      agent[how]({ id: crypto.randomUUID(), role: 'user', source, content: [{ type: 'text', text }] })
    },
    cancel: (agent) => agent.cancel({ kind: 'user' }),
    idle: (agent) => agent.whenIdle(),
    answer: (_, order) => answers.push(order.answers),
    async fork({ session }) {
      const seed = session.snapshotEvents()
      const meta = { cwd: session.header.cwd, parentSession: session.id, isSeeded: true }
      return (await create({ seed, inheritedEventCount: seed.length, meta })).id
    },
  }
  const execute = async ({ action = 'command', sessionId, cwd, ...order }) => {
    const agent = sessionId ? ctx.agents.get(sessionId) : await create({ meta: { cwd } })
    if (!agent) throw new Error('the host opens a session at its first turn: run one first')
    return (await actions[action](agent, order)) ?? null
  }
  const server = createServer((request, response) =>
    json(request)
      .then(execute)
      .then(
        (result) => response.end(JSON.stringify(result)),
        (error) => response.writeHead(500).end(String(error.stack)),
      ),
  )
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  writeFileSync(portFile, String(server.address().port))
  return async () => server.close()
}
