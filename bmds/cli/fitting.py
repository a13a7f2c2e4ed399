"""The subcommands that sample. Each reads, checks its folder, calls the library, and writes.

The report is printed before any file is written, so that a failed write does not lose it.
"""

from pathlib import Path
from typing import Any

import click

import bmds
from bmds.cli import outputs, questions
from bmds.cli.messages import command, note, spell
from bmds.cli.options import (
    FILE,
    MODEL,
    PUBLISHED,
    READER,
    SAMPLER,
    SOURCE,
    VIEW,
    flags,
    given,
    is_published,
    output,
)
from bmds.cli.outputs import ANSWER_FILES, FIT_FILES, UNFOLDING_FILES, Folder

DEMO_PICTURE = "bmds-demo.png"
SCREEN_DPI = 150


@command
@output(required=False)
@flags(MODEL)
def demo(out: Path | None, overwrite: bool, model: str) -> None:
    """Map the 109th US Senate from its roll calls.

    Without --out it leaves only a picture, bmds-demo.png.
    """
    folder = out and Folder(out, FIT_FILES, overwrite)
    if model == "published":
        result = bmds.bayesian_mds(bmds.datasets.senate109())
    else:
        result = bmds.fit(bmds.datasets.senate109_votes(), metric="votes")
    result = result.oriented(right="FRIST (R TN)", rotate=False)
    click.echo(result.report(spell))
    parties = bmds.datasets.senate109_parties()
    drawn = {"groups": parties, "colors": {"D": "#0072B2", "R": "#D55E00", "Indep": "#009E73"}}
    if folder:
        outputs.write_fit(result, folder, **drawn)
        folder.announce()
    elif outputs.can_draw(DEMO_PICTURE):
        try:
            outputs.save_picture(bmds.plot.map(result, **drawn), Path(DEMO_PICTURE), SCREEN_DPI)
            note(f"Wrote {DEMO_PICTURE}. With --out DIR, the demo writes its tables too.")
        except OSError as error:  # nobody asked for a file here
            note(f"No picture was written. {error}")


@command
@click.argument("file", type=FILE)
@output(required=True)
@flags(SOURCE)
@flags(READER)
@flags(VIEW)
@click.option("--blocs", is_flag=True, help="Also find the blocs, as `bmds blocs` does.")
@flags(SAMPLER | MODEL | PUBLISHED)
def fit(file: Path, out: Path, overwrite: bool, **options: Any) -> None:
    """Map the objects in FILE, with credible regions.

    FILE holds dissimilarities as a matrix, a triangle or a list of pairs, in text, Excel, R or
    NumPy format. With --votes, --metric or --raters it holds raw data, and the intervals then hold
    for new votes, columns or raters. DIR receives positions.csv, mean_distances.csv, map.png,
    report.txt and fit.bmds, the saved fit.

    \b
    Examples:
      bmds fit distances.csv --out results
      bmds fit ratings.xlsx --similarities --maximum 9 --out results
      bmds fit roll_calls.csv --votes --groups roll_calls.csv party --out results
      bmds fit species.csv --metric braycurtis --arrows soil.csv --out results
    """
    from bmds.cli.inputs import read_data
    from bmds.cli.view import View

    data, keywords = read_data(file, options)
    # Only a view that refers to objects needs their labels.
    labels = bmds.gather(data, **keywords)[0].labels if any(map(options.get, VIEW)) else ()
    view = View(labels, options["n_dims"], options)
    asked = [name for name in ("blocs", "groups", "raters") if options[name]]
    names = [*FIT_FILES, *(file for name in asked for file in ANSWER_FILES[name].values())]
    folder = Folder(out, names + ["arrows.csv"] * bool(view.covariates), overwrite)
    sample = bmds.bayesian_mds if is_published(options) else bmds.fit
    result = sample(data, **keywords, **given(options, SAMPLER | PUBLISHED))
    result = questions.write_map(result, view, folder)
    answers = {
        "blocs": lambda: result.blocs(options["seed"]),
        "groups": lambda: result.groups(view.groups),
        "raters": result.raters,
    }
    for name in asked:
        try:
            questions.tell(name, answers[name](), folder)
        except ValueError as error:  # the map stands without it
            note(f"No table of {name} was written.")
            note(error)
    folder.announce()


