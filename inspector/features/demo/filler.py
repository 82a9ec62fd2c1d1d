"""Generated text that gives the demo the size of a real session. A seed always gives the same."""

from collections.abc import Callable
from itertools import product
from random import Random

_THINGS = ("booking", "berth", "marina", "invoice", "refund", "guest", "boat", "tariff", "event")
_FIELDS = ("id", "state", "owner", "created_at", "due_at", "cents", "nights", "notes", "version")
_VERBS = ("list", "find", "count", "archive", "confirm", "cancel", "export", "merge", "restore")
_SENTENCES = (
    "When the {field} is left out, the most recent {thing} is used.",
    "To {verb} more than {n} at once, ask for one page at a time.",
    "An unknown {field} is an error, and the reply names the nearest {thing}.",
    "The reply is cut after {n} entries, so {verb} by {field} first.",
    "Any {thing} that changed meanwhile is returned with its new {field}.",
    "Calls that {verb} the same {thing} run in order, and time out after {n} seconds.",
)
_FUNCTION = '''

def {verb}_{thing}s_by_{field}(database, clock, {field}, limit={n}):
    """{Verb} the {thing}s with this {field}, oldest first."""
    rows = database.all("{thing}s", {field}={field}, before=clock.now(), limit=limit)
    if not rows:
        raise NotFound("{thing}", {field})
    return [database.{verb}(row) for row in sorted(rows, key=lambda row: row.created_at)]
'''
_TEST = """

def test_{verb}_{thing}s_by_{field}_stops_at_the_limit():
    database = FakeDatabase({thing}s=[{thing}({field}=n % 2) for n in range({n} * 4)])
    found = {verb}_{thing}s_by_{field}(database, Clock(), 1, limit={n})
    assert [row.{field} for row in found] == [1] * {n}
"""
_TEST_RESULT = "tests/test_{thing}s.py::test_{verb}_{thing}s_by_{field} PASSED ({n} ms)\n"
_ENDPOINT = "| `/v1/{thing}s/{verb}?by={field}` | {thing}s | {n} a minute |\n"
_LINES = {"code": _FUNCTION, "tests": _TEST, "output": _TEST_RESULT, "endpoints": _ENDPOINT}


def filler(kind: str, count: int, seed: str) -> str:
    """This many sentences of "prose", or entries of "code", "tests", "output" or "endpoints"."""
    random = Random(seed)
    template: Callable[[], str] = (
        (lambda: f" {random.choice(_SENTENCES)}") if kind == "prose" else lambda: _LINES[kind]
    )
    return "".join(
        template().format(
            thing=thing, field=field, verb=verb, Verb=verb.title(), n=random.randrange(10, 100)
        )
        for thing, field, verb in random.sample(list(product(_THINGS, _FIELDS, _VERBS)), count)
    )
