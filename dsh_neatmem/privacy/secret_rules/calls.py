"""Secrets known by their place among the arguments of a function that signs in, signs or encrypts."""

import re
from collections.abc import Iterator

from ...text.patterns import pattern
from .arguments import Argument, read_arguments
from .values import (
    Span,
    is_address,
    is_long_number,
    is_name,
    is_placeholder,
    is_random,
    looks_like_a_password,
    may_be_secret,
)

_CALL = re.compile(
    r"""(?<!\w)(?<!\w[.:])(?<!::)(?P<name>[A-Za-z_][\w.:]{0,80}+)\((?=[^\n]{0,160}["']|\r?\n)""", re.ASCII
)
# These take an account, and its password after it. The last part of the name decides.
_SIGNS_IN = pattern(r"""
    (?: conn|log_?[io]n|sign_?(?:in|up)|auth|cred|bind|basic|session|client|datasource|driver|register|proxy
      | (?:create|add|new|make)_?\w{0,9}(?:user|account|admin) | user$ | account$ | pdo|mysqli|sequelize|ftp
      | smtp|imap|pop3|ldap|ssh|mqtt|wi-?fi|wlan|softap|database|db$ )\w*$
  | (?:wi-?fi|wlan|smtp|ftp|ssh|imap|pop3|ldap|mqtt|db)\w*(?:\.|::)(?:begin|addap|start|open|new|init|create)$
  | (?<![a-z])pw(?![a-z])
""")
# These take a secret, and no account before it.
_TAKES_A_SECRET = pattern(r"""
    passw|pwd|secret|(?:^|[._])auth$|keystore|hash(?:pw|sync)|[bs]crypt|argon|pbkdf|unlock|[de][en]crypt|cipher
  | aes|fernet|hmac|jwt|signwith|totp|api_?key
""")
_CONNECTS = pattern(r"conn|pdo|mysqli|ftp|datasource")
_ONLY_SIGNS_IN = pattern(r"(?:\.login|credentials?|basic_?auth)$")
_KEY_LENGTHS = (16, 24, 32)
_SERVER = pattern(r"[a-z]+:\S{3,} | (?:db|mysql|mariadb|postgres)")


def scan(text: str) -> Iterator[Span]:
    for call in _CALL.finditer(text):
        name = call["name"]
        if not _SIGNS_IN.search(name) and not _TAKES_A_SECRET.search(name):
            continue
        arguments, _ = read_arguments(text, call.end())
        secret = _by_signature(name, arguments) or _by_looks(name, arguments)
        if secret and secret.literal and not is_placeholder(secret.literal) and not is_name(secret.literal):
            yield "password", secret.start, secret.start + len(secret.literal)


def _by_signature(name: str, arguments: list[Argument]) -> Argument | None:
    """In the two usual orders the place says enough, and the password may be any word."""
    literals = ["" if each.is_named else each.literal or "" for each in arguments]
    if _CONNECTS.search(name) and len(literals) >= 3:  # server, account, password
        server, account = literals[:2]
        if (is_address(server) or _SERVER.fullmatch(server)) and account[:1].isalpha():
            return None if arguments[2].is_named else arguments[2]
    if _ONLY_SIGNS_IN.search(name) and len(literals) >= 2 and all(literals[:2]):  # account, password
        return None if is_address(literals[1]) else arguments[1]
    return None


def _by_looks(name: str, arguments: list[Argument]) -> Argument | None:
    takes_a_secret = bool(_TAKES_A_SECRET.search(name))
    # Last first: an account that looks like a password comes before its password.
    for place in reversed(range(len(arguments))):
        argument = arguments[place]
        value = argument.literal
        follows_an_account = place > 0 and _may_be_an_account(arguments[place - 1])
        if not value or argument.is_named or not (takes_a_secret or follows_an_account):
            continue
        if looks_like_a_password(value) or is_long_number(value):
            return argument
        has_a_keys_length = len(value) in _KEY_LENGTHS
        if takes_a_secret and may_be_secret(value) and (has_a_keys_length or is_random(value)):
            return argument
    return None


def _may_be_an_account(argument: Argument) -> bool:
    """A name in quotes or a variable, and not a port or a path."""
    if argument.literal is None:
        return not argument.is_number
    return bool(argument.literal) and "/" not in argument.literal
