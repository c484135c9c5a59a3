// What the bridge runs on: the host's home and version, and a Python for the worker, which uv may have to make.
import { spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import fs from 'node:fs'
import { createRequire } from 'node:module'
import { homedir, release } from 'node:os'
import path from 'node:path'
import { fileURLToPath } from 'node:url'

const PACKAGE = 'dsh-neatmem'
const RECORD_VERSION = 1
const BUNDLE = fileURLToPath(new URL('../..', import.meta.url))
const SOURCE = ['pyproject.toml', 'uv.lock', 'dsh_neatmem', 'fake_server']
const WINDOWS = process.platform === 'win32'
const MACOS_14 = 23 // as the kernel numbers itself

/** The Pythons that ONNX Runtime has a build for. Its last one for older Macs came before Python 3.14. */
export function pythonRange(platform, arch, kernel) {
  const isOlderMac = platform === 'darwin' && (arch !== 'arm64' || Number.parseInt(kernel) < MACOS_14)
  return isOlderMac ? '>=3.11,<3.14' : '>=3.11,<3.15'
}

/** The lock file's versions. ONNX Runtime is left to uv, which takes the newest that this machine can run. */
export const EXPORT_PINS = [
  'export',
  '--quiet',
  '--frozen',
  '--no-default-groups',
  '--extra=server',
  '--no-emit-project',
  '--no-emit-package=onnxruntime',
  '--no-hashes',
]

const profileDirOf = (ctx) => fileURLToPath(ctx.baseUrl) // rows are resolved from their profile's folder
const expandHome = (name) => (/^~($|[/\\])/.test(name) ? path.join(homedir(), name.slice(2)) : name)

/** `$DSH_HOME`, or `~/.dsh` when that is unset or blank. */
export function dshHome() {
  return path.resolve(expandHome(process.env.DSH_HOME?.trim() ? process.env.DSH_HOME : '~/.dsh'))
}

/** The running DSH's version, if it can be known. Warns of one that is too old: only 0.2 checks by itself. */
export function checkHost(warn) {
  let version
  try {
    // npm starts DSH through a link. Inside the single executable, realpath fails.
    const entry = fs.lstatSync(process.argv[1]).isSymbolicLink() ? fs.realpathSync(process.argv[1]) : process.argv[1]
    version = createRequire(entry)('@deepseek-ai/dsh/package.json').version
  } catch {
    return undefined // an application that embeds DSH
  }
  const range = JSON.parse(fs.readFileSync(path.join(BUNDLE, 'package.json'), 'utf8')).engines.dsh
  const sortable = (name) => (name.includes('-') ? name : `${name}-z`) // a release follows its candidates
  if (sortable(version).localeCompare(sortable(range.match(/>=(\S+)/)[1]), 'en', { numeric: true }) < 0) {
    warn(`This is DSH ${version}, and the plugin supports ${range}. Upgrade DSH.`)
  }
  return version
}

/** What `install` chose for this profile, with `profile` added. Throws if the record cannot be read. */
export function installRecord(ctx) {
  const profile = path.basename(profileDirOf(ctx))
  const file = path.join(profileDirOf(ctx), PACKAGE, 'install.json')
  if (!fs.existsSync(file)) return { profile }
  try {
    const { version, config } = JSON.parse(fs.readFileSync(file, 'utf8'))
    if (version === RECORD_VERSION && config?.constructor === Object) return { ...config, profile }
  } catch {}
  throw new Error(`${file} is not in a format that this version knows. Delete it and run \`dsh-neatmem install\`.`)
}

/** What `findPython` gives, at once; undefined when that would have to build or reject. */
export function readyPython(ctx, config) {
  try {
    const { launch, missing } = locate(ctx, config ?? {})
    return missing ? undefined : launch
  } catch {
    return undefined // findPython says why
  }
}

/**
 * `{command, env, record}`: the interpreter with its flags, its whole environment, and the install record.
 * May take minutes. Rejects with a message that gives the remedy.
 */
export async function findPython(ctx, config, warn) {
  const { launch, missing } = locate(ctx, config ?? {})
  if (missing) await build(missing, launch.env, warn)
  return launch
}

function locate(ctx, config) {
  const profileDir = profileDirOf(ctx)
  const record = installRecord(ctx)
  // -P keeps the workspace off the import path.
  const launch = (python) => ({ command: [python, '-P'], env: trustedEnv(ctx), record })
  const reinstall = `run \`dsh-neatmem install --profile ${record.profile}\``

  const named = config.python || process.env.DSH_NEATMEM_PYTHON
  if (named) {
    if (typeof named !== 'string') throw new Error(`python is ${JSON.stringify(named)}, but must be a path.`)
    if (!/[/\\]/.test(named)) return { launch: launch(named) }
    // Relative to the profile, never to the workspace, whose files are not to be trusted.
    const python = path.resolve(profileDir, expandHome(named))
    if (fs.existsSync(python)) return { launch: launch(python) }
    throw new Error(`There is no Python at ${python}. Correct the \`python\` key or DSH_NEATMEM_PYTHON.`)
  }
  // Only `dsh plugin add` brings the source, and then an earlier `install`'s Python is out of date.
  if (!fs.existsSync(path.join(BUNDLE, 'pyproject.toml'))) {
    if (record.python && fs.existsSync(record.python)) return { launch: launch(record.python) }
    throw new Error(`The Python that installed this plugin is gone. Install ${PACKAGE} again, then ${reinstall}.`)
  }
  delete record.python
  const extra = wantsBundled(config, record) ? 'server' : undefined
  const folder = path.join(profileDir, PACKAGE, 'python', `${sourceDigest()}-${extra ?? 'client'}`)
  const python = path.join(folder, PACKAGE, WINDOWS ? 'Scripts/python.exe' : 'bin/python')
  const built = fs.existsSync(path.join(folder, PACKAGE, 'uv-receipt.toml')) && fs.existsSync(python)
  return { launch: launch(python), missing: built ? undefined : { folder, extra } }
}

/** The first layer that names a server or a URL decides, as in config.py. */
function wantsBundled(config, record) {
  const variables = { server: process.env.DSH_NEATMEM_SERVER, baseUrl: process.env.DSH_NEATMEM_BASE_URL }
  return [config, variables, record].find((layer) => layer.server || layer.baseUrl)?.server === 'bundled'
}

/** The host adds the workspace's `.env` to its own. A cloned UV_INDEX or HF_ENDPOINT must not reach us. */
export function trustedEnv(ctx) {
  const launched = ctx.get('launchEnvironment')
  const trusted = ([name, value]) => [
    name,
    launched?.get(name)?.source === 'project-env' ? launched.getFrom(name, ['user-env'])?.value : value,
  ]
  return Object.fromEntries(Object.entries(process.env).map(trusted))
}

/** A git URL brings new code under the same version number, so environments are known by content. */
function sourceDigest() {
  const hash = createHash('sha256')
  const add = (name) => {
    const file = path.join(BUNDLE, name)
    if (!fs.statSync(file).isDirectory()) return hash.update(`${name}\0`).update(fs.readFileSync(file))
    for (const child of fs.readdirSync(file).sort()) if (child !== '__pycache__') add(`${name}/${child}`)
  }
  SOURCE.forEach(add)
  return hash.digest('hex').slice(0, 12)
}

async function build({ folder, extra }, env, warn) {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 })
  const log = path.join(folder, 'uv.log')
  const pins = path.join(folder, 'pins.txt')
  const uvEnv = { ...env, UV_TOOL_DIR: folder, UV_TOOL_BIN_DIR: path.join(folder, '.bin'), NO_COLOR: '1' }
  fs.writeFileSync(log, '', { mode: 0o600 })
  // As pins, since `uv sync --frozen` would ignore the user's own package index.
  await uv([...EXPORT_PINS, '--project', BUNDLE, '--output-file', pins], uvEnv, log)
  warn('Setting up Python with uv, once. You can chat meanwhile: memory starts when it is done.')
  // `uv tool` locks its folder against other hosts, and writes its receipt last.
  const source = `${PACKAGE}${extra ? `[${extra}]` : ''} @ ${new URL('../..', import.meta.url)}`
  const python = pythonRange(process.platform, process.arch, release())
  const options = ['--python', python, '--constraints', 'pins.txt', '--refresh-package', PACKAGE]
  await uv(['tool', 'install', source, ...options], uvEnv, log)
  for (const old of fs.readdirSync(path.dirname(folder))) {
    if (old === path.basename(folder)) continue
    // Windows keeps the files of a host that still runs; the next build tries again.
    await fs.promises.rm(path.join(folder, '..', old), { recursive: true }).catch(() => {})
  }
}

/**
 * Detached, so that a host which exits first neither waits for the download nor wastes it. On Windows that
 * would open a console window; there uv ends with the host, and goes on from its cache at the next start.
 */
async function uv(args, env, log) {
  const output = fs.openSync(log, 'a')
  const options = { env, cwd: path.dirname(log), stdio: ['ignore', output, output], windowsHide: true }
  const child = spawn('uv', args, { ...options, detached: !WINDOWS })
  fs.closeSync(output)
  child.unref()
  const [code] = await once(child, 'exit').catch((error) => {
    if (error.code !== 'ENOENT') throw error
    throw new Error(
      'Memory needs Python. Install uv (https://docs.astral.sh/uv/) on PATH, and it sets one up; ' +
        `or set the \`python\` key to a Python 3.11 or later that has ${PACKAGE} installed.`,
    )
  })
  if (code === 0) return
  const said = fs.readFileSync(log, 'utf8').trim().split('\n').slice(-6).join('\n')
  throw new Error(`uv could not set up Python for memory. Its output is in ${log}, and ends:\n${said}`)
}
