from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_neatmem.text.dates import find_coming_period
from dsh_neatmem.text.structure import Form, read_lines


@pytest.mark.parametrize(
    ("message", "lines"),
    [
        ("Stack:\r\n- **Django**\r\n2) htmx", ["PROSE Stack:", "ITEM Django", "ITEM htmx"]),
        ("1、先写测试\n1.5 is the version", ["ITEM 先写测试", "PROSE 1.5 is the version"]),
        ("\ufeff## Setup\nPORT=80\n> he said", ["HEADING Setup", "SETTING PORT=80", "QUOTATION he said"]),
        ("Widget\n======\ntext", ["HEADING Widget", "PROSE text"]),
        (
            "See:\n````md\n```\n# x\n```\n````\nok",
            ["PROSE See:", "MACHINE ```", "MACHINE # x", "MACHINE ```", "PROSE ok"],
        ),
        ("```\nnever closed", ["MACHINE never closed"]),
        (
            "it dies here now\nKeyError: 1\nsome words\nat f (a.js:1)",
            ["PROSE it dies here now", "MACHINE KeyError: 1", "MACHINE some words", "MACHINE at f (a.js:1)"],
        ),
        ("word " * 13 + "wraps\nand goes on", ["PROSE " + "word " * 13 + "wraps and goes on"]),
        ("check output\nfix it", ["PROSE check output", "PROSE fix it"]),
        ("返回格式是 {code, data}", ["PROSE 返回格式是 {code, data}"]),
    ],
)
def test_each_line_gets_its_form_and_loses_its_markup(message, lines):
    assert [f"{line.form.name} {line.text}" for line in read_lines(message)] == lines


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(["\n", "\n\n", "- ", "# ", "> ", "**", "===", "a"]) | st.text("ab =:{", max_size=4)
    )
)
def test_nothing_inside_a_fence_is_prose(pieces):
    assert {line.form for line in read_lines(f"```\n{''.join(pieces)}\n```")} <= {Form.MACHINE}


@pytest.mark.parametrize(
    ("text", "last_day"),
    [
        ("tomorrow", date(2026, 12, 31)),
        ("until Wednesday", date(2027, 1, 6)),
        ("next Friday", date(2027, 1, 8)),
        ("until Jan. 5", date(2027, 1, 5)),
        ("until December 30", date(2026, 12, 30)),
        ("for the next two weeks", date(2027, 1, 13)),
        ("the end of the month", date(2026, 12, 31)),
        ("下周一", date(2027, 1, 4)),
        ("三天后", date(2027, 1, 2)),
        ("1月5日", date(2027, 1, 5)),
        ("until February 30", date(2027, 2, 28)),
    ],
)
def test_a_coming_date_is_read_forward_from_today(text, last_day):
    assert find_coming_period(text, today=date(2026, 12, 30)).last == last_day
