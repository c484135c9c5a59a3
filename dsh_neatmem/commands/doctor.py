"""The checks behind `doctor`."""

import platform
import sqlite3
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal

import anyio

from .. import __version__
from ..config import Settings
from ..context import Context, data_folder
from ..curation import catalog, cleanup, distil, projections
from ..curation.reconcile import reconcile
from ..dsh import profile as profiles
from ..errors import Error, NeatMemError
from ..instructions import Instructions
from ..ledger import notes
from ..ledger.outbox import backlog
from ..model.scopes import UNOWNED, View
from ..recall.audit import latest_recalls
from .common import count
from .table import Call

_PACKAGE = Path(__file__).parents[1]
_PING_S = 5
_SEARCH_MODES = {"words": "by words alone", "hybrid": "by words and meaning"}


@dataclass(frozen=True)
class Check:
    name: str
    level: Literal["ok", "warn", "bad"]
    finding: str
    remedy: str = ""


def _judged(
    name: str, finding: str, remedy: str, *, is_wrong: object, level: Literal["warn", "bad"] = "warn"
) -> Check:
    return Check(name, level, finding, remedy) if is_wrong else Check(name, "ok", finding)


def _installation(call: Call) -> Iterator[Check]:
    yield Check(
        "python", "ok", f"{platform.python_version()} at {sys.executable}, with dsh-neatmem {__version__}"
    )
    names = [call.profile] if call.profile else profiles.installed_profiles(call.home)
    bundles = {name: bundle for name in names if (bundle := profiles.installed_bundle(call.home, name))}
    if not bundles and not call.session:
        yield Check("plugin", "warn", "in no profile", "Run `dsh-neatmem install --profile web`.")
    scripts = [path.relative_to(_PACKAGE) for path in (_PACKAGE / "bridge").glob("*.js")]
    for name, bundle in bundles.items():
        version, folder = profiles.installed_version(call.home, name), bundle / _PACKAGE.name
        differ = [
            path.name
            for path in scripts
            if not (folder / path).is_file() or (folder / path).read_bytes() != (_PACKAGE / path).read_bytes()
        ]
        is_stale = differ or version != __version__
        state = (
            f"does not match the Python package ({', '.join(differ) or 'version'})"
            if is_stale
            else "bridge, panel and Python match"
        )
        remedy = f"Run `dsh-neatmem install --profile {name}`, and restart DSH."
        yield _judged("plugin", f"{version} in {name}: {state}", remedy, is_wrong=is_stale, level="bad")
        for old in profiles.predecessors(call.home, name):
            yield Check(
                "predecessor",
                "warn",
                f"{old} is still loaded in {name}",
                f"Run `dsh-neatmem install --profile {name}`, which unloads it.",
            )


def _configuration(call: Call, settings: Settings) -> Iterator[Check]:
    off = [
        key
        for key in ("enabled", "recall_enabled", "capture_enabled", "tools_enabled")
        if not getattr(settings, key)
    ]
    turned_off = "".join(f", {key.replace('_e', 'E')}: false" for key in off)
    yield Check("config", "ok", f"server {settings.server_name}, user {settings.user_id}{turned_off}")
    if settings.server == "external" and (data_folder(call.home) / "server.sqlite").exists():
        remedy = "To move it, run `export` with `server: bundled`, then `import` with this config."
        yield Check("bundled store", "warn", "exists, but this config does not use it", remedy)
    prompt = Instructions(call.home).prompt()
    finding = f"{prompt.used:,} of {prompt.budget:,} characters"
    yield _judged("instructions", finding, " ".join(prompt.warnings), is_wrong=prompt.warnings)


def _integrity(path: Path) -> str:
    try:
        with closing(sqlite3.connect(path)) as db:
            return str(db.execute("PRAGMA quick_check(1)").fetchone()[0])
    except sqlite3.DatabaseError as error:
        return str(error)


