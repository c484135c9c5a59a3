// The plugin as DSH loads it. It turns the host's events into calls; the Python worker decides.
import { readFileSync } from 'node:fs'
import path from 'node:path'
import { Instructions } from './instructions.js'
import { askModel, listRoutes } from './model.js'
import { attachPanel } from './panel.js'
import { checkHost, dshHome, installRecord, trustedEnv } from './python.js'
import { Spool } from './spool.js'
import { describe, isFromUser, isOurs, isSubagent, ourMessage, rootOf, statusMessage, textOf } from './view.js'
import { LATE, Worker, within } from './worker.js'

export const name = 'neatmem-dsh'
export const inject = ['tools', 'systemPrompt']

const VERSION = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8')).version
const START_MS = 10_000
const RECALL_MS = 3000
const HAND_OVER_MS = 1000
const CLOSE_MS = 3300
const TOOL_MS = 35_000
const RESULTS_KEPT = 20

export async function apply(ctx, config) {
  const bridge = new Bridge(ctx, config ?? null)
  const started = bridge.worker.start()
  try {
    // Only the worker can check the config, but an environment that uv is still making is not waited for.
    if ((await within(bridge.worker.launch ? START_MS : 0, started)) === LATE) started.catch(bridge.invalid)
  } catch (error) {
    await bridge.worker.stop()
    throw new Error(`${name}: ${error.message}`)
  }
  if (bridge.isOn) bridge.attach()
  return () => bridge.close()
}

class Bridge {
  isOn = true
  #trouble
  #said = new Set()
  #turns = new Map()
  #results = new WeakMap()
  #stopping = new AbortController()
  #hasTools = false

  constructor(ctx, config) {
    Object.assign(this, { ctx, config, isOn: config?.enabled !== false })
    this.worker = new Worker(ctx, config, this)
    this.spool = new Spool(path.join(dshHome(), 'neatmem', 'spool'), this.worker, this.warn)
  }

  /** All that decides the settings. It travels with each turn, which another host may deliver. */
  get origin() {
    const { env = trustedEnv(this.ctx), record = installRecord(this.ctx) } = this.worker.launch ?? {}
    const ours = Object.entries(env).filter(([key, value]) => value && /^DSH_NEATMEM_/i.test(key))
    return { config: this.config, record, env: Object.fromEntries(ours) }
  }

  // What the worker tells or asks.

  greeting = () => ({ home: dshHome(), origin: this.origin, hostVersion: checkHost(this.warn) })

