"""Figures. Each function draws on the Axes it is given, or on a new one, and returns it."""

try:
    import matplotlib  # noqa: F401
except ImportError as error:
    raise ImportError(
        "bmds.plot needs matplotlib. Install it with: pip install matplotlib", name="matplotlib"
    ) from error

from bmds.plot.analyses import changes, raters
from bmds.plot.checks import dimensions, traces
from bmds.plot.intervals import ranks
from bmds.plot.maps import map, unfolding
from bmds.plot.residuals import shepard

__all__ = ["changes", "dimensions", "map", "ranks", "raters", "shepard", "traces", "unfolding"]
