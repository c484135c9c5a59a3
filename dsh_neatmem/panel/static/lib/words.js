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

export const KINDS = { rule: t('Rule'), fact: t('Fact'), episode: t('Episode'), chatter: t('Chatter') }

/** Why a memory stayed out of a recall. */
export const REASONS = {
  oversize: t('Larger than the whole budget'),
  'briefing-full': t('No room in the briefing’s budget'),
  'budget-full': t('No room left in the turn’s budget'),
  evicted: t('Evicted by better hits'),
  'successor-out': t('Outdated, and its successor stayed out'),
  expired: t('Its time is over'),
  chatter: t('Chatter is not recalled'),
  unowned: t('Unknown ownership'),
  'other-project': t('Belongs to another project'),
  session: t('From or for one conversation'),
  inactive: t('Inactive'),
  threshold: t('Below the threshold'),
  'not-searched': t('The prompt was not searched'),
  'in-view': t('Already in view'),
  'in-project-notes': t('Already in the project’s AGENTS.md'),
}

/** Why a turn had no search. */
export const SKIPPED_TURNS = {
  paused: { label: t('Paused'), why: t('Memory is paused for this turn, so nothing is recalled.') },
  'write-only': { label: t('Write only'), why: t('Memory is write-only for this turn, so nothing is recalled.') },
  down: { label: t('Memory was down'), why: t('Memory was down, so nothing was recalled.') },
  late: { label: t('No answer in time'), why: t('The server did not answer in time, so nothing was recalled.') },
  policy: { label: t('Not searched'), why: t('The server’s policy asks for no search on this turn.') },
  'too-short': { label: t('Too short to search'), why: t('The prompt is too short to search.') },
  resuming: {
    label: t('Not searched'),
    why: t('The prompt asks for an earlier conversation, so nothing is searched.'),
  },
}

/** The parts of a recall, in their order. */
export const PARTS = {
  pinned: t('Pinned'),
  'user-rules': t('Your rules for all projects'),
  'about-user': t('About you'),
  'project-rules': t('Rules of this project'),
  conversations: t('Where you left off'),
  search: t('Matches the prompt'),
}

const SPEAKERS = { user: t('Said by you'), assistant: t('Said by the assistant'), pasted: t('Pasted text') }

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
  chatter: t('Chatter'),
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

export function speakerOf({ speaker }) {
  if (!speaker) return undefined
  return Object.hasOwn(SPEAKERS, speaker) ? SPEAKERS[speaker] : t('Said by {name}', { name: speaker })
}

export const titleOfConversation = ({ title, at }) => title || t('Conversation of {time}', { time: clock(at) })

export function conversationOption(conversation) {
  const { id, folder, at } = conversation
  return { value: id, label: titleOfConversation(conversation), hint: [folder, clock(at)].filter(Boolean).join(' · ') }
}