  up(hello) {
    if (!hello.enabled) return this.turnOff()
    if (hello.version !== VERSION) this.warn(`The plugin is ${VERSION}, but its Python is ${hello.version}. Run \`dsh-neatmem install\`.`)
    this.trouble(undefined)
    if (!this.#hasTools) hello.tools.forEach((tool) => this.registerTool(tool))
    this.#hasTools = true
    try {
      this.spool.adopt()
    } catch (error) {
      this.warn(`Turns that an earlier host left cannot be read: ${error.message}`)
    }
    this.resumed()
    this.instructions?.refresh(RECALL_MS)
  }

  resumed() {
    this.spool.drain()
    this.shareRoutes()
  }

  trouble(text) {
    if (!this.isOn) return
    if (Boolean(text) !== Boolean(this.#trouble)) console.error(`${name}: ${statusLine(text)}`)
    this.#trouble = text || undefined
  }

  warn = (text) => {
    if (!this.#said.has(text)) console.error(`${name}: ${text}`)
    this.#said.add(text)
  }

  invalid = (error) => {
    this.trouble(`The config is invalid: ${error.message}`)
    this.worker.stop()
  }

  model = (request) => askModel(this.ctx.get('llm'), request, this.#stopping.signal)

  // What the host tells or asks.

  attach() {
    const { ctx } = this
    this.instructions = new Instructions(ctx, this.worker, RECALL_MS)
    this.panel = attachPanel(ctx, { launch: () => this.worker.launch, greeting: this.greeting, warn: this.warn })
    ctx.on('agent/pre-step', async (step, next) => {
      const decision = await next()
      if (!this.isOn || step.step !== 1 || decision.kind !== 'enter' || !decision.messages.length) return decision
      const added = await this.beforeTurn(step).catch((error) => this.warn(`Recall failed: ${error.message}`))
      return added?.length ? { ...decision, messages: [...decision.messages, ...added] } : decision
    })
    // First in line, so that a turn is on disk before anyone is told that it has ended.
    ctx.on('session/event', (session, event) => this.isOn && !isSubagent(session) && this.follow(session, event), { prepend: true })
    ctx.on('session/created', (session) => {
      this.tell('started', session)
      this.shareRoutes() // providers come and go, and some load after us
    })
    ctx.on('session/disposed', (session) => {
      this.endTurn(session)
      this.tell('closed', session)
    })
    ctx.inject(['commands'], (child) => {
      child.commands.register({
        name: 'memory',
        description: 'See, correct and delete what is remembered',
        input: { hint: 'list | search <words> | remember <text> | why | help' },
        recordInput: false,
        handler: ({ agent, rawInput }) =>
          this.ask('command', agent.session, { line: rawInput }).catch((error) => ({ kind: 'error', text: error.message })),
      })
    })
  }

  async beforeTurn({ agent, messages, turn, signal }) {
    const { session } = agent
    const view = session.deriveMessages()
    const ours = view.filter(isOurs)
    const added = await this.instructions.messages(agent, ours)
    const asked = messages.filter(isFromUser)
    if (isSubagent(session) || !asked.length) return added
    const recall = await this.recall(session, signal, {
      text: asked.map(textOf).join('\n'),
      turn,
      marks: ours.flatMap(({ source }) => source.marks ?? []),
      briefed: ours.some(({ source }) => source.briefing),
      oldestMessage: view.find(isFromUser)?.id,
      viewStart: (view.find(isFromUser) ?? asked[0]).id,
    })
    return [...added, ...this.notices(ours), ...(recall?.text ? [ourMessage(recall.text, recall.source)] : [])]
  }

  /** The deadline is enforced here too, so that a stuck worker cannot hold a turn. */
  async recall(session, signal, request) {
    const { recall = false, timeoutMs } = this.worker.hello ?? {}
    if (!recall || !this.worker.isReady) return
    const deadline = Date.now() + timeoutMs
    if (request.turn === 1) await within(Math.min(HAND_OVER_MS, timeoutMs / 3), this.spool.drain(), signal)
    const asked = this.worker.call('recall', { ...request, deadline, session: describe(this.ctx, session) })
    const answer = await within(deadline - Date.now(), asked, signal).catch(() => {})
    if (answer !== LATE) return answer
    if (!signal?.aborted) this.worker.suspect()
  }

  /** Web users never see stderr, so each conversation gets one line for each change. */
  notices(ours) {
    const wasDown = ours.findLast(({ source }) => source.status)?.source.status === 'down'
    const status = this.#trouble ? 'down' : 'up'
    const news = wasDown === Boolean(this.#trouble) ? [] : [statusMessage(statusLine(this.#trouble), { status })]
    this.instructions.warnings.forEach(this.warn)
    const warnings = this.instructions.warnings.map((line) => statusMessage(line))
    return [...news, ...warnings.filter((warning) => !ours.some((old) => textOf(old) === textOf(warning)))]
  }

  follow(session, { type, data, time }) {
    // On 0.1 a cancelled turn has no end, so the next start closes it.
    if (type === 'turn/start' || type === 'turn/end') return this.endTurn(session)
    const isAsked = type === 'user/message' && isFromUser(data)
    if (isAsked && !this.#turns.has(session)) this.#turns.set(session, [])
    const message = isAsked ? data : type === 'assistant/message' && data.message
    if (message) this.#turns.get(session)?.push({ id: message.id, role: isAsked ? 'user' : 'assistant', text: textOf(message), at: time })
  }

  endTurn(session) {
    const messages = this.#turns.get(session)
    this.#turns.delete(session)
    if (!messages || this.worker.hello?.capture === false) return
    try {
      const recalled = [...session.deriveMessages().filter(isOurs).map(textOf), ...(this.#results.get(session) ?? [])]
      this.spool.add({ origin: this.origin, session: describe(this.ctx, session), messages, recalled })
    } catch (error) {
      this.warn(`A turn could not be captured: ${error.message}`)
    }
  }

  registerTool(tool) {
    this.ctx.tools.register({
      ...tool,
      output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
      execute: async (args, { agent, signal }) => {
        const turn = this.#turns.get(rootOf(this.ctx, agent.session)) ?? []
        const asked = turn.filter(({ role }) => role === 'user').map(({ text }) => text)
        const answer = this.ask('tool', agent.session, { name: tool.name, arguments: args, asked })
        const text = await within(TOOL_MS, answer, signal)
        if (text === LATE) throw new Error('Memory did not answer in time. Go on without it.')
        this.#results.set(agent.session, [...(this.#results.get(agent.session) ?? []), text].slice(-RESULTS_KEPT))
        return text
      },
    })
  }

  /** After the turns before it, so that a change of mode or a deletion sees them. */
  async ask(method, session, params) {
    await within(HAND_OVER_MS, this.spool.drain())
    if (!this.worker.isReady && this.#trouble) throw new Error(statusLine(this.#trouble))
    return this.worker.call(method, { ...params, session: describe(this.ctx, session) })
  }

  tell(method, session) {
    if (!isSubagent(session)) this.ask(method, session).catch(() => {})
  }

  shareRoutes() {
    listRoutes(this.ctx.get('llm')).then((routes) => this.worker.call('routes', { routes })).catch(() => {})
  }

  turnOff() {
    this.isOn = false
    this.worker.stop()
  }

  async close() {
    for (const session of [...this.#turns.keys()]) this.endTurn(session)
    this.#stopping.abort()
    await within(HAND_OVER_MS, this.spool.drain())
    this.spool.close()
    await Promise.all([this.worker.stop(CLOSE_MS), this.panel?.close()])
  }
}

const statusLine = (trouble) => (trouble ? `Memory is down; the chat goes on, and it returns by itself. ${trouble}` : 'Memory is back.')
