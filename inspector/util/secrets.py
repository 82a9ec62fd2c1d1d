"""Recognises files and text that probably hold credentials, and masks them for display.

This serves warnings and quotations. Redacted exports drop all text and do not depend on it.
"""

import ntpath
import re
from collections.abc import Iterator

from msgspec import Struct

MASK = "••••••••"

_SECRET_FILE = re.compile(
    r"(?:.*\.env|\.env[._-].*|\.dev\.vars|\.envrc|[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd"
    r"|\.git-credentials|\.claude\.json|kubeconfig|id_(?:rsa|[a-z]*dsa|ed25519)(?:_\w+)?"
    r"|.*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate)"
    r"|(?:.*[._-])?(?:secrets?|credentials|passwords?|service[_-]?account)"
    r"(?:\.(?:json|ya?ml|toml|ini|txt|cfg|conf|properties))?)"
)
_SAMPLE_FILE = re.compile(r"example|sample|template|\.(?:dist|md)\Z")
_SAMPLE_TEXT = re.compile(r"(?i)example|sample|template|your|x{6}|0{6}|abcdef|123456")
_LOCAL_HOST = re.compile(r"@(?:localhost|127\.0\.0\.1|\w+)(?![\w.-])")

# Each pattern begins with a literal, which lets the search skip through a long text. Where only
# a part of the match is secret, that part is the pattern's group.
_KEYS = {
    "an Anthropic key": [r"sk-ant-[\w-]{20,}"],
    "an API key": [r"sk-(?<![\w-]sk-)(?!ant-)(?=[\w-]{0,40}\d)[\w-]{32,}", r"AIza[\w-]{35,}"],
    "an AWS access key": [r"AKIA[A-Z0-9]{16}\b", r"ASIA[A-Z2-7]{16}\b"],
    "a GitHub token": [r"gh[pousr]_[A-Za-z0-9]{36,}", r"github_pat_\w{40,}"],
    "a GitLab token": [r"glpat-[\w-]{20,}"],
    "an npm token": [r"npm_[A-Za-z0-9]{36,}"],
    "a Slack token": [r"xox[abprs]-\d[\w-]{10,}"],
    "a Stripe key": [r"k_live_(?<!pk_live_)([A-Za-z0-9]{20,})"],
    "a private key": [r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-*((?:(?:\s|\\[rn])*[\w+/=]{16,})*)"],
    "a bearer token": [
        r"eyJ[\w-]{10,500}\.eyJ[\w.-]{10,}",
        r"Bearer ((?=[\w.+/-]{0,40}\d)[\w.+/=-]{20,})",
    ],
}
_IN_URL = re.compile(r"://[^\s/:@\"]{1,64}:(?![$<{*])([^\s/@\"]{3,128})@")
# The value must hold a digit and a letter, which code and placeholders seldom do.
_VALUE = (
    r"""\\?["']? ?[:=] ?\\?["']?(?=[\w+/-]{0,40}\d)(?=[\w+/-]{0,40}[a-z])"""
    r"""([\w+/!@#-]{8}[^\s"'`\\,;]*)"""
)
_KEY_PATTERNS = [(kind, re.compile(one)) for kind, patterns in _KEYS.items() for one in patterns]
_ASSIGNED = [
    re.compile(word + _VALUE)
    for word in ("password", "secret(?:_access_key|_key)?", "token", "api[_-]?key")
]
# A line of a secret file, with the name that it assigns to, if it has one.
_SETTING = re.compile(r"""([ \t]*(?:(?:export )?["']?[\w.-]{1,40}["']? ?[:=] ?(?=[^=\s]))?)""")


class Secret(Struct, frozen=True):
    """A range of a text that looks like a credential."""

    kind: str  # for a sentence, such as "a GitHub token"
    start: int
    end: int
    is_key: bool  # it has the form of a known key, where a password is only a guess
    is_sample: bool  # it looks made up, or serves only a local service


def is_secret_file(path: str) -> bool:
    """Whether a file holds credentials, judging by its name. `.env.example` does not."""
    name = ntpath.basename(path).lower()
    return bool(_SECRET_FILE.fullmatch(name)) and not _SAMPLE_FILE.search(name)


def find_secrets(text: str) -> list[Secret]:
    """The likely credentials in a text, in order and without overlaps."""
    found: list[Secret] = []
    for secret in sorted(_matches(text), key=lambda one: one.start):
        if not found or secret.start >= found[-1].end:
            found.append(secret)
    return found


def secret_kinds(text: str) -> list[str]:
    """What kinds of credential a text seems to hold."""
    return list(dict.fromkeys(secret.kind for secret in find_secrets(text)))


def mask_secrets(text: str, path: str | None = None) -> str:
    """A line or a longer text with its credentials hidden. The number of lines stays the same.

    If `path`, the file that the text comes from, is a secret file, every value is hidden.
    """
    if path and is_secret_file(path):
        return "\n".join(_without_value(line) for line in text.split("\n"))
    pieces, end = [], 0
    for secret in find_secrets(text):
        hidden = text[secret.start : secret.end]
        pieces += [text[end : secret.start], re.sub(r"[^\r\n]+", MASK, hidden)]
        end = secret.end
    return "".join((*pieces, text[end:]))


def _without_value(line: str) -> str:
    name = _SETTING.match(line)
    return f"{name[1]}{MASK}" if name and line.strip() else line


def _matches(text: str) -> Iterator[Secret]:
    """Where two start at the same place, the more exact kind comes first."""
    for kind, pattern in _KEY_PATTERNS:
        for match in pattern.finditer(text):
            yield _secret(kind, match, is_key=True)
    for match in _IN_URL.finditer(text):
        is_local = bool(_LOCAL_HOST.match(text, match.end(1)))
        yield _secret("a password in a URL", match, is_local=is_local)
    # U+0130 is the only letter whose lower case is longer, which would shift the ranges.
    lower = text.replace("\u0130", "i").lower()
    for pattern in _ASSIGNED:
        for match in pattern.finditer(lower):
            yield _secret("a password or token", match)


def _secret(
    kind: str, match: re.Match[str], is_key: bool = False, is_local: bool = False
) -> Secret:
    group = match.lastindex or 0
    is_sample = is_local or not match[group] or bool(_SAMPLE_TEXT.search(match[group][:100]))
    return Secret(kind, *match.span(group), is_key, is_sample)
