"""A project's extensions in the next session or a recorded one, with their tokens."""

from collections.abc import Sequence

from msgspec.structs import replace

from inspector.clients import client_by_id
from inspector.clients.base import LoadedProject
from inspector.model.environment import Options
from inspector.model.extensions import Extension
from inspector.model.timeline import Progress, Timeline, no_progress
from inspector.tokens.counter import TokenCounter


def predicted_extensions(loaded: LoadedProject | None) -> Sequence[Extension]:
    return loaded.extensions.items if loaded and loaded.extensions else ()


def next_extensions(
    loaded: LoadedProject, options: Options, timeline: Timeline | None = None
) -> Sequence[Extension]:
    """The next session's extensions. A server's text is taken from the latest session."""
    result, extensions = loaded.load_result, predicted_extensions(loaded)
    client = client_by_id(result.client)
    if not client.extensions or not any(one.state == "enabled" for one in extensions):
        return extensions
    timeline = timeline or client.next_session(result.cwd, loaded.env, options).read()
    return client.extensions.with_servers(extensions, timeline.turn())


def session_extensions(
    timeline: Timeline, loaded: LoadedProject | None, turn: int | None = None
) -> Sequence[Extension]:
    """A recorded conversation's extensions, with the turns in which each was used."""
    if timeline.verdicts:
        return timeline.verdicts.extensions
    support = client_by_id(timeline.client).extensions
    if not (support and timeline.kind.append_only):
        return ()
    recorded = support.with_record(predicted_extensions(loaded), timeline.path, turn)
    return support.with_servers(recorded, timeline.turn(turn))


def changed_extensions(before: Sequence[Extension], now: Sequence[Extension]) -> list[Extension]:
    """Those whose state or trigger differs in two predictions. One that is gone is absent."""
    states = {one.id: (one.state, one.trigger) for one in before}
    present = {one.id for one in now}
    gone = (one for one in before if one.id not in present and one.available)
    return [
        *(one for one in now if (one.state, one.trigger) != states.get(one.id, ("absent", None))),
        *(replace(one, state="absent", cause=None) for one in gone),
    ]


def with_tokens(
    extensions: Sequence[Extension],
    counter: TokenCounter,
    model: str,
    progress: Progress = no_progress,
) -> tuple[Extension, ...]:
    """The same, each with the tokens that it adds to a request."""
    texts = list(dict.fromkeys(one.entry for one in extensions if one.entry))
    counts = counter.count([f"{text}\n" for text in texts], model, progress) if texts else None
    tokens = dict(zip(texts, counts, strict=True)) if counts else {}
    return tuple(replace(one, tokens=tokens.get(one.entry or "", one.tokens)) for one in extensions)
