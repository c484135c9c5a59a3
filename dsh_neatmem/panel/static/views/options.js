// Projects, conversations, scopes and kinds, as the options of a picker.
import { get } from '../lib/api.js'
import { t } from '../lib/i18n.js'
import { status } from '../lib/status.js'
import { KINDS, SCOPES, conversationOption } from '../lib/words.js'

export const KIND_OPTIONS = [
  { value: 'rule', label: KINDS.rule, hint: t('Followed in every conversation') },
  { value: 'fact', label: KINDS.fact, hint: t('Recalled when it bears on a prompt') },
  { value: 'episode', label: KINDS.episode, hint: t('A piece of work, and what came of it') },
]

export const hasScopes = () => status.data?.has_scopes !== false

/** Two projects of one name are told apart by the end of their ids. */
export async function projectOptions() {
  const projects = await get('projects')
  return projects.map(({ name, owners, count }) => {
    const hasNamesake = projects.filter((other) => other.name === name).length > 1
    return {
      value: owners.join(' '),
      label: hasNamesake ? `${name} (${owners[0].slice(-6)})` : name,
      hint: count !== null && t('{n} memory|{n} memories', { n: count }),
    }
  })
}

/** One page of `path` as options, and after them one that fetches the next page. */
export async function pagedOptions(path, query, optionOf) {
  const { items, next } = await get(path, query)
  const older = { label: t('Older…'), more: () => pagedOptions(path, { ...query, before: next }, optionOf) }
  return [...items.map(optionOf), ...(next ? [older] : [])]
}

export const USER_WIDE = {
  value: 'user',
  label: SCOPES.user,
  hint: t('Recalled in every project'),
  target: { scope: 'user' },
}

export function projectTarget({ value, label, hint }) {
  const [project] = value.split(' ')
  return { value: project, label: t('Project {name}', { name: label }), hint, target: { scope: 'project', project } }
}

function conversationTarget(conversation) {
  const { value, label, hint } = conversationOption(conversation)
  return { value, label: t('Only in “{name}”', { name: label }), hint, target: { scope: 'session', session: value } }
}

/** Where a memory can go. Each option has the API's `target`. */
export async function targetOptions() {
  const [projects, conversations] = await Promise.all([
    projectOptions(),
    pagedOptions('conversations', { size: 10 }, conversationTarget),
  ])
  return [USER_WIDE, ...projects.map(projectTarget), ...conversations]
}
