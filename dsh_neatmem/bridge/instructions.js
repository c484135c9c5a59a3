// Puts the user's standing instructions into the system prompt, or into a message where a preset drops it.
import { ourMessage, textOf } from './view.js'
import { LATE, within } from './worker.js'

const SECTION = 'neatmem-instructions'
const OLD_SECTION = 'instruction-memory'
const VARIABLE = 'neatmem_instructions'
const HEADING = 'plugin/neatmem-dsh/instructions'
const TWICE = 'dsh-instruction-memory is still loaded, so it injects your instructions and this plugin does not. Remove it.'

export class Instructions {
  /** The last known state, which serves while the worker is down. */
  #known
  #isDoubled = false
  #dropped = new WeakMap()

  constructor(ctx, worker, firstWaitMs) {
    Object.assign(this, { ctx, worker })
    // Through a variable, whose value the host never scans for {{templates}}.
    ctx.systemPrompt.variable(VARIABLE, () => '')
    ctx.systemPrompt.section({ name: SECTION, order: 950, text: `{{${VARIABLE}}}` })
    ctx.on('system-prompt/assemble', async (_, { signal }, next) => {
      const [assembly] = await Promise.all([next(), this.refresh(this.#known ? worker.hello.timeoutMs : firstWaitMs, signal)])
      this.#isDoubled = assembly.sections.some(({ name, text }) => name === OLD_SECTION && text)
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

  /** `ours` are our messages in the model's view. */
  async messages(agent, ours) {
    const last = ours.findLast(({ source }) => source.instructions)
    const text = this.#known?.text
    if (!this.#known || (!text && !last)) return []
    if (!this.#dropped.has(agent)) {
      const { sections } = await this.ctx.systemPrompt.assemble({ agent, scope: agent })
      this.#dropped.set(agent, !sections.some(({ name }) => name === SECTION))
    }
    const body = text ? `These replace any standing instructions above.\n${text}` : 'The standing instructions above no longer apply.'
    const wanted = `${HEADING}\n${body}`
    return this.#dropped.get(agent) && (!last || textOf(last) !== wanted) ? [ourMessage(wanted, { instructions: true })] : []
  }
}
