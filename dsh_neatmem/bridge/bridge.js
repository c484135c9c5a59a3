// The plugin as DSH loads it. It turns the host's events into calls; the Python worker decides.
import { readFileSync } from 'node:fs'
import path from 'node:path'
import { Capture } from './capture.js'
import { Instructions } from './instructions.js'
import { askModel, listRoutes } from './model.js'
import { attachPanel } from './panel.js'
import { checkHost, dshHome, installRecord, trustedEnv } from './python.js'
import { Recall } from './recall.js'
import { Spool } from './spool.js'
import { Status } from './status.js'
import { registerCommand, registerTool } from './tools.js'
import { transcriptOf } from './transcript.js'
import { isSubagent, rootOf } from './view.js'
import { LATE, Worker, within } from './worker.js'

export const name = 'neatmem-dsh'
export const inject = ['tools', 'systemPrompt']

const VERSION = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8')).version
const START_MS = 10_000
const FIRST_INSTRUCTIONS_MS = 3000
const CLOSE_MS = 3300 // the worker's last flush takes 3 s at most, and a host that is quitting gives us 5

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
  status = new Status()
  warn = this.status.warn
  #stopping = new AbortController()
  #hasTools = false

  constructor(ctx, config) {
    Object.assign(this, { ctx, config, isOn: config?.enabled !== false })
    this.worker = new Worker(ctx, config, this)
    this.spool = new Spool(path.join(dshHome(), 'neatmem', 'spool'), this.worker, this.status)
    this.capture = new Capture(ctx, this)
  }

  /** All that decides the settings. */
  origin = () => {
    const { env = trustedEnv(this.ctx), record = installRecord(this.ctx) } = this.worker.launch ?? {}
    const ours = Object.entries(env).filter(([key, value]) => value && /^DSH_NEATMEM_/i.test(key))
    return { config: this.config, record, env: Object.fromEntries(ours) }
  }

  // What the worker tells or asks.

  greeting = () => ({ home: dshHome(), origin: this.origin(), hostVersion: checkHost(this.warn) })

  up(hello) {
    if (!hello.enabled) return this.#turnOff()
    if (hello.version !== VERSION) this.warn(`The plugin is ${VERSION}, but its Python is ${hello.version}. Run \`dsh-neatmem install\`.`)
    this.trouble(undefined)
    if (!this.#hasTools) {
      const onShown = (session, text) => this.capture.onMemoriesShown(session, text)
      for (const tool of hello.tools) registerTool(this.ctx, tool, { ask: this.#ask, onShown })
    }
    this.#hasTools = true
    this.spool.adopt()
    this.resumed()
    this.instructions?.refresh(FIRST_INSTRUCTIONS_MS)
  }

  resumed() {
    this.spool.drain()
    this.#shareRoutes()
  }

  trouble(cause) {
    if (this.isOn) this.status.setTrouble(cause)
  }

  invalid = (error) => {
    this.trouble(`The config is invalid: ${error.message}`)
    this.worker.stop()
  }

  model = (request) => askModel(this.ctx.get('llm'), request, this.#stopping.signal)

  // What the host tells or asks.

  attach() {
    const { ctx, worker, capture } = this
    this.instructions = new Instructions(ctx, worker, FIRST_INSTRUCTIONS_MS)
    this.recall = new Recall(this)
    this.panel = attachPanel(ctx, {
      launch: () => worker.launch,
      greeting: this.greeting,
      warn: this.warn,
      trouble: () => this.status.trouble,
      call: (method, params) => worker.call(method, params),
    })
    if (worker.hello?.capture !== false) this.spool.reserveSpace()
    registerCommand(ctx, this.#ask)

    // Around all others, so that it sees a compaction, and what they add.
    ctx.on('agent/pre-step', (step, next) => this.#beforeStep(step, next), { prepend: true })
    // First in line, so that a turn is on disk before anyone is told that it has ended.
    ctx.on('session/event', (session, event) => this.#guarded(() => capture.onEvent(session, event)), { prepend: true })
    ctx.on('tools/result', (call, result) => this.#guarded(() => capture.onToolResult(call, result)))
    ctx.on('session/created', (session) => {
      this.#guarded(() => capture.onCreated(session))
      this.#tell('started', session)
      this.#shareRoutes() // providers come and go, and some load after us
    })
    ctx.on('session/disposed', (session) => {
      capture.endTurn(session)
      this.#tell('closed', session)
    })
  }

  async close() {
    this.capture.endAllTurns()
    this.#stopping.abort()
    await this.spool.handOver()
    this.spool.close()
    await Promise.all([this.worker.stop(CLOSE_MS), this.panel?.close()])
  }

  async #beforeStep(step, next) {
    const decision = await next()
    if (!this.isOn || decision.kind !== 'enter') return decision
    // With its input gone the host would end the turn, and a message of ours would keep it going.
    const followsTool = step.step > 1 && !step.messages.length
    if (!decision.messages.length && !followsTool) return decision
    const added = await this.recall.messages(step, decision.messages).catch((error) => this.warn(`Recall failed: ${error.message}`))
    return added?.length ? { ...decision, messages: [...decision.messages, ...added] } : decision
  }

  /** After the turns before it, so that a change of mode or a deletion sees them. */
  #ask = async (method, session, params) => {
    await this.spool.handOver()
    if (!this.worker.isReady && this.status.trouble) throw new Error(this.status.line)
    return this.worker.call(method, { ...params, ...transcriptOf(rootOf(this.ctx, session)).describe() })
  }

  #tell(method, session) {
    if (!isSubagent(session)) this.#ask(method, session).catch(() => {})
  }

  /** A fault of ours must not fail what the host is doing. */
  #guarded(work) {
    try {
      if (this.isOn) work()
    } catch (error) {
      this.warn(`A turn could not be followed: ${error.message}`)
    }
  }

  #shareRoutes() {
    listRoutes(this.ctx.get('llm')).then((routes) => this.worker.call('routes', { routes })).catch(() => {})
  }

  #turnOff() {
    this.isOn = false
    this.worker.stop()
  }
}
