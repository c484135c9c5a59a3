import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_neatmem.text.sentences import split


@pytest.mark.parametrize(
    "marked",
    [
        "One. |Two! |Three?",
        "i like tea. |my build fails",
        "我叫李明。|你呢？|好！",
        "他说：“好。”|然后走了。",
        "好吗?|好的",
        "Use v1.2.3 from https://example.com/a.b?x=1. |Then stop.",
        "见https://example.com/a?词条。|好",
        "Dr. Li met J. Smith, e.g. at 5 p.m. on Monday. |Fine.",
        "Tea, milk, etc. |That is all.",
        "I take vitamin D. |It helps.",
        "Run `a. B` now. |Go.",
        "Look:\n|```py\nx = 1. \nY = 2\n```\n|Done.",
        "Look:\r\n|```\r\nA. B\r\n```\r\n|Done.",
        "Look\n|```\nnever closed. At all",
        "1. First\n|2. Second\n|- Third",
        "I prefer tabs\nin this repo. |Thanks",
        "The deadline is Jan. 5. |Room No. 7 is free from Mar. 3.",
        "It ships in Dec. |We are late.",
        "No. |Use RQ.",
        "Well... maybe not. |Fine",
    ],
)
def test_sentences_end_where_a_reader_would_end_them(marked):
    assert split(marked.replace("|", "")) == marked.split("|")


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([".", " ", "\n", "```", "`", "。", "Dr", "?", "http://a"]) | st.text(max_size=3))
)
def test_joining_gives_the_text_back(pieces):
    sentences = split("".join(pieces))
    assert "".join(sentences) == "".join(pieces)
    assert all(sentences)
