// Runs in the page of `dsh web`, and adds the panel to its Settings.
window.__ModuleLoader__.load({
  id: 'dsh-neatmem',
  factory: (require) => {
    const { createElement } = require('react')
    const style = { display: 'block', width: '100%', height: '100%', border: 0 }
    const entries = [
      { id: 'memory', order: 50, en: 'Memory', zh: '记忆', src: 'nexus' },
      { id: 'instruction-memory', order: 51, en: 'Instruction Memory', zh: '指令记忆', src: 'nexus#instructions' },
    ]
    return {
      inject: ['slots'],
      apply(ctx) {
        for (const { id, order, en, zh, src } of entries) {
          const label = () => (document.documentElement.lang.startsWith('zh') ? zh : en)
          const Page = () => createElement('iframe', { src, title: label(), style })
          ctx.slots.inject('settings.section', () =>
            ctx.slots.register({ name: 'settings.section', id, order, label }, Page),
          )
        }
      },
    }
  },
})
