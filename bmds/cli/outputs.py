"""The folder of results."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np
import pandas as pd

import bmds
from bmds.cli.messages import note, with_flags
from bmds.posterior.export import atomic_write, write_csv

if TYPE_CHECKING:
    from bmds.results import Fit
    from bmds.unfolding import Unfolding

FIT_FILES = ("fit.bmds", "report.txt", "positions.csv", "mean_distances.csv", "map.png")
UNFOLDING_FILES = (
    "fit.bmds",
    "report.txt",
    "stimuli.csv",
    "ideal_points.csv",
    "dropped.csv",
    "map.png",
)
MOST_SQUARE = 1000  # objects in a square table of distances
SPARSE = 0.1  # a smaller share of observed pairs is written as a list
MOST_LISTED = 100_000
DPI = 300


class Folder:
    """Checked when it is made, so that no run is lost for want of a place to put it."""

    def __init__(self, path: Path, names: Sequence[str], overwrite: bool) -> None:
        self.path = path.expanduser()
        self._earlier = [self.path / name for name in names if (self.path / name).exists()]
        self._written: list[str] = []
        for file in self._earlier:
            if any(file.samefile(source) for source in _input_files()):
                raise ValueError(f"A result would replace the input {file}. Choose another --out.")
            if not file.is_file():
                raise ValueError(f"{file} is in the way of a result. Choose another --out.")
        if self._earlier and not overwrite:
            found = ", ".join(file.name for file in self._earlier)
            raise ValueError(f"{path} already holds {found}. Pass --overwrite, or another --out.")
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.path).close()
        except OSError as error:
            raise ValueError(f"Cannot write in {path}: {error.strerror}.") from None

    def write(self, name: str, writer: Callable[[Path], None]) -> None:
        writer(self.path / name)
        # Once the first new result is safe, the old ones go, so that two runs never mix.
        while self._earlier:
            if (file := self._earlier.pop()).name != name:
                file.unlink(missing_ok=True)
        self._written.append(name)

    def table(self, name: str, table: pd.DataFrame) -> None:
        self.write(name, lambda path: write_csv(table, path))

    def text(self, name: str, text: str) -> None:
        def save(path: Path) -> None:
            with atomic_write(path) as file:
                file.write(f"{text}\n".encode())

        self.write(name, save)

    def figure(self, name: str, draw: Callable[[Any], Any]) -> None:
        """Comes last, and is left out without matplotlib."""
        try:
            import matplotlib
        except ImportError:
            note(f"{name} was not drawn: it needs matplotlib (pip install matplotlib).")
            return
        matplotlib.use("agg")  # needs no display
        import matplotlib.pyplot as plt

        def save(path: Path) -> None:
            figure = draw(bmds.plot).figure
            with atomic_write(path) as file:
                figure.savefig(file, format="png", dpi=DPI)
            plt.close(figure)

        self.write(name, save)

    def announce(self) -> None:
        click.echo(f"Wrote {', '.join(self._written)} in {self.path}", err=True)


def _input_files() -> list[Path]:
    values = click.get_current_context().params.values()
    named = [value[0] if isinstance(value, tuple) and value else value for value in values]
    return [Path(name) for name in named if isinstance(name, str | Path) and os.path.isfile(name)]


def write_fit(fit: Fit, folder: Folder, groups: Any = None) -> None:
    folder.write("fit.bmds", fit.save)
    folder.text("report.txt", with_flags(str(fit)))
    folder.table("positions.csv", fit.summary())
    distances = _mean_distances(fit)
    if distances is None:
        note("There are too many distances to write. In Python, bmds.load gives any of them.")
    else:
        folder.table("mean_distances.csv", distances)
    folder.figure("map.png", lambda plot: plot.map(fit, groups=groups))
    folder.announce()


def _mean_distances(fit: Fit) -> pd.DataFrame | None:
    pairs = fit.model.observations
    n = pairs.n_objects
    if n <= MOST_SQUARE and pairs.n_pairs >= SPARSE * n * (n - 1) / 2:
        return pd.DataFrame(fit.distance_mean, fit.labels, fit.labels)
    if pairs.n_pairs <= MOST_LISTED:
        labels = np.array(fit.labels)
        return fit.distance_summary(labels[pairs.first], labels[pairs.second])
    return None


def write_unfolding(result: Unfolding, folder: Folder) -> None:
    folder.write("fit.bmds", result.fit.save)
    folder.text("report.txt", with_flags(str(result)))
    points, n_stimuli = result.fit.summary(), len(result.stimulus_labels)
    respondents = pd.Index(result.respondent_labels, name="respondent")
    folder.table("stimuli.csv", points[:n_stimuli].rename_axis("stimulus"))
    folder.table("ideal_points.csv", points[n_stimuli:].set_axis(respondents))
    folder.table("dropped.csv", pd.DataFrame(index=pd.Index(result.dropped, name="respondent")))
    folder.figure("map.png", lambda plot: plot.unfolding(result))
    folder.announce()
