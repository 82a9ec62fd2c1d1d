"""Breakpoints that the API refuses or ignores."""

from collections.abc import Callable

from inspector.model.findings import Finding, Severity
from inspector.model.layers import Cutoff, Sandwich
from inspector.providers.catalogue import find_model

MOST_BREAKPOINTS = 4

Locate = Callable[[Cutoff], tuple[str | None, int | None]]


def breakpoint_findings(sandwich: Sandwich, locate: Locate) -> list[Finding]:
    findings = []

    def report(rule: str, severity: Severity, cutoff: Cutoff, fault: str, fix: str) -> None:
        file, line = locate(cutoff)
        message = f'The breakpoint after "{sandwich.layers[cutoff.after].name}" {fault}.'
        findings.append(
            Finding(rule=rule, severity=severity, file=file, line=line, message=message, fix=fix)
        )

    cutoffs = sandwich.cutoffs
    if (count := len(cutoffs)) > MOST_BREAKPOINTS:
        fault = f"is the fifth of {count}, and the API refuses a request with more than four"
        fix = "Keep those that end a run of sections which change together, and remove the rest."
        report("too-many-breakpoints", "error", cutoffs[MOST_BREAKPOINTS], fault, fix)
    model = find_model(sandwich.snapshot.model)
    made_up = sandwich.snapshot.provenance == "predicted"  # so its messages are placeholders
    after_short_life = False
    for cutoff in cutoffs:
        if cutoff.breakpoint.ttl == "1h" and after_short_life:
            fault = "lasts 1h but follows one that lasts 5m, an order that the API refuses"
            fix = 'Give the earlier breakpoints ttl = "1h" too, or this one "5m".'
            report("ttl-order", "error", cutoff, fault, fix)
        after_short_life |= cutoff.breakpoint.ttl == "5m"
        if not cutoff.too_short:
            continue
        sizes = (
            f"its prefix has about {cutoff.prefix_tokens:,} tokens, and "
            f"{model.name} {'needs' if model.known else 'may need'} {model.min_cacheable:,}"
        )
        if made_up and cutoff.after == len(sandwich.layers) - 1:
            fix = "Nothing, if real conversations soon grow past that."
            report("below-cache-minimum", "note", cutoff, f"caches nothing at first: {sizes}", fix)
        else:
            fix = "Move it behind more of the stable text, or remove it."
            report("below-cache-minimum", "warning", cutoff, f"caches nothing: {sizes}", fix)
    return findings
