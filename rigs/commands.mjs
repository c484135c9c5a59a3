// A test plugin that runs slash commands, which the SDK cannot. It serves them on a free loopback port.
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

export const inject = ['agents', 'commands']

export async function apply(ctx, { portFile }) {
  const execute = async ({ sessionId, line, cwd }) => {
    const agentOptions = { provider: 'deepseek-official', model: 'deepseek-v4-flash' }
    const agent = sessionId
      ? ctx.agents.get(sessionId)
      : (await ctx.agents.create({ sessionId: crypto.randomUUID(), meta: { cwd }, agentOptions })).agent
    if (!agent) throw new Error('the host opens a session at its first turn: run one first')
    const done = await ctx.commands.execute(agent, line, [], new AbortController().signal)
    if (!done) throw new Error(`the host has no command for ${line}`)
    return done.result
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
