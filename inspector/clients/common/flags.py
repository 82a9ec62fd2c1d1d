"""Picking the few flags that matter out of a client's command line."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from inspector.model.errors import InputError


def flag_values(words: Sequence[str], valued: Mapping[str, str]) -> dict[str, list[str]]:
    """The values given for each flag. `valued` maps each spelling that takes one to its name.

    Any other word is a key with no values.
    """
    given: dict[str, list[str]] = defaultdict(list)
    rest = iter(words)
    for word in rest:
        flag, equals, attached = word.partition("=")
        if flag in valued:
            value = attached if equals else next(rest, None)
            if value is None:
                raise InputError(f"the flag {flag} needs a value")
            given[valued[flag]].append(value)
        elif word[:2] in valued:
            given[valued[word[:2]]].append(word[2:])
        else:
            given[word] = []
    return dict(given)
