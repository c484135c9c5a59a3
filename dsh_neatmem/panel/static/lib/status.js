// How memory is doing, which every view of memories reads. What the ledger knows is asked apart from the
// server's state, so that it shows at once while the server hangs.
import { ALL, changed, get } from './api.js'
import { endOutage } from './controls.js'

export const status = { data: undefined, error: undefined, server: undefined }

export const isUp = () => !status.error && status.server?.state === 'up'
export const toReview = () => status.data?.counts.review ?? 0

/** A function that runs `job` once at a time, and once more if it was called meanwhile. */
function oneAtATime(job) {
  let isRunning = false
  let isWanted = false
  return async () => {
    isWanted = true
    if (isRunning) return
    isRunning = true
    while (isWanted) {
      isWanted = false
      await job()
    }
    isRunning = false
  }
}

/** Announces the topic `status` for news, and every topic when memory comes or goes. */
function update(news) {
  const before = { ...status }
  const hadTrouble = hasTrouble()
  Object.assign(status, news)
  if (hadTrouble && !hasTrouble()) endOutage()
  if (hadTrouble !== hasTrouble()) changed([...ALL, 'status'])
  else if (JSON.stringify(before) !== JSON.stringify(status)) changed(['status'])
}

export const hasTrouble = () => Boolean(status.error) || (Boolean(status.server) && !isUp())

const askLedger = oneAtATime(() =>
  get('status').then(
    (data) => update({ data, error: undefined }),
    (error) => update({ data: undefined, error }),
  ),
)
// When this fails, so does the other, which tells why.
const askServer = oneAtATime(() =>
  get('server').then(
    (server) => update({ server }),
    () => {},
  ),
)

export const refreshStatus = () => Promise.all([askLedger(), askServer()])
