// Holds each finished turn on disk until the worker has it in the ledger, so that no crash loses it.
// Only Python can mask a turn, so here it is encrypted: no secret lies in plain text meanwhile.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { BAD_REQUEST, encode } from './worker.js'

const SUFFIX = '.turn-v1'
const MOST_TURNS = 10_000
const REFUSALS = 5
const RETRY_MS = 2000

export class Spool {
  #queue = []
  #draining
  #retry
  #count = 0
  #key

  constructor(folder, worker, warn) {
    Object.assign(this, { folder, worker, warn })
  }

  /** Never waits: a turn that cannot be written stays in memory. */
  add(turn) {
    if (this.#queue.length >= MOST_TURNS) return this.warn(`${MOST_TURNS} turns wait for the worker; later ones are not kept.`)
    const name = `${Date.now()}-${String(this.#count++).padStart(9, '0')}-${process.pid}${SUFFIX}`
    try {
      const iv = randomBytes(12)
      const cipher = createCipheriv('aes-256-gcm', this.#readKey(), iv)
      const sealed = Buffer.concat([cipher.update(encode(turn), 'utf8'), cipher.final()])
      const file = path.join(this.folder, name)
      fs.writeFileSync(`${file}.tmp`, Buffer.concat([iv, cipher.getAuthTag(), sealed]), { mode: 0o600 })
      fs.renameSync(`${file}.tmp`, file)
      this.#queue.push({ name, isLive: true, turn: this.#queue.length ? undefined : turn })
    } catch {
      this.#queue.push({ name, isLive: true, turn })
    }
    this.drain()
  }

  /** Take up what other hosts left. If one of them is alive and sends it too, the ledger ignores the copy. */
  adopt() {
    const known = new Set(this.#queue.map(({ name }) => name))
    const names = fs.existsSync(this.folder) ? fs.readdirSync(this.folder) : []
    this.#queue.push(...names.filter((name) => name.endsWith(SUFFIX) && !known.has(name)).map((name) => ({ name })))
    this.#queue.sort((a, b) => (a.name < b.name ? -1 : 1))
  }

  /** Resolves when all is handed over, or the worker cannot take more for now. */
  drain() {
    clearTimeout(this.#retry)
    return (this.#draining ??= this.#send().then(() => {
      this.#draining = undefined
      if (this.#queue.length) this.#retry = setTimeout(() => this.drain(), RETRY_MS).unref()
    }))
  }

  close() {
    this.#queue.length = 0
    clearTimeout(this.#retry)
  }

  async #send() {
    while (this.#queue.length && this.worker.isReady) {
      const [item] = this.#queue
      const file = path.join(this.folder, item.name)
      try {
        const turn = item.turn ?? this.#read(file)
        if (turn) await this.worker.call('capture', { ...turn, isLive: item.isLive })
      } catch (error) {
        item.refusals = (item.refusals ?? 0) + (error.code === BAD_REQUEST)
        if (item.refusals < REFUSALS) return
        this.#setAside(file, error)
      }
      this.#queue = this.#queue.filter((other) => other !== item)
      fs.rm(file, { force: true }, () => {})
    }
  }

  #read(file) {
    try {
      const bytes = fs.readFileSync(file)
      const decipher = createDecipheriv('aes-256-gcm', this.#readKey(), bytes.subarray(0, 12))
      decipher.setAuthTag(bytes.subarray(12, 28))
      return JSON.parse(Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString())
    } catch (error) {
      if (error.code !== 'ENOENT') this.#setAside(file, error)
    }
  }

  #setAside(file, error) {
    this.warn(`A turn could not be captured, and is kept as ${file}.bad: ${error.message}`)
    try {
      fs.renameSync(file, `${file}.bad`)
    } catch {}
  }

  #readKey() {
    const file = path.join(this.folder, 'key')
    if (!this.#key && !fs.existsSync(file)) {
      fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 })
      const draft = `${file}.${process.pid}.tmp`
      fs.writeFileSync(draft, randomBytes(32), { mode: 0o600 })
      try {
        fs.linkSync(draft, file) // fails if another host was first, and then its key is the one
      } catch {}
      fs.rmSync(draft)
    }
    return (this.#key ??= fs.readFileSync(file))
  }
}
