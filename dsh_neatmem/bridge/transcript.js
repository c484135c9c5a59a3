// Reads a conversation's events into turns, in the form that capture/wire.py takes.
// It starts from the conversation's first event, so a resumed or forked one knows all that was said in it.
import { isFromGuest, textOf } from './view.js'

const ASKING = 'ask_user_question'
// Far more than people type in one conversation. It bounds what travels with each call.
const EARLIER_CHARS = 500_000
const transcripts = new WeakMap()

/** The transcript of `session`, once it has read the events before number `seq`. */
export function transcriptOf(session, seq = session.seq) {
  if (!transcripts.has(session)) transcripts.set(session, new Transcript(session.header))
  const transcript = transcripts.get(session)
  if (transcript.nextSeq < seq) transcript.readPast(session.snapshotEvents(transcript.nextSeq, seq))
  return transcript
}

const newTurn = () => ({ messages: [], files: [], commands: [] })

class Transcript {
  /** The turn under way. */
  turn
  /** The host's title, until someone takes it. */
  newTitle
  /** The objective that the user gave with /goal, until its first round starts. */
  objective
  /** The user's zone, where their browser has named it. */
  timeZone
  compactions = 0
  nextSeq = 0
  #header
  #folder
  #said = []
  #mentions = []
  #sentAt = new Map()
  #runningCalls = new Map()

  constructor(header) {
    this.#header = header
    this.#folder = header.cwd
  }

  /** Events from before this host, or from while the plugin was being reloaded. They are not captured. */
  readPast(events) {
    for (const event of events) this.read(event)
    this.endTurn()
  }

  /** The conversation, with all that the model has been told in it but for `excepted` messages. */
  describe(excepted = []) {
    const { id, createdAt, parentSession } = this.#header
    const earlier = []
    let room = EARLIER_CHARS
    for (const message of this.#said.toReversed()) {
      if (excepted.includes(message) || message.text.length > room) continue
      earlier.push(message)
      room -= message.text.length
    }
    return { session: { id, cwd: this.#folder, createdAt, parent: parentSession }, earlier: earlier.reverse(), mentions: this.#mentions }
  }

  /** Whether the model is now working for a guest. */
  get servesGuest() {
    return this.#said.at(-1)?.role === 'guest'
  }

  sentAt(message) {
    return this.#sentAt.get(message.id)
  }

  /** Returns the turn that this event has ended, if it has. */
  read({ type, data, time, seq, surfaceOp }) {
    if (seq < this.nextSeq) return
    this.nextSeq = seq + 1
    if (surfaceOp?.op === 'replace') {
      if (type === 'user/message') this.compactions++
      return
    }
    switch (type) {
      case 'turn/start':
        return this.#startTurn()
      case 'turn/end':
        return this.endTurn({ wasCancelled: data.reason?.kind === 'aborted', endedAt: time })
      case 'agent/inbox/spliced':
        for (const { id } of data.inserted ?? []) this.#sentAt.set(id, this.#sentAt.get(id) ?? time)
        return
      case 'user/message':
        return this.#readInput(data, time)
      case 'assistant/message':
        return this.#readAnswer(data, time)
      case 'tool/call':
        this.#runningCalls.set(data.callId, data)
        return
      case 'tool/result':
        return this.#readResult(data.message, time)
      case 'tool/ptc-dispatch': // a call from within the model's own program
        if (data.name === ASKING) this.#readAnswers(data.subCallId, data.arguments, parsed(textOf(data)), time)
        return
      case 'todo/write':
        if (this.turn) this.turn.todo = data.todos.filter(({ status }) => status !== 'completed').map(({ content }) => content)
        return
      case 'session/title':
        this.newTitle = data.title
        return
      case 'goal/change':
        return this.#readGoal(data, time)
      case 'working-directory/change':
        // Only the user may move a conversation to another project's memory.
        if (!this.#isModelActing || !this.#folder) this.#folder = data.cwd
    }
  }

  /** Returns the turn if it is one to capture. One that the host never ended was cut short. */
  endTurn(ending = { wasCancelled: true, endedAt: Date.now() }) {
    const { turn } = this
    this.turn = undefined
    this.#runningCalls.clear()
    return turn?.messages.length ? { ...turn, ...ending } : undefined
  }

  get #isModelActing() {
    return this.#runningCalls.size > 0
  }

  /** On DSH 0.1 a cancelled turn has no end, so the next start closes it. */
  #startTurn() {
    const cancelled = this.endTurn()
    this.turn = newTurn()
    return cancelled
  }

  #add(message) {
    this.#said.push(message)
    this.turn?.messages.push(message)
  }

  #readInput(message, at) {
    const { id, source } = message
    const sentAt = this.#sentAt.get(id)
    this.#sentAt.delete(id)
    switch (source?.kind) {
      case 'user':
        if (!isFromGuest(message)) this.timeZone = source.clientTimeZone
        return this.#add({ id, role: isFromGuest(message) ? 'guest' : 'user', text: textOf(message), at, sentAt, skills: [] })
      case 'skill-invocation':
        for (const { skills } of this.turn?.messages ?? []) skills?.push(source.name)
        return
      case 'user-question-reply': {
        // The answers to questions that the model has stopped waiting for.
        const reply = parsed(textOf(message))
        return this.#readAnswers(id, reply, reply, at)
      }
      case 'session-reference':
        this.#mentions.push(...mentionsIn(message, at))
        return
      case 'goal':
        if (this.turn) this.turn.isGoalRound = true
        if (this.objective) this.#add({ ...this.objective, at })
        this.objective = undefined
    }
  }

  #readAnswer({ message, interrupted }, at) {
    const { turn } = this
    // What follows a schedule or a sub-agent's notice answers no person.
    if (!turn?.messages.length && !turn?.isGoalRound) return
    const text = textOf(message)
    if (interrupted && !text) return
    // A text that was cut off shows that the answer had begun, but is no outcome.
    turn.messages.push({ id: message.id, role: 'assistant', text: interrupted ? '' : text, at })
  }

  #readResult(message, at) {
    const result = message.toolCallId ? message : message.content[0] // DSH 0.1 wraps it
    const call = this.#runningCalls.get(result?.toolCallId)
    this.#runningCalls.delete(result?.toolCallId)
    if (call?.name === ASKING) this.#readAnswers(call.callId, parsed(call.arguments), parsed(textOf(result)), at)
  }

  #readAnswers(id, asked, reply, at) {
    if (reply?.answers) this.#add({ id, role: 'answers', text: JSON.stringify({ questions: asked?.questions, answers: reply.answers }), at })
  }

  /** A goal that the model sets itself is not the user's word. */
  #readGoal({ operation, goal }, time) {
    if (operation === 'clear') this.objective = undefined
    if (this.#isModelActing || !['create', 'edit'].includes(operation)) return
    this.objective = { id: `${goal.id}:${goal.revision}`, role: 'user', text: goal.objective, sentAt: time }
  }
}

/** The conversations that a message of the host's quotes, after the user has mentioned them with @. */
function mentionsIn(message, at) {
  const quoted = parsed(textOf(message).match(/<referenced-sessions>(.*)<\/referenced-sessions>/s)?.[1]) ?? []
  return quoted.map(({ sessionId, label, conversation }) => ({
    session: sessionId,
    label,
    messages: conversation.map(({ role, text }, index) => ({ id: `${message.id}:${sessionId}:${index}`, role, text, at })),
  }))
}

function parsed(json) {
  try {
    return JSON.parse(json)
  } catch {
    return undefined
  }
}
