"""Figures. Each function draws on the Axes it is given, or on a new one, and returns it."""

try:
    import matplotlib  # noqa: F401
except ImportError as error:
    raise ImportError(
        "bmds.plot needs matplotlib. Install it with: pip install matplotlib", name="matplotlib"
    ) from error

from bmds.plot.intervals import ranks
from bmds.plot.maps import map

__all__ = ["map", "ranks"]
