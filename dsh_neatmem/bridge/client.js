// Runs in the page of `dsh web`. It adds the panel to Settings, and a strip above the composer that tells
// of new rules and of outages: the Chat tab shows none of a plugin's own messages.
window.__ModuleLoader__.load({
  id: 'dsh-neatmem',
  factory: (require) => {
    const { createElement: h, useEffect, useState } = require('react')

    const POLL_MS = 3000
    const RULES_SHOWN = 3
    const SEEN_KEY = 'neatmem-seen-rules'
    const SEEN_KEPT = 200
    const CHINESE = {
      Memory: '记忆',
      Instructions: '指令记忆',
      'New rule for all projects': '新规则（所有项目）',
      'New rule for {}': '新规则（{}）',
      'New rule': '新规则',
      '{} more under Settings → Memory': '另有 {} 条，见 设置 → 记忆',
      Undo: '撤销',
      OK: '好的',
      'Moved to the trash': '已移到回收站',
      'It could not be undone': '无法撤销',
      'Memory is down': '记忆暂不可用',
      'The chat goes on, and memory returns by itself.': '对话不受影响，记忆会自动恢复。',
      'Memory is back': '记忆已恢复',
    }

    function t(english, value = '') {
      const text = document.documentElement.lang.startsWith('zh') ? CHINESE[english] : english
      return text.replace('{}', () => value)
    }

    // Settings

    const useNoSessions = () => undefined
    const openSession = ({ byId }) => Object.values(byId).find((each) => each.retainedBy?.mainView > 0)

    /** The panel opens on the conversation that is open in the host, and on its project. */
    function MemoryPage({ useSessions = useNoSessions }) {
      const session = useSessions(openSession)
      // Only the first value: a new address would load the frame again.
      const [query] = useState(() => new URLSearchParams({ session: session?.id ?? '', folder: session?.cwd ?? '' }))
      return frame(`nexus?${query}`, t('Memory'))
    }

    const InstructionsPage = () => frame('nexus?only=instructions', t('Instructions'))

    function frame(src, title) {
      return h('iframe', { src, title, style: { display: 'block', width: '100%', height: '100%', border: 0 } })
    }

    // The strip. Its sizes and colours are the host's, as its own strip for a goal uses them.

    const STRIP = {
      display: 'grid',
      gap: 4,
      boxSizing: 'border-box',
      width: 'calc(100% - 2 * var(--dsh-composer-side-clearance) - 4 * var(--dsh-composer-dock-inset))',
      maxWidth: 'calc(var(--dsh-composer-card-max-width) - 4 * var(--dsh-composer-dock-inset))',
      margin: '0 auto',
      padding: '8px 12px',
      border: '1px solid var(--dsw-alias-border-l2)',
      borderRadius: 'var(--dsw-radius-md)',
      font: 'inherit',
      fontSize: 13,
      color: 'var(--dsw-alias-label-primary)',
      background: 'var(--dsw-alias-bg-base)',
    }
    const LINE = { display: 'flex', alignItems: 'baseline', gap: 12 }
    const WORDS = { flex: 1, minWidth: 0, maxHeight: '4.5em', overflow: 'auto', overflowWrap: 'anywhere' }
    const ACTION = {
      padding: 0,
      border: 0,
      font: 'inherit',
      color: 'inherit',
      background: 'none',
      cursor: 'pointer',
      textDecoration: 'underline',
    }

    function line(key, title, text, actions = {}) {
      const words = h('span', { style: WORDS }, h('strong', { style: { marginRight: 8 } }, title), text)
      const action = ([label, act]) => {
        // The second click of a double-click would land on the line that moves up.
        const onClick = (event) => event.detail < 2 && act()
        return h('button', { key: label, type: 'button', style: ACTION, onClick }, label)
      }
      return h('div', { key, style: LINE }, words, ...Object.entries(actions).map(action))
    }

    const seenRules = () => JSON.parse(localStorage.getItem(SEEN_KEY) ?? '[]')
    const markSeen = (id) => localStorage.setItem(SEEN_KEY, JSON.stringify([...seenRules(), id].slice(-SEEN_KEPT)))

    function useNews() {
      const [news, setNews] = useState({ rules: [] })
      useEffect(() => {
        let timer
        let isMounted = true
        async function poll() {
          const response = document.hidden ? undefined : await fetch('neatmem/news').catch(() => {})
          const latest = response?.ok && (await response.json().catch(() => {}))
          if (!isMounted) return
          if (latest) setNews(latest)
          timer = setTimeout(poll, POLL_MS)
        }
        poll()
        return () => {
          isMounted = false
          clearTimeout(timer)
        }
      }, [])
      return news
    }

    function useOutageLine(trouble) {
      const [wasDown, setWasDown] = useState(false)
      useEffect(() => {
        if (trouble) setWasDown(true)
      }, [trouble])
      if (trouble)
        return line('outage', t('Memory is down'), `${t('The chat goes on, and memory returns by itself.')} ${trouble}`)
      return wasDown && line('outage', t('Memory is back'), '', { [t('OK')]: () => setWasDown(false) })
    }

    function titleOf({ scope, project }) {
      if (scope === 'user') return t('New rule for all projects')
      return project ? t('New rule for {}', project) : t('New rule')
    }

    function useRuleLines(rules) {
      const [outcome, setOutcome] = useState() // of the last Undo
      const [, redraw] = useState()

      function dismiss({ id }) {
        markSeen(id)
        redraw(id)
      }

      async function undo(rule) {
        const address = `neatmem/take-back?${new URLSearchParams({ id: rule.id })}`
        const response = await fetch(address, { method: 'POST' }).catch(() => {})
        if (response?.ok) {
          dismiss(rule)
          setOutcome([t('Moved to the trash'), rule.text])
        } else setOutcome([t('It could not be undone'), await response?.text()])
      }

      const seen = seenRules()
      const unseen = rules.filter(({ id }) => !seen.includes(id))
      const lines = unseen
        .slice(0, RULES_SHOWN)
        .map((rule) =>
          line(rule.id, titleOf(rule), rule.text, { [t('Undo')]: () => undo(rule), [t('OK')]: () => dismiss(rule) }),
        )
      const others = unseen.slice(RULES_SHOWN)
      if (others.length) {
        lines.push(
          line('more', t('{} more under Settings → Memory', others.length), '', {
            [t('OK')]: () => others.forEach(dismiss),
          }),
        )
      }
      if (outcome) lines.push(line('outcome', ...outcome, { [t('OK')]: () => setOutcome() }))
      return lines
    }

    function NewsStrip() {
      const { trouble, rules } = useNews()
      const lines = [useOutageLine(trouble), ...useRuleLines(rules)].filter(Boolean)
      return lines.length ? h('div', { role: 'status', 'aria-label': t('Memory'), style: STRIP }, lines) : null
    }

    return {
      inject: ['slots'],
      apply(ctx) {
        const add = (name, options, component) =>
          ctx.slots.inject(name, () => ctx.slots.register({ name, ...options }, component))
        add('settings.section', { id: 'memory', order: 50, label: () => t('Memory') }, MemoryPage)
        add(
          'settings.section',
          { id: 'instruction-memory', order: 51, label: () => t('Instructions') },
          InstructionsPage,
        )
        add('conversation.input.dock', { id: 'neatmem-news', order: 30 }, NewsStrip)
      },
    }
  },
})
