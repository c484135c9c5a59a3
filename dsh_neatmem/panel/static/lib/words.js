// What the API's codes are called on the page.
import { clock, t } from './i18n.js'

export const STATES = {
  active: t('Active'),
  pending: t('Pending'),
  archived: t('Archived'),
  trashed: t('In the trash'),
}

export const SCOPES = {
  user: t('User-wide'),
  project: t('Project'),
  session: t('One conversation'),
  unowned: t('No owner'),
  other: t('Another client'),
}

export const MODES = [
  { value: 'read-write', label: t('Read and write'), hint: t('Recalls and captures') },
  { value: 'read-only', label: t('Read only'), hint: t('Recalls, and stores nothing') },
  { value: 'write-only', label: t('Write only'), hint: t('Captures, and recalls nothing') },
  { value: 'pause', label: t('Paused'), hint: t('Neither recalls nor stores') },
]

export const REASONS = {
  oversize: t('Larger than the whole budget'),
  evicted: t('Evicted by better hits'),
  unowned: t('Unknown ownership'),
  'other-project': t('Belongs to another project'),
  session: t('From or for one conversation'),
  inactive: t('Inactive'),
  threshold: t('Below the threshold'),
  'in-view': t('Already in view'),
}

export const ORIGINS = { pinned: t('Pinned'), search: t('Matches the prompt'), briefing: t('Opening briefing') }

export const EVENTS = {
  ADD: t('Added'),
  UPDATE: t('Text changed'),
  SCOPE: t('Scope changed'),
  ARCHIVE: t('Archived'),
  DELETE: t('Moved to the trash'),
  REJECT: t('Rejected'),
  RESTORE: t('Restored'),
  CONFIRM: t('Accepted'),
  PURGE: t('Archived as junk'),
  MERGE: t('Merged'),
  SUPERSEDE: t('Superseded'),
}

export const JUNK = {
  empty: t('Empty'),
  'our own recall block': t('An echo of a recall'),
  "a sub-agent's receipt": t('A sub-agent’s receipt'),
  'a prompt': t('A prompt'),
  'tool output': t('Tool output'),
}

const SOURCES = {
  conversation: t('From a conversation'),
  remember: t('Written by you'),
  distillation: t('Distilled'),
  integrate: t('Merged from near-duplicates'),
  conflict: t('From a conflict'),
  'import: nexus': t('Imported from nexus'),
  'import: markdown': t('Imported from Markdown'),
}

/** Codes may come from other clients and from files, so an unknown one is shown as it is. */
export const nameOf = (names, code) => (Object.hasOwn(names, code) ? names[code] : code)
export const sourceOf = ({ source }) => (source ? nameOf(SOURCES, source) : t('From another client'))
export const scopeOf = ({ scope, project }) => (project ? t('Project {name}', { name: project }) : SCOPES[scope])

export function conversationOption({ id, title, folder, at }) {
  return {
    value: id,
    label: title || t('Conversation {id}', { id: id.slice(-8) }),
    hint: [folder, clock(at)].filter(Boolean).join(' · '),
  }
}
