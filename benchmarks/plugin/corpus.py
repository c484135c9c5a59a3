"""Any number of seeded notes about twenty projects, in English and Chinese, each with a question on it."""

import random
import re
import time
import uuid
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dsh_neatmem.model.memories import Record
from dsh_neatmem.model.projects import find_checkout
from dsh_neatmem.model.scopes import USER, scope_of
from dsh_neatmem.transfer import archive
from dsh_neatmem.transfer.bundle import Bundle
from rigs.logs import DshLog

PROJECTS = 20
_TURNS_IN_A_LOG = 10
_DAY_S = 86400
_WORDS = {
    "area": """billing checkout search invoice session upload export catalog shipping refund login profile
        coupon ledger inventory review payout audit report tenant webhook thumbnail calendar comment avatar
        tax quota locale sitemap wishlist receipt warehouse pricing referral survey ticket playlist""",
    "part": """service worker importer scheduler gateway dashboard indexer client parser validator cache
        queue endpoint migration renderer exporter consumer adapter pipeline widget""",
    "tool": """PostgreSQL Redis Kafka SQLite RabbitMQ Elasticsearch ClickHouse nginx Terraform Docker gRPC
        GraphQL Celery Prometheus Vite pytest Playwright Sentry MinIO Airflow DuckDB Envoy Helm Prisma""",
    "person": """Amara Bao Carlos Dmitri Elif Farah Goran Hana Ivan Jun Kofi Lena Mateo Nadia Omar Priya
        Quinn Rosa Sven Tariq Uma Viktor Wen Ximena Yusuf Zoe""",
    "ill": "deadlocks timeouts duplicates crashes stalls rollbacks overflows outages leaks regressions",
    "day": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "place": """Frankfurt Singapore Dublin Oregon Tokyo Mumbai Sydney Toronto Hangzhou Stockholm Lisbon
        Nairobi Seoul Santiago Warsaw Cairo""",
    "dish": "ramen paella dumplings curry falafel risotto tacos pho goulash sushi pierogi ceviche laksa",
    "业务": "订单 支付 库存 登录 搜索 退款 物流 发票 优惠券 评论 会员 对账 推送 结算 风控 客服 报表 直播",
    "部件": "服务 接口 队列 缓存 定时任务 网关 后台 脚本 索引 页面",
    "同事": "王芳 李强 张伟 刘洋 陈静 杨帆 赵磊 黄敏 周杰 吴婷 徐亮 孙悦",
    "毛病": "超时 死锁 重复扣款 内存泄漏 乱码 丢消息 白屏 卡顿",
}
_OF_PROJECTS = """
The {area} {part} keeps its state in {tool}, on port {n}. | Where does the {area} {part} keep its state?
{person} owns the {area} {part} and reviews changes to it on {day}s. | Who reviews the {area} {part}?
We moved the {area} {part} to {tool} after {n} {ill} in {place}. | Why is the {area} {part} on {tool}?
Run src/{area}/{part}_{n}.py before deploying to {place}. | What has to run before I deploy {area} to {place}?
The {area} {part} gives up after {n} ms when {tool} is slow. | What is the timeout of the {area} {part}?
Bug {n}: {ill} in the {area} {part} came from an old {tool} driver. | What caused the {ill} in {area}?
Customers in {place} may send the {area} {part} {n} requests a day. | What is the {area} limit in {place}?
{person} asked that {area} releases wait until {day}, as {tool} is patched. | When can we release {area}?
The {area} {part} tests need {tool} running locally, and {n} fixture rows. | How do I run the {area} tests?
Logs of the {area} {part} go to the {place} bucket for {n} hours. | Where are the {area} {part} logs?
After the {ill} last {day}, {person} and the {area} team agreed that the {part} writes to {tool} in batches \
of {n}, retries twice, and pages whoever is on call in {place} only if the second retry fails too. \
| How does the {area} {part} handle a failed write?
{业务}{部件}用的是{tool}，端口是{n}。 | {业务}{部件}用什么存数据？
{业务}{部件}由{同事}负责，每天最多处理{n}条。 | {业务}{部件}出了问题找谁？
上次{业务}{部件}{毛病}，是因为{tool}的连接数超过了{n}。 | {业务}{部件}为什么会{毛病}？
"""
_OF_THE_USER = """
I liked the {dish} that {person} and I had in {place}. | Where should I eat in {place}?
I prefer {tool} when I write a {area} {part} of my own. | What should I build my {area} {part} with?
I am never free on {day}s, when I call {person} in {place}. | Can we meet on {day}?
"""


class Note(NamedTuple):
    text: str
    question: str
    project: int | None  # None is user-wide


def notes(seed: int) -> Iterator[Note]:
    """No text comes twice. One in 50 is about the user; the first project has a quarter of the rest."""
    chance, seen = random.Random(seed), set()
    words = {slot: choices.split() for slot, choices in _WORDS.items()}
    weights = [1 / rank for rank in range(1, PROJECTS + 1)]
    while True:
        project = None if chance.random() < 0.02 else chance.choices(range(PROJECTS), weights)[0]
        template = chance.choice((_OF_THE_USER if project is None else _OF_PROJECTS).strip().splitlines())
        values = {
            slot: chance.choice(words.get(slot) or range(20, 9999))
            for slot in re.findall(r"{(\w+)}", template)
        }
        text, question = template.format(**values).split(" | ")
        if text not in seen:
            seen.add(text)
            yield Note(text, question, project)


def questions(seed: int) -> Iterator[str]:
    """None comes twice, so no cache of queries can answer one."""
    seen = set()
    for note in notes(seed):
        if note.question not in seen:
            seen.add(note.question)
            yield note.question


def records(count: int, workspace: Path, seed: int = 1) -> list[Record]:
    """Spread over a year that ended last week. The first project is `workspace`."""
    folders = [workspace, *(workspace.with_name(f"project-{number}") for number in range(1, PROJECTS))]
    owners = {None: USER} | {number: find_checkout(folder).owner for number, folder in enumerate(folders)}
    chance, now, made = random.Random(seed), int(time.time()), []
    for note in islice(notes(seed), count):
        at, owner = now - chance.randrange(7 * _DAY_S, 372 * _DAY_S), owners[note.project]
        made_id = str(uuid.UUID(int=chance.getrandbits(128), version=4))
        made.append(
            Record(made_id, note.text, scope=scope_of(owner), owner=owner, created_at=at, updated_at=at)
        )
    return made


def write_export(path: Path, memories: Sequence[Record]) -> Path:
    archive.write(path, Bundle(records=list(memories)))
    return path


def write_logs(folder: Path, turns: int, workspace: Path) -> None:
    """DSH's logs of conversations in `workspace`, an hour apart. Each prompt and each answer tells a fact."""
    said, start = notes(seed=4), int(time.time()) - 365 * _DAY_S
    for first in range(0, turns, _TURNS_IN_A_LOG):
        at = start + first // _TURNS_IN_A_LOG * 3600
        log = DshLog(folder, workspace, at)
        for minute in range(min(_TURNS_IN_A_LOG, turns - first)):
            told, answered = next(said), next(said)
            log.turn(at + 60 * minute, f"{told.text} {answered.question}", answered.text)
