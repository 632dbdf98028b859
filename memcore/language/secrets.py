"""Keys, passwords, and card and identity numbers in a text.

detect-secrets knows the shapes of vendors' keys, and python-stdnum the check digits. Anything else is found by the
words that announce it.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import import_module
from typing import NamedTuple

MASK = "•"
_FLAGS = re.IGNORECASE | re.VERBOSE

DETECTORS = (
    *("aws", "azure_storage_key", "discord", "github_token", "gitlab_token", "jwt", "mailchimp"),
    *("openai", "pypi_token", "sendgrid", "slack", "square_oauth", "stripe", "telegram_token", "twilio"),
)
NEWER_KEYS = re.compile(r"\b(?:sk-|hf_|github_pat_|AIza|gsk_|xai-|[sr]k_test_|Bearer )(?=[\w-]*\d)[\w.-]{20,}")
PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----\s*(?P<value>[\w+/=\s\\]{20,})")
IN_A_URL = re.compile(r"://[^\s:/@]*:(?P<value>[^\s/@]+)@")
MAY_BE_A_KEY = re.compile(r"(?:Bearer )?[!-~]{20,2000}")
"""The length is bounded, since some of the detectors' patterns take quadratic time."""
REST_OF_A_KEY = re.compile(r"[\w+/=-]*")

CHECKED_NUMBERS = {
    "luhn": ("a card number", r"[2-6]\d{3}(?:[ -]?\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5}"),
    "iban": ("a bank account number", r"[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?\d{1,3})?"),
    "us.ssn": ("an identity number", r"\d{3}-\d\d-\d{4}"),
    "es.nif": ("an identity number", r"[\dXYZ]\d{7}-?[A-Z]"),
    "cn.ric": ("an identity number", r"\d{17}[\dX]"),
    "br.cpf": ("an identity number", r"\d{3}\.\d{3}\.\d{3}-\d\d"),
}
"""Each number's description and pattern, keyed by the python-stdnum module that validates it."""
ANY_CHECKED_NUMBER = re.compile(
    "|".join(rf"(?a:(?<![\w-])({shape})(?![\w-]))" for _, shape in CHECKED_NUMBERS.values())
)

_IS = r"""(?: (?: \ (?: for | to | of | on | de | del | für ) (?: \ [\w.'’-]+ ){1,4}? )?
              (?P<link> (?: \\? ["'] )? \s* [:=：是为] | , (?= \ \S+ , )
                      | ,? \ (?: is | was | es | ist | est | é | lautet | (?: set \ | changed \ )? to ) \b :? ) )?
          (?: \ now )? \s* (?P<quote> \\? ["'“‘`] )?"""
_WORD = r"""(?P<value> (?(quote) [^\n\\"'”’`]{4,100} (?= \\? ["'”’`] )
                             | (?: (?! [.,;)] (?: \s | $ ) | ["'`] ) [!-~] ){4,} ) )"""
_DIGITS = r"(?P<value> (?-i: [A-Z]{0,3} ) \ ? \d (?: [\ .-]? \d | (?-i: [A-Z] ) ){2,} (?-i: \ [A-Z] \b )? )"
ANNOUNCED = {
    what: re.compile(rf"(?: {names} ) {_IS} {value}", _FLAGS)
    for what, names, value in (
        (
            "a password",
            r"""(?<! \d ) pass (?: word | phrase | code | wort ) | \b pwd
                | contraseña | mot\ de\ passe | senha | 密码""",
            _WORD,
        ),
        (
            "a key",
            r"(?: api | access | secret | private | auth | client ) [\ _-]? (?: key | token | secret ) | 密钥",
            _WORD,
        ),
        (
            "a PIN or a security code",
            r"\b (?: (?-i: PIN ) | pin (?! \ \d ) | cv[vc] | security\ code ) (?: \ (?: code | number ) )?",
            _DIGITS,
        ),
        ("a card number", r"\b card\ number", _DIGITS),
        (
            "an identity number",
            r"""\b (?: ssn | social\ security | passport | national\ (?: insurance | id ) | (?-i: NI ) | tax\ id
                     | driv (?: ing | er['’]?s )\ licen[cs]e ) (?: \ (?: number | no\.? ) )?
                | 身份证号码? | 护照号码?""",
            rf"(?= [A-Z\d\ .-]{{7}} ) {_DIGITS}",
        ),
    )
}
MAY_HAVE_A_SECRET = re.compile(
    r"\d{3}|\d\d \d\d|pass|pwd|contrase|senha|key|token|secret|密|://|[\w+/=-]{20}", re.IGNORECASE
)
NOT_A_PLAIN_WORD = re.compile(r"\d|[a-z][A-Z]|[!@#$%^&*_+]")


