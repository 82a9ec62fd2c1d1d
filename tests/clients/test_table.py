import pytest

from inspector.clients import all_clients, client_by_id, client_ids
from inspector.clients.claude_code import framing
from inspector.clients.claude_code.segmenter import bundled_patterns
from inspector.providers import provider_by_id


def test_each_client_is_listed_under_its_own_id_and_names_a_provider():
    assert [client.id for client in all_clients()] == client_ids()
    for client in all_clients():
        assert provider_by_id(client.provider_id).id == client.provider_id
    assert client_by_id(None).id == "claude-code"


@pytest.mark.parametrize(
    "name",
    [
        "IDENTITY",
        "INTRODUCTION",
        "PREAMBLE",
        "SESSION_CONTEXT",
        "GIT_ATTRIBUTION",
        "INVOKED_SKILL",
        "TOKEN_BUDGET",
        "DEFERRED_TOOLS",
    ],
)
def test_the_sections_that_logic_depends_on_are_in_the_bundled_registry(name):
    assert getattr(framing, name) in {pattern.label.id for pattern in bundled_patterns()}
