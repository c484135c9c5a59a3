// What the plugin adds before a step of the model: instructions, notices and the recall.
import { transcriptOf } from './transcript.js'
import { isFromGuest, isFromUser, isOurs, isSubagent, isTyped, ourMessage, statusMessage, textOf } from './view.js'
import { LATE, within } from './worker.js'

const OUR_COMMAND = /^\s*\/memory(\s|$)/
const NOT_RUN =
  'That /memory command did not run, since this client has no slash commands: nothing was paused, saved or deleted. ' +
  'Tell the user so, and that `dsh-neatmem` in a shell has the same commands.'

export class Recall {
  /** For each session: how many compactions it had had at our last look, and when it was last briefed. */
  #progress = new WeakMap()

  constructor({ worker, spool, instructions, status }) {
    Object.assign(this, { worker, spool, instructions, status })
  }

  /** `entering` are the messages that the step is about to bring. */
  async messages({ agent, turn, step, signal }, entering) {
    const { session } = agent
    if (isSubagent(session)) return step === 1 ? this.instructions.messages(agent, session.deriveMessages().filter(isOurs)) : []

    const transcript = transcriptOf(session)
    const progress = this.#progress.get(session) ?? { isNew: true }
    const wasCompacted = progress.seenAt !== transcript.compactions
    this.#progress.set(session, Object.assign(progress, { seenAt: transcript.compactions }))
    const typed = entering.filter(isTyped)
    if (step > 1 && !wasCompacted && !typed.length) return []

    const view = [...session.deriveMessages(), ...entering]
    const ours = view.filter(isOurs)
    const instructions = await this.instructions.messages(agent, ours)
    const servesGuest = typed.length ? typed.every(isFromGuest) : step > 1 && transcript.servesGuest
    if (servesGuest) return instructions

    const commands = typed.filter(isFromUser).filter((message) => OUR_COMMAND.test(textOf(message)))
    if (commands.length) this.status.warn(NOT_RUN)
    const prompt = promptOf(transcript, entering, commands, step)
    // An empty briefing leaves no message, so the view alone cannot tell.
    const wantsBriefing = progress.briefedAt !== transcript.compactions && !ours.some(({ source }) => source.briefing)
    const request = {
      ...prompt,
      ...transcript.describe(),
      isFirst: turn === 1 && step === 1,
      wantsBriefing,
      marks: ours.flatMap(({ source }) => source.marks ?? []),
      oldestMessage: view.find(isTyped)?.id,
      projectNotes: view.filter(({ source }) => source?.kind === 'agent-instructions').map(textOf).join('\n'),
    }
    const recall = prompt.text || wantsBriefing ? await this.#ask(request, transcript, progress, signal) : undefined
    if (recall?.source?.briefing) progress.briefedAt = transcript.compactions
    return [
      ...instructions,
      ...this.status.notices(ours, this.instructions.warnings),
      ...commands.map(() => statusMessage(NOT_RUN)),
      ...(recall?.text ? [ourMessage(recall.text, recall.source)] : []),
    ]
  }

  /** The deadline is enforced here too, so that a stuck worker cannot hold a turn. */
  async #ask(request, transcript, progress, signal) {
    const { recall = true, timeoutMs } = this.worker.hello ?? {}
    if (!recall) return
    let answer
    if (this.worker.isReady) {
      const deadline = Date.now() + timeoutMs
      const isNew = progress.isNew ?? false
      progress.isNew = false
      // A conversation's first recall must know what the one before it has just said.
      if (isNew) await this.spool.handOver(timeoutMs / 3, signal)
      const asked = this.worker.call('recall', { ...request, isNew, deadline })
      answer = await within(deadline - Date.now(), asked, signal).catch(() => {})
    }
    if (answer && answer !== LATE) return answer
    if (answer === LATE && !signal?.aborted) this.worker.suspect()
    if (transcript.turn) transcript.turn.missedRecall = true
  }
}

/** What to recall for. It is empty in a turn that no person started, which gets the briefing alone. */
function promptOf(transcript, entering, commands, step) {
  const asked = entering.filter((message) => isFromUser(message) && !commands.includes(message))
  if (asked.length) {
    const skills = entering.filter(({ source }) => source?.kind === 'skill-invocation').map(({ source }) => source.name)
    return { text: asked.map(textOf).join('\n'), sentAt: transcript.sentAt(asked[0]), skills }
  }
  const { objective } = transcript
  if (objective && entering.some(({ source }) => source?.kind === 'goal')) return { text: objective.text, sentAt: objective.sentAt }
  // After a compaction in the middle of a turn, the task needs again what it was given.
  const task = step > 1 ? transcript.turn?.messages.findLast(({ role }) => role === 'user') : undefined
  return { text: task?.text ?? '', sentAt: task?.sentAt, skills: task?.skills }
}
