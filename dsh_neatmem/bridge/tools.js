// The model's memory tools and the user's /memory command. Both run in the worker.
import { transcriptOf } from './transcript.js'
import { rootOf } from './view.js'
import { LATE, within } from './worker.js'

const TOOL_MS = 35_000 // longer than the worker's own limit for a search that reranks

/** `ask(method, session, params)` calls the worker, and `onShown(session, text)` gets each result. */
export function registerTool(ctx, tool, { ask, onShown }) {
  ctx.tools.register({
    ...tool,
    output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
    execute: async (args, { agent, signal }) => {
      if (transcriptOf(rootOf(ctx, agent.session)).servesGuest) {
        throw new Error("This request is a guest's, and the memory is the user's own. Go on without it.")
      }
      const text = await within(TOOL_MS, ask('tool', agent.session, { name: tool.name, arguments: args }), signal)
      if (text === LATE) throw new Error('Memory did not answer in time. Go on without it.')
      onShown(agent.session, text)
      return text
    },
  })
}

export function registerCommand(ctx, ask) {
  ctx.inject(['commands'], (child) => {
    child.commands.register({
      name: 'memory',
      description: 'See, correct and delete what is remembered',
      input: { hint: 'list | search <words> | remember <text> | forget <words> | why | help' },
      recordInput: false,
      handler: ({ agent, rawInput }) =>
        ask('command', agent.session, { line: rawInput }).catch((error) => ({ kind: 'error', text: error.message })),
    })
  })
}
