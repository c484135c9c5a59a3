// Keeps one Python worker running, and speaks JSON-RPC with it.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { findPython, readyPython } from './python.js'

export const INVALID_CONFIG = 2
export const BAD_REQUEST = -32600
export const LATE = Symbol('late')
const HEALTHY_MS = 10_000
const UNRESPONSIVE_MS = 20_000
const STDERR_CHARS = 2000

/** `promise`, or LATE after `ms` or on abort. */
export function within(ms, promise, signal) {
  return new Promise((resolve, reject) => {
    const late = () => resolve(LATE)
    const timer = setTimeout(late, Math.max(ms, 0))
    signal?.addEventListener('abort', late, { once: true })
    promise.then(resolve, reject).finally(() => {
      clearTimeout(timer)
      signal?.removeEventListener('abort', late)
    })
  })
}

/** JSON that Python can read as it is: a lone surrogate becomes U+FFFD. */
export const encode = (value) => JSON.stringify(value, (_, item) => (typeof item === 'string' ? item.toWellFormed() : item))

/**
 * Or Ctrl-C would kill the worker before it can flush. On Windows `detached` opens a console window, while
 * `windowsHide` alone gives the worker a hidden console of its own, which the host's Ctrl-C does not reach.
 */
export const apartFromTerminal = (platform) => ({ detached: platform !== 'win32', windowsHide: true })

export class Worker {
  /** The answer to `hello`, kept while the worker restarts. */
  hello
  launch
  #child
  #isUp = false
  #isStuck = false
  #stopped = false
  #failures = 0
  #restart
  #nextId = 0
  #pending = new Map()

  /** `events` has `greeting()`, `up(hello)`, `trouble(text)`, `warn(text)` and the methods that Python calls. */
  constructor(ctx, config, events) {
    Object.assign(this, { ctx, config, events, launch: readyPython(ctx, config) })
  }

  get isReady() {
    return this.#isUp && !this.#isStuck
  }

  /** Resolves when the first attempt is over, and rejects only for invalid config. */
  async start() {
    try {
      this.launch = await findPython(this.ctx, this.config, this.events.warn)
      if (this.#stopped) return
      this.#spawn()
      this.hello = await this.#request('hello', this.events.greeting())
    } catch (error) {
      if (error.code === INVALID_CONFIG) throw error
      if (!this.#child || this.#child.stdout.closed) this.#retry(error)
      return
    }
    this.#isUp = true
    if (!this.#stopped) this.events.up(this.hello)
  }

  call(method, params) {
    if (this.isReady) return this.#request(method, params)
    return Promise.reject(new Error('Memory is not running just now, and returns by itself. Go on without it.'))
  }

  /** After a missed deadline: send nothing more until it answers, and replace it if it never does. */
  async suspect() {
    if (!this.isReady) return
    const child = this.#child
    this.#isStuck = true
    const answer = await within(UNRESPONSIVE_MS, this.#request('ping')).catch(() => undefined)
    if (answer === LATE) child.kill('SIGKILL')
    else if (answer) {
      this.#isStuck = false
      this.events.resumed()
    }
  }

  async stop(graceMs = 0) {
    this.#stopped = true
    clearTimeout(this.#restart)
    const child = this.#child
    if (!child?.pid || child.exitCode !== null || child.signalCode !== null) return
    const exited = once(child, 'exit').catch(() => {})
    if (this.isReady && graceMs) await within(graceMs, this.#request('close')).catch(() => {})
    child.stdin.end()
    if ((await within(500, exited)) === LATE) child.kill('SIGKILL')
  }

  /** The worker ends when its stdin does. */
  #spawn() {
    const startedAt = Date.now()
    const [program, ...flags] = this.launch.command
    // With glibc's heap for each thread, the worker creeps up by tens of MiB that it has freed.
    const env = { MALLOC_ARENA_MAX: '1', ...this.launch.env }
    const child = spawn(program, [...flags, '-m', 'dsh_neatmem.worker'], { env, ...apartFromTerminal(process.platform) })
    this.#child = child

    let stderr = ''
    child.stdin.on('error', () => {})
    child.stderr.setEncoding('utf8').on('data', (text) => {
      stderr = (stderr + text).slice(-STDERR_CHARS)
      if (this.#isUp) process.stderr.write(text)
    })
    createInterface({ input: child.stdout }).on('line', (line) => this.#receive(child, line))
    child.on('error', (error) => (stderr = error.message))
    child.on('close', (code, signal) => {
      const cause = stderr.trim().split('\n').at(-1) || signal || `exit code ${code}`
      this.#onExit(program, cause, Date.now() - startedAt)
    })
  }

  #onExit(program, cause, livedMs) {
    const remedy = `Check that ${program} is Python 3.11 or later with dsh-neatmem installed, or set the \`python\` key.`
    const error = new Error(this.#isUp ? `The worker stopped (${cause}).` : `The worker did not start (${cause}). ${remedy}`)
    // One crash of a worker that was running costs a moment, and is not worth a message.
    const isFirstCrash = this.#isUp && (this.#failures === 0 || livedMs > HEALTHY_MS)
    if (isFirstCrash) this.#failures = 0
    this.#isUp = false
    this.#isStuck = false
    for (const { reject } of this.#pending.values()) reject(error)
    this.#pending.clear()
    this.#retry(isFirstCrash ? undefined : error)
  }

  #retry(error) {
    if (this.#stopped) return
    if (error) this.events.trouble(error.message)
    clearTimeout(this.#restart)
    const delay = Math.min(100 * 2 ** this.#failures++, 30_000) * (0.75 + Math.random() / 2)
    this.#restart = setTimeout(() => this.start().catch((late) => this.events.invalid(late)), delay).unref()
  }

  #request(method, params) {
    const id = ++this.#nextId
    return new Promise((resolve, reject) => {
      this.#pending.set(id, { resolve, reject })
      this.#child.stdin.write(`${encode({ jsonrpc: '2.0', id, method, params })}\n`)
    })
  }

  async #receive(child, line) {
    try {
      const { id, method, params, result, error } = JSON.parse(line)
      if (method) {
        await Promise.resolve() // after the answer before it, when both came in one read: `up` must not wipe a `trouble`
        const answer = await this.events[method](params)
        if (id) child.stdin.write(`${encode({ jsonrpc: '2.0', id, result: answer })}\n`)
        return
      }
      const waiting = this.#pending.get(id)
      this.#pending.delete(id)
      if (error) waiting?.reject(Object.assign(new Error(error.message), { code: error.code }))
      else waiting?.resolve(result)
    } catch {
      // Not the protocol: something printed before the worker took its stdout over.
    }
  }
}
