"""Heuristic notes on how rules are worded. They read English only, and prefer silence to noise."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from inspector.features.checks.passages import Passage, statements
from inspector.model.findings import Finding

_LONGEST_RULE = 300
_LEAD = r"\W*(?:(?:important|note|rule)\W+)?(?:please )?(?:you )?"
_BAN = re.compile(
    _LEAD + r"(?:(?:must|should|shall) ?(?:not|never|n['’]t)|never|do not|don['’]t|avoid)\b"
    r"(?! (?:forget|hesitate|worry)\b)",
    re.IGNORECASE,
)
# "Tests must not use the network": a ban that does not open its sentence.
_INNER_BAN = re.compile(r"\b(?:must|should|shall) ?(?:not|never|n['’]t)\b", re.IGNORECASE)
# A reason, a consequence, a condition or something to do in its place.
_MORE_THAN_A_BAN = re.compile(
    r"[,;:(—–→]| --? |\b(?:because|since|as|so|otherwise|or else|instead|rather|unless|without|"
    r"until|except|if|when|will|would|may|might|could|can|to (?:avoid|prevent|keep))\b",
    re.IGNORECASE,
)
# Under "Don't:" or "Bad examples", a plain sentence means its opposite.
_INVERTING = re.compile(
    r"\b(?:not|never|avoid|bad|wrong|anti|forbidden)\b|n['’]t|❌", re.IGNORECASE
)
_WORD = re.compile(r"[\w+#]+")
_OPENERS = ("important", "note", "rule", "do")
_FILLERS = frozenset(
    (
        "a",
        "an",
        "the",
        "any",
        "all",
        "ever",
        "always",
        "you",
        "your",
        "please",
        "must",
        "should",
        "shall",
    )
)
_NEGATIONS = ("not", "never", "n't", "n’t", "avoid")  # every ban holds one; far quicker to look for


class _Rule(NamedTuple):
    passage: Passage
    line: int | None
    text: str


_Said = dict[tuple[tuple[str, ...], bool], _Rule]  # by gist, and whether it is banned


def rule_notes(texts: Iterable[Passage], later: Iterable[Passage] = ()) -> list[Finding]:
    """The notes on how rules are worded.

    `texts` reach the model together. Each of `later` may join them, but not one another.
    """
    said: _Said = {}
    notes = [note for passage in texts for note in _notes(passage, said, said)]
    return notes + [note for passage in later for note in _notes(passage, said, {})]


def _notes(passage: Passage, before: _Said, own: _Said) -> Iterator[Finding]:
    """New rules are added to `own`."""
    bare = []
    for statement in statements(passage.text):
        if len(statement.text) > _LONGEST_RULE or statement.text.endswith(":"):
            continue
        line, sentences = passage.line_after(statement.lines_before), statement.sentences()
        bans = [_ban(sentence) for sentence in sentences]
        if all(map(_is_bare, bans)):
            bare.append(_Rule(passage, line, statement.text))
        for sentence, ban in zip(sentences, bans, strict=True):
            words, banned = _gist(sentence, ban), ban is not None
            if len(words) < 2 or (words, banned) in own:
                continue
            if banned or not _inverts(statement.heading):
                rule = own[words, banned] = _Rule(passage, line, sentence)
                if earlier := before.get((words, not banned)) or own.get((words, not banned)):
                    yield _opposites(rule, earlier)
    if bare:
        yield _bare_bans(bare)


def _ban(sentence: str) -> re.Match[str] | None:
    if any(map(sentence.lower().__contains__, _NEGATIONS)):
        return _BAN.match(sentence) or _INNER_BAN.search(sentence)
    return None


def _is_bare(ban: re.Match[str] | None) -> bool:
    return ban is not None and ban.re is _BAN and not _MORE_THAN_A_BAN.search(ban.string, ban.end())


@lru_cache(maxsize=1)
def _inverts(heading: str) -> bool:
    return bool(_INVERTING.search(heading))


def _gist(sentence: str, ban: re.Match[str] | None) -> tuple[str, ...]:
    """What is demanded or banned."""
    rest = sentence[: ban.start()] + sentence[ban.end() :] if ban else sentence
    words = _WORD.findall(rest.lower())
    while words and words[0] in _OPENERS and not (ban and ban.re is _BAN):
        del words[0]
    return tuple([_stem(word) for word in words if word not in _FILLERS])


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    """Crude, but "using tabs" becomes what "use tab" does."""
    return re.sub(r"(?<=\w\w)(?:(?:(?<=(\w))\1)?ing|e?s|e)$", "", word)


def _bare_bans(bans: list[_Rule]) -> Finding:
    passage, line, text = bans[0]
    others = f" So do {len(bans) - 1} more in {passage.name}." if bans[2:] else ""
    others = others or (f" So does one more in {passage.name}." if bans[1:] else "")
    return Finding(
        rule="bare-prohibition",
        severity="note",
        file=passage.file,
        line=line,
        message=f'Heuristic: "{text}" only prohibits, with no reason or consequence.{others}',
        fix=(
            "Say why, or what to do instead, so that the model can handle cases that the rule "
            "does not cover."
        ),
    )


def _opposites(rule: _Rule, earlier: _Rule) -> Finding:
    place = earlier.passage.place(earlier.line)
    return Finding(
        rule="opposite-rules",
        severity="note",
        file=rule.passage.file,
        line=rule.line,
        message=f'Heuristic: "{rule.text}" seems to contradict "{earlier.text}" ({place}).',
        fix="Remove one of them, or say when each applies.",
    )
