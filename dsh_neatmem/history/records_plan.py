"""What remains of a conversation's work, read from the form of the assistant's lists."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..model.records import Step
from ..text import sentences
from ..text.patterns import pattern
from ..text.similar import words

STEPS_KEPT = 10
_STEP_CHARS = 120

_ITEM = re.compile(
    r"""(?P<indent>[ \t]*)
        (?: [-*•+]\s+ | (?:\#+\s*|\*\*)?(?:step\s*)?(?P<number>\d{1,2})(?:[.):]\s+|[、：]) )
        (?P<box>\[[ xX]\]\s*)? (?P<text>\S.*)""",
    re.VERBOSE | re.IGNORECASE,
)
_TICKS = re.compile(r"[✅✔✓☑]|~~|\((?:done|completed?)\)|（已完成）", re.IGNORECASE)
_STILL_OPEN = pattern(r"""
    \b(?:remain(?:s|ing)?|(?:is|are|s|what|steps?|work)\ left|to[ -]?do|outstanding
    |next\ (?:steps?|up|is)|next\s*:|still\ (?:need|have|to))\b
    |\bnot\ yet\b|剩[下余]|还[剩差需有要没]|待办|待完成|未完成|下一步|接下来
""")
_PLANS = pattern(r"\b(?:plan|steps|roadmap|phases)\b|计划|步骤|方案|规划|[几\d二三四五六七八九]步")
_DONE = pattern(r"""
    \b(?:done|complete[ds]?|finished|implemented|added|created|wrote|written|updated|fixed|in\ place)\b
    |完成|做完|搞定|已经?|好了
""")
_NOT_DONE = pattern(r"\b(?:not|once|when|after|will|fail\w*)\b|n't|'ll|[未没]|之后|失败")
_ALL_DONE = pattern(r"\b(?:all(?:\ \w+){0,2}\ (?:steps|items|tasks)|everything|whole\ plan)\b|全部|所有步骤")
_NUMERALS = {
    **{word: number for number, word in enumerate("一二三四五六七八九十", 1)},
    **{word: number for number, word in enumerate(["one", "two", "three", "four", "five", "six"], 1)},
    **{word: number for number, word in enumerate(["first", "second", "third", "fourth", "fifth"], 1)},
    "两": 2,
}
_NUMBER = rf"(?:\d{{1,2}}|{'|'.join(_NUMERALS)})"
_RUN = rf"{_NUMBER}(?:\s*(?:,|and|&|to|through|[-–、和到至])\s*(?:and\s+)?第?{_NUMBER})*"
_NAMED_STEPS = pattern(rf"\bsteps?\s+({_RUN})\b|步骤\s*({_RUN})|第\s*({_RUN})\s*步|\b({_NUMBER})\ step\b")
_FIRST_STEPS = pattern(rf"\bfirst\ ({_NUMBER})\ steps\b|前\s*({_NUMBER})\s*步")
_RANGE = pattern(r"to|through|[-–到至]")
_CLAUSE_END = re.compile(r"[;；，]|, (?=[A-Za-z]{4})")


@dataclass
class _List:
    lead_in: str
    items: list[re.Match[str]] = field(default_factory=list)

    @property
    def open_steps(self) -> list[Step]:
        return [_step(item) for item in self.items if not _is_ticked(item)]


def _is_ticked(item: re.Match[str]) -> bool:
    return "x" in (item["box"] or "").lower() or bool(_TICKS.search(item["text"]))


def _step(item: re.Match[str]) -> Step:
    text = item["text"].replace("**", "").strip()[:_STEP_CHARS]
    if item["number"]:
        return Step(f"{item['number']}. {text}", int(item["number"]))
    return Step(text)


def _lists_and_prose(answer: str) -> tuple[list[_List], str]:
    lists: list[_List] = []
    prose = [""]
    is_in_list = False
    for line in answer.splitlines():
        item = _ITEM.fullmatch(line)
        is_detail = is_in_list and line.startswith(("  ", "\t"))
        if not line.strip() or is_detail:
            continue
        if item and not is_in_list:
            lists.append(_List(prose[-1]))
        if item:
            lists[-1].items.append(item)
        else:
            prose.append(line)
        is_in_list = item is not None
    return lists, "\n\n".join(prose)


def _announced_steps(lists: Sequence[_List], asked: str) -> list[Step] | None:
    """The open items of the last list that is of work to do, and not of work done or of facts."""
    for each in reversed(lists):
        has_boxes = any(item["box"] for item in each.items)
        is_numbered = each.items[0]["number"] is not None
        is_plan = is_numbered and _PLANS.search(f"{asked} {each.lead_in}") and not _DONE.search(each.lead_in)
        if has_boxes or is_plan or _STILL_OPEN.search(each.lead_in):
            return each.open_steps
    return None


def _numbers(run: str) -> list[int]:
    return [_NUMERALS.get(found.lower()) or int(found) for found in pattern(_NUMBER).findall(run)]


def _steps_named(clause: str) -> set[int]:
    named: set[int] = set()
    for found in _FIRST_STEPS.finditer(clause):
        named.update(range(1, _numbers(found[1] or found[2])[0] + 1))
    for found in _NAMED_STEPS.finditer(clause):
        run = next(group for group in found.groups() if group)
        numbers = _numbers(run)
        named.update(range(numbers[0], numbers[-1] + 1) if _RANGE.search(run) else numbers)
    return named


def _is_reported_by(step: Step, report: str) -> bool:
    """By its number, or by most of its words."""
    if step.number in _steps_named(report):
        return True
    wanted = {word for word in words(step.text) if not word.isdecimal()}
    return bool(wanted) and 3 * len(wanted & words(report)) >= 2 * len(wanted)


def _reports_of_work(prose: str) -> list[str]:
    clauses = [clause for sentence in sentences.split(prose) for clause in _CLAUSE_END.split(sentence)]
    return [
        clause
        for clause in clauses
        if _DONE.search(clause) and not _NOT_DONE.search(clause) and not _STILL_OPEN.search(clause)
    ]


def remaining_steps(
    before: Sequence[Step], asked: str, answer: str, todo: Sequence[str] | None
) -> list[Step]:
    """What remains after one more turn. `todo` is the open items of the host's own list, if it changed."""
    if todo is not None:
        return [Step(item[:_STEP_CHARS]) for item in todo[:STEPS_KEPT]]

    prose_only = "".join(part for part in sentences.split(answer) if not sentences.is_code(part))
    lists, prose = _lists_and_prose(prose_only)
    reports = _reports_of_work(prose)
    announced = _announced_steps(lists, asked)
    if announced is not None:
        named = {number for report in reports for number in _steps_named(report)}
        return [step for step in announced if step.number not in named][:STEPS_KEPT]

    if any(_ALL_DONE.search(report) for report in reports):
        return []
    if reports and not any(map(_steps_named, reports)):
        reports.append(asked if _steps_named(asked) else "")  # "do step 2", and then a plain "Done."
    still_open = [step for step in before if not any(_is_reported_by(step, report) for report in reports)]
    if any(step.number for step in still_open):
        return still_open

    said_to_remain = [each for each in sentences.split(prose) if _STILL_OPEN.search(each) and "?" not in each]
    return [Step(each.strip()[: 2 * _STEP_CHARS]) for each in said_to_remain[-2:]] or still_open
