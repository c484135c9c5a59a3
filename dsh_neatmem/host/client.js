// Runs in the page of `dsh web`, and adds the panel to its Settings.
window.__ModuleLoader__.load({
  id: 'dsh-neatmem',
  factory: (require) => {
    const { createElement } = require('react')
    const style = { width: '100%', height: '100%', border: 0 }
    const entries = [
      { id: 'memory', order: 50, title: 'Memory', src: '/nexus' },
      { id: 'instruction-memory', order: 51, title: 'Instruction Memory', src: '/nexus#instructions' },
    ]
    return {
      inject: ['slots'],
      apply(ctx) {
        for (const { id, order, title, src } of entries) {
          const Page = () => createElement('iframe', { src, title, style })
          ctx.slots.inject('settings.section', () =>
            ctx.slots.register({ name: 'settings.section', id, order, label: () => title }, Page),
          )
        }
      },
    }
  },
})
