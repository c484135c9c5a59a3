// A project's recent conversations: what was asked, what remains, and the memories that each left.
import { get } from '../lib/api.js'
import { fold, link, live, meta } from '../lib/controls.js'
import { h } from '../lib/dom.js'
import { clock, t } from '../lib/i18n.js'
import { titleOfConversation } from '../lib/words.js'
import { offerToForget } from './forget.js'
import { moreButton, summary } from './list.js'

const PAGE = 5

function drawMemories({ memories }) {
  if (!memories.length) return h('p.hint', t('It has left no memories.'))
  return h(
    'ul.list',
    memories.map((memory) => h('li', summary(memory))),
  )
}

/** `owners()` gives the project that is shown. */
export function conversationList(owners) {
  const unfolded = new Map() // the memories of each conversation that the user has opened, by its id
  let size = PAGE

  function memoriesOf(session) {
    if (!unfolded.has(session)) {
      const load = (signal) => get('memories', { session, size: 200 }, signal)
      unfolded.set(session, live(load, drawMemories))
    }
    const memories = unfolded.get(session)
    return fold(
      `left ${session}`,
      t('Memories that it left'),
      memories.element,
      (isOpen) => isOpen && memories.refresh(),
    )
  }

  function row(record) {
    const { session, at, asked, outcome, remains, files } = record
    const title = titleOfConversation({ title: record.title || asked, at })
    const labelled = (label, text) => text && h('p.text', h('span.hint', label), ' ', text)
    return h(
      'li',
      h(
        '.grow',
        h('strong.text', title),
        asked !== title && labelled(t('Asked:'), asked),
        labelled(t('Ended with:'), outcome),
        labelled(t('Still to do:'), remains.join('; ')),
        labelled(t('Files changed:'), files.join(', ')),
        meta(
          clock(at),
          link(t('Forget'), () => offerToForget({ session }, title), `forget ${session}`),
        ),
        memoriesOf(session),
      ),
    )
  }

  function showMore() {
    size += PAGE
    return region.refresh()
  }

  function draw({ records, has_more }) {
    if (!records.length) return h('p.hint', t('Each conversation leaves a short record here.'))
    return [h('ul.list.records', records.map(row)), has_more && moreButton(showMore, 'more conversations')]
  }

  const region = live((signal) => get('project/conversations', { owners: owners(), size }, signal), draw)

  function refresh() {
    for (const memories of unfolded.values()) if (memories.element.closest('details[open]')) memories.refresh()
    return region.refresh()
  }

  return { element: region.element, refresh }
}
