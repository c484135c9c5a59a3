// The policy of NeatMem's TypeScript client, with its defaults: search on each turn, wait up to the whole
// deadline, and inject the top five as bare lines, without ids or dates, in a frame as long as its own.
export async function apply(ctx, { url, userId }) {
  const search = async (query) => {
    const reply = await fetch(`${url}/v2/memories/search/`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ query, filters: { user_id: userId }, top_k: 10, threshold: 0.3, rerank: false }),
      signal: AbortSignal.timeout(3000),
    })
    const { results } = await reply.json()
    return results.filter(({ score }) => score >= Math.max(0.3, results[0].score / 2)).slice(0, 5)
  }

  ctx.on('agent/pre-step', async ({ messages, step }, next) => {
    const decision = await next()
    const hits = step === 1 ? await search(messages[0].content[0].text).catch(() => []) : []
    if (!hits.length) return decision
    const heading = `What follows is remembered about the user "${userId}". Take it into account when you answer.`
    const text = ['<baseline_recall>', heading, ...hits.map(({ memory }) => `- ${memory}`), '</baseline_recall>'].join('\n')
    const recall = { id: crypto.randomUUID(), role: 'user', source: { kind: 'plugin:baseline' }, content: [{ type: 'text', text }] }
    return { ...decision, messages: [...decision.messages, recall] }
  })
}
