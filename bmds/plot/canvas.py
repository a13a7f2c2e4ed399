"""The look that all plots share, set on each Axes and never in rcParams."""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes

# Okabe and Ito's colour-blind-safe palette, less its yellow, which is faint on white.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
BLUE, RED = PALETTE[:2]
GREY = "#808080"
INK = "#222222"
SMALL = 8  # points
PLAIN_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}  # for users' labels
LONGEST_COLUMN = 10  # legend entries


def prepare(ax: Axes | None, x_label: str, y_label: str, height: float = 4.2) -> Axes:
    """Name and style the axes, on a new figure one page wide if none is given."""
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(figsize=(6.5, height), layout="constrained")[1]
    elif not isinstance(ax, Axes):
        raise TypeError(f"ax must be a matplotlib Axes or None, not {type(ax).__name__}.")
    ax.set_xlabel(x_label, **PLAIN_TEXT)
    ax.set_ylabel(y_label, **PLAIN_TEXT)
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=SMALL)
    return ax


def add_legend(ax: Axes, entries: Sequence[tuple[Artist, str]], **options: Any) -> None:
    """A legend whose entries are shown exactly as written. A long one stands beside the plot."""
    if len(entries) > LONGEST_COLUMN:
        options = {"loc": "upper left", "bbox_to_anchor": (1, 1), "ncols": 1 + len(entries) // 24}
    handles, names = zip(*entries, strict=True)
    # Named afterwards, because matplotlib leaves out entries that start with an underscore.
    legend = ax.legend(handles, [" "] * len(names), fontsize=SMALL, frameon=False, **options)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **PLAIN_TEXT)


def percent(level: float) -> str:
    return f"{100 * level:g}%"


def marker_area(n_points: int) -> float:
    """In square points: smaller as the plot fills."""
    return min(26.0, max(3.0, 150 / n_points**0.5))
