import pytest

from tests.support.against_client import disagreements, install_client
from tests.support.random_trees import random_case
from tests.support.shared import needs_client


@needs_client
@pytest.mark.parametrize("seed", [11, 45, 56, 73])
def test_a_random_tree_loads_as_in_the_real_client(seed):
    install_client()
    assert disagreements(random_case(seed)) == []
