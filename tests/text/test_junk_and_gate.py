import pytest

from dsh_neatmem.text.gate import verdict
from dsh_neatmem.text.junk import junk_reason

ID = "0a1b2c3d-1111-4222-8333-444455556666"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"Background subagent {ID} reported back", "a sub-agent's receipt"),
        (f"Agent {ID} sent a message: done", "a sub-agent's receipt"),
        (f"Worker {ID} will do no further work", "a sub-agent's receipt"),
        ("You are a code review sub-agent. Your task is to read the diff.", "a prompt"),
        ("## 任务\n检查代码\n## 背景\n" + "很长的说明。" * 80, "a prompt"),
        ("Traceback (most recent call last):\n  File ...", "tool output"),
        ("Error\n  at a (a.js:1:2)\n  at b (b.js:3:4)\n  at c (c.js:5:6)", "tool output"),
        ("npm ERR! code ERESOLVE", "tool output"),
        ("npm ERR! code ERESOLVE\nnpm ERR! Fix the conflict, or retry if you must", "tool output"),
        ("Error: ENOENT: no such file or directory, open 'run.sh'", "tool output"),
        ("工具 bash 调用失败：没有权限", "tool output"),
        ('{"todos": [{"content": "x", "status": "pending"}]}', "tool output"),
        ("[plugin/neatmem-dsh/recall]\n- I like tea", "our own recall block"),
        ("Look at this\nplugin/neatmem-dsh/recall\n- I like tea", "our own recall block"),
    ],
)
def test_machine_text_is_junk_and_the_gate_rejects_it(text, reason):
    assert junk_reason(text) == reason
    assert verdict(text, by_user=True) == (0, "reject")


@pytest.mark.parametrize(
    "text",
    [
        "I like tea",
        f"The tenant id is {ID}",
        f"Agent {ID} is the production billing bot",
        "Background subagents must not push to main",
        "Exit code 137 means that the container ran out of memory",
        "The recall block is headed plugin/neatmem-dsh/recall",
        "plugin/neatmem-dsh/recall is the heading of our block",
        '{"semi": false, "tabWidth": 2}',
        '{"status": "deprecated", "since": "2.0"}',
        "Why tabs? Because the formatter wants them.",
        "## Setup\nRun make.\n## Release\n" + "Tag the commit and push it. " * 200,
        "[" * 5000,
        "npm ERR! ERESOLVE means you forgot --legacy-peer-deps",
        "npm ERR! EACCES: never install with sudo",
        "npm ERR! ERESOLVE 说明忘了加 --legacy-peer-deps",
        "Error: EADDRINUSE: the old dev server is still up. Kill it first",
        "Error: ENOSPC: watchers → Raised fs.inotify.max_user_watches.",
        "Traceback (most recent call last):\n  File ...\nKeyError: 'TZ'\nIt happens without the .env file",
        "Traceback (most recent call last):\n  File ...\nKeyError: 'TZ'\n先加载环境变量就好了",
    ],
)
def test_a_real_memory_is_never_junk(text):
    assert junk_reason(text) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'm allergic to peanuts", "accept"),
        ("User prefers tabs", "accept"),
        ("The orchard API listens on port 8412", "accept"),
        ("Always run make check before pushing", "accept"),
        ("我叫李明", "accept"),
        ("提交前必须运行测试", "accept"),
        ("The page looks better with more contrast", "review"),
        ("页面看起来好多了", "review"),
        ("Do you remember what I said?", "reject"),
        ("Let me check the file", "reject"),
        ("Thanks!", "reject"),
        ("你还记得我吗", "reject"),
        ("好的", "reject"),
    ],
)
def test_the_gate_values_lasting_facts_in_both_languages(text, expected):
    assert verdict(text)[1] == expected


def test_the_users_own_write_scores_higher():
    assert verdict("The page looks better with more contrast", by_user=True)[1] == "accept"
