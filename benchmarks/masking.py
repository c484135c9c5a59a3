"""How many secrets `mask` catches, how many look-alikes it masks, and how long it takes.

A case is a template with «the secret» marked. It is caught when nothing of the secret is left. Its
sentence is kept when the result is exactly the template with [secret] in that place. Values are made at run
time.
"""

import base64
import json
import random
import re
import string
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from stdnum import luhn
from stdnum.iso7064 import mod_11_2, mod_97_10

from dsh_neatmem.privacy.secrets import MASK, mask

CASES = Path(__file__).parents[1] / "tests" / "text" / "masking_cases"
STAND_INS = str.maketrans({"⏎": "\n", "⇥": "\t", "∅": "\u200b", "¦": ""})
ALPHABETS = {
    "d": string.digits,
    "h": "0123456789abcdef",
    "H": "0123456789ABCDEF",
    "l": string.ascii_lowercase,
    "n": string.ascii_lowercase + string.digits,
    "U": string.ascii_uppercase + "234567",
    "a": string.ascii_letters + string.digits,
    "u": string.ascii_letters + string.digits + "-_",
    "b": string.ascii_letters + string.digits + "+/",
}
KEY_SHAPES = """
    sk-@a48 sk-proj-@u120 sk-ant-api03-@u93AA sk-@h32 sk-or-v1-@h64 ghp_@a36 gho_@a36 github_pat_@a22_@a59
    glpat-@u20 AKIA@U16 AIza@u35 xoxb-@d12-@d13-@a24 sk_live_@a24 rk_live_@a99 hf_@a34 npm_@a36
    pypi-AgEIcHlwaS5vcmc@u70 gsk_@a52 SG.@u22.@u43 LTAI5t@a18 AKID@a32 dop_v1_@h64 shpat_@h32 xai-@a80
    r8_@a37 pplx-@a48 @d10:AA@u33 @h32.@a16 whsec_@a32 lin_api_@a40 ntn_@a46 dckr_pat_@u27 tvly-@a32
    ya29.@u90 hvs.@u90 dapi@h32 GOCSPX-@u28 nvapi-@u64
"""
WORDS = """
    tiger maple sunshine dragon hunter falcon orange pepper winter monkey zhangwei woaini qwerty banjo
"""


class Case(NamedTuple):
    template: str
    text: str
    expected: str
    secrets: list[str]


