"""Colours and fonts, for light and dark."""

from __future__ import annotations

from functools import cache
from string import Template
from typing import Literal, NamedTuple

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from inspector.features.layers.rows import GROUP_TONES
from inspector.util.resources import resource

Scheme = Literal["light", "dark"]


class Colors(NamedTuple):
    """The colours of one scheme."""

    window: QColor  # bars and the sidebar
    surface: QColor  # pages
    sunken: QColor  # text views and wells
    raised: QColor  # buttons, fields and menus
    border: QColor
    grid: QColor
    text: QColor
    muted: QColor
    faint: QColor  # for marks and line numbers; too weak for sentences
    accent: QColor
    on_accent: QColor
    selection: QColor
    hover: QColor
    # These three differ in lightness as well as in hue.
    read: QColor
    write: QColor
    uncached: QColor


class Tone(NamedTuple):
    """The three shades of one hue."""

    text: QColor  # legible on `fill` and on any page
    fill: QColor  # a pale background
    line: QColor  # bars, dots and outlines


# Each value is (light, dark).
_COLORS = {
    "window": ("#f4f5f7", "#16181d"),
    "surface": ("#ffffff", "#1d2026"),
    "sunken": ("#fafbfc", "#181b20"),
    "raised": ("#ffffff", "#272b33"),
    "border": ("#d9dde3", "#363c47"),
    "grid": ("#eceef2", "#292d36"),
    "text": ("#1a1f29", "#e6e9ef"),
    "muted": ("#5a6474", "#a0a9b8"),
    "faint": ("#8d96a5", "#717b8b"),
    "accent": ("#1d5fd0", "#78aeff"),
    "on_accent": ("#ffffff", "#0e1726"),
    "selection": ("#e2edfd", "#223653"),
    "hover": ("#eceff3", "#2a2f39"),
    "read": ("#b4c2d3", "#566a85"),
    "write": ("#eda23b", "#f0a93f"),
    "uncached": ("#364152", "#e3e8f0"),
}
# Each value is (text on light, text on dark, line).
_TONES = {
    "neutral": ("#525c6b", "#b0b8c6", "#8793a4"),
    "info": ("#1b55b5", "#93bfff", "#4285e0"),
    "success": ("#14683f", "#74d6a3", "#229a62"),
    "warning": ("#80520a", "#f3c56f", "#e5a021"),
    "danger": ("#ae2a1b", "#ff9d90", "#de4f3c"),
    # Blue against orange, which red-green colour blindness leaves distinct.
    "added": ("#0c569e", "#8ec7ff", "#2b8de6"),
    "removed": ("#9c4108", "#ffb27d", "#e8742a"),
    "match": ("#5c4700", "#ffe58a", "#f2c400"),
    "violet": ("#54409f", "#bfb1f7", "#7f6bd6"),
    "teal": ("#116659", "#6fd6c4", "#1f9d89"),
    "rose": ("#923a60", "#f3a3c4", "#d06f98"),
    "olive": ("#59640f", "#c5d36b", "#8fa02c"),
    "plum": ("#7d338c", "#e2a8ee", "#b262c4"),
    "ocean": ("#0d5f78", "#7fd2ec", "#2598bb"),
}
_SLABS = {
    "violet": "#735cd6",
    "info": "#2c70d8",
    "teal": "#0f8272",
    "rose": "#bf4a80",
    "olive": "#4f8218",
    "plum": "#9f4cb2",
    "ocean": "#14799e",
    "danger": "#cb3a28",
}
_MONO = ["SF Mono", "Menlo", "Cascadia Mono", "Consolas", "JetBrains Mono", "Noto Sans Mono"]


