// Holds each finished turn on disk until the worker has it in the ledger, so that no crash loses it.
import { SET_ASIDE, SpoolFiles } from './spool-files.js'
import { BAD_REQUEST, within } from './worker.js'

const MOST_TURNS = 10_000
const REFUSALS_BEFORE_SETTING_ASIDE = 5
const RETRY_MS = 2000
const HAND_OVER_MS = 1000

export class Spool {
  /** In the order said. Each has a `name`, and its `turn` while that is next or is on no disk. */
  #queue = []
  #files
  #draining
  #retry
  #hasReplayed = false

  constructor(folder, worker, status) {
    Object.assign(this, { worker, status })
    this.#files = new SpoolFiles(folder)
  }

  /** So that turns can still be written when the disk is full. */
  reserveSpace() {
    try {
      this.#files.fillReserve()
    } catch {
      // A turn that then cannot be written is reported by `#save`.
    }
  }

  /** Never waits: a turn that cannot be written stays in memory. */
  add(turn) {
    if (this.#queue.length >= MOST_TURNS) return this.status.warn(`${MOST_TURNS} turns wait for the worker; later ones are not kept.`)
    const item = { name: this.#files.newName(), turn, isLive: true, isUnsaved: true }
    this.#queue.push(item)
    this.#save(item)
    this.drain()
  }

  /** Take up what other hosts left. If one of them is alive and sends it too, the ledger ignores the copy. */
  adopt() {
    const known = new Set(this.#queue.map(({ name }) => name))
    // What was set aside gets one more try with each start, since its cause may have been mended.
    const isWanted = (name) => !known.has(name) && !(this.#hasReplayed && name.endsWith(SET_ASIDE))
    try {
      this.#queue.push(...this.#files.names().filter(isWanted).map((name) => ({ name })))
    } catch (error) {
      this.status.warn(`Turns that an earlier host left cannot be read: ${error.message}`)
    }
    this.#queue.sort((a, b) => (a.name < b.name ? -1 : 1))
    this.#hasReplayed = true
  }

  /** Resolves when all is handed over, or the worker cannot take more for now. */
  drain() {
    clearTimeout(this.#retry)
    this.#draining ??= this.#send().then(() => {
      this.#draining = undefined
      this.#saveAll()
      if (this.#queue.length) this.#retry = setTimeout(() => this.drain(), RETRY_MS).unref()
    })
    return this.#draining
  }

  /** Like `drain`, for a caller who cannot wait long. */
  handOver(mostMs = HAND_OVER_MS, signal = undefined) {
    return within(Math.min(mostMs, HAND_OVER_MS), this.drain(), signal)
  }

  close() {
    const lost = this.#saveAll()
    if (lost) this.status.warn(`${lost} of this run's turns could not be written to disk, and will not be remembered.`)
    this.#queue.length = 0
    clearTimeout(this.#retry)
  }

  #save(item) {
    try {
      this.#files.write(item.name, item.turn)
      item.isUnsaved = false
      if (item !== this.#queue[0]) item.turn = undefined
    } catch (error) {
      item.cause = error.code === 'ENOSPC' ? 'the disk is full' : error.message
    }
  }

  /** Returns how many turns are still on no disk. */
  #saveAll() {
    for (const item of this.#queue) if (item.isUnsaved) this.#save(item)
    const unsaved = this.#queue.filter(({ isUnsaved }) => isUnsaved)
    const cause = unsaved[0]?.cause
    this.status.setUnsaved(cause && `New turns cannot be written (${cause}). They are lost if DSH quits before that is mended.`)
    return unsaved.length
  }

  async #send() {
    while (this.#queue.length && this.worker.isReady) {
      const [item] = this.#queue
      if (!(await this.#handOverOne(item))) return
      this.#queue = this.#queue.filter((other) => other !== item)
    }
  }

  /** False if it must be tried again later. */
  async #handOverOne(item) {
    let turn
    try {
      turn = item.turn ?? this.#files.read(item.name)
      if (turn) await this.worker.call('capture', { ...turn, isLive: item.isLive })
    } catch (error) {
      if (turn && error.code !== BAD_REQUEST) return false
      item.refusals = (item.refusals ?? 0) + 1
      const isHopeless = !turn || item.name.endsWith(SET_ASIDE) || item.refusals >= REFUSALS_BEFORE_SETTING_ASIDE
      if (isHopeless) this.#setAside(item, error)
      return isHopeless
    }
    try {
      this.#files.remove(item.name)
    } catch {
      // The next host hands it over again, and the ledger ignores the copy.
    }
    return true
  }

  #setAside({ name }, error) {
    try {
      this.#files.setAside(name)
    } catch (failure) {
      if (failure.code === 'ENOENT' && error.code === 'ENOENT') return // another host took it as we read
    }
    this.status.warn(`A turn could not be captured, and is set aside; see \`dsh-neatmem outbox list\`. ${error.message}`)
  }
}
