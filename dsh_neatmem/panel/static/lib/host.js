// What the host's Settings put in our address (bridge/client.js).
const query = new URLSearchParams(location.search)

/** The conversation that is open in the host, and its folder. */
export const openInHost = { session: query.get('session'), folder: query.get('folder') }

/** The host's Instructions entry, which asks nothing of the ledger or the server. */
export const isInstructionsOnly = query.get('only') === 'instructions'
