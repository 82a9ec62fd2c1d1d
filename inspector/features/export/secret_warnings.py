"""Text that looks like a credential. A warning only: redaction does not rest on it."""

import re
from collections.abc import Iterator

# Each begins with a literal, which lets the search skip through a long text.
_SHAPES = {
    "an Anthropic key": [r"sk-ant-[\w-]{20}"],
    "an API key": [r"sk-(?<![\w-]sk-)(?!ant-)(?=[\w-]{0,40}\d)[\w-]{32}", r"AIza[\w-]{35}"],
    "an AWS access key": [r"AKIA[A-Z2-7]{16}\b", r"ASIA[A-Z2-7]{16}\b"],
    "a GitHub token": [r"gh[pousr]_[A-Za-z0-9]{36}", r"github_pat_\w{40}"],
    "a GitLab token": [r"glpat-[\w-]{20}"],
    "an npm token": [r"npm_[A-Za-z0-9]{36}"],
    "a Slack token": [r"xox[abprs]-\d[\w-]{10}"],
    "a Stripe key": [r"k_live_[A-Za-z0-9]{20}"],
    "a private key": [r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY"],
    "a bearer token": [
        r"eyJ[\w-]{10,500}\.eyJ[\w-]{10}",
        r"Bearer (?=[\w.+/-]{0,40}\d)[\w.+/-]{20}",
    ],
    "a password in a URL": [r"://[^\s/:@\"]{1,64}:(?![$<{*])[^\s/@\"]{3,128}@"],
}
_PATTERNS = {name: [re.compile(shape) for shape in shapes] for name, shapes in _SHAPES.items()}
# In lower case. The value must hold a digit and a letter, which code and placeholders seldom do.
_VALUE = r"""\\?["']? ?[:=] ?\\?["']?(?=[\w+/-]{0,40}\d)(?=[\w+/-]{0,40}[a-z])[\w+/!@#-]{8}"""
_ASSIGNED = [
    re.compile(word + _VALUE)
    for word in ("password", "secret(?:_access_key|_key)?", "token", "api[_-]?key")
]


def likely_secrets(text: str) -> Iterator[str]:
    """What each is, never the secret itself."""
    found = [name for name, shapes in _PATTERNS.items() if any(s.search(text) for s in shapes)]
    yield from found
    if not found:
        plain = text.lower()
        if any(pattern.search(plain) for pattern in _ASSIGNED):
            yield "a password or token"
