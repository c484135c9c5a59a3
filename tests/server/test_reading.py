"""What is remembered of an exchange, kind by kind, with the default model."""

from datetime import UTC, datetime, timedelta, timezone

import pytest

from fake_server.extract.exchange import Exchange
from fake_server.extract.reading import read_exchange
from fake_server.extract.verdicts import judge_memory, judge_text
from tests.server.judges import default_judge

BEIJING = timezone(timedelta(hours=8))
WEDNESDAY = datetime(2026, 3, 4, 1, 30, tzinfo=BEIJING)  # still Tuesday in UTC
TRACEBACK = "Traceback (most recent call last):\n  File \"job.py\", line 3, in <module>\nKeyError: 'REGION'"


def read(said, reply="", *, after="", earlier=()):
    exchange = Exchange(said=said, said_at=WEDNESDAY, reply=reply, previous_reply=after, earlier=earlier)
    return read_exchange(exchange, default_judge())


def kept(said, reply="", **context):
    return [(found.kind, found.text) for found in read(said, reply, **context).statements]


def only(said, reply="", **context):
    [statement] = read(said, reply, **context).statements
    return statement


@pytest.mark.parametrize(
    ("rule", "reach"),
    [
        ("We use pnpm.", "project"),
        ("All money is stored as integer cents.", "project"),
        ("I hate dropdowns.", "project"),
        ("I always use port 5433.", "project"),
        ("no raw SQL in the controllers, ever", "project"),
        ("From now on, I'd like you to start every fixture name with 'fx_'.", "project"),
        ("In all my projects, use pnpm.", "user"),
        ("Never commit without asking me.", "user"),
        ("Can you always answer in French?", "user"),
        ("金额一律用整数分存储", "project"),
        ("我们用 pnpm", "project"),
        ("请用中文回复我", "user"),
        ("我所有的项目都用 pnpm", "user"),
    ],
)
def test_a_rule_is_kept_in_its_own_words_with_its_reach(rule, reach):
    statement = only(rule, "Understood, I'll keep that in mind.")
    assert (statement.kind, statement.speaker, statement.text) == ("rule", "user", rule)
    assert (statement.reach, statement.expires_at) == (reach, None)


@pytest.mark.parametrize(
    ("said", "rule"),
    [
        ("Fix the header. Also, never use inline styles.", "never use inline styles."),
        ("run the tests btw we always squash before merging", "we always squash before merging"),
        (
            "rename the flag, and from now on keep the help text in sync",
            "from now on keep the help text in sync",
        ),
        ("check the output Never push to main.", "Never push to main."),
        (f"{TRACEBACK}\n\nbtw never read env vars at import time", "never read env vars at import time"),
        ("# Plan\n\nSplit it.\n\n## Steps\n- move the file\n\nAlso, always run mypy.", "always run mypy."),
        ("把按钮改成蓝色，另外以后样式都写在单独的文件里", "以后样式都写在单独的文件里"),
        ("请修复这个报错 所有接口都必须做参数校验", "所有接口都必须做参数校验"),
    ],
)
def test_a_rule_at_the_end_of_a_task_is_kept_without_the_task(said, rule):
    assert kept(said) == [("rule", rule)]


def test_a_doubtful_order_that_the_assistant_carried_out_was_a_task():
    statement = only("use DMA for the SPI transfer", "I switched `spi_send` to DMA on stream 3.")
    assert statement.text == "use DMA for the SPI transfer → I switched `spi_send` to DMA on stream 3."


def test_a_doubtful_order_that_the_assistant_promises_to_go_by_is_a_rule():
    assert kept("stay away from the legacy/ directory", "Got it, I will never touch it.") == [
        ("rule", "stay away from the legacy/ directory")
    ]


def test_a_rule_said_outright_is_stronger_than_a_habit():
    assert (
        only("Always end variable names with '_v'.").strength
        > only("I prefer early returns in this code").strength
        > 0
    )