async def _ledger(call: Call, context: Context, view: View) -> AsyncIterator[Check]:
    user_ledger = context.user_ledger
    host = call.host_version or user_ledger.note(notes.HOST_VERSION)
    yield _judged(
        "host", f"DSH {host}" if host else "has not run the plugin yet", "Start DSH.", is_wrong=not host
    )
    found = await anyio.to_thread.run_sync(_integrity, context.ledger.path)
    yield _judged(
        "ledger",
        found,
        "Run `export`, move the ledger away, and `import`.",
        is_wrong=found != "ok",
        level="bad",
    )
    queue = backlog(user_ledger)
    remedy = "See `dsh-neatmem outbox list`, then `outbox retry`, `adopt` or `drop`."
    finding = ", ".join(f"{number:,} {state}" for state, number in queue.items())
    yield _judged(
        "outbox",
        finding,
        remedy,
        is_wrong=queue["set aside"] or queue["left behind"] or queue["waiting"] > 20,
    )
    if problem := user_ledger.note(notes.EXTRACTION_PROBLEM):
        yield Check(
            "extraction", "warn", problem, "Check the server's model key and its log; the messages are kept."
        )
    route, problem = distil.route(user_ledger, context.settings), user_ledger.note(notes.DISTILLATION_PROBLEM)
    finding = f"{route.model}, {max(distil.tokens_left(context), 0):,} tokens left today" if route else "off"
    yield _judged(
        "distillation", finding, f"{problem} Choose another model with `distill`.", is_wrong=route and problem
    )
    today = user_ledger.counted(date.today())
    yield Check(
        "today",
        "ok",
        ", ".join(
            f"{today.get(name, 0):,} {name}" for name in ("writes", "pending", "rejections", "injections")
        ),
    )
    if recalls := latest_recalls(context):
        used = sum(each.chars for each in recalls) / sum(each.budget for each in recalls)
        oversize = {line.id for each in recalls for line in each.lines if line.reason == "oversize"}
        finding = f"{used:.0%} used over the last recalls ({len(recalls)}); {len(oversize)} too large"
        yield _judged(
            "budget", finding, "Shorten those that `why` shows, or raise contextMaxChars.", is_wrong=oversize
        )


async def _memories(call: Call, context: Context, view: View) -> AsyncIterator[Check]:
    with anyio.move_on_after(_PING_S) as waited:
        name = await context.client.ping()
    if waited.cancelled_caught:
        raise NeatMemError(f"The memory server gave no answer in {_PING_S} s.")
    await catalog.model_loaded(context)
    stats = await context.client.stats(check=True)
    yield Check("server", "ok", name)
    if stats:
        remedy = "Run `export`, move server.sqlite away, and `import`."
        yield _judged("store", stats["integrity"], remedy, is_wrong=stats["integrity"] != "ok", level="bad")
        search = stats["search"]
        yield Check(
            "search", "ok", ": ".join(filter(None, [_SEARCH_MODES[search["mode"]], search["detail"]]))
        )
    await reconcile(context)
    active = junk = 0
    async for chunk in catalog.active_chunks(context, catalog.Where(view), call.progress):
        active += len(chunk)
        junk += len(cleanup.junk_among(chunk))
    kept = catalog.kept_counts(context, view)
    finding = ", ".join([f"{active:,} active", *(f"{kept[state]:,} {state}" for state in catalog.STATES[1:])])
    yield _judged("memories", finding, "Review them with `list --state pending`.", is_wrong=kept["pending"])
    if unowned := (await catalog.active_by_owner(context)).get(UNOWNED):
        yield Check(
            "ownership",
            "warn",
            f"{count(unowned)} with no owner, never recalled",
            "Run `scope --unowned project` or `scope --unowned user`.",
        )
    yield _judged(
        "conflicts", f"{kept['conflicts']:,}", "Review them with `conflict`.", is_wrong=kept["conflicts"]
    )
    yield _judged("junk", f"{junk:,}", "Run `purge`.", is_wrong=junk)
    sql = "SELECT count(*), total(state = 'active') FROM memories WHERE realm = ? AND verdict = 'reject'"
    [(blocked, still)] = context.user_ledger.rows(sql)
    yield Check(
        "value gate",
        "ok",
        f"blocks nothing; it would have blocked {blocked:,}, of which you kept {still:,.0f}",
    )
    await projections.refresh(context, call.progress)
    yield Check("projections", "ok", str(projections.paths(context)["MEMORY"]))


async def examine(call: Call) -> list[Check]:
    checks: list[Check] = []
    stage = "config"
    try:
        checks += _installation(call)
        checks += _configuration(call, call.settings())
        stage = "stores"
        context = await call.context()
        view = context.view(call.cwd, call.session, everything=call.session is None)
        async for check in _ledger(call, context, view):
            checks.append(check)
        async for check in _memories(call, context, view):
            checks.append(check)
    except NeatMemError as error:
        checks.append(
            Check(
                "server", "bad", str(error), "Start it, check baseUrl and apiKey, or set `server: bundled`."
            )
        )
    except Error as error:
        checks.append(Check(stage, "bad", str(error), "Mend that, then run `doctor` again."))
    return checks
