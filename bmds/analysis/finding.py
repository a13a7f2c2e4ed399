"""What the results of all analyses share."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import pandas as pd

from bmds.notebook import page, picture, text

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Finding(ABC):
    @property
    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table by name, for writing out."""

    @abstractmethod
    def plot(self, ax: "Axes | None" = None, **options: object) -> "Axes": ...

    @abstractmethod
    def _brief(self) -> tuple[str, list[pd.DataFrame]]:
        """A sentence or two, and the tables to show beneath."""

    def __repr__(self) -> str:
        summary, tables = self._brief()
        return text(summary, *tables)

    def _repr_html_(self) -> str:
        summary, tables = self._brief()
        return page(summary, *tables, picture(lambda _, ax: self.plot(ax)))
