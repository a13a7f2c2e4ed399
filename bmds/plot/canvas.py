"""The look that all plots share, set on each Axes and never in rcParams."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar

# Okabe and Ito's colour-blind-safe palette, less its yellow, which is faint on white.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
BLUE, RED = PALETTE[:2]
GREY = "#808080"
INK = "#222222"
SMALL = 8  # points
PLAIN_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}  # for users' labels
MOST_LEGEND_ROWS = 4
Entries = list[tuple[Artist, str]]  # of a legend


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


def size_in_points(ax: Axes) -> np.ndarray:
    return 72 * np.array(ax.bbox.size) / ax.figure.dpi


def add_legend(ax: Axes, entries: Sequence[tuple[Artist, str]]) -> float:
    """List the entries along the top, and return the share of the height to keep clear for them.

    A long legend stands beside the plot instead.
    """
    if not entries:
        return 0.0
    width, height = size_in_points(ax)
    widths = [SMALL * (3 + 0.55 * len(name)) for _, name in entries]

    def fits(columns: int) -> bool:
        return sum(map(max, np.array_split(widths, columns))) < width

    columns = max(filter(fits, range(1, len(entries) + 1)), default=1)
    rows = math.ceil(len(entries) / columns)
    options: dict[str, Any] = {"ncols": columns}
    if rows > MOST_LEGEND_ROWS:
        rows, options = 0, {"bbox_to_anchor": (1, 1), "ncols": 1 + len(entries) // 20}
    options |= {"loc": "upper left", "columnspacing": 1.2, "handlelength": 1.4, "borderpad": 0}
    options |= {"handletextpad": 0.4}
    handles, names = zip(*entries, strict=True)
    # Named afterwards, because matplotlib leaves out entries that start with an underscore.
    legend = ax.legend(handles, [" "] * len(names), fontsize=SMALL, frameon=False, **options)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **PLAIN_TEXT)
    return float(min(0.4, 1.7 * SMALL * rows / height))


def add_headroom(ax: Axes, share: float) -> None:
    """Raise the upper limit until this share of the height lies above the old one."""
    low, high = ax.get_ylim()
    ax.set_ylim(low, low + (high - low) / (1 - share))


def prepare_map(ax: Axes | None, plane: Sequence[int], shown: np.ndarray) -> Axes:
    """As `prepare`, with a new figure's height to suit the points that will be `shown`."""
    width, height = np.ptp(shown, axis=0)
    inches = float(np.clip(0.6 + 5.8 * height / width, 4, 6.5)) if width > 0 else 6.5
    return prepare(ax, f"Dimension {plane[0] + 1}", f"Dimension {plane[1] + 1}", inches)


def frame(ax: Axes, shown: np.ndarray, headroom: float) -> None:
    """Show everything on equal scales, with the share `headroom` of the height clear above."""
    low, high = shown.min(axis=0), shown.max(axis=0)
    width, height = size_in_points(ax)
    span = max((high[1] - low[1]) / (1 - headroom), (high[0] - low[0]) * height / width)
    ax.update_datalim([low, high + np.array([0, headroom * span])])
    ax.margins(0.07, 0.04)
    ax.set_aspect("equal", adjustable="datalim")


def add_color_bar(ax: Axes, shades: ScalarMappable, name: str) -> Colorbar:
    bar = ax.figure.colorbar(shades, cax=ax.inset_axes((1.02, 0, 0.02, 0.5)))
    bar.set_label(name, fontsize=SMALL, color=INK, **PLAIN_TEXT)
    bar.ax.tick_params(labelsize=SMALL)
    return bar


def percent(level: float) -> str:
    return f"{100 * level:g}%"


def marker_area(n_points: int) -> float:
    """In square points: smaller as the plot fills."""
    return min(28.0, max(3.0, 180 / n_points**0.5))
