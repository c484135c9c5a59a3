"""Invented data for every view. `python -m tests.panel.demo FOLDER` saves a screenshot of each."""

import random
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from rigs.panel import new_page, open_browser, open_entry, open_host_page, open_settings, open_site

VIEWS = ("project", "context", "memories", "review", "cleanup", "status", "instructions")
CONFIG = {"contextMaxChars": 1500, "briefingMaxChars": 1000, "captureEnabled": True, "searchThreshold": 0.1}
RUNBOOK = (
    "To deploy the shop to staging: run the database migrations first, build the image with the release "
    "tag, and roll out one pod at a time. Watch the checkout error rate for ten minutes before the next. "
    "If it rises above one percent, roll back with the previous tag and tell the payments channel. Never "
    "deploy on a Friday afternoon or during the nightly import, which holds a lock on the orders table "
    "until about four in the morning, and which does not survive a restart."
)


def fill(site):
    store, days = site.store, lambda back: time.time() - back * 86400
    shop, blog = (store.project(site.home.root / name) for name in ("shop", "blog"))
    store.add("The blog is deployed to staging by a push to the preview branch.", owner=blog, at=days(30))
    store.add("接口文档统一用中文写，示例代码保留英文。", owner=blog, at=days(21))
    store.add(RUNBOOK, owner=shop, at=days(12))
    [newer] = store.add("The shop's staging database is PostgreSQL 16.", owner=shop, at=days(2))
    store.add("The shop's staging database is PostgreSQL 14.", owner=shop, outdated_by=newer, at=days(60))
    store.add("Never commit without asking me.", kind="rule", at=days(20))
    store.add("All money is stored as integer cents.", owner=shop, kind="rule", at=days(6))
    store.add("We use pnpm, not npm.", owner=shop, kind="rule", at=days(0.1))
    [tests] = store.add("The shop's tests run with npm test.", owner=shop, at=days(8))
    store.add("I prefer short answers with the command first.", source="remember", pinned=True, at=days(5))
    store.add("The shop used to deploy to staging from Jenkins.", owner=shop, state="archived", at=days(90))
    store.add("My laptop is called pebble.", state="trashed", at=days(40))
    store.add("npm ERR! missing script: lint", "[exit code: 127]", owner=shop, at=days(33))
    distilled = {"state": "pending", "source": "distillation", "owner": shop}
    store.add("Refunds above 200 euros need a second approval.", note="confidence 0.6", **distilled)
    store.add("The shop's tests run with pnpm vitest.", conflict_with=tests, **distilled)

    chance = random.Random(7)
    for back in range(1, 14):
        for kind, most in ("injection", 2600), ("distillation", 1500):
            tokens = chance.randrange(most // 6, most)
            for name, value in (f"{kind}_tokens", tokens), (f"{kind}_bytes", 4 * tokens):
                row = store.user_ledger.id, str(date.today() - timedelta(back)), name, value
                store.run(store.context.ledger.execute, "INSERT INTO counters VALUES (?, ?, ?, ?)", *row)

    rules = store.instructions
    rules.add("Ask before you add a dependency, and say what it replaces.", priority="high", tags="code")
    rules.add("Use the imperative, and say why in the body.", title="Commits", when="writing commit messages")
    rules.add("Write British English.", priority="low", enabled=False)
    rules.add_profile("Backend developer. Fluent in Python, new to Kubernetes.")
    site.home.model.script.append("Run the migrations first, then roll out one pod at a time.")
    site.chat_to_the_end("How do I deploy the shop to staging?", cwd=site.home.root / "shop")


def turn_to(panel, view):
    """Show a view, in either language, and wait until it has loaded."""
    tab = "memories" if view == "review" else view
    panel.locator(f"#tab-{tab}").click()
    panel.locator(f"[aria-labelledby=tab-{tab}]").wait_for()
    if view in ("memories", "review"):
        panel.locator(".segments button").nth(["memories", "review"].index(view)).click()
    ready = {"context": ".entries", "review": ".conflict", "cleanup": ".found", "status": ".chart"}
    panel.locator(ready.get(view, ".list")).first.wait_for()
    panel.locator(".loading:visible").first.wait_for(state="detached")


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as root,
        open_site(Path(root), **CONFIG) as site,
        open_browser() as browser,
    ):
        fill(site)
        for theme, locale, entries in (
            ("light", "en-US", ("Memory", "Instructions")),
            ("dark", "zh-CN", ("记忆", "指令记忆")),
        ):
            look = {"width": 1280, "height": 848, "color_scheme": theme, "locale": locale}
            page = new_page(browser, site.web, device_scale_factor=1.5, **look)
            open_host_page(page, site.web, conversation="How do I deploy", is_first_visit=theme == "light")
            page.get_by_role("status", name=entries[0]).wait_for()
            page.screenshot(path=folder / f"chat-{theme}.png")
            frame = open_settings(page, entries[0])
            for view in VIEWS:
                turn_to(frame, view)
                page.mouse.move(0, 0)
                page.get_by_role("dialog").screenshot(path=folder / f"settings-{theme}-{view}.png")
            open_entry(page, entries[1]).locator(".list").first.wait_for()
            page.get_by_role("dialog").screenshot(path=folder / f"settings-{theme}-entry.png")
            narrow = {"width": 390, "locale": "zh-CN" if theme == "light" else "en-US"}
            page = new_page(browser, site.web, **look | narrow)
            page.goto(f"{site.web.url}/nexus")
            for view in VIEWS:
                turn_to(page, view)
                page.screenshot(path=folder / f"page-{theme}-{view}.png", full_page=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