@pytest.mark.parametrize(
    "said",
    [
        "Don't touch the other files, just fix this one.",
        "When the list is empty it should show a placeholder, please add that",
        "please check that @loader.py and @test_loader.py still agree on the `Row` type",
        "The sidebar is still too narrow.",
        "别忘了把刚才加的日志删掉",
        "加载的时候不要显示提交按钮",
        "这两种写法有什么区别，哪种更好",
        "here is the output:",
        "you are completely useless",
        "你怎么这么笨",
        '{"name": "demo", "private": true}',
        TRACEBACK,
        "@src/app.py",
        "remind me",
        "go ahead",
        "继续",
    ],
)
def test_requests_complaints_and_junk_leave_nothing(said):
    assert kept(said) == []


@pytest.mark.parametrize(
    "reply",
    [
        "I understand your frustration.",
        "Let me look at the config first. Now I'll run the tests.",
        "Done. Committed and pushed. Anything else?",
        "I recommend Celery.",
        "It might be a caching problem.",
        "非常抱歉给你带来困扰。让我先看一下配置文件。",
    ],
)
def test_narration_sympathy_and_suggestions_leave_nothing(reply):
    assert kept("sort out the background jobs", reply) == []


@pytest.mark.parametrize(
    ("said", "memories"),
    [
        (
            "Never do these:\n- Force-push to main\n- Commit .env files",
            [("rule", "Never do these: Force-push to main"), ("rule", "Never do these: Commit .env files")],
        ),
        ("禁止以下操作：\n1. 强推 main", [("rule", "禁止以下操作：强推 main")]),
        ("Things to avoid\n- global state", [("rule", "Things to avoid: global state")]),
        ("A few things:\n- fix the header\n- never use px", [("rule", "A few things: never use px")]),
        ("For the mobile app. Never use Redux.", [("rule", "For the mobile app. Never use Redux.")]),
        ("For staging:\nPORT=8080", [("fact", "For staging: PORT=8080")]),
        ("Stack:\n- Django\n- htmx", [("fact", "Stack: Django; htmx")]),
        ("技术栈：\n- Django\n- htmx", [("fact", "技术栈：Django；htmx")]),
        ("The deadline is Jan. 5.", [("fact", "The deadline is Jan. 5.")]),
        (
            "Now about method names. Always end them with '_m'.",
            [("rule", "Now about method names. Always end them with '_m'.")],
        ),
        (
            "Never edit the lockfile by hand. Unless CI is broken.",
            [("rule", "Never edit the lockfile by hand. Unless CI is broken.")],
        ),
    ],
)
def test_a_memory_keeps_the_context_that_gives_it_its_meaning(said, memories):
    assert kept(said) == memories


@pytest.mark.parametrize(
    ("task", "proposal", "said", "memory"),
    [
        (
            "Which task queue should we use?",
            "I recommend Celery.",
            "No, let's go with RQ. Ops won't run RabbitMQ.",
            "let's go with RQ. Ops won't run RabbitMQ. (Which task queue should we use?)",
        ),
        (
            "pick a test runner",
            "I'd go with Jest. Sound good?",
            "sure",
            "Agreed: “I'd go with Jest.” (pick a test runner)",
        ),
        (
            "set up the queue",
            "Which broker do you want: SQS or Kafka?",
            "SQS",
            "SQS (Which broker do you want?)",
        ),
        (
            "任务队列用什么好？",
            "我建议用 Celery。",
            "不，就用 RQ 吧。运维不愿意维护 RabbitMQ。",
            "就用 RQ 吧。运维不愿意维护 RabbitMQ。（任务队列用什么好？）",
        ),
        (
            "Which task queue should we use?",
            "I recommend Celery.",
            "ok, sounds good",
            "Agreed: “I recommend Celery.” (Which task queue should we use?)",
        ),
    ],
)
def test_a_decision_is_one_memory_of_the_users_with_choice_reason_and_subject(task, proposal, said, memory):
    statement = only(said, "Okay.", after=proposal, earlier=[task])
    assert (statement.kind, statement.speaker, statement.text) == ("fact", "user", memory)


