import pytest

from tests.support.messages_server import serving


@pytest.fixture
def server():
    with serving() as running:
        yield running
