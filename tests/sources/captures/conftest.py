import pytest

from inspector.model.environment import Options
from inspector.providers import default_provider
from inspector.sources.captures.source import CaptureSource


@pytest.fixture
def conversations():
    """Every timeline of a capture, in order."""

    def conversations(path):
        count = (
            len(CaptureSource(str(path), Options(), default_provider()).read().conversations) or 1
        )
        return [
            CaptureSource(str(path), Options(conversation=n + 1), default_provider()).read()
            for n in range(count)
        ]

    return conversations
