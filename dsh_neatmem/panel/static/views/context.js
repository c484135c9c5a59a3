// What went into a conversation and why, and what a prompt would recall.
import { get, post } from '../lib/api.js'
import { badge, bar, button, empty, live, meta, notice } from '../lib/controls.js'
import { fill, h } from '../lib/dom.js'
import { bytes, clock, t } from '../lib/i18n.js'
import { picker } from '../lib/picker.js'
import { MODES, ORIGINS, REASONS, conversationOption, scopeOf } from '../lib/words.js'
import { openMemory } from './memory.js'

const LARGE_SHARE = 0.3

function entry(line, { budget, is_partial }) {
  const isLarge = !line.reason && line.chars / budget > LARGE_SHARE
  const [scope, project] = line.scope?.split(' ') ?? []
  const text = line.text
    ? button(h('span.text', line.text), () => openMemory(line.id), { kind: 'plain', key: line.id })
    : h(
        'span.hint',
        is_partial ? t('Memory {id}', { id: line.id.slice(0, 8) }) : t('This memory has since been deleted.'),
      )
  return h(
    `li.${isLarge ? 'large' : ''}`,
    h(
      '.grow',
      text,
      meta(
        isLarge && badge(t('Large: {n}% of the budget', { n: Math.ceil((100 * line.chars) / budget) }), 'warn'),
        line.reason ? badge(REASONS[line.reason]) : ORIGINS[line.origin],
        scope && scopeOf({ scope, project }),
        line.score && t('Score {score}', { score: line.score.toFixed(2) }),
        line.bytes && bytes(line.bytes),
      ),
    ),
  )
}

/** One recall, real or rehearsed. `onUnfold` is called when the user asks what stayed out. */
function explanation(recall, { key, summary, onUnfold }) {
  const { budget, chars, lines } = recall
  const chosen = lines.filter((line) => !line.reason)
  const omitted = lines.filter((line) => line.reason).sort((one, other) => other.score - one.score)
  const left = t('{left} of {budget} characters left', { left: recall.left, budget })
  const frame = chars - chosen.reduce((sum, line) => sum + line.chars, 0)
  const parts = [
    ...(frame ? [{ share: frame / budget, tone: 'frame', title: t('The frame around the entries') }] : []),
    ...chosen.map((line) => ({
      share: line.chars / budget,
      tone: line.chars / budget > LARGE_SHARE ? 'large' : '',
      title: line.text?.slice(0, 200),
    })),
  ]
  return [
    h('.figures', h('strong', `${summary(chosen.length)} · ${bytes(recall.bytes)}`), h('span.hint', left)),
    bar(left, parts),
    recall.is_partial && notice('', t('The texts appear when the memory server is back.')),
    chosen.length > 0 &&
      h(
        'ul.list.entries',
        chosen.map((line) => entry(line, recall)),
      ),
    h(
      'details',
      { 'data-key': key, ontoggle: ({ target }) => onUnfold?.(target.open) },
      h('summary', { 'data-key': `${key} summary` }, t('What stayed out, and why')),
      omitted.length
        ? h(
            'ul.list',
            omitted.map((line) => entry(line, recall)),
          )
        : !recall.is_shallow && h('p.hint', t('No other memory came close.')),
      recall.is_shallow && h('p.hint', t('Looking for near misses…')),
    ),
  ]
}

export default function context() {
  const chosen = { session: undefined, seq: undefined, afield: false } // nothing chosen follows the latest

  async function load(signal) {
    const conversations = await get('conversations', {}, signal)
    const conversation = conversations.find(({ id }) => id === chosen.session) ?? conversations[0]
    return {
      conversations,
      conversation,
      ...(conversation && (await get('recall', { ...chosen, session: conversation.id }, signal))),
    }
  }

  function choose(change) {
    Object.assign(chosen, change)
    return shown.refresh()
  }

  function draw({ conversations, conversation, turns, recall }) {
    if (!conversation)
      return empty(
        t('No conversation yet'),
        t('Chat in DSH, and what each turn recalls appears here. Or try a prompt below.'),
      )
    const session = conversation.id
    const turnOptions = turns.map(({ seq, at, query }) => ({
      value: seq,
      label: query || clock(at),
      hint: query && clock(at),
    }))
    const setMode = (mode) => post('mode', { mode, session }).then(shown.refresh)
    return [
      h(
        '.toolbar.wide-first',
        picker({
          label: t('Conversation'),
          options: conversations.map(conversationOption),
          value: session,
          onPick: (id) => choose({ session: id, seq: undefined }),
        }),
        turns.length > 1 &&
          picker({
            label: t('Turn'),
            options: turnOptions,
            value: recall.seq,
            text: recall.seq === turns[0].seq ? t('Last turn') : clock(recall.at),
            onPick: (seq) => choose({ session, seq: seq === turns[0].seq ? undefined : seq }),
          }),
        picker({ label: t('Mode of this conversation'), options: MODES, value: conversation.mode, onPick: setMode }),
      ),
      recall
        ? explanation(recall, {
            key: 'omitted',
            summary: (n) => t('{n} entry injected|{n} entries injected', { n }),
            onUnfold: (afield) => afield !== chosen.afield && choose({ afield }),
          })
        : empty(t('No recall is on record'), t('Send a message in this conversation, in a mode that reads.')),
    ]
  }

  const shown = live(load, draw)
  const result = h('.region', { 'aria-live': 'polite' })
  const prompt = h('input.grow', {
    'aria-label': t('Try a prompt'),
    placeholder: t('Type a message to see what it would recall'),
    onkeydown: (event) => event.key === 'Enter' && !event.isComposing && rehearse.click(),
  })
  const rehearse = button(t('Try'), async () => {
    if (!prompt.value.trim()) return prompt.focus()
    const recall = await post('rehearse', { text: prompt.value, session: shown.data?.conversation?.id })
    fill(
      result,
      explanation(recall, {
        key: 'rehearsed',
        summary: (n) => t('{n} entry would go in|{n} entries would go in', { n }),
      }),
    )
    result.scrollIntoView({ block: 'nearest' })
  })

  return {
    element: h(
      '',
      shown.element,
      h(
        'section',
        { 'aria-label': t('Try a prompt') },
        h('h2', t('Try a prompt')),
        h('p.hint', t('As the first message in the same project. It is not stored, and no chat model is called.')),
        h('.toolbar', prompt, rehearse),
        result,
      ),
    ),
    refresh: (topics) => topics.some((topic) => ['recalls', 'memories', 'ledger'].includes(topic)) && shown.refresh(),
  }
}
