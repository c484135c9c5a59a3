// The latest answer of /status, which every view of memories reads.
import { ALL, changed, get } from './api.js'

export const status = { data: undefined, error: undefined }
let isAsking = false
let isStale = false

export const isUp = () => status.data?.server.state === 'up'
export const toReview = () => status.data?.counts.review ?? 0

/** One request at a time. Announces the topic `status` for news, and every topic when the server comes or goes. */
export async function refreshStatus() {
  isStale = isAsking
  if (isAsking) return
  isAsking = true
  const [before, wasUp] = [{ ...status }, isUp()]
  ;[status.data, status.error] = await get('status').then(
    (data) => [data],
    (error) => [undefined, error],
  )
  isAsking = false
  if (isStale) refreshStatus()
  if ((before.data || before.error) && wasUp !== isUp()) changed([...ALL, 'status'])
  else if (JSON.stringify(before) !== JSON.stringify(status)) changed(['status'])
}
