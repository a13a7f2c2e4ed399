"""Arrows on a map: for covariates, and from where objects were to where they went."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.typing import ColorType

from bmds.errors import InputTypeError, Term
from bmds.plot.canvas import INK, Entries
from bmds.posterior.queries import dimension_names

if TYPE_CHECKING:
    import pandas as pd

FAINT = "0.6"
CHANCE = 0.05  # an arrow with a larger p-value is drawn faint


class Arrows(NamedTuple):
    origin: np.ndarray
    tips: np.ndarray
    names: list[str]
    clear: np.ndarray  # of chance

    @property
    def shafts(self) -> np.ndarray:
        """Points along them, for names to keep clear of."""
        return np.linspace(self.origin, self.tips, 25, axis=0).reshape(-1, 2)


def read_arrows(
    table: "pd.DataFrame | None", points: np.ndarray, plane: list[int], n_dims: int
) -> Arrows:
    """Lengths go as the square root of r2, as in vegan, and an r2 of 1 reaches the map's edge."""
    origin, names = points.mean(axis=0), dimension_names(n_dims)
    if table is None:
        return Arrows(origin, np.empty((0, 2)), [], np.empty(0, bool))
    if not {*names, "r2", "p_value"} <= set(getattr(table, "columns", ())):
        raise InputTypeError(Term("arrows"), " takes the table that this fit's arrows() returns.")
    reach = 1.2 * np.quantile(np.linalg.norm(points - origin, axis=1), 0.95)
    lengths = reach * np.sqrt(table[["r2"]].to_numpy())
    tips = origin + lengths * table[names].to_numpy()[:, plane]
    return Arrows(
        origin, tips, [str(n) for n in table.index], table["p_value"].to_numpy() <= CHANCE
    )


def draw_arrows(ax: Axes, arrows: Arrows) -> Entries:
    for tip, clear in zip(arrows.tips, arrows.clear, strict=True):
        draw_arrow(ax, arrows.origin, tip, INK if clear else FAINT, 1.0 if clear else 0.6)
    key = Line2D([], [], color=FAINT, lw=0.6)
    return [] if arrows.clear.all() else [(key, f"Covariate with p > {CHANCE}")]


def draw_arrow(
    ax: Axes, start: np.ndarray, end: np.ndarray, color: ColorType, width: float
) -> None:
    arrow = FancyArrowPatch(
        tuple(start), tuple(end), arrowstyle="-|>", mutation_scale=8, shrinkA=0, shrinkB=0
    )
    arrow.set(color=color, linewidth=width, zorder=2)
    ax.add_patch(arrow)
