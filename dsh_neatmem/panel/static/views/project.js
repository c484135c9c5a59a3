// The opening view: what the agent knows in one project.
import { get, post } from '../lib/api.js'
import { badge, button, empty, fold, link, live, meta } from '../lib/controls.js'
import { fill, h, icon } from '../lib/dom.js'
import { openInHost } from '../lib/host.js'
import { day, t } from '../lib/i18n.js'
import { picker } from '../lib/picker.js'
import { PARTS, REASONS } from '../lib/words.js'
import { rescope, setKind } from './changes.js'
import { offerToForget } from './forget.js'
import { offerToLearn } from './learn.js'
import { loadPages, moreButton, opener, originOf } from './list.js'
import { addMemory } from './memory-editor.js'
import { USER_WIDE, hasScopes, projectOptions, projectTarget } from './options.js'
import { conversationList } from './project-conversations.js'
import { budgetBar } from './recall.js'

const FACTS_PAGE = 15

/** The two changes that are wanted most, one click each: rule or not, and here or everywhere. */
function shortcuts({ id, kind, scope }, project) {
  const kindLink = (label, wanted) => link(label, () => setKind([id], wanted), `kind ${id}`)
  const scopeLink = (label, place) => link(label, () => rescope([id], place), `scope ${id}`)
  return h(
    '.links',
    kind === 'rule' ? kindLink(t('Not a rule'), 'fact') : kindLink(t('Make it a rule'), 'rule'),
    scope === 'project' && scopeLink(t('For all projects'), USER_WIDE),
    scope === 'user' && project && scopeLink(t('Only this project'), projectTarget(project)),
  )
}

function memoryRow(memory, project, reason = undefined) {
  const { outdated_by, updated_at, outdates = [] } = memory
  const details = meta(
    reason && badge(REASONS[reason], 'warn'),
    outdated_by && badge(t('Outdated')),
    originOf(memory),
    updated_at && day(updated_at),
    shortcuts(memory, project),
  )
  const earlier = (each) => h('.earlier', h('span.hint', t('Earlier:')), opener(each))
  return h('li', h('.grow', opener(memory), outdates.map(earlier), details))
}

function drawBriefing({ lines, chars, budget }, project) {
  if (!lines.length) {
    return empty(
      t('No rules yet'),
      t(
        'Tell the agent how to work, such as “Always use pnpm”, and the rule appears here. Or learn from past conversations.',
      ),
    )
  }
  const row = (line) =>
    line.memory ? memoryRow(line.memory, project, line.reason) : h('li', h('p.text.whole', line.text))
  const sent = lines.filter((line) => !line.reason)
  const leftOut = lines.filter((line) => line.reason)
  const parts = [...Map.groupBy(sent, (line) => line.part)]
  const figures = t('{used} of {budget} characters used', { used: chars, budget })
  return [
    h('.figures', h('span.hint', t('Every conversation opens with these, in this order.')), h('span.hint', figures)),
    budgetBar(figures, sent, { chars, budget }),
    parts.map(([part, some]) => [h('h3', PARTS[part]), h('ul.list.briefing', some.map(row))]),
    leftOut.length > 0 && fold('left out', t('{n} left out', { n: leftOut.length }), h('ul.list', leftOut.map(row))),
  ]
}

export default function projectView() {
  let project // an option of `projectOptions`, or undefined while there is none
  let factPages = 1
  const owners = () => project?.value

  function showMoreFacts() {
    factPages++
    return facts.refresh()
  }

  function drawFacts({ memories, hasMore }) {
    if (!memories.length && !hasMore)
      return h('p.hint', t('What you decide or tell the agent about this project appears here.'))
    return [
      h(
        'ul.list.facts',
        memories.map((memory) => memoryRow(memory, project)),
      ),
      hasMore && moreButton(showMoreFacts),
    ]
  }

  const toolbar = h('.toolbar')
  const footer = h('.actions.end.small.below')
  const briefing = live(
    (signal) => get('project/briefing', { owners: owners() }, signal),
    (data) => drawBriefing(data, project),
  )
  const facts = live(
    (signal) => loadPages('project/facts', { owners: owners(), size: FACTS_PAGE }, factPages, signal),
    drawFacts,
  )
  const conversations = conversationList(owners)
  const refreshAll = () => Promise.all([briefing.refresh(), facts.refresh(), conversations.refresh()])

  function showProject(option) {
    project = option
    factPages = 1
    const text = project?.label ?? t('No project yet')
    const onPick = (_, chosen) => showProject(chosen)
    const add = () => addMemory({ place: project && projectTarget(project) })
    fill(
      toolbar,
      h(
        '.grow',
        hasScopes() && picker({ label: t('Project'), options: projectOptions, value: owners(), text, onPick }),
      ),
      button(t('Learn from the past'), offerToLearn),
      button([icon('plus'), t('Add')], add, { kind: 'primary', key: 'add', 'aria-label': t('Add a memory') }),
    )
    const forget = () => offerToForget({ owners: owners() }, project.label)
    fill(footer, project && button(t('Forget this project'), forget, { kind: 'danger' }))
    briefing.redraw() // its shortcuts name the project
    return refreshAll()
  }

  /** Until there is a project, each change may be the one that brings the first. */
  async function open() {
    const first = await get('project/opening', openInHost).catch(() => null) // the sections tell of a failure
    return showProject(project ?? first ?? undefined)
  }

  function refresh(topics) {
    if (topics.includes('memories')) return project ? refreshAll() : open()
    if (topics.includes('ledger')) return project ? conversations.refresh() : open()
  }

  const section = (title, region) => h('section', { 'aria-label': title }, h('h2', title), region.element)
  return {
    element: h(
      '.project',
      toolbar,
      section(t('Briefing'), briefing),
      section(t('Decisions and facts'), facts),
      section(t('Recent conversations'), conversations),
      footer,
    ),
    refresh,
    turnTo: () => post('catch-up').catch(() => {}),
  }
}
