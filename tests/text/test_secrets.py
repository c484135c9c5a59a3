import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.masking import Values, cases, rates
from dsh_neatmem.privacy.secrets import Secret, find, mask

SETS = ["set1", "set2", "set3", "set4", "set5"]


@pytest.mark.parametrize("name", SETS)
def test_secrets_are_caught_and_look_alikes_stay(name):
    caught, kept_exactly, look_alikes_masked = rates(name, repeats=10)
    assert caught >= 0.99
    assert kept_exactly >= 0.99
    assert look_alikes_masked <= 0.002


@pytest.mark.parametrize("name", SETS)
def test_no_form_is_always_wrong(name):
    right = {case.template for case in cases(name, 3) if mask(case.text) == case.expected}
    assert {case.template for case in cases(name, 1)} - right == set()


def test_find_gives_places_in_the_original_text():
    text = "\u200b\u200b我的密码是ａｂｃ\u200b１２３，卡号4111 1111 1111 1111"
    assert find(text) == [Secret("password", 7, 14), Secret("card", 17, 36)]


def test_a_number_with_a_wrong_checksum_stays_unless_it_is_named():
    assert (
        mask("see 4111111111111112 and 110105194912310021") == "see 4111111111111112 and 110105194912310021"
    )
    assert mask("card number 4111111111111112") == "card number [secret]"


def test_a_long_value_is_masked_to_its_end():
    assert mask(f"password={'ab1!' * 500}. Thanks") == "password=[secret]. Thanks"


def test_a_key_in_the_middle_of_a_huge_paste_is_found():
    filler = "The build is green. 构建通过了。\x00\ud800😀\n" * 10_000
    assert mask(f"{filler}{Values(1).key()} {filler}") == f"{filler}[secret] {filler}"


@pytest.mark.parametrize(
    "unit", ["a", "1 ", "a-", "://a:", "eyJ", "sk-", "pw:", "密码是", "A" * 20 + "\n", '"']
)
def test_endless_repeats_do_not_hide_a_later_secret(unit):
    assert mask(unit * 30_000 + "\n\nDone. My password is hunter2").endswith("My password is [secret]")


PIECES = [
    "password",
    "token",
    "key",
    "密码",
    "是",
    " is ",
    "=",
    ": ",
    " ",
    "\n",
    '"',
    "'",
    "@",
    "://",
    "/",
    ",",
]
PIECES += ["hunter2", "[secret]", "\u200b", "4111111111111111", Values(2).key(), Values(3).opaque(), "login"]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join))
def test_masking_twice_changes_nothing(text):
    masked = mask(text)
    assert mask(masked) == masked
    assert (masked == text) == (not find(text))
