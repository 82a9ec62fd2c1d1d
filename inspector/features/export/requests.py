"""Turns as Messages API bodies."""

from msgspec.structs import replace

from inspector.features.export.encoding import encoded
from inspector.model.request import Marker, Snapshot


def request_line(snapshot: Snapshot) -> bytes:
    if snapshot.provenance == "predicted":
        snapshot = replace(snapshot, markers=tuple(map(_without_scope, snapshot.markers)))
    return encoded(snapshot.body()) + b"\n"


def _without_scope(marker: Marker) -> Marker:
    """A designed scope is only drawn: endpoints may refuse it."""
    if not isinstance(marker.value, dict):
        return marker
    return Marker(marker.path, {k: v for k, v in marker.value.items() if k != "scope"})
