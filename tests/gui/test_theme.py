import pytest
from PySide6.QtGui import QColor

from inspector.gui import theme

TONES = ("neutral", "info", "success", "warning", "danger", "added", "removed", "match")


def contrast(one, other):
    """As WCAG 2 defines it."""

    def luminance(color):
        parts = color.redF(), color.greenF(), color.blueF()
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    low, high = sorted(map(luminance, (one, other)))
    return high / low


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_is_legible_on_its_backgrounds(scheme):
    theme.apply(scheme)
    now = theme.colors()
    for ink in (now.text, now.muted, now.accent):
        for paper in (now.window, now.surface, now.sunken, now.raised, now.selection, now.hover):
            assert contrast(ink, paper) >= 4.5
    names = ("violet", "info", "teal", "rose", "olive", "plum", "ocean", "danger")
    assert min(contrast(QColor("white"), theme.slab_color(name)) for name in names) >= 4.5
    groups = map(theme.tone, names)
    for tone in (*map(theme.tone, TONES), *groups):
        assert contrast(tone.text, tone.fill) >= 4.5
        assert contrast(now.text, tone.fill) >= 4.5
