"""Recognise machine text that was stored as if someone had said it."""

import json
import re

from .patterns import pattern

_UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_OPENINGS = {
    "our own recall block": pattern(
        r"[^\w\n]{0,8}(?:\w{1,12}[:=]\ ?\W?)?plugin/neatmem-dsh/recall(?!\W{0,2}\ [a-z]+\ )"
    ),
    "a sub-agent's receipt": pattern(rf"""
        (?:background\ sub-?agent|sub-?agent|agent|后台子代理|子代理)\ ?["'`]?(?:session-)?{_UUID}
          ["'`]?\ ?(?:$|[:：\n]|(?:has\ |was\ )?(?:[a-z]+ed|sent|ran)\b|已|完成|发)
      | .{{0,200}}?{_UUID}.{{0,200}}?(?:sent\ a\ message|no\ further\ work)
    """),
    "a prompt": pattern(r"""
        <(?:system|system-reminder|instructions|task-notification|environment_context)> | <\|im_start\|>
        | \[INST\]
      | you\ are\ an?\ (?:[\w-]+\ ){0,3}(?:sub-?agent|assistant|agent)\b[^\n]{0,200}?
          (?:your\ (?:task|job|goal)|you\ (?:must|will|should))
      | 你是一[个名位].{0,20}(?:助手|代理|智能体).{0,200}?你的(?:任务|职责|目标)
    """),
    "tool output": pattern(r"""
        traceback\ \(most\ recent\ call\ last\): | diff\ --git\  | npm\ (?-i:ERR!) | @@\ -\d
      | </?(?:tool_(?:result|call|use|output)|function_(?:results?|calls?)|stdout|stderr)>
      | (?:\[?exit\ (?:code|status):?\ -?\d+\]?|command\ (?:failed|exited)\ with\ (?:exit\ )?(?:code|status)
          \ \d+)\.?(?:\n|$)
      | tool\ (?:call\ )?["'`]?[\w.-]{1,40}["'`]?\ failed: | 工具\ ?[\w.-]{0,40}\ ?(?:调用|执行)?失败[:：]
      | (?:ba|z)?sh:\ [^\n]{1,80}(?:command\ not\ found|no\ such\ file|permission\ denied)[^\n.]{0,40}$
      | error:\ (?-i:E[A-Z]{4,12}): | total\ \d+\n[-dl][-r][-w]
    """),
}
_RECALL_HEADING = re.compile(r"^\W{0,8}plugin/neatmem-dsh/recall\W{0,8}$", re.MULTILINE)
_PROMPT_HEADING = pattern(r"""(?m)
    ^\#{1,3}\ ?(?:(?:your\ )?task|role|instructions|output\ format|deliverables?|任务|角色|输出格式|输出要求
        |交付物?)[:：]?\ *\r?$
""")
_HEADING = re.compile(r"^#{1,3} ?\w", re.MULTILINE)
_MACHINE_LINE = pattern(r"""
    at\ .{1,300}:\d+(?::\d+)?\)?$ | file\ ".{1,300}",\ line\ \d | \[?\d{4}-\d\d-\d\d[t\ ]\d\d:\d\d:\d\d
  | (?-i:\[?(?:INFO|WARN|ERROR|DEBUG|PASSED|FAILED)\b) | [-dl](?:[-r][-w][-xs]){3}
""")
_EVENT_KEYS = frozenset(["todos", "goal", "tool", "tool_call_id", "stdout", "stderr", "exitCode", "isError"])
_READ = 8_000


def junk_reason(text: str) -> str | None:
    """What kind of machine text this is, or None. A memory that only mentions such things is not junk."""
    head = text.strip()[:_READ]
    if not head:
        return "empty"
    for reason, opening in _OPENINGS.items():
        if opening.match(head):
            return reason
    if _RECALL_HEADING.search(head):
        return "our own recall block"
    if len(head) >= 400 and _PROMPT_HEADING.search(head) and len(_HEADING.findall(head)) >= 2:
        return "a prompt"
    lines = [line.strip() for line in head.splitlines() if line.strip()]
    machine_lines = sum(bool(_MACHINE_LINE.match(line)) for line in lines)
    if (machine_lines >= 3 and machine_lines >= 0.6 * len(lines)) or _is_event(head):
        return "tool output"
    return None


def _is_event(text: str) -> bool:
    """Raw JSON of a tool or a to-do list. A setting that the user keeps as JSON is not."""
    try:
        value = json.loads(text) if text[0] in "[{" else None
    except (ValueError, RecursionError):
        return False
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, dict) and bool(
        _EVENT_KEYS & first.keys() or {"content", "status"} <= first.keys()
    )
