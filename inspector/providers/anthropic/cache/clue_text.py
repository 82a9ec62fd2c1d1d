"""The sentences about a miss whose cause can at most be inferred."""

from collections.abc import Iterator

from inspector.model.cache_report import Miss
from inspector.model.request import Request
from inspector.util.formatting import duration, one_line, pluralize, short_path

_AT_ONCE = 3  # seconds within which the earlier reply may not have begun


def in_brief(request: Request, miss: Miss) -> str:
    clues = miss.clues
    if clues.read_up_to:
        return f"everything after turn {clues.read_up_to:,} was lost, for an unknown reason"
    if _hides_changes(request):
        if clues.versions:
            return "probably caused by an update"
        if request.resumed:
            return "probably caused by resuming the session"
        if clues.loaded_tools:
            return f"probably caused by loading {_tools(miss)}"
    return "cause unknown"


def explanation(request: Request, miss: Miss, client_name: str) -> str:
    return " ".join(_sentences(request, miss, client_name))


def _sentences(request: Request, miss: Miss, client_name: str) -> Iterator[str]:
    clues, hidden = miss.clues, _hides_changes(request)
    suspects = list(_suspects(request, miss, client_name)) if hidden else []
    unchanged = f"this source shows no change to the prefix of turn {miss.since:,}"
    if miss.idle is not None:
        unchanged += f", and only {duration(max(miss.idle, 0))} had passed"
    if clues.read_up_to:
        yield (
            f"It read exactly what turn {clues.read_up_to:,} had left in the cache, so the tools, "
            "the system prompt and the messages up to there were unchanged."
        )
        yield f"Why the rest was lost is unknown: {unchanged}."
    elif suspects:
        yield from suspects
        yield f"That is the likely cause, but it is not proven: {unchanged}."
    else:
        yield f"The cause is unknown: {unchanged}."
    if clues.shrunk:
        fewer = pluralize(clues.shrunk, "token")
        yield f"The API counted {fewer} fewer, so something was probably taken out."
    if miss.idle is None:
        yield "The source has no timestamps, so the cache may have expired."
    elif not hidden:
        at_once = (
            "A cache entry cannot be read until the reply to the request that wrote it has begun."
        )
        # A client waits for each reply before it sends the next turn.
        may_overlap = miss.idle < _AT_ONCE and not request.client
        yield at_once if may_overlap else "The API does not guarantee a cache hit."
    elif clues.read_up_to:
        after = "The session was resumed here, which can rewrite" if request.resumed else None
        yield f"{after or f'{client_name} may have rewritten'} a later message."
    elif request.partial:
        yield "Its tools and system prompt are not recorded, so a change there would not show."
    else:
        yield "A removed tool, a rewritten message or a thinking setting would not show."


def _suspects(request: Request, miss: Miss, client_name: str) -> Iterator[str]:
    """Events that can change the tools or the system prompt."""
    if miss.clues.versions:
        was, now = (one_line(version, 30) for version in miss.clues.versions)
        yield f"{client_name} went from {was} to {now}, which can change its tools and prompt."
    elif request.resumed:
        yield "The session was resumed here, which can change its tools and prompt."
    if miss.clues.loaded_tools:
        yield f"A tool search had just loaded {_tools(miss)}, which can change the list of tools."


def skill_sentence(skill: str, home: str | None, cwd: str | None) -> str:
    return (
        f"The change coincides with the use of {short_path(skill, home, cwd)}. A skill's effort: "
        "setting applies only while the skill is active, so it can cause two misses."
    )


def _hides_changes(request: Request) -> bool:
    return request.provenance == "reconstructed" or request.partial


def _tools(miss: Miss) -> str:
    return one_line(", ".join(miss.clues.loaded_tools), 120)
