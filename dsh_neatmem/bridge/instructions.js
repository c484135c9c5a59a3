// Puts the user's standing instructions into the system prompt, or into a message where a preset drops it.
import { ourMessage, textOf } from './view.js'
import { LATE, within } from './worker.js'

const SECTION = 'neatmem-instructions'
const OLD_SECTION = 'instruction-memory'
const VARIABLE = 'neatmem_instructions'
const HEADING = 'plugin/neatmem-dsh/instructions'
const OUR_HEADINGS = /^## (About the user|The user's standing instructions)$/m
// It stays in the conversation, so it must still be true after the next change.
const WITHDRAWN =
  'The user has changed their standing instructions. Those that are missing from the newest system prompt no longer apply.'
const TWICE =
  'dsh-instruction-memory is still loaded, so it injects your instructions and this plugin does not. Remove it.'

export class Instructions {
  /** The last known state, which serves while the worker is down. */
  #known
  #isDoubled = false
  #nextSection
  #dropped = new WeakMap()

  constructor(ctx, worker, firstWaitMs) {
    Object.assign(this, { ctx, worker })
    // Through a variable, whose value the host never scans for {{templates}}.
    ctx.systemPrompt.variable(VARIABLE, () => '')
    ctx.systemPrompt.section({ name: SECTION, order: 950, text: `{{${VARIABLE}}}` })
    ctx.on('system-prompt/assemble', async (_, { signal }, next) => {
      const [assembly] = await Promise.all([
        next(),
        this.refresh(this.#known ? worker.hello.timeoutMs : firstWaitMs, signal),
      ])
      this.#isDoubled = assembly.sections.some(({ name, text }) => name === OLD_SECTION && text)
      if (assembly.sections.some(({ name }) => name === SECTION))
        this.#nextSection = startOfNextSection(assembly.sections)
      const text = this.#isDoubled ? '' : (this.#known?.text ?? '')
      return { ...assembly, variables: { ...assembly.variables, [VARIABLE]: text } }
    })
  }

  get warnings() {
    return [...(this.#known?.warnings ?? []), ...(this.#isDoubled ? [TWICE] : [])]
  }

  async refresh(waitMs, signal) {
    const asked = this.worker.call('instructions').then((known) => (this.#known = known))
    const answer = await within(waitMs, asked, signal).catch(() => {})
    if (answer === LATE && !signal?.aborted) this.worker.suspect()
  }

  /** What to add to a turn. `ours` are our messages in the model's view. */
  async messages(agent, ours) {
    if (!this.#known) return []
    if (!this.#dropped.has(agent)) {
      const { sections } = await this.ctx.systemPrompt.assemble({ agent, scope: agent })
      this.#dropped.set(agent, !sections.some(({ name }) => name === SECTION))
    }
    return this.#dropped.get(agent) ? this.#inPlaceOfSection(ours) : this.#withdrawal(agent, ours)
  }

  #inPlaceOfSection(ours) {
    const last = ours.findLast(({ source }) => source.instructions)
    const { text } = this.#known
    if (!text && !last) return []
    const body = text
      ? `These replace any standing instructions above.\n${text}`
      : 'The standing instructions above no longer apply.'
    const wanted = `${HEADING}\n${body}`
    if (last && textOf(last) === wanted) return []
    return [ourMessage(wanted, { instructions: true })]
  }

  /** The host appends a changed system prompt, and leaves the earlier ones in the model's view. */
  #withdrawal(agent, ours) {
    if (this.#isDoubled) return []
    const current = new Set(paragraphsOf(this.#known.text))
    const isOutdated = (message) => paragraphsOf(this.#sectionIn(textOf(message))).some((each) => !current.has(each))
    const outdated = agent.session
      .deriveMessages()
      .findLast((message) => message.role === 'system' && isOutdated(message))
    if (!outdated || ours.some(({ source }) => source.withdraws === outdated.id)) return []
    return [ourMessage(`${HEADING}\n${WITHDRAWN}`, { withdraws: outdated.id })]
  }

  #sectionIn(systemPrompt) {
    const start = systemPrompt.search(OUR_HEADINGS)
    if (start < 0) return ''
    const end = this.#nextSection ? systemPrompt.indexOf(`\n\n${this.#nextSection}`, start) : -1
    return end < 0 ? systemPrompt.slice(start) : systemPrompt.slice(start, end)
  }
}

const paragraphsOf = (text) => text.split('\n\n').filter(Boolean)

/** How the section after ours begins, up to its first line break or template. */
function startOfNextSection(sections) {
  const ours = sections.findIndex(({ name }) => name === SECTION)
  const next = sections.slice(ours + 1).find(({ text }) => text)
  return next?.text.split(/\n|\{\{/)[0]
}
