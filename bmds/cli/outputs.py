"""The folder of results."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

import bmds
from bmds.cli.messages import note, spell
from bmds.errors import InputError

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from bmds import Fit, Unfolding

FIT_FILES = ("fit.bmds", "report.txt", "positions.csv", "mean_distances.csv", "map.png")
UNFOLDING_FILES = (
    "fit.bmds",
    "report.txt",
    "stimuli.csv",
    "ideal_points.csv",
    "dropped.csv",
    "map.png",
)
# The file for each of an answer's tables, by the table's name, and for its picture.
ANSWER_FILES = {
    "blocs": {
        "blocs": "blocs.csv",
        "bloc_counts": "bloc_counts.csv",
        "together": "bloc_together.csv",
        "picture": "blocs.png",
    },
    "groups": {
        "groups": "group_summary.csv",
        "gaps": "group_gaps.csv",
        "medians": "group_medians.csv",
        "picture": "groups.png",
    },
    "arrows": {"arrows": "arrows.csv", "picture": "arrows.png"},
    "compare": {
        "change": "change.csv",
        "before": "change_before.csv",
        "after": "change_after.csv",
        "picture": "change.png",
    },
    "raters": {
        "raters": "rater_weights.csv",
        "rater_axes": "rater_axes.csv",
        "picture": "raters.png",
    },
}
MOST_SQUARE = 1000  # objects in a square table of distances
SPARSE = 0.1  # a smaller share of observed pairs is written as a list
MOST_LISTED = 100_000
DPI = 300


class Folder:
    """Checked when it is made, so that no run is lost for want of a place to put it."""

    def __init__(self, path: Path, names: Iterable[str], overwrite: bool) -> None:
        self.path = path.expanduser()
        self._earlier = [self.path / name for name in names if (self.path / name).exists()]
        self._written: list[str] = []
        for file in self._earlier:
            if any(file.samefile(source) for source in _input_files()):
                raise InputError(f"A result would replace the input {file}. Choose another --out.")
            if not file.is_file():
                raise InputError(f"{file} is in the way of a result. Choose another --out.")
        if self._earlier and not overwrite:
            found = ", ".join(file.name for file in self._earlier)
            raise InputError(f"{path} already holds {found}. Pass --overwrite, or another --out.")
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.path).close()
        except OSError as error:
            raise InputError(f"Cannot write in {path}: {error.strerror}.") from None

    def write(self, name: str, writer: Callable[[Path], None]) -> None:
        writer(self.path / name)
        # Once the first new result is safe, the old ones go, so that two runs never mix.
        while self._earlier:
            if (file := self._earlier.pop()).name != name:
                file.unlink(missing_ok=True)
        self._written.append(name)

    def table(self, name: str, table: pd.DataFrame) -> None:
        self.write(name, lambda path: bmds.write_csv(table, path))

    def text(self, name: str, text: str) -> None:
        def save(path: Path) -> None:
            with bmds.atomic_write(path) as file:
                file.write(f"{text}\n".encode())

        self.write(name, save)

    def figure(self, name: str, draw: Callable[[], Axes]) -> None:
        if can_draw(name):
            self.write(name, lambda path: save_picture(draw(), path))

    def announce(self) -> None:
        click.echo(f"Wrote {', '.join(self._written)} in {self.path}", err=True)
        answers = [name for files in ANSWER_FILES.values() for name in files.values()]
        old = [
            name for name in answers if name not in self._written and (self.path / name).exists()
        ]
        if old and "fit.bmds" in self._written:
            note(f"These files there do not come from this fit: {', '.join(old)}.")


def _input_files() -> list[Path]:
    values = click.get_current_context().params.values()
    named = [value[0] if isinstance(value, tuple) and value else value for value in values]
    return [Path(name) for name in named if isinstance(name, str | Path) and os.path.isfile(name)]


def can_draw(name: str) -> bool:
    try:
        import matplotlib
    except ImportError:
        note(f"{name} was not drawn: it needs matplotlib (pip install matplotlib).")
        return False
    matplotlib.use("agg")  # needs no display
    return True


def save_picture(ax: Axes, path: Path, dpi: int = DPI) -> None:
    import matplotlib.pyplot as plt

    figure = plt.figure(ax.figure)
    with bmds.atomic_write(path) as file:
        figure.savefig(file, format="png", dpi=dpi)
    plt.close(figure)


def write_fit(fit: Fit, folder: Folder, **drawn: object) -> None:
    """`drawn` are options of the map's plot."""
    folder.write("fit.bmds", fit.save)
    folder.text("report.txt", fit.report(spell))
    folder.table("positions.csv", fit.summary())
    distances = _mean_distances(fit)
    if distances is None:
        note("There are too many distances to write. In Python, bmds.load gives any of them.")
    else:
        folder.table("mean_distances.csv", distances)
    folder.figure("map.png", lambda: bmds.plot.map(fit, **drawn))


def _mean_distances(fit: Fit) -> pd.DataFrame | None:
    import numpy as np
    import pandas as pd

    pairs = fit.model.observations
    n = pairs.n_objects
    if n <= MOST_SQUARE and pairs.n_pairs >= SPARSE * n * (n - 1) / 2:
        return pd.DataFrame(fit.distance_mean, fit.labels, fit.labels)
    if pairs.n_pairs <= MOST_LISTED:
        labels = np.array(fit.labels)
        return fit.distance_summary(labels[pairs.first], labels[pairs.second])
    return None


def write_unfolding(result: Unfolding, folder: Folder) -> None:
    import pandas as pd

    folder.write("fit.bmds", result.fit.save)
    folder.text("report.txt", result.report(spell))
    points, n_stimuli = result.summary(), len(result.stimulus_labels)
    respondents = pd.Index(result.respondent_labels, name="respondent")
    folder.table("stimuli.csv", points[:n_stimuli].rename_axis("stimulus"))
    folder.table("ideal_points.csv", points[n_stimuli:].set_axis(respondents))
    folder.table("dropped.csv", pd.DataFrame(index=pd.Index(result.dropped, name="respondent")))
    folder.figure("map.png", lambda: bmds.plot.unfolding(result))


def write_answer(
    question: str, tables: dict[str, pd.DataFrame], draw: Callable[[], Axes], folder: Folder
) -> None:
    files = ANSWER_FILES[question]
    for name, table in tables.items():
        folder.table(files[name], table)
    folder.figure(files["picture"], draw)
