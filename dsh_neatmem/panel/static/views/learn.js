// Learning from past conversations: what was found, the progress, and the rules that came of it.
import { changed, get, post } from '../lib/api.js'
import { bar, button, link, meta, notice, segments } from '../lib/controls.js'
import { dialog } from '../lib/dialog.js'
import { fill, h } from '../lib/dom.js'
import { readDraft, saveDraft } from '../lib/drafts.js'
import { t, translated } from '../lib/i18n.js'
import { move, setKind } from './changes.js'
import { offerToForget } from './forget.js'

const AGENTS = { dsh: 'DSH', 'claude-code': 'Claude Code', codex: 'Codex' }
const POLL_MS = 500
const SEEN_RUN = 'seen run of learn'

function progress({ doing, progress: [done, total] }) {
  const label = doing === 'learning' ? t('Learning… You can close this, and it goes on.') : t('Reading the logs…')
  return [h('p', label), bar(label, [{ share: total ? done / total : 0 }])]
}

function findings({ has_work, turns, conversations, notes, projects, spends_tokens, characters }) {
  if (!has_work) return h('p', t('There is nothing new to learn from.'))
  const perProject = ({ name, turns: n }) => `${name || t('No project')}: ${t('{n} turn|{n} turns', { n })}`
  return [
    h('p', t('New turns: {turns}. Conversations: {conversations}.', { turns, conversations })),
    notes > 0 && h('p', t('Notes in its memory folders: {notes}.', { notes })),
    meta(projects.map(perProject)),
    spends_tokens &&
      notice(
        'warn',
        t('This spends tokens: your NeatMem server has its model read {characters} characters.', { characters }),
      ),
  ]
}

/** A list in which each row leaves once its one action is done. */
function decisions(title, memories, label, act) {
  const row = ({ id, text }) => {
    const decide = () => act(id).then(() => element.remove())
    const element = h('li', h('p.text.whole.grow', text), link(label, decide, id))
    return element
  }
  return memories.length > 0 && [h('h3', title), h('ul.list', memories.map(row))]
}

function outcome({ memories, turns, rules, proposed }) {
  return [
    h('p', t('Turns read: {turns}. Memories learnt: {memories}.', { memories, turns })),
    decisions(t('The agent will follow these rules'), rules, t('Move to trash'), (id) => move('trash', [id])),
    decisions(t('These notes read as rules'), proposed, t('Make it a rule'), (id) => setKind([id], 'rule')),
  ]
}

export async function offerToLearn() {
  const box = dialog(t('Learn from past conversations'))
  const choice = h('')
  const report = h('.report')
  const buttons = h('.actions')
  let agent = 'dsh'
  let isOpen = true

  function actions({ doing, found, learnt }) {
    const close = button(t('Close'), box.close, { key: 'close learning' })
    if (doing) return [button(t('Stop'), () => post('learn/stop')), close]
    if (learnt) {
      const takeBack = () => offerToForget({ run: learnt.run }, t('All that was just learnt')).then(box.close)
      return [button(t('Take it all back'), takeBack), close]
    }
    if (found?.has_work)
      return [close, button(t('Learn'), () => start('learn/start', { agent, turns: found.turns }), { kind: 'primary' })]
    return [close, button(t('Look again'), () => survey(agent))]
  }

  function draw(job) {
    fill(choice, !job.doing && segments(t('Whose logs'), AGENTS, agent, survey))
    fill(buttons, actions(job))
    fill(
      report,
      job.doing && progress(job),
      job.problem && notice('bad', translated(job.problem)),
      job.found && findings(job.found),
      job.learnt && outcome(job.learnt),
    )
  }

  async function watch() {
    const job = await get('learn')
    draw(job)
    if (job.learnt && isOpen) saveDraft(SEEN_RUN, job.learnt.run)
    if (job.learnt) changed(['memories'])
    if (job.doing && isOpen) setTimeout(() => watch().catch(box.close), POLL_MS) // the page's banner tells why
  }

  const start = (path, body) => post(path, body).then(watch)

  function survey(chosen) {
    agent = chosen
    return start('learn/survey', { agent })
  }

  box.closed.then(() => {
    isOpen = false
  })
  box.show(
    [
      h('p.hint', t('Their turns are read as if they were said now, with their own dates and projects.')),
      choice,
      report,
    ],
    buttons,
  )
  // A run may still be going, or have ended while this was closed.
  const job = await get('learn')
  const isUnseen = job.learnt && job.learnt.run !== readDraft(SEEN_RUN)
  if (!job.doing && !isUnseen) return survey(agent)
  agent = job.agent
  return watch()
}
