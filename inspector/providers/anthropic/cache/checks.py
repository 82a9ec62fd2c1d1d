"""Breakpoints that the API refuses or ignores."""

from itertools import pairwise

from inspector.model.findings import Finding, Severity
from inspector.model.layers import CountedRequest, Locate, PlacedBreakpoint
from inspector.model.request import Request
from inspector.providers.catalogue import find_model

MOST_BREAKPOINTS = 4


def refuses(request: Request) -> bool:
    """Whether the API refuses the number or the order of a request's breakpoints."""
    ttls = [one.ttl for one in request.breakpoints()]
    return len(ttls) > MOST_BREAKPOINTS or ("5m", "1h") in pairwise(ttls)


def breakpoint_findings(counted: CountedRequest, locate: Locate) -> list[Finding]:
    findings = []

    def report(
        rule: str, severity: Severity, placed: PlacedBreakpoint, fault: str, fix: str
    ) -> None:
        file, line = locate(placed)
        message = f'The breakpoint after "{counted.layers[placed.after].name}" {fault}.'
        findings.append(
            Finding(rule=rule, severity=severity, file=file, line=line, message=message, fix=fix)
        )

    breakpoints = counted.breakpoints
    if (count := len(breakpoints)) > MOST_BREAKPOINTS:
        fault = f"is the fifth of {count}, and the API refuses a request with more than four"
        fix = "Keep one after each group of sections that change together, and remove the rest."
        report("too-many-breakpoints", "error", breakpoints[MOST_BREAKPOINTS], fault, fix)
    model = find_model(counted.request.model)
    made_up = counted.request.provenance == "predicted"  # so its messages are placeholders
    after_short_life = False
    for placed in breakpoints:
        if placed.breakpoint.ttl == "1h" and after_short_life:
            fault = "lasts 1h but follows one that lasts 5m, an order that the API refuses"
            fix = 'Give the earlier breakpoints ttl = "1h" too, or this one "5m".'
            report("ttl-order", "error", placed, fault, fix)
        after_short_life |= placed.breakpoint.ttl == "5m"
        if not placed.too_short:
            continue
        sizes = (
            f"its prefix has about {placed.prefix_tokens:,} tokens, and "
            f"{model.name} {'needs' if model.known else 'may need'} {model.min_cacheable:,}"
        )
        if made_up and placed.after == len(counted.layers) - 1:
            fix = "No change is needed if real conversations soon grow past that size."
            report("below-cache-minimum", "note", placed, f"caches nothing at first: {sizes}", fix)
        else:
            fix = "Move it after more of the stable text, or remove it."
            report("below-cache-minimum", "warning", placed, f"caches nothing: {sizes}", fix)
    return findings
