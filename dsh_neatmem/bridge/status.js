// Tells the user and the model when memory is down or back, and anything else that they must know.
import { statusMessage, textOf } from './view.js'

const PREFIX = 'neatmem-dsh: '
const BACK = 'Memory is back.'

export class Status {
  #trouble
  #unsaved
  #warned = new Set()

  /** Why memory is down, or undefined while it works. */
  get trouble() {
    return this.#unsaved ?? this.#trouble
  }

  get line() {
    if (this.#unsaved) return `Memory is down; the chat goes on. ${this.#unsaved}`
    if (this.#trouble) return `Memory is down; the chat goes on, and it returns by itself. ${this.#trouble}`
    return BACK
  }

  /** `cause` is a sentence, or nothing once memory works again. */
  setTrouble(cause) {
    this.#change(() => (this.#trouble = cause || undefined))
  }

  /** Worse than trouble: some turns are on no disk. */
  setUnsaved(cause) {
    this.#change(() => (this.#unsaved = cause))
  }

  /** On stderr, once. */
  warn = (text) => {
    if (!this.#warned.has(text)) console.error(PREFIX + text)
    this.#warned.add(text)
  }

  /** Each conversation gets one line for each change. `ours` are our messages in its view. */
  notices(ours, warnings) {
    const told = ours.findLast(({ source }) => source.status)?.source.status ?? 'up'
    const news = told === this.#state ? [] : [statusMessage(this.line, { status: this.#state })]
    warnings.forEach(this.warn)
    const isTold = (notice) => ours.some((old) => textOf(old) === textOf(notice))
    return [...news, ...warnings.map((line) => statusMessage(line)).filter((notice) => !isTold(notice))]
  }

  get #state() {
    if (this.#unsaved) return 'unsaved'
    return this.#trouble ? 'down' : 'up'
  }

  #change(apply) {
    const before = this.#state
    apply()
    if (this.#state !== before) console.error(PREFIX + this.line)
  }
}
