// What went into a conversation and why, and what a prompt would recall.
import { get, post } from '../lib/api.js'
import { button, empty, live } from '../lib/controls.js'
import { fill, h } from '../lib/dom.js'
import { keepingText } from '../lib/drafts.js'
import { openInHost } from '../lib/host.js'
import { clock, t } from '../lib/i18n.js'
import { picker } from '../lib/picker.js'
import { hasTrouble } from '../lib/status.js'
import { MODES, SKIPPED_TURNS, conversationOption, titleOfConversation } from '../lib/words.js'
import { hasScopes, pagedOptions, projectOptions } from './options.js'
import { explanation } from './recall.js'

function turnOption({ seq, at, query, skipped }) {
  const hint = [query && clock(at), skipped && SKIPPED_TURNS[skipped].label].filter(Boolean).join(' · ')
  return { value: seq, label: query || clock(at), hint }
}

function modePicker({ id, mode, default_mode }, after) {
  const usual = MODES.find(({ value }) => value === default_mode)
  const byDefault = {
    value: null,
    label: t('Default: {mode}', { mode: usual.label }),
    hint: t('Follows the default mode'),
  }
  const onPick = (chosen) => post('mode', { mode: chosen, session: id }).then(after)
  return picker({ label: t('Mode of this conversation'), options: [byDefault, ...MODES], value: mode, onPick })
}

/** The field for a prompt, and what it would get. It is tried in the project that `suggest` names, or in a chosen one. */
function trial() {
  const result = h('.region', { 'aria-live': 'polite' })
  const place = h('.actions')
  let project
  let isChosen = false

  function setProject(option) {
    project = option
    const onPick = (_, chosen) => {
      isChosen = true
      setProject(chosen)
    }
    const text = project?.label ?? t('No project')
    fill(
      place,
      hasScopes() && picker({ label: t('Project'), options: projectOptions, value: project?.value, text, onPick }),
    )
  }

  async function rehearse() {
    if (!prompt.value.trim()) return prompt.focus()
    const { value: owners, label: name } = project ?? {}
    const recall = await post('rehearse', { text: prompt.value, owners })
    const summary = (n) => t('{n} entry would go in|{n} entries would go in', { n })
    const where = name
      ? t('As the first message in the project {name}:', { name })
      : t('As a first message outside any project:')
    fill(result, h('p.hint.above', where), explanation(recall, { key: 'rehearsed', summary }))
    result.scrollIntoView({ block: 'nearest' })
  }

  const tryButton = button(t('Try'), rehearse)
  const prompt = h('input.grow', {
    'aria-label': t('Try a prompt'),
    placeholder: t('Type a message to see what it would recall'),
    onkeydown: (event) => event.key === 'Enter' && !event.isComposing && tryButton.click(),
  })
  const element = h(
    'section',
    { 'aria-label': t('Try a prompt') },
    h('h2', t('Try a prompt')),
    h('p.hint', t('As the first message of a new conversation. It is not stored, and no chat model is called.')),
    h('.toolbar', keepingText('prompt', prompt), place, tryButton),
    result,
  )
  return { element, suggest: (option) => isChosen || setProject(option) }
}

export default function context() {
  // With no session chosen the view follows the latest conversation, and with no turn its latest turn.
  const chosen = { session: openInHost.session, seq: undefined, afield: false }
  const rehearsal = trial()

  function choose(change) {
    Object.assign(chosen, change)
    return shown.refresh()
  }

  function toolbar({ conversation, recall, latest_seq, has_other_turns }) {
    const session = conversation.id
    const conversations = picker({
      label: t('Conversation'),
      options: () => pagedOptions('conversations', {}, conversationOption),
      value: session,
      text: titleOfConversation(conversation),
      onPick: (id) => choose({ session: id, seq: undefined }),
    })
    const turns = () =>
      picker({
        label: t('Turn'),
        options: () => pagedOptions('turns', { session }, turnOption),
        value: recall.seq,
        text: recall.seq === latest_seq ? t('Last turn') : clock(recall.at),
        onPick: (seq) => choose({ session, seq: seq === latest_seq ? undefined : seq }),
      })
    return h('.toolbar.wide-first', conversations, has_other_turns && turns(), modePicker(conversation, shown.refresh))
  }

  function draw(data) {
    const { conversation, recall } = data
    rehearsal.suggest(conversation?.project ?? undefined)
    if (!conversation)
      return empty(
        t('No conversation yet'),
        t('Chat in DSH, and what each turn recalls appears here. Or try a prompt below.'),
      )
    if (!recall) return [toolbar(data), empty(t('No turn is on record'), t('Send a message in this conversation.'))]
    const summary = (n) => t('{n} entry injected|{n} entries injected', { n })
    const onUnfold = (afield) => afield !== chosen.afield && choose({ afield })
    return [toolbar(data), explanation(recall, { key: 'omitted', summary, onUnfold })]
  }

  const fromLedger = (signal) => get('recall', { ...chosen, ledger_only: true }, signal)
  const load = (signal) => (hasTrouble() ? fromLedger(signal) : get('recall', chosen, signal))
  const shown = live(load, draw, fromLedger)
  return {
    element: h('', shown.element, rehearsal.element),
    refresh: (topics) => topics.some((topic) => ['recalls', 'memories', 'ledger'].includes(topic)) && shown.refresh(),
  }
}