class ThemeSignals(QObject):
    """The current scheme, and a signal for when it changes."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.dark = False
        self.chosen: Scheme | None = None
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)

    def _follow_system(self) -> None:
        if self.chosen is None:
            apply(None)


@cache
def changes() -> ThemeSignals:
    return ThemeSignals()


def colors() -> Colors:
    return _colors(changes().dark)


def tone(name: str) -> Tone:
    return _tone(name, changes().dark)


def group_tone(group: str) -> Tone:
    return tone(GROUP_TONES.get(group, "neutral"))


def slab_color(name: str) -> QColor:
    """A solid shade of a tone, dark enough for white text. It is the same in both schemes."""
    return QColor(_SLABS[name])


def mix(base: QColor, other: QColor, amount: float) -> QColor:
    return QColor(
        round(base.red() + (other.red() - base.red()) * amount),
        round(base.green() + (other.green() - base.green()) * amount),
        round(base.blue() + (other.blue() - base.blue()) * amount),
    )


def font(size: int = 13, weight: int = 400) -> QFont:
    """The size is in pixels. Digits are all one width, so that columns of figures line up."""
    return QFont(_font(size, weight, tabular=True))


def prose_font(size: int = 13, weight: int = 400) -> QFont:
    """The font for words, since tabular figures widen hyphens and colons too."""
    return QFont(_font(size, weight))


def mono(size: int = 12) -> QFont:
    return QFont(_font(size, 400, fixed=True))


def prepare() -> None:
    """Set the style and font, before any widget is made."""
    QApplication.setStyle("Fusion")
    QApplication.setFont(prose_font())


def apply(scheme: Scheme | None) -> None:
    """Style the whole application. None follows the system.

    Widgets are put together about twice as fast before the first call as after it.
    """
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = system if scheme is None else scheme == "dark"
    changes().chosen = scheme
    if app.styleSheet() and dark == changes().dark:
        return
    changes().dark = dark
    app.setPalette(_palette())
    app.setStyleSheet(_style_sheet())
    changes().changed.emit()


@cache
def _colors(dark: bool) -> Colors:
    return Colors(**{name: QColor(pair[dark]) for name, pair in _COLORS.items()})


@cache
def _tone(name: str, dark: bool) -> Tone:
    line = QColor(_TONES[name][2])
    strength = 0.24 if name == "match" else 0.19 if dark else 0.12
    return Tone(QColor(_TONES[name][dark]), mix(_colors(dark).surface, line, strength), line)


@cache
def _font(size: int, weight: int, tabular: bool = False, fixed: bool = False) -> QFont:
    chosen = QFont(_family(fixed))
    chosen.setPixelSize(size)
    chosen.setWeight(QFont.Weight(weight))
    if tabular:
        chosen.setFeature(QFont.Tag("tnum"), 1)
    return chosen


@cache
def _family(fixed: bool) -> str:
    kinds = QFontDatabase.SystemFont
    installed = QFontDatabase.families()
    system = QFontDatabase.systemFont(kinds.FixedFont if fixed else kinds.GeneralFont).family()
    return next((name for name in (_MONO if fixed else ["Inter"]) if name in installed), system)


def _palette() -> QPalette:
    now, role = colors(), QPalette.ColorRole
    palette = QPalette(now.raised, now.window)
    for color, roles in (
        (now.text, (role.WindowText, role.Text, role.ButtonText, role.HighlightedText)),
        (now.surface, (role.Base,)),
        (now.sunken, (role.AlternateBase,)),
        (now.muted, (role.PlaceholderText,)),
        (now.accent, (role.Link, role.Accent)),
        (mix(now.surface, now.accent, 0.3), (role.Highlight,)),
    ):
        for one in roles:
            palette.setColor(one, color)
    for one in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, one, now.faint)
    return palette


def _style_sheet() -> str:
    values = {name: color.name() for name, color in colors()._asdict().items()}
    values["icons"] = resource("icons").as_posix()
    values["scheme"] = "dark" if changes().dark else "light"
    sheet = Template(resource("window.qss").read_text(encoding="utf-8")).substitute(values)
    for name in _TONES:
        text, fill, line = tone(name)
        sheet += (
            f'QLabel[tone="{name}"] {{ color: {text.name()}; }}\n'
            f'QFrame#card[tone="{name}"] {{ background: {fill.name()};'
            f" border-color: {mix(fill, line, 0.35).name()}; }}\n"
        )
    return sheet
