"""Find fonts for labels in scripts that the default font lacks."""

import string
import warnings

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.text import Text

from bmds.data.labels import quoted
from bmds.errors import InputWarning

# It has a box for every character. Named outright, it draws them without a warning for each.
LAST_RESORT = "Last Resort High-Efficiency"


def legible(ax: Axes) -> Axes:
    """Let every text fall back on installed fonts that have its characters."""
    lacking: dict[Text, frozenset[str]] = {}
    for text in ax.findobj(Text):
        if wanted := frozenset(text.get_text()) - frozenset(string.printable):
            path = font_manager.findfont(text.get_fontproperties())
            if missing := wanted - _drawn(path, wanted):
                lacking[text] = missing
    if not lacking:
        return ax
    families, absent = _cover(frozenset().union(*lacking.values()))
    for text in lacking:
        text.set_fontfamily([*text.get_fontfamily(), *families])
    if absent:
        message = (
            f"No installed font has some characters in the labels ({quoted(sorted(absent), 3)}), "
            "so they are drawn as boxes. Install a font that has them, such as one from Noto."
        )
        warnings.warn(InputWarning(message), stacklevel=3)
    return ax


def _cover(wanted: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    """A few families that have the characters between them, and the characters that none has."""
    manager = font_manager.fontManager
    # Matplotlib lists the fonts once, and would never notice one installed later.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        if _drawn(path, wanted):
            manager.addfont(path)
    offers = {font.name: _drawn(font.fname, wanted) for font in manager.ttflist}
    boxes = [LAST_RESORT] if offers.pop(LAST_RESORT, None) is not None else []
    names, families = sorted(offers, key=lambda name: ("Sans" not in name, name)), []
    while wanted & offers[best := max(names, key=lambda name: len(wanted & offers[name]))]:
        families.append(best)
        wanted -= offers[best]
    return families + (boxes if wanted else []), wanted


def _drawn(path: str, wanted: frozenset[str]) -> frozenset[str]:
    """Those of the characters that a font file has."""
    try:
        font = font_manager.get_font(path)
    except OSError, RuntimeError:  # a damaged or vanished file
        return frozenset()
    return frozenset(c for c in wanted if font.scalable and font.get_char_index(ord(c)))
