"""Heuristic notes on how rules are worded. They read English only, and prefer silence to noise."""

import re
from collections.abc import Iterable

from inspector.analysis.checks.passages import Passage, statements
from inspector.model.findings import Finding

_LONGEST_RULE = 300
_LEAD = r"\W*(?:(?:important|note|rule)\W+)?(?:please )?(?:you )?"
_BAN = re.compile(
    _LEAD + r"(?:(?:must|should|shall) ?(?:not|never|n['’]t)|never|do not|don['’]t|avoid)\b"
    r"(?! (?:forget|hesitate|worry)\b)",
    re.IGNORECASE,
)
_DEMAND = re.compile(_LEAD + r"(?:(?:must|should|shall|do) )?(?:always )?", re.IGNORECASE)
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
_FILLERS = frozenset(("a", "an", "the", "any", "all", "ever", "always", "you", "your", "please"))


def rule_notes(texts: Iterable[Passage]) -> list[Finding]:
    """For texts that reach the model together."""
    findings = []
    said: dict[tuple[tuple[str, ...], bool], tuple[Passage, int | None, str]] = {}
    for passage in texts:
        bare = []
        for statement in statements(passage.text):
            rule, inverted = statement.text, _INVERTING.search(statement.heading)
            if len(rule) > _LONGEST_RULE or rule.endswith(":"):
                continue
            line, sentences = passage.line_after(statement.lines_before), statement.sentences()
            if all(_BAN.match(s) and not _MORE_THAN_A_BAN.search(_gist(s)) for s in sentences):
                bare.append((line, rule))
            for sentence in sentences:
                words, banned = _words(_gist(sentence)), bool(_BAN.match(sentence))
                if len(words) < 2 or (inverted and not banned) or (words, banned) in said:
                    continue
                said[words, banned] = (passage, line, sentence)
                if earlier := said.get((words, not banned)):
                    findings.append(_opposites(passage, line, sentence, *earlier))
        if bare:
            findings.append(_bare_bans(passage, bare))
    return findings


def _gist(sentence: str) -> str:
    """What is demanded or banned."""
    opening = _BAN.match(sentence) or _DEMAND.match(sentence)
    return sentence[opening.end() if opening else 0 :]


def _words(gist: str) -> tuple[str, ...]:
    """Crudely stemmed, so that "using tabs" is "use tab"."""
    words = (word for word in re.findall(r"[\w+#]+", gist.lower()) if word not in _FILLERS)
    return tuple(re.sub(r"(?<=\w\w)(?:(?:(?<=(\w))\1)?ing|e?s|e)$", "", word) for word in words)


def _bare_bans(passage: Passage, bans: list[tuple[int | None, str]]) -> Finding:
    line, rule = bans[0]
    others = f" So do {len(bans) - 1} more in {passage.name}." if bans[2:] else ""
    others = others or (f" So does one more in {passage.name}." if bans[1:] else "")
    return Finding(
        rule="bare-prohibition",
        severity="note",
        file=passage.file,
        line=line,
        message=f'Heuristic: "{rule}" only prohibits, with no reason or consequence.{others}',
        fix="Say why, or what to do in its place, so that the model can judge cases it omits.",
    )


def _opposites(
    passage: Passage, line: int | None, rule: str, other: Passage, at: int | None, other_rule: str
) -> Finding:
    return Finding(
        rule="opposite-rules",
        severity="note",
        file=passage.file,
        line=line,
        message=f'Heuristic: "{rule}" seems to contradict "{other_rule}" ({other.place(at)}).',
        fix="Remove one of them, or say when each applies.",
    )