@pytest.mark.parametrize(
    ("question", "answer", "memory"),
    [
        ("Which database do you use?", "Postgres", "Postgres (Which database do you use?)"),
        ("Which database, MySQL or Postgres?", "Postgres", "Postgres (Which database?)"),
        ("Should I use MySQL or Postgres for orders?", "postgres", "postgres (Should I use … for orders?)"),
        (
            "Which store should sessions use?\n- Redis\n- Cookies: signed",
            "Cookies",
            "Cookies: signed (Which store should sessions use?)",
        ),
        (
            "There are two ways to sync:\n1. Polling every minute\n2. Webhooks\n\nWhich do you prefer?",
            "the second one",
            "Webhooks (There are two ways to sync: Which do you prefer?)",
        ),
        ("Two ways to sync:\n1. Polling\n2. Webhooks\n\nI'd poll.", "2", "Webhooks (Two ways to sync)"),
        (
            "Should I keep the route or remove it?",
            "remove it",
            "remove it (Should I keep the route or remove it?)",
        ),
        ("Should prices include tax?", "no", "no (Should prices include tax?)"),
        ("数据库用 MySQL 还是 Postgres？", "Postgres", "Postgres（数据库用 …？）"),
        ("同步用哪种方式？\n1. 轮询\n2. 消息推送", "第二个", "消息推送（同步用哪种方式？）"),
    ],
)
def test_a_short_answer_is_kept_with_its_question_and_without_the_refused_options(question, answer, memory):
    assert kept(answer, after=question) == [("fact", memory)]


@pytest.mark.parametrize(
    ("question", "answer"),
    [("Should I run the tests after the change?", "yes, always"), ("改完要跑测试吗？", "要，每次都跑")],
)
def test_an_answer_for_every_time_is_a_rule(question, answer):
    statement = only(answer, after=question)
    assert (statement.kind, statement.claim) == ("rule", answer)
    assert question in statement.text


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Want me to commit this?", "yes"),
        ("Does the label show now?", "no"),
        ("Which database do you use?", "no idea"),
        ("Which database do you use?", "run the tests first"),
        ("需要我现在提交吗？", "好的"),
    ],
)
def test_an_answer_that_decides_nothing_lasting_leaves_nothing(question, answer):
    assert kept(answer, after=question) == []


@pytest.mark.parametrize(
    ("task", "guess", "reaction", "outcome"),
    [
        (
            "Why is the billing test flaky?",
            "The cause is a race in Redis.",
            "no, it still fails",
            "It was the time zone.",
        ),
        ("账单测试为什么时好时坏？", "原因是 Redis 里有竞争。", "不对，还是失败", "原来是时区的问题。"),
    ],
)
def test_a_wrong_guess_is_rejected_and_the_outcome_names_the_task(task, guess, reaction, outcome):
    reading = read(reaction, outcome, after=guess, earlier=[task])
    assert reading.rejects_previous
    assert [(found.speaker, found.text) for found in reading.statements] == [
        ("assistant", f"{task} → {outcome}")
    ]
    assert not read("thanks, now update the docs", after=guess, earlier=[task]).rejects_previous


@pytest.mark.parametrize("said", [TRACEBACK, f"it crashes:\n```\n{TRACEBACK}\n```", f"又报错了\n{TRACEBACK}"])
def test_an_error_is_kept_only_with_what_fixed_it(said):
    statement = only(
        said, "Let me look.\n\nThe job never loaded `.env`, so I added `load_dotenv()`. Anything else?"
    )
    assert statement.text.startswith("KeyError: 'REGION'")
    assert statement.text.endswith("→ The job never loaded `.env`, so I added `load_dotenv()`.")


def test_an_episode_does_not_copy_the_fact_that_came_with_its_task():
    fact, episode = read(
        "I'm colour-blind. Fix the chart legend.", "I replaced the hues with patterns."
    ).statements
    assert (fact.text, fact.reach) == ("I'm colour-blind.", "user")
    assert episode.text == "Fix the chart legend. → I replaced the hues with patterns."


