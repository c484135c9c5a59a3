# The DSH 0.2 executable lacks one module that its own page needs. This stands in for it.
- id: workspace-controller
  disabled: !!js >-
    (globalThis.stubbed ??= process.getBuiltinModule('module').registerHooks({ resolve: (name, from, next) =>
    name.endsWith('/dsh-host-directory-picker') && from.parentURL.includes('workspace-controller')
    ? { url: 'data:text/javascript,export class DirectoryPickerError extends Error {}', shortCircuit: true }
    : next(name, from) }), false)