def _dims(text: str) -> list[int]:
    try:
        spans = [[int(end) for end in span.split("-", 1)] for span in text.split(",")]
    except ValueError:
        raise ValueError(f"{text!r} is not like 1-5 or 1,2,4.") from None
    return [n_dims for span in spans for n_dims in range(span[0], min(span[-1], 1000) + 1)]


@command
@click.argument("file", type=FILE)
@output(required=False)
@click.option("--dims", type=_dims, default="1-5", metavar="LIST", help="Such as 1-5 or 1,2,4.")
@click.option("--folds", default=5, help="Parts into which the pairs are split.")
@flags(SOURCE)
@flags(READER)
@flags(SAMPLER, without="n_dims n_samples chains")
@flags(MODEL | PUBLISHED, without="tau_max burn_in sigma_init method")
def choose_dims(file: Path, out: Path | None, overwrite: bool, **options: Any) -> None:
    """Find how many dimensions the data support.

    Each number of dimensions is scored on pairs held out of the fit. FILE is as for `bmds fit`.
    DIR receives dimensions.csv and dimensions.png.
    """
    from bmds.cli.inputs import read_data

    data, keywords = read_data(file, options)
    folder = out and Folder(out, ["dimensions.csv", "dimensions.png"], overwrite)
    settings = given(options, ["dims", "folds", *SAMPLER, *MODEL, *PUBLISHED])
    choice = bmds.choose_dims(data, **keywords, **settings)
    click.echo(choice.report(spell))
    if folder:
        folder.table("dimensions.csv", choice.table)
        folder.figure("dimensions.png", choice.plot)
        folder.announce()


@command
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

    fitted, rows = bmds.load(saved_fit), read_rows(file, options)
    weights = options["weights"] and read_rows(options["weights"], options)
    folder = out and Folder(out, ["placed.csv"], overwrite)
    placed = fitted.place(rows, weights=weights, seed=options["seed"])
    table = placed.summary()
    click.echo(table.to_string(float_format="{:.4g}".format))
    note(placed.report(spell))
    for label in placed.two_positions:
        note(f"{label!r} has two separate likely positions, and its mean lies between them.")
    if folder:
        folder.table("placed.csv", table)
        folder.announce()


@command
@click.argument("file", type=FILE)
@output(required=True)
@click.option(
    "--thermometers/--no-thermometers",
    default=None,
    help="Whether FILE holds feeling thermometers, 0 to 100. Needed if it looks so.",
)
@click.option("--min-ratings", type=int, help="Drop respondents with fewer.  [default: n-dims + 1]")
@click.option("--exclude", multiple=True, metavar="COLUMN", help="The same as --ignore.")
@flags(READER)
@flags(VIEW, without="names groups values arrows")
@flags(SAMPLER | PUBLISHED, without="noise sigma_init")
def unfold(file: Path, out: Path, overwrite: bool, **options: Any) -> None:
    """Map respondents together with the stimuli that they rated.

    FILE has a row for each respondent and a column for each stimulus; the smaller a number, the
    better liked. DIR receives stimuli.csv, ideal_points.csv, dropped.csv (respondents with too
    few ratings), map.png, report.txt and fit.bmds, the saved joint fit.
    """
    from bmds.cli.inputs import read_ratings
    from bmds.cli.view import View

    ratings = read_ratings(file, options)
    view = View(list(map(str, ratings.columns)), options["n_dims"], options)
    folder = Folder(out, UNFOLDING_FILES, overwrite)
    settings = given(options, ["thermometers", "min_ratings", *SAMPLER, *PUBLISHED])
    result = view.apply(bmds.bayesian_unfolding(ratings, **settings))
    click.echo(result.report(spell))
    outputs.write_unfolding(result, folder)
    folder.announce()


COMMANDS = [demo, fit, choose_dims, place, unfold]