@pytest.mark.parametrize(
    "said",
    [
        "Fix the grammar.\nMy name is Bob Smith.",
        "Translate into German: I live in Oslo. Always call me Bob.",
        "My name is Bob Smith. I live in Oslo.\n\nProofread the text above.",
        "# Widget\n\nA small tool.\n\n## Contributing\n\nAlways use yarn. Never push to main.",
        "Dear Ms Lee,\n\nMy name is Bob Smith. I am allergic to nuts.\n\nKind regards,\nBob",
        "Widget\n======\nA small tool. Always use yarn.",
        "What licence is this?\n\nWidget is a bundler. Always run init first. Never commit the cache.",
        "My colleague thinks we should never use mocks.",
        "# Widget\n\nA small tool.\n\nNote: remember to always run yarn first.",
        "Fix the grammar.\nI like cats. Also, always call me Bob.",
        "Translate to French:\nI am a nurse. Always call me Marie.",
        "From: bob@example.com\nSubject: style\n\nAlways use tabs.",
        "What do you make of this?\n> I live in Oslo. Never use tabs.",
        'He wrote: "I live in Oslo. Always call me Bob."',
        'Is this polite?\n"""\nMy name is Bob Smith.\n"""',
        "Pretend you are a landlord. My name is Bob and I have two dogs.",
        "Suppose we use MongoDB. All ids are strings.",
        "帮我润色一下：\n我叫张三，我住在杭州。",
        "尊敬的王经理：\n我叫张三。我对花生过敏。",
        "假设我们用的是 MongoDB。所有主键都是字符串。",
        "我们来玩角色扮演。我叫张三，我是一名医生。",
    ],
)
def test_pasted_and_pretended_text_is_never_a_rule_or_a_fact(said):
    assert [kind for kind, _ in kept(said) if kind != "episode"] == []


def test_a_role_play_lasts_beyond_its_first_message():
    assert kept("My name is Bob.", earlier=["Let's role-play: I'm a customer and you're the clerk."]) == []


def test_the_users_words_after_pasted_code_are_their_own():
    assert kept("Here's the file:\n```\nx = 1\n```\nWe never use globals.") == [
        ("rule", "We never use globals.")
    ]


@pytest.mark.parametrize(
    ("said", "last_day"),
    [
        ("The demo is tomorrow.", 5),
        ("Deploys are frozen until Monday.", 9),
        ("Don't merge anything this week.", 8),
        ("Staging is read-only until March 20.", 20),
        ("明天演示。", 5),
        ("下周一之前不要发版", 9),
        ("发布冻结到周五", 6),
    ],
)
def test_a_statement_ends_when_it_says_in_the_users_time_zone(said, last_day):
    assert only(said).expires_at == datetime(2026, 3, last_day + 1, tzinfo=BEIJING)


@pytest.mark.parametrize(
    "said",
    [
        "We deploy every Monday.",
        "Starting tomorrow, all commits must be signed.",
        "Never merge until CI is green.",
        "Never deploy on Friday.",
        "I adopted a dog today.",
        "每周五之前提交周报",
        "周五不要发版",
    ],
)
def test_what_recurs_begins_or_happened_does_not_end(said):
    assert only(said).expires_at is None


@pytest.mark.parametrize(
    "said",
    [
        "Just for this session. Keep answers short.",
        "For this conversation, always answer in French.",
        "仅限本次会话。回答简短一点。",
    ],
)
def test_a_rule_for_this_session_reaches_no_further(said):
    statement = only(said)
    assert statement.reach == "session"
    assert statement.expires_at.astimezone(UTC) < WEDNESDAY + timedelta(days=1)


@pytest.mark.parametrize(
    ("said", "reply", "is_change"),
    [
        ("We moved the backup to 04:45.", "", True),
        ("备份改到 04:45 了", "", True),
        ("upgrade node", "I upgraded Node from 18 to 22 in `.nvmrc` and CI.", True),
        ("升级一下 Node", "已将 Node 从 18 升级到 22。", True),
        ("The backup runs at 02:15.", "", False),
        ("add a health check", "I added a `/health` route to the API server.", False),
    ],
)
def test_a_change_is_told_from_a_plain_statement(said, reply, is_change):
    assert only(said, reply).announces_change is is_change


@pytest.mark.parametrize(
    ("said", "reply"),
    [
        ("Forget that I am diabetic.", "I removed the memory that you are diabetic."),
        ("I'd rather you didn't keep the thing about my diabetes", "I deleted the note about your diabetes."),
        ("忘掉我有糖尿病这件事", "已删除关于你有糖尿病的记忆。"),
    ],
)
def test_a_request_to_forget_and_its_confirmation_are_no_memory(said, reply):
    assert kept(said, reply) == []
    assert kept("yes", reply, after="Should I delete “I am diabetic”?", earlier=[said]) == []


