"""Recognise machine text that was stored as if someone had said it."""

import json
import re

from .characters import HAN, has_han
from .machine import is_log_line, is_machine_line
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
}
_OUTPUT = pattern(r"""
    traceback\ \(most\ recent\ call\ last\): | diff\ --git\  | npm\ (?-i:ERR!) | @@\ -\d
  | </?(?:tool_(?:result|call|use|output)|function_(?:results?|calls?)|stdout|stderr)>
  | (?:\[?exit\ (?:code|status):?\ -?\d+\]?|command\ (?:failed|exited)\ with\ (?:exit\ )?(?:code|status)
      \ \d+)\.?(?:\n|$)
  | tool\ (?:call\ )?["'`]?[\w.-]{1,40}["'`]?\ failed: | 工具\ ?[\w.-]{0,40}\ ?(?:调用|执行)?失败[:：]
  | (?:ba|z)?sh:\ [^\n]{1,80}(?:command\ not\ found|no\ such\ file|permission\ denied)[^\n.]{0,40}$
  | error:\ (?-i:E[A-Z]{4,12}): | total\ \d+\n[-dl][-r][-w]
""")
_RECALL_HEADING = re.compile(r"^\W{0,8}plugin/neatmem-dsh/recall\W{0,8}$", re.MULTILINE)
_PROMPT_HEADING = pattern(r"""(?m)
    ^\#{1,3}\ ?(?:(?:your\ )?task|role|instructions|output\ format|deliverables?|任务|角色|输出格式|输出要求
        |交付物?)[:：]?\ *\r?$
""")
_HEADING = re.compile(r"^#{1,3} ?\w", re.MULTILINE)
# How a person goes on from an error to its meaning or its remedy. Programs do not write so.
_EXPLAINS = pattern(rf"""
    \b(?:means?|because|caused|happens|usually|always|never|when(?:ever)?|if|after|unless|so|just|fix(?:e[sd])?
        |solved?|solution|workaround|harmless|ignore|instead|needs?|use|run|try|i|we|our|you|is|are|was|goes|comes)\b
        (?![-./:'"`]\w)
  | \ (?:→|->|=>|[-–—])\  | [a-z)'"][.;]\ [a-z]+\ \w | [a-z!].*[{HAN}]{{2}}
""")
_FAILED_CALL = pattern(r"工具\ ?[\w.-]{0,40}\ ?(?:调用|执行)?失败[:：]\s*[^，。；]*")
_EVENT_KEYS = frozenset(["todos", "goal", "tool", "tool_call_id", "stdout", "stderr", "exitCode", "isError"])
_READ = 8_000
_PROMPT_CHARS = 400
_FEWEST_LOG_LINES = 3
_LOG_SHARE = 0.6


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
    if len(head) >= _PROMPT_CHARS and _PROMPT_HEADING.search(head) and len(_HEADING.findall(head)) >= 2:
        return "a prompt"
    if _is_event(head) or (_is_output(head) and not _is_lesson(head)):
        return "tool output"
    return None


def _is_output(text: str) -> bool:
    lines = [line for line in text.splitlines() if line.strip()]
    log_lines = [line for line in lines if is_log_line(line)]
    return bool(_OUTPUT.match(text)) or len(log_lines) >= max(_FEWEST_LOG_LINES, _LOG_SHARE * len(lines))


def _is_lesson(text: str) -> bool:
    """Whether a person says, beside the output, what it means or what to do about it."""
    lines = text.splitlines()
    if len(lines) == 1:
        return bool(_EXPLAINS.search(_FAILED_CALL.sub("", text)))
    # Among many lines, a person's are the first or the last, and look like no program's.
    own_lines = [
        line for line in (lines[0], lines[-1]) if not is_machine_line(line) and not _OUTPUT.match(line)
    ]
    return any(
        _EXPLAINS.search(line) or has_han(line) for line in own_lines if not line.startswith((" ", "+", "-"))
    )


def _is_event(text: str) -> bool:
    """Raw JSON of a tool or a to-do list. A setting that the user keeps as JSON is not."""
    if not text.startswith(("[", "{")):
        return False
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return False
    first = value[0] if isinstance(value, list) and value else value
    if not isinstance(first, dict):
        return False
    return bool(_EVENT_KEYS & first.keys()) or {"content", "status"} <= first.keys()
