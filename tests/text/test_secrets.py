import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.masking import Values, cases, rates
from dsh_neatmem.privacy.secrets import Secret, find, is_telling, mask

# The rules were fitted to these. The last set in the folder is held out, so no test may depend on it.
SETS = [f"set{number}" for number in range(1, 11)]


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
    "text",
    [
        "1. **Secure Password Storage**: use **Password Hashing with Argon2**.",
        "Log in to Docker Hub with `docker/login-action@v2`.",
        "        return self.components.password\n\n    @property\n    def host(self):",
        '__all__ = [\n    "BasicAuth",\n    "NetRCAuth",\n]',
        "def password_option(*names: str, **kwargs: Any):",
        "The same escapes are used for the username and password quoting.",
    ],
)
def test_ordinary_prose_and_code_stay(text):
    assert mask(text) == text


def test_only_the_password_among_a_calls_arguments_is_masked():
    call = "mysqli_connect('localhost','root','{}','shop')"
    assert mask(call.format("Pa55Php77")) == mask(call.format("swordfish")) == call.format("[secret]")


def test_a_password_that_is_also_a_word_is_not_masked_elsewhere():
    assert [
        value for value in ("postgres", "Admin", "changeme", "working", "123", "8080") if is_telling(value)
    ] == []
    assert all(map(is_telling, ("Zebra4471moon", "swordfish", "4471", "芝麻开门")))


REPEATS = ["a", "1 ", "a-", "://a:", "eyJ", "sk-", "pw:", "密码是", "A" * 20 + "\n", '"']
REPEATS += ['auth("', "pw|a\n", "пароль ", "backup codes ", 'pwd" ']


@pytest.mark.parametrize("unit", REPEATS)
def test_endless_repeats_do_not_hide_a_later_secret(unit):
    assert mask(unit * 5_000 + "\n\nDone. My password is hunter2").endswith("My password is [secret]")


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