CREDENTIAL = re.compile(r"(?i)(?:(?:api|access|secret|private)[-_]?key|secret|password|token|authorization|cookie)$")
SHORTEST_KEY = 8
"""A shorter key is a placeholder, and may be an ordinary word."""


class Secret(NamedTuple):
    start: int
    end: int
    what: str


def is_credential(name: str) -> bool:
    """Whether a setting or a field with this name holds a secret."""
    return bool(CREDENTIAL.search(name))


def mask(text: str) -> str:
    """Masks each secret. The text keeps its length, so that offsets into it still hold."""
    for start, end, _ in find(text):
        text = text[:start] + MASK * (end - start) + text[end:]
    return text


def find(text: str) -> tuple[Secret, ...]:
    """The secrets in order, with no overlaps. Pages call this for every text, so a quick check comes first."""
    return _find(text) if MAY_HAVE_A_SECRET.search(text) else ()


@lru_cache(maxsize=4096)
def _find(text: str) -> tuple[Secret, ...]:
    merged: list[Secret] = []
    for secret in sorted((*_keys(text), *_checked_numbers(text), *_announced(text))):
        if merged and secret.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(secret.end, merged[-1].end))
        else:
            merged.append(secret)
    return tuple(merged)


def _keys(text: str) -> Iterator[Secret]:
    for word in MAY_BE_A_KEY.finditer(text):
        for found in (found for pattern in _key_shapes() for found in pattern.finditer(text, *word.span())):
            if rest := REST_OF_A_KEY.match(text, found.end()):
                yield Secret(found.start(), rest.end(), "a key")
    yield from (Secret(*found.span("value"), "a private key") for found in PRIVATE_KEY.finditer(text))
    yield from (Secret(*found.span("value"), "a password") for found in IN_A_URL.finditer(text))


@cache
def _key_shapes() -> list[re.Pattern[str]]:
    """Only the detectors' patterns are used: their own methods may call the vendor to try a key."""
    members = (each for name in DETECTORS for each in vars(import_module(f"detect_secrets.plugins.{name}")).values())
    lists = (getattr(member, "denylist", None) for member in members if isinstance(member, type))
    return [NEWER_KEYS, *(pattern for patterns in lists if isinstance(patterns, list | tuple) for pattern in patterns)]


def _checked_numbers(text: str) -> Iterator[Secret]:
    for found in ANY_CHECKED_NUMBER.finditer(text):
        module, (what, _) = list(CHECKED_NUMBERS.items())[(found.lastindex or 1) - 1]
        if import_module(f"stdnum.{module}").is_valid(re.sub("[ -]", "", found[0])):
            yield Secret(*found.span(), what)


def _announced(text: str) -> Iterator[Secret]:
    """Finds values after words such as "password". A plain word, as in "is wrong", needs quotes, ":" or "="."""
    for what, pattern in ANNOUNCED.items():
        for found in pattern.finditer(text):
            is_set_off = found["quote"] or (found["link"] or "").lstrip("\\\"' ") in (":", "=", "：")
            if is_set_off or NOT_A_PLAIN_WORD.search(found["value"]):
                yield Secret(*found.span("value"), what)