def test_what_the_user_tells_inside_a_request_is_kept_word_for_word():
    told = "I'm trying to speed up my thumbnail service, which now takes 340ms per image with Pillow 10.2"
    assert kept(f"{told}, can you help me profile it?") == [("episode", told)]


@pytest.mark.parametrize(
    ("text", "kind", "reach"),
    [
        ("Always run make check before pushing", "rule", "project"),
        ("The orchard API listens on port 8412", "fact", "project"),
        ("I'm allergic to peanuts", "fact", "user"),
        ("请用中文回复我", "rule", "user"),
    ],
)
def test_a_lone_text_gets_a_kind_and_a_reach(text, kind, reach):
    verdict = judge_text(text, default_judge())
    assert (verdict.kind, verdict.reach) == (kind, reach)


@pytest.mark.parametrize(
    ("text", "role", "source", "kind", "speaker"),
    [
        ("Never push to main.", "user", "Fix the build. Never push to main.", "rule", "user"),
        ("Never push to main.", "user", None, "fact", "user"),
        ("Force-push to main", "user", "Never do these:\n- Force-push to main", "chatter", "user"),
        ("My name is Bob Smith.", "user", "Fix the grammar.\nMy name is Bob Smith.", "episode", "pasted"),
        ("you are completely useless", "user", "you are completely useless", "chatter", "user"),
        ("I understand your frustration.", "assistant", None, "chatter", "assistant"),
        ("The cause is a stale lock file in /var/run.", "assistant", None, "episode", "assistant"),
    ],
)
def test_an_old_memory_is_judged_from_its_source(text, role, source, kind, speaker):
    exchange = Exchange(said=source, said_at=WEDNESDAY) if source else None
    verdict = judge_memory(text, role, exchange, default_judge())
    assert (verdict.kind, verdict.speaker) == (kind, speaker)


@pytest.mark.parametrize(
    "said",
    [
        "I avoid night trains, the rattling keeps me awake until dawn",
        "I only drink decaf because of my heart rhythm.",
        "the thumbnail cache lives on tmpfs, so a reboot empties it",
        "我有哮喘，一闻到烟味就咳",
        "消息网关是小周在维护，出了故障先找他",
        "订单号 18 位，前 8 位是日期",
    ],
)
def test_a_statement_is_kept_with_its_reason_or_its_second_half(said):
    assert only(said).text == said


@pytest.mark.parametrize("said", ["这个项目每次发版都要重新打镜像吗。", "我们的接口统一返回 JSON 吗"])
def test_a_chinese_question_without_its_mark_is_no_rule_or_fact(said):
    assert kept(said) == []


@pytest.mark.parametrize(
    "said",
    [
        "the invoices and receipts are not being stored in the database",
        "sharing functionalitites are not wokring.",
        "消息中心还是在转圈",
        "运营后台的活动页面也没调用后端，检查并修改",
    ],
)
def test_a_bug_report_is_no_rule_or_fact(said):
    assert [kind for kind, _ in kept(said) if kind != "episode"] == []


def test_a_complaint_is_no_answer_to_a_question_that_had_its_words():
    offer = "Would you like me to adjust the tile size or the colours?"
    assert kept("the tile size jumps when the badge is clicked, fix that.", after=offer) == []


def test_a_symptom_stays_with_the_work_that_it_led_to():
    symptom = "On the invoice page, there is unused space at the bottom."
    outcome = "I moved the totals into the footer of `Invoice.vue`."
    assert only(f"{symptom} Can we use it?", outcome).text == f"{symptom} → {outcome}"


def test_a_list_of_changes_is_an_outcome_whatever_announces_it():
    reply = (
        "I have made the following changes:\n"
        "- Moved the retry loop into `uploader.py`.\n"
        "- Raised the chunk size to 8 MB."
    )
    assert "Raised the chunk size to 8 MB" in only("Speed up the uploads.", reply).text


@pytest.mark.parametrize(
    "reply",
    [
        "I now have a thorough understanding of the billing code.",
        "Once you send the log, I can find out why the sync is slow.",
        "请重新点击“保存”按钮，看看列表里是否出现了新记录。",
    ],
)
def test_a_reply_that_tells_nothing_of_the_work_is_no_outcome(reply):
    assert kept("Look into the sync.", reply) == []
