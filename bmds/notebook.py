"""How results show themselves: as text, and as HTML with a picture."""

import base64
import html
import io
from collections.abc import Callable
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MOST_ROWS = 20
FIGURE = "{:.3g}".format


def picture(draw: Callable[[ModuleType, "Axes"], object]) -> str:
    """An <img> of what `draw(bmds.plot, ax)` draws, or nothing where matplotlib is missing."""
    if find_spec("matplotlib") is None:
        return ""
    from matplotlib.figure import Figure

    from bmds import plot

    figure, png = Figure((6.5, 4.8), layout="constrained"), io.BytesIO()  # unknown to pyplot
    draw(plot, figure.subplots())
    figure.savefig(png, format="png", dpi=150, facecolor="white")
    data = base64.b64encode(png.getvalue()).decode()
    return f'<img src="data:image/png;base64,{data}" width="650" alt="A plot of the result"/>'


def page(summary: str, *parts: "pd.DataFrame | str") -> str:
    """A paragraph of plain text, then tables and any ready HTML, such as a `picture`."""
    body = "\n".join(
        part if isinstance(part, str) else part.to_html(max_rows=MOST_ROWS, float_format=FIGURE)
        for part in parts
    )
    # The classes keep a notebook from typesetting labels that hold dollar signs.
    opening = '<div class="tex2jax_ignore mathjax_ignore">'
    return f"{opening}\n<p>{html.escape(summary)}</p>\n{body}</div>"


def text(summary: str, *tables: "pd.DataFrame") -> str:
    """The same for a terminal, with any control characters in labels spelled out."""
    parts = [table.to_string(max_rows=MOST_ROWS, float_format=FIGURE) for table in tables]
    whole = "\n\n".join([summary, *parts])
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in whole)
