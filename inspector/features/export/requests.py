"""Turns as Messages API bodies."""

from msgspec.structs import replace

from inspector.features.export.encoding import encoded
from inspector.model.request import Marker, Request
from inspector.model.timeline import Timeline
from inspector.providers import provider_by_id
from inspector.providers.base import WireProvider


def has_bodies(timeline: Timeline) -> bool:
    """Whether the app can write its requests as their API takes them."""
    providers = (provider_by_id(request.provider) for request in timeline.requests[:1])
    return all(isinstance(provider, WireProvider) for provider in providers)


def request_line(request: Request) -> bytes:
    if request.provenance == "predicted":
        request = replace(request, markers=tuple(map(_without_scope, request.markers)))
    return encoded(request.body()) + b"\n"


def _without_scope(marker: Marker) -> Marker:
    """A designed scope is only drawn: endpoints may refuse it."""
    if not isinstance(marker.value, dict):
        return marker
    return Marker(marker.path, {k: v for k, v in marker.value.items() if k != "scope"})
