"""The flags that subcommands share. Each is named after the argument that it sets."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

Options = dict[str, Any]  # as click parsed them

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def number_or_auto(text: str) -> float | str:
    return text if text == "auto" else float(text)


def _flag(name: str, help: str, **settings: Any) -> tuple[str, Callable]:
    option = click.option(f"--{name.replace('_', '-')}", help=help, **settings)
    return name, option


def _choice(*words: str) -> click.Choice:
    return click.Choice(words)


SOURCE = dict(
    [
        _flag("similarities", "FILE holds similarities.", is_flag=True),
        _flag("dissimilarities", "FILE holds dissimilarities, however it looks.", is_flag=True),
        _flag(
            "conversion",
            "From a similarity s: maximum - s (the default), sqrt(2 (maximum - s)), "
            "log(maximum / s) or 1 / s.",
            type=_choice("subtract", "sqrt", "log", "reciprocal"),
        ),
        _flag("maximum", "The top of the similarity scale, if not on the diagonal.", type=float),
        _flag("votes", "FILE holds roll calls: a table, or Voteview's long form.", is_flag=True),
        _flag("yea", "A code for yea, if unusual. Repeatable.", metavar="CODE", multiple=True),
        _flag("nay", "A code for nay, if unusual. Repeatable.", metavar="CODE", multiple=True),
        _flag("min_shared", "Leave out pairs who share fewer votes.  [default: 10]", type=int),
        _flag("chamber", "Keep the votes of this chamber."),
        _flag("congress", "Keep the votes of this congress.", type=int),
        _flag(
            "metric",
            "FILE has a row for each object, to compare by braycurtis, correlation, euclidean or "
            "another of SciPy's metrics.",
            metavar="NAME",
        ),
        _flag("raters", "FILE holds several raters' values for each pair.", is_flag=True),
        _flag(
            "weights",
            "A file of each pair's relative precision, or 'shared' for the number of shared votes.",
            metavar="FILE|shared",
        ),
        _flag(
            "symmetrize",
            "What to use where the two triangles differ.",
            type=_choice("mean", "upper", "lower"),
        ),
        _flag("exclude", "Leave this object out. Repeatable.", metavar="LABEL", multiple=True),
        _flag(
            "layout", "A matrix or triangle, or a list of pairs.", type=_choice("square", "long")
        ),
        _flag(
            "columns",
            "The columns of a list of pairs, by name or counted from 1.",
            nargs=3,
            metavar="FIRST SECOND VALUE",
        ),
        _flag("rater_column", "With --columns, the one that names the rater.", metavar="COLUMN"),
    ]
)

READER = dict(
    [
        _flag("header", "Whether the first row holds labels.", type=bool, metavar="true|false"),
        _flag("label_column", "The column that labels a table's rows.", metavar="COLUMN"),
        _flag(
            "ignore",
            "A table's column that is not data. Repeatable.",
            metavar="COLUMN",
            multiple=True,
        ),
        _flag("decimal", "The decimal mark.", type=_choice(".", ",")),
        _flag("name", "The sheet of a workbook, or the object in an R file."),
        _flag("encoding", "For text that is not UTF-8, UTF-16 or Windows-1252."),
    ]
)

SAMPLER = dict(
    [
        _flag("n_dims", "Dimensions of the map.", default=2),
        _flag("n_samples", "Draws kept, over all chains.", default=1000),
        _flag("chains", "Independent chains.", default=4),
        _flag("effort", "Multiplies the most work that the sampler may spend.", default=1.0),
        _flag("seed", "Fixes the random numbers.", default=42),
        _flag("threads", "By default, all usable cores.", type=int),
        _flag(
            "progress",
            "Whether to show a bar. By default, on a terminal.",
            type=lambda text: text if text == "auto" else click.BOOL(text),
            default="auto",
            metavar="true|false|auto",
        ),
    ]
)

MODEL = dict(
    [
        _flag(
            "model",
            "'auto' learns from the data what they need. 'published' is Bakker and Poole's, "
            "which any flag marked (published) also chooses.",
            type=_choice("auto", "published"),
            default="auto",
        )
    ]
)

PUBLISHED = dict(
    [
        _flag(
            "noise",
            "(published) Errors that grow with the distance, the default, or are of one size.",
            type=_choice("lognormal", "normal"),
        ),
        _flag(
            "prior_sd",
            "(published) The prior SD of each coordinate.  [default: auto]",
            type=number_or_auto,
            metavar="FLOAT|auto",
        ),
        _flag("tau_max", "(published) The bound on 1 / sigma^2.  [default: 10]", type=float),
        _flag("burn_in", "(published) Sweeps that each chain discards.  [default: 200]", type=int),
        _flag("sigma_init", "(published) The starting sigma.  [default: 1]", type=float),
        _flag(
            "method",
            "(published) 'slice' is the R algorithm alone, which often stays in the wrong mode.",
            type=_choice("auto", "slice"),
        ),
    ]
)

_COLUMN = {"type": (FILE, str), "metavar": "FILE COLUMN"}

VIEW = dict(
    [
        _flag(
            "names",
            "Rename the objects from a table that describes them, such as Voteview's members.",
            **_COLUMN,
        ),
        _flag("groups", "Colour the map by the classes in such a table.", **_COLUMN),
        _flag("values", "Colour the map by the numbers in such a table.", **_COLUMN),
        _flag("arrows", "Draw the covariates in a table with a row for each object.", type=FILE),
        _flag(
            "right",
            "Flip the map so that this object is on the right, or turn it so that this covariate "
            "of the arrows points right.",
            metavar="NAME",
        ),
        _flag("up", "Likewise, upwards.", metavar="NAME"),
        _flag("rotate", "Turn the map until the object lies due right, or due up.", is_flag=True),
    ]
)

LEVEL = click.option("--level", default=0.95, help="The probability of the intervals.")


def flags(group: dict[str, Callable], without: str = "") -> Callable:
    """A decorator that adds a group's flags, less those named in `without`."""

    def add(command: Callable) -> Callable:
        for name in reversed(group):
            if name not in without.split():
                command = group[name](command)
        return command

    return add


def output(required: bool) -> Callable:
    folder = click.Path(file_okay=False, path_type=Path)
    where = "The folder for the results, made if need be."
    return flags(
        dict(
            [
                _flag("out", where, type=folder, required=required, metavar="DIR"),
                _flag("overwrite", "Replace earlier results in DIR.", is_flag=True),
            ]
        )
    )


def given(options: Options, names: Iterable[str]) -> Options:
    """Those of the named options that have a value, as keyword arguments."""
    return {name: options[name] for name in names if options.get(name) not in (None, ())}


def is_published(options: Options) -> bool:
    return options.get("model", "published") == "published" or bool(given(options, PUBLISHED))
