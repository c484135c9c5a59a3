// Serves /nexus from a Python process of its own, so that a busy panel cannot delay a turn's recall.
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import http from 'node:http'
import os from 'node:os'
import { createInterface } from 'node:readline'
import { pipeline } from 'node:stream'
import { LATE, encode, within } from './worker.js'

const IDLE_MS = 5 * 60_000
const START_MS = 30_000
const NEWS_MS = 2000
const STOP_MS = 1500
const REFUSALS = {
  401: 'You are not logged in. Open the address that `dsh web` printed, then come back.',
  403: 'DSH refused this request, as it came from another site or under another name.',
}

/** The host checks the login here. The panel's rules on Host and Origin are Python's (panel/access.py). */
export function attachPanel(ctx, options) {
  const panel = new Panel(options)
  const routes = {
    '/nexus': (request, response) => panel.forward(request, response),
    '/neatmem': (request, response) => serveNews(options, request, response),
  }
  ctx.inject(['webServer', 'connection'], (child) => {
    for (const [path, serve] of Object.entries(routes)) {
      const handler = (request, response) => {
        const refusal = child.connection.requestRejection(request)
        if (refusal) return say(response, refusal, REFUSALS[refusal] ?? REFUSALS[403])
        serve(request, response).catch((error) => say(response, 503, error.message))
      }
      child.effect(() => child.webServer.register({ kind: 'prefix', path, handler }))
    }
  })
  return panel
}

/** For the strip in the chat (client.js). The worker answers, so that an open chat does not keep the panel running. */
async function serveNews({ trouble, call }, request, response) {
  const { pathname, searchParams } = new URL(request.url, 'http://host')
  if (request.method === 'GET' && pathname === '/neatmem/news') {
    // A server in trouble is not asked every few seconds for what it cannot give.
    const rules = trouble() ? [] : await within(NEWS_MS, call('new_rules', {})).catch(() => [])
    return say(response, 200, JSON.stringify({ trouble: trouble(), rules: rules === LATE ? [] : rules }))
  }
  if (request.method === 'POST' && pathname === '/neatmem/take-back') {
    await call('take_back', { id: searchParams.get('id') ?? '' })
    return say(response, 200, '')
  }
  say(response, 404, 'There is no such page.')
}

function say(response, status, text) {
  if (response.headersSent) return response.destroy()
  const headers = {
    'content-type': 'text/plain; charset=utf-8',
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
  }
  response.writeHead(status, headers).end(text)
}

class Panel {
  #running
  #requests = 0
  #idle
  #isClosed = false

  constructor({ launch, greeting, warn }) {
    Object.assign(this, { launch, greeting, warn })
  }

  async forward(request, response) {
    clearTimeout(this.#idle)
    this.#requests++
    response.on('close', () => {
      this.#requests--
      if (this.#requests === 0) this.#idle = setTimeout(() => this.#stop(), IDLE_MS).unref()
    })
    this.#running ??= this.#start()
    const { port, secret } = await this.#running.ready
    if (response.destroyed) return
    const { cookie, connection, ...passed } = request.headers // the host's login is not Python's to hold
    const headers = { ...passed, 'x-panel-secret': secret, 'x-panel-peer': request.socket.remoteAddress ?? '' }
    const upstream = http.request({
      host: '127.0.0.1',
      port,
      method: request.method,
      path: request.url,
      headers,
      agent: false,
    })
    response.on('close', () => upstream.destroy())
    upstream.on('error', () => say(response, 503, 'The panel stopped. Try again, and it starts anew.'))
    upstream.on('response', (answer) => {
      const { connection, ...answered } = answer.headers
      pipeline(answer, response.writeHead(answer.statusCode, answered), () => {})
    })
    request.pipe(upstream)
  }

  async close() {
    this.#isClosed = true
    clearTimeout(this.#idle)
    await this.#stop()
  }

  #start() {
    const launch = this.launch()
    if (this.#isClosed || !launch)
      throw new Error('Memory has no Python yet. DSH says why in its terminal; reload this page when it is set up.')
    const [program, ...flags] = launch.command
    const secret = randomUUID()
    const greeting = encode({ ...this.greeting(), secret })
    // It ends when its stdin does, so it cannot outlive the host.
    const child = spawn(program, [...flags, '-m', 'dsh_neatmem.panel'], {
      env: launch.env,
      // Out of reach of the terminal's Ctrl-C. On Windows this would open a console (nodejs/node#21825).
      detached: process.platform !== 'win32',
      windowsHide: true,
    })
    // A turn's recall comes first when the two compete for a core.
    try {
      if (child.pid) os.setPriority(child.pid, os.constants.priority.PRIORITY_BELOW_NORMAL)
    } catch {
      // Some systems refuse, and the panel works without it.
    }
    let stderr = ''
    child.stdin.on('error', () => {}).write(`${greeting}\n`)
    child.stderr.setEncoding('utf8').on('data', (text) => {
      stderr = (stderr + text).slice(-2000)
      process.stderr.write(text)
    })
    child.on('error', (error) => {
      stderr = error.message
    })
    const listening = new Promise((resolve) => {
      createInterface({ input: child.stdout }).on(
        'line',
        (line) => /^port \d+$/.test(line) && resolve(Number(line.slice(5))),
      )
      child.on('close', () => {
        if (this.#running?.child === child) this.#running = undefined
        resolve()
      })
    })
    const ready = within(START_MS, listening).then((port) => {
      if (typeof port === 'number') return { port, secret }
      child.kill('SIGKILL')
      const trouble = `The panel did not start (${stderr.trim().split('\n').at(-1) || 'no answer'}). Run \`dsh-neatmem doctor\`.`
      this.warn(trouble)
      throw new Error(trouble)
    })
    return { child, ready }
  }

  async #stop() {
    const child = this.#running?.child
    this.#running = undefined
    if (!child?.pid || child.exitCode !== null || child.signalCode !== null) return
    const exited = once(child, 'exit').catch(() => {})
    child.stdin.end()
    if ((await within(STOP_MS, exited)) === LATE) child.kill('SIGKILL')
  }
}
