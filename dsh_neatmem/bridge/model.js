// Lends the host's model service to distillation.
import { ourMessage } from './view.js'

const TIMEOUT_MS = 90_000

export async function listRoutes(llm) {
  const lists = await Promise.allSettled(llm.listProviders().map(({ id }) => llm.listModels(id)))
  return lists.flatMap(({ value }) => value ?? []).map(({ provider, id }) => [provider, id])
}

/** Without reasoning where the route allows: it would use up the reply's tokens, and the day's. */
export async function askModel(llm, request, stopping) {
  const answer = await stream(llm, { ...request, reasoningEffort: 'off' }, stopping)
  return answer.code === 'UNSUPPORTED_REASONING_EFFORT' ? stream(llm, request, stopping) : answer
}

async function stream(llm, { prompt, ...request }, stopping) {
  const answer = { text: '' }
  try {
    const signal = AbortSignal.any([stopping, AbortSignal.timeout(TIMEOUT_MS)])
    for await (const chunk of llm.stream({ ...request, messages: [ourMessage(prompt)], signal })) {
      if (chunk.type === 'text-delta') answer.text += chunk.text
      if (chunk.type === 'usage') {
        const { inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 } = chunk.usage
        Object.assign(answer, { input_tokens: inputTokens + cacheReadTokens + cacheWriteTokens, output_tokens: outputTokens })
      }
      if (chunk.type === 'finish' && ['error', 'aborted'].includes(chunk.reason?.kind)) {
        const { message = chunk.reason.kind, code } = chunk.reason.failure ?? {}
        Object.assign(answer, { error: message, code })
      }
    }
  } catch (error) {
    Object.assign(answer, { error: error.message, code: error.code })
  }
  return answer
}
