// The spool's folder: one encrypted file for each turn. capture/spool.py reads the same files.
// Only Python can mask a turn, so here it is encrypted: no secret lies in plain text meanwhile.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { encode } from './worker.js'

export const SET_ASIDE = '.bad'
const ENDING = '.turn-v2'
const READABLE = /\.turn-v[12](\.bad)?$/
const KEY_BYTES = 32
const NONCE_BYTES = 12
const TAG_BYTES = 16
const KEY_WRITTEN_WITHIN_MS = 10_000
// Space that is held back for a full disk: enough for dozens of usual turns.
const RESERVE_BYTES = 512 * 1024
const BLOCK_BYTES = 4096
const OWNER_ONLY = { mode: 0o600 }

export class SpoolFiles {
  #folder
  #count = 0
  #key

  constructor(folder) {
    this.#folder = folder
  }

  /** Names sort in the order said. */
  newName() {
    return `${Date.now()}-${String(this.#count++).padStart(9, '0')}-${process.pid}${ENDING}`
  }

  names() {
    return fs.existsSync(this.#folder) ? fs.readdirSync(this.#folder).filter((name) => READABLE.test(name)) : []
  }

  pathOf(name) {
    return path.join(this.#folder, name)
  }

  write(name, turn) {
    const nonce = randomBytes(NONCE_BYTES)
    const cipher = createCipheriv('aes-256-gcm', this.#readKey(), nonce)
    const sealed = Buffer.concat([cipher.update(encode(turn), 'utf8'), cipher.final()])
    const bytes = Buffer.concat([nonce, cipher.getAuthTag(), sealed])
    try {
      this.#writeWhole(name, bytes)
    } catch (error) {
      if (!this.#releaseReserve(bytes.length)) throw error
      this.#writeWhole(name, bytes)
    }
  }

  /** Undefined if another host has taken it. */
  read(name) {
    if (!fs.existsSync(this.pathOf(name))) return
    const bytes = fs.readFileSync(this.pathOf(name))
    const decipher = createDecipheriv('aes-256-gcm', this.#readKey(), bytes.subarray(0, NONCE_BYTES))
    decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES))
    return JSON.parse(Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString())
  }

  remove(name) {
    fs.rmSync(this.pathOf(name), { force: true })
  }

  setAside(name) {
    if (!name.endsWith(SET_ASIDE)) fs.renameSync(this.pathOf(name), this.pathOf(name + SET_ASIDE))
  }

  /** Random bytes, which no file system can compress away. */
  fillReserve() {
    this.#readKey()
    const missing = RESERVE_BYTES - this.#reserved
    if (missing > 0) fs.appendFileSync(this.pathOf('reserve'), randomBytes(missing), OWNER_ONLY)
  }

  get #reserved() {
    return fs.statSync(this.pathOf('reserve'), { throwIfNoEntry: false })?.size ?? 0
  }

  #releaseReserve(bytes) {
    const wanted = bytes + 2 * BLOCK_BYTES // its last block, and its place in the folder
    if (this.#reserved < wanted) return false
    fs.truncateSync(this.pathOf('reserve'), this.#reserved - wanted)
    return true
  }

  #writeWhole(name, bytes) {
    const draft = this.pathOf(`${name}.tmp`)
    try {
      fs.writeFileSync(draft, bytes, OWNER_ONLY)
      fs.renameSync(draft, this.pathOf(name))
    } catch (error) {
      fs.rmSync(draft, { force: true })
      throw error
    }
  }

  /** Made by whichever host is first. It needs no hard links, which FAT and network drives lack. */
  #readKey() {
    if (this.#key) return this.#key
    const file = this.pathOf('key')
    const found = fs.statSync(file, { throwIfNoEntry: false })
    if (found?.size === KEY_BYTES) return this.#loadKey(file)
    // A crash left it unfinished, so nothing was ever sealed with it.
    if (found && found.size < KEY_BYTES && Date.now() - found.mtimeMs > KEY_WRITTEN_WITHIN_MS) fs.rmSync(file, { force: true })
    fs.mkdirSync(this.#folder, { recursive: true, mode: 0o700 })
    try {
      fs.writeFileSync(file, randomBytes(KEY_BYTES), { ...OWNER_ONLY, flag: 'wx' })
    } catch (error) {
      if (error.code === 'EEXIST') return this.#loadKey(file)
      if (error.code === 'ENOSPC') fs.rmSync(file, { force: true })
      throw error
    }
    return this.#loadKey(file)
  }

  #loadKey(file) {
    const key = fs.readFileSync(file)
    if (key.length !== KEY_BYTES) throw new Error(`${file} is not a whole key`)
    this.#key = key
    return key
  }
}
