"""The subcommands that answer a question from saved fits, each with tables and a picture."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import bmds
from bmds.cli import outputs
from bmds.cli.messages import command, note, spell
from bmds.cli.options import FILE, LEVEL, READER, SAMPLER, SOURCE, VIEW, Options, flags, output
from bmds.cli.outputs import ANSWER_FILES, FIT_FILES, Folder

if TYPE_CHECKING:
    import pandas as pd

    from bmds import Fit
    from bmds.analysis.finding import Finding
    from bmds.cli.view import View

SAVED_FIT = click.argument("saved_fit", type=FILE)
SEED = SAMPLER["seed"]
COLOURS = "groups values"


@command
@SAVED_FIT
@output(required=True)
@flags(VIEW)
def map(saved_fit: Path, out: Path, overwrite: bool, **options: Any) -> None:
    """Rename, turn or colour a saved map.

    DIR receives the files of `bmds fit`, without a new fit.
    """
    fit, view = _load(saved_fit, options)
    folder = Folder(out, [*FIT_FILES, *["arrows.csv"] * bool(view.covariates)], overwrite)
    write_map(fit, view, folder)
    folder.announce()


@command
@SAVED_FIT
@output(required=False)
@flags(VIEW, without=f"arrows {COLOURS}")
@SEED
def blocs(saved_fit: Path, seed: int, **options: Any) -> None:
    """Find how many blocs there are, and who is in each."""
    fit, view = _load(saved_fit, options)
    folder = _folder("blocs", options)
    _finish("blocs", view.apply(fit).blocs(seed), folder)


@command
@SAVED_FIT
@click.argument("groups", type=(FILE, str), metavar="FILE COLUMN")
@output(required=False)
@flags(VIEW, without=f"arrows {COLOURS}")
@LEVEL
def groups(saved_fit: Path, level: float, **options: Any) -> None:
    """Describe known groups: centres, gaps, overlaps and medians.

    FILE describes the objects, with their labels in any column and their groups in COLUMN.
    """
    fit, view = _load(saved_fit, options)
    folder = _folder("groups", options)
    _finish("groups", view.apply(fit).groups(view.groups, level), folder)


@command
@SAVED_FIT
@click.argument("arrows", type=FILE, metavar="FILE")
@click.argument("covariates", nargs=-1, metavar="[COLUMN]...")
@output(required=False)
@flags(VIEW, without="arrows")
@LEVEL
@SEED
def arrows(saved_fit: Path, level: float, seed: int, **options: Any) -> None:
    """Find the direction in which each covariate rises.

    FILE has a row for each object. Its covariates are the COLUMNs named, or all that hold numbers.
    """
    fit, view = _load(saved_fit, options)
    folder, fit = _folder("arrows", options), view.apply(fit)
    table = _arrows(fit, view, level=level, seed=seed)
    if folder:
        drawn = {"arrows": table, **view.colours}
        outputs.write_answer(
            "arrows", {"arrows": table}, lambda: bmds.plot.map(fit, **drawn), folder
        )
        folder.announce()


@command
@click.argument("before", type=FILE)
@click.argument("after", type=FILE)
@output(required=False)
@flags(VIEW, without=f"names arrows {COLOURS}")
@click.option("--rescale/--no-rescale", default=True, help="Whether to match the maps' sizes.")
@LEVEL
def compare(before: Path, after: Path, level: float, rescale: bool, **options: Any) -> None:
    """Say who moved between two saved fits, in the frame of the first."""
    first, view = _load(before, options)
    second, folder = _load(after, {})[0], _folder("compare", options)
    _finish("compare", bmds.compare(view.apply(first), second, level, rescale=rescale), folder)


@command
@SAVED_FIT
@click.argument("file", type=FILE, required=False)
@output(required=False)
@flags({name: SOURCE[name] for name in ("columns", "rater_column")})
@flags(READER, without="label_column ignore")
@LEVEL
def raters(saved_fit: Path, file: Path | None, level: float, **options: Any) -> None:
    """Show how each rater stretches the map.

    FILE holds the raters' dissimilarities. A fit made with --raters has its own.
    """
    from bmds.cli.inputs import read_raters

    fit, folder = _load(saved_fit, {})[0], _folder("raters", options)
    _finish("raters", fit.raters(file and read_raters(file, options), level), folder)


COMMANDS = [map, blocs, groups, arrows, compare, raters]


def write_map(fit: Fit, view: View, folder: Folder) -> Fit:
    """Report and write the fit as the view shows it, and return it so."""
    fit = view.apply(fit)
    click.echo(fit.report(spell))
    table = None
    if view.covariates:
        click.echo()
        try:
            table = _arrows(fit, view)
        except ValueError as error:  # the map stands without them
            note("No arrows were drawn.")
            note(error)
    outputs.write_fit(fit, folder, arrows=table, **view.colours)
    if table is not None:
        folder.table("arrows.csv", table)
    return fit


def tell(question: str, finding: Finding, folder: Folder | None) -> None:
    click.echo(finding)
    if folder:
        outputs.write_answer(question, finding.tables, finding.plot, folder)


def _finish(question: str, finding: Finding, folder: Folder | None) -> None:
    tell(question, finding, folder)
    if folder:
        folder.announce()


def _arrows(fit: Fit, view: View, **settings: float) -> pd.DataFrame:
    table = fit.arrows(view.covariates, **settings)
    click.echo(table.round(12).to_string(float_format="{:.3g}".format))
    return table


def _load(path: Path, options: Options) -> tuple[Fit, View]:
    from bmds.cli.view import View

    result = bmds.load(path)
    fit = result.fit if isinstance(result, bmds.Unfolding) else result
    return fit, View(fit.labels, fit.draws.shape[2], options)


def _folder(question: str, options: Options) -> Folder | None:
    files = ANSWER_FILES[question].values()
    return options["out"] and Folder(options["out"], files, options["overwrite"])
