import pytest

from inspector.gui.cost.tab import CostTab
from inspector.gui.turns.tab import TurnsTab
from tests.support.registries import CORE, tool, write

REFUSED = "The API would refuse turn 1 because of its tools"


@pytest.mark.parametrize("tab_type", [TurnsTab, CostTab])
def test_a_tab_says_that_the_api_would_refuse_a_registry_until_it_is_fixed(
    tab_type, project, open_state, show, shown_text, qtbot
):
    tab = show(tab_type(open_state(write(project, tool("find book"), CORE))))
    assert REFUSED in shown_text(tab)
    write(project, tool("find_book"), CORE)
    qtbot.waitUntil(lambda: REFUSED not in shown_text(tab), timeout=20_000)
    assert not tab.refusal.isVisible()
