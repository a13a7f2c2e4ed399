"""The subcommands. Each reads, checks its output folder, calls the library, and writes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import bmds
from bmds.cli.messages import Group, note, with_flags
from bmds.cli.options import FILE, READER, SAMPLER, SOURCE, flags, given, output

EXIT_STATUS = {"agree": 0, "disagree": 3, "inconclusive": 4}


@click.group(
    cls=Group, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(bmds.__version__, prog_name="bmds")
def main() -> None:
    """Bayesian multidimensional scaling: maps from dissimilarities, with their uncertainty.

    Start with `bmds demo`, then `bmds fit FILE --out DIR`.
    """


@main.command()
@output(required=False)
def demo(out: Path | None, overwrite: bool) -> None:
    """Map the 109th US Senate from its roll calls."""
    from bmds.cli.outputs import FIT_FILES, Folder, write_fit

    folder = out and Folder(out, FIT_FILES, overwrite)
    result = bmds.bayesian_mds(bmds.datasets.senate109())
    result = result.oriented(right="FRIST (R TN)", rotate=False)
    if folder:
        write_fit(result, folder, bmds.datasets.senate109_parties())
    table = result.summary().sort_values("D1").to_string(float_format="{:.3f}".format)
    click.echo(f"{table}\n\n{result}")


@main.command()
@click.argument("file", type=FILE)
@output(required=True)
@flags(SOURCE)
@flags(READER)
@click.option(
    "--names",
    type=(FILE, str),
    metavar="FILE COLUMN",
    help="Rename the objects from a table that describes them, such as Voteview's members.",
)
@click.option(
    "--groups", type=(FILE, str), metavar="FILE COLUMN", help="Colour the map from such a table."
)
@click.option("--right", metavar="LABEL", help="Flip the map so that this object is on the right.")
@click.option("--up", metavar="LABEL", help="Flip the map so that this object is in the top half.")
@flags(SAMPLER)
def fit(file: Path, out: Path, overwrite: bool, **options: Any) -> None:
    """Map the objects in FILE, with credible regions.

    FILE holds dissimilarities as a matrix, a triangle or a list of pairs, in text, Excel, R or
    NumPy format. DIR receives positions.csv, mean_distances.csv, map.png, report.txt and
    fit.bmds, the saved fit.

    \b
    Examples:
      bmds fit distances.csv --out results
      bmds fit ratings.xlsx --similarities --maximum 9 --out results
      bmds fit roll_calls.csv --votes --groups roll_calls.csv party --out results
    """
    from bmds.cli.inputs import read_observations
    from bmds.cli.outputs import FIT_FILES, Folder, write_fit
    from bmds.data.files import read_column
    from bmds.data.labels import find, unique_labels

    observations = read_observations(file, options)
    described = {
        flag: read_column(path, column, observations.labels, encoding=options["encoding"])
        for flag, (path, column) in given(options, ["names", "groups"]).items()
    }
    if "names" in described:
        observations = replace(observations, labels=unique_labels(described["names"]))
    sides = given(options, ["right", "up"])
    sides = {
        side: observations.labels[find(observations.labels, label)] for side, label in sides.items()
    }
    if "up" in sides and options["n_dims"] == 1:
        raise ValueError("--up needs a second dimension.")
    folder = Folder(out, FIT_FILES, overwrite)
    result = bmds.bayesian_mds(observations, **given(options, SAMPLER))
    if sides:
        result = result.oriented(**sides, rotate=False)
    click.echo(with_flags(str(result)))
    write_fit(result, folder, [group or None for group in described.get("groups", [])] or None)


def _dims(text: str) -> list[int]:
    try:
        spans = [[int(end) for end in span.split("-", 1)] for span in text.split(",")]
    except ValueError:
        raise ValueError(f"{text!r} is not like 1-5 or 1,2,4.") from None
    return [n_dims for span in spans for n_dims in range(span[0], min(span[-1], 1000) + 1)]


@main.command("choose-dims")
@click.argument("file", type=FILE)
@output(required=False)
@click.option("--dims", type=_dims, default="1-5", metavar="LIST", help="Such as 1-5 or 1,2,4.")
@click.option("--folds", default=5, help="Parts into which the pairs are split.")
@flags(SOURCE)
@flags(READER)
@flags(SAMPLER, without="n_dims tau_max n_samples burn_in sigma_init chains method")
def choose_dims(file: Path, out: Path | None, overwrite: bool, **options: Any) -> None:
    """Find how many dimensions the data support.

    Each number of dimensions is scored on pairs held out of the fit. FILE is as for `bmds fit`.
    DIR receives dimensions.csv and dimensions.png.
    """
    from bmds.cli.inputs import read_observations
    from bmds.cli.outputs import Folder

    observations = read_observations(file, options)
    folder = out and Folder(out, ["dimensions.csv", "dimensions.png"], overwrite)
    choice = bmds.choose_dims(observations, options["dims"], **given(options, ["folds", *SAMPLER]))
    if folder:
        folder.table("dimensions.csv", choice.table)
        folder.figure("dimensions.png", lambda plot: plot.dimensions(choice))
        folder.announce()
    click.echo(with_flags(str(choice)))


@main.command()
@click.argument("saved_fit", type=FILE)
@click.argument("file", type=FILE)
@output(required=False)
@click.option("--weights", type=FILE, help="Each pair's relative precision, laid out like FILE.")
@flags(READER)
@click.option("--seed", default=42, help="Fixes the random numbers.")
def place(saved_fit: Path, file: Path, out: Path | None, overwrite: bool, **options: Any) -> None:
    """Place new objects on a fitted map, which stays as it is.

    SAVED_FIT is a fit.bmds. FILE has a row for each new object, and columns named after fitted
    objects. Its cells are dissimilarities on the scale that was fitted, never similarities. DIR
    receives placed.csv.
    """
    from bmds.cli.inputs import read_rows
    from bmds.cli.outputs import Folder
    from bmds.posterior.queries import position_table

    fitted, rows = bmds.load(saved_fit), read_rows(file, options)
    weights = options["weights"] and read_rows(options["weights"], options)
    folder = out and Folder(out, ["placed.csv"], overwrite)
    placed = fitted.place(rows, weights=weights, seed=options["seed"])
    table = position_table(placed.draws, placed.labels, 0.95)
    if folder:
        folder.table("placed.csv", table)
        folder.announce()
    click.echo(table.to_string(float_format="{:.4g}".format))
    for label in placed.two_positions:
        note(f"{label!r} has two separate likely positions, and its mean lies between them.")


@main.command()
@click.argument("file", type=FILE)
@output(required=True)
@click.option("--thermometers", is_flag=True, help="FILE holds feeling thermometers, 0 to 100.")
@click.option("--min-ratings", type=int, help="Drop respondents with fewer.  [default: n-dims + 1]")
@click.option("--exclude", multiple=True, metavar="COLUMN", help="Not a stimulus. Repeatable.")
@flags(READER)
@flags(SAMPLER, without="noise sigma_init")
def unfold(file: Path, out: Path, overwrite: bool, **options: Any) -> None:
    """Map respondents together with the stimuli that they rated.

    FILE has a row for each respondent and a column for each stimulus; the smaller a number, the
    better liked. DIR receives stimuli.csv, ideal_points.csv, dropped.csv (respondents with too
    few ratings), map.png, report.txt and fit.bmds, the saved joint fit.
    """
    from bmds.cli.inputs import read_ratings
    from bmds.cli.outputs import UNFOLDING_FILES, Folder, write_unfolding

    ratings = read_ratings(file, options["exclude"], options)
    folder = Folder(out, UNFOLDING_FILES, overwrite)
    settings = given(options, ["thermometers", "min_ratings", *SAMPLER])
    result = bmds.bayesian_unfolding(ratings, **settings)
    write_unfolding(result, folder)
    click.echo(with_flags(str(result)))


@main.command("check-jags")
@click.argument("file", type=FILE)
@click.option("--iterations", type=int, help="Of each JAGS chain. By default, fewer for more data.")
@click.option(
    "--pin",
    type=(str, str),
    multiple=True,
    metavar="LABEL X,Y",
    help="Pin an object, as a row of asmcjr's z does. NA leaves a coordinate free. Repeatable.",
)
@click.option(
    "--pos-stims",
    multiple=True,
    metavar="LABEL",
    help="Keep this object's coordinate positive. Give one per dimension in turn; '' skips one.",
)
@click.option("--neg-stims", multiple=True, metavar="LABEL", help="Likewise, negative.")
@flags(SOURCE)
@flags(READER)
@flags(SAMPLER, without="burn_in sigma_init")
def check_jags(file: Path, iterations: int | None, **options: Any) -> None:
    """Fit FILE here and in JAGS, and compare the two.

    FILE is as for `bmds fit`. Pins or signs choose asmcjr's pinned model. The exit status is 0
    for agree, 3 for disagree, and 4 for inconclusive, which means that a side did not converge.
    """
    from bmds.cli.inputs import fit_pinned, read_observations
    from bmds.jags.checking import MOST_PAIRS

    observations, sampler = read_observations(file, options), given(options, SAMPLER)
    if observations.n_pairs > MOST_PAIRS:
        raise ValueError(f"JAGS is limited to {MOST_PAIRS:,} pairs. Check some of the objects.")
    constraints = options["pin"], options["pos_stims"], options["neg_stims"]
    try:
        bmds.jags.find_jags()
        if any(constraints):
            result = fit_pinned(observations, *constraints, sampler)
        else:
            result = bmds.bayesian_mds(observations, **sampler)
        click.echo(with_flags(str(result)))
        note("Running JAGS...")
        check = bmds.jags.check(result, iterations=iterations, seed=sampler["seed"])
    except bmds.jags.JagsError as error:
        raise click.ClickException(" ".join(str(error).split())) from error
    click.echo(check)
    click.get_current_context().exit(EXIT_STATUS[check.verdict])
