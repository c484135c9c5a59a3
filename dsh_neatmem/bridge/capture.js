// Follows conversations, and puts each finished turn into the spool. The worker takes it from there.
import path from 'node:path'
import { transcriptOf } from './transcript.js'
import { isOurs, isSubagent, rootOf, textOf } from './view.js'

const SHELLS = ['bash', 'pwsh']
const WRITERS = ['write', 'edit', 'str_replace_editor']
// A record of the conversation keeps far fewer; these only bound a turn that runs for hours.
const MOST_FILES = 200
const MOST_COMMANDS = 200
const TOOL_RESULTS_KEPT = 20

export class Capture {
  #inTurn = new Set()
  #toolResults = new WeakMap()

  /** `origin()` gives all that decides the settings. It travels with each turn, which another host may deliver. */
  constructor(ctx, { worker, spool, origin, warn }) {
    Object.assign(this, { ctx, worker, spool, origin, warn })
  }

  onEvent(session, event) {
    if (isSubagent(session)) return
    const transcript = transcriptOf(session, event.seq)
    const ended = transcript.read(event)
    if (transcript.turn) this.#inTurn.add(session)
    else this.#inTurn.delete(session)
    // The host may write a title after the turn that it is made from.
    if (ended || (event.type === 'session/title' && !transcript.turn)) this.#spool(session, ended)
  }

  /** A fork must be on record before it is used, or a fork of it would not find its mode. */
  onCreated(session) {
    if (!isSubagent(session) && session.header.parentSession) this.#spool(session)
  }

  /** Notes which file was changed, or which command was run. No output is kept. */
  onToolResult({ name, arguments: args, agent }, { isError, value }) {
    if (!agent || isError) return
    const session = rootOf(this.ctx, agent.session)
    const turn = !isSubagent(session) && transcriptOf(session).turn
    if (!turn) return
    if (SHELLS.includes(name) && typeof args.command === 'string') {
      const exitCode = Number.isInteger(value?.exitCode) && !value.timedOut ? value.exitCode : null
      turn.commands = [...turn.commands, { line: args.command, exitCode }].slice(-MOST_COMMANDS)
    }
    const file = value?.path ?? args.file_path ?? args.path
    if (WRITERS.includes(name) && args.command !== 'view' && typeof file === 'string') {
      turn.files = [...new Set([...turn.files, path.normalize(file)])].slice(-MOST_FILES)
    }
  }

  /** What a memory tool has shown the model is no news when the assistant repeats it. */
  onMemoriesShown(session, text) {
    const earlier = this.#toolResults.get(session) ?? []
    this.#toolResults.set(session, [...earlier, text].slice(-TOOL_RESULTS_KEPT))
  }

  endTurn(session) {
    if (!this.#inTurn.delete(session)) return
    const ended = transcriptOf(session).endTurn()
    if (ended) this.#spool(session, ended)
  }

  endAllTurns() {
    for (const session of this.#inTurn) this.endTurn(session)
  }

  #spool(session, turn = { messages: [], endedAt: Date.now() }) {
    if (this.worker.hello?.capture === false) return
    try {
      const transcript = transcriptOf(session)
      const recalls = session.deriveMessages().filter(isOurs).map(textOf)
      this.spool.add({
        ...turn,
        ...transcript.describe(turn.messages),
        origin: this.origin(),
        recalled: [...recalls, ...(this.#toolResults.get(session) ?? [])],
        title: transcript.newTitle,
        utcOffsetS: utcOffsetS(transcript.timeZone, turn.endedAt),
      })
      transcript.newTitle = undefined
    } catch (error) {
      this.warn(`A turn could not be captured: ${error.message}`)
    }
  }
}

/** In the zone of the user's browser, or else of this machine. */
function utcOffsetS(timeZone, at) {
  if (!timeZone) return -60 * new Date(at).getTimezoneOffset()
  const named = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' }).format(at)
  const [, sign, hours, minutes] = named.match(/GMT([+-])(\d\d):(\d\d)/) ?? ['', '+', '0', '0']
  return Number(`${sign}1`) * (hours * 3600 + minutes * 60)
}