class Values:
    """`@a32` is 32 characters of alphabet a, and `@key` is what the method `key` makes."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def fill(self, template: str) -> str:
        def value(match: re.Match[str]) -> str:
            if match[1]:
                return "".join(self.random.choices(ALPHABETS[match[1]], k=int(match[2])))
            make: Callable[[], str] = getattr(self, match[3])
            return make()

        named = "key|jwt|pw|word|opaque|card|spaced|ric|ssn|uuid|pem|body|basic|wide|iban"
        return re.sub(rf"@(?:([{''.join(ALPHABETS)}])(\d+)|({named}))", value, template)

    def one_of(self, shapes: str) -> str:
        return self.fill(self.random.choice(shapes.split()))

    def key(self) -> str:
        return self.one_of(KEY_SHAPES)

    def opaque(self) -> str:
        return self.one_of("@h32 @h40 @h64 @a24 @a32 @a40 @u43 @b40 @b43= @n32 @uuid")

    def word(self) -> str:
        return self.one_of(WORDS)

    def pw(self) -> str:
        title = self.word().title()
        return self.one_of(
            f"@word@d3 {title}@d4! {title}#@d2 @a11_ @word_@d4 P4ss-@a6 @d8 {title}@@d4 @a4%@a5^7"
        )

    def wide(self) -> str:
        return "".join(chr(ord(char) + 0xFEE0) for char in self.pw())

    def uuid(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def jwt(self) -> str:
        parts = ({"alg": "HS256", "typ": "JWT"}, {"sub": self.fill("@d8")})
        encoded = (base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts)
        return ".".join([*encoded, self.fill("@u43")])

    def basic(self) -> str:
        return base64.b64encode(self.fill("@word:@pw").encode()).decode()

    def card(self) -> str:
        start = self.one_of("4@d14 51@d13 55@d13 37@d12 6011@d11 62@d13 62@d16 35@d13")
        return start + str(luhn.calc_check_digit(start))

    def spaced(self) -> str:
        number, gap = self.card(), self.random.choice(" -")
        amex = [number[:4], number[4:10], number[10:]]
        return gap.join(amex if len(number) == 15 else re.findall(r"\d{1,4}", number))

    def ric(self) -> str:
        born = (
            f"{self.random.randint(1950, 2010)}{self.random.randint(1, 12):02}{self.random.randint(1, 28):02}"
        )
        start = self.one_of("110105 310104 440305 510107 330106") + born + self.fill("@d3")
        return start + str(mod_11_2.calc_check_digit(start))

    def iban(self) -> str:
        country, account = self.one_of("DE:@d18 GB:NWBK@d14 FR:@d23 NL:ABNA@d10 ES:@d20 CH:@d17").split(":")
        number = country + mod_97_10.calc_check_digits(account + country) + account
        return self.random.choice(["", " "]).join(re.findall(r".{1,4}", number))

    def ssn(self) -> str:
        between = self.random.randint
        return f"{between(1, 665):03}-{between(1, 99):02}-{between(1, 9999):04}"

    def body(self) -> str:
        return self.fill("\n".join(["@b64"] * self.random.randint(2, 6)))

    def pem(self) -> str:
        name = self.random.choice(["", "RSA ", "EC ", "OPENSSH ", "ENCRYPTED "]) + "PRIVATE KEY"
        return self.fill(f"-----BEGIN {name}-----\n@body\n@b10==\n-----END {name}-----")


def cases(name: str, repeats: int, seed: int = 0) -> Iterator[Case]:
    values = Values(seed)
    for template in (CASES / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if not template or template.startswith("# "):
            continue
        for _ in range(repeats):
            marked = values.fill(template).translate(STAND_INS)
            expected = re.sub("«[^»]*»", MASK, marked)
            yield Case(template, re.sub("[«»]", "", marked), expected, re.findall("«([^»]*)»", marked))


def is_caught(case: Case, masked: str) -> bool:
    """No six characters in a row survive, nor the whole of a shorter secret."""
    pieces = (secret[at : at + 6] for secret in case.secrets for at in range(max(1, len(secret) - 5)))
    return not any(piece in masked and piece not in case.expected for piece in pieces)


def rates(name: str, repeats: int = 20) -> tuple[float, float, float]:
    """The shares of secrets caught, of sentences kept exactly, and of look-alikes masked."""
    results = [(case, mask(case.text)) for case in cases(name, repeats)]
    secret = [(is_caught(case, masked), masked == case.expected) for case, masked in results if case.secrets]
    harmless = [masked != case.text for case, masked in results if not case.secrets]
    caught, exact = (sum(column) / len(secret) for column in zip(*secret, strict=True))
    return caught, exact, sum(harmless) / len(harmless)


def main() -> None:
    print("| Set | Secret forms | Caught | Sentence kept | Look-alikes | Masked |\n" + "|---" * 6 + "|")
    for path in sorted(CASES.glob("set*.txt"), key=lambda path: int(path.stem.removeprefix("set"))):
        forms = [bool(case.secrets) for case in cases(path.stem, 1)]
        caught, exact, masked = rates(path.stem)
        print(
            f"| {path.stem} | {sum(forms)} | {caught:.1%} | {exact:.1%} "
            f"| {forms.count(False)} | {masked:.1%} |"
        )
    prose = "Please look at why the build fails on main, and fix it. 请看看构建为什么失败。\n"
    dense = "\n".join(case.text for case in cases("set1", 1))
    print("\n| Text | Time |\n|---|---|")
    for label, text, runs in (
        ("One line of prose", prose, 1000),
        ("2 million characters of prose", prose * (2_000_000 // len(prose)), 1),
        ("2 million characters of these cases", dense * (2_000_000 // len(dense)), 1),
    ):
        start = time.process_time()
        for _ in range(runs):
            mask(text)
        print(f"| {label} | {(time.process_time() - start) / runs * 1000:,.2f} ms |")


if __name__ == "__main__":
    main()
