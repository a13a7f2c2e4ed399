"""From a file and the flags that describe it to the arguments of a fit."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

import bmds
from bmds.cli.options import READER, Options, given, is_published
from bmds.errors import InputError, Term

# The flags that each kind of file takes, besides those that all do.
_TABLE = ("label_column", "ignore")
_FLAGS_OF = {
    "votes": ("yea", "nay", "min_shared", "chamber", "congress", *_TABLE),
    "metric": ("decimal", *_TABLE),
    "raters": ("columns", "rater_column", "decimal"),
    None: ("layout", "columns", "decimal"),
}


def read_data(file: Path, options: Options) -> tuple[object, Options]:
    """The data, and the keywords that go with them to a fit."""
    kind, keywords = _kind_of_file(options), given(options, ["symmetrize", "metric"])
    weights = options["weights"]
    if kind == "votes":
        votes = bmds.read_votes(file, **given(options, [*READER, "chamber", "congress"]))
        if "cast_code" not in votes.columns:
            votes = _named(votes, [0])
        convert = bmds.from_votes if is_published(options) else bmds.as_ballots
        data = convert(votes, **given(options, ["yea", "nay", "min_shared"]))
        if weights == "shared":
            keywords["weights"] = bmds.shared_votes(votes, **given(options, ["yea", "nay"]))
    elif kind == "metric":
        data = read_rows(file, options)
    elif kind == "raters":
        data = {name: _converted(one, options) for name, one in read_raters(file, options).items()}
    else:
        data = bmds.read_dissimilarities(file, **given(options, [*READER, "layout", "columns"]))
        data = _converted(_named(data, [0, 1]), options)
    if weights not in (None, "shared"):
        weights = bmds.read_dissimilarities(weights, **given(options, ["decimal", "encoding"]))
        labels = data.index if isinstance(data, pd.DataFrame) else getattr(data, "labels", ())
        keywords["weights"] = _named(weights, [0, 1], labels)
    if options["dissimilarities"]:
        keywords["dissimilarities"] = True
    return bmds.leave_out(data, options["exclude"]), keywords


def read_rows(file: Path, options: Options) -> pd.DataFrame:
    return _named(bmds.read_table(file, **given(options, READER)), [0])


def read_raters(file: Path, options: Options) -> dict[str, pd.DataFrame]:
    rater, columns = options["rater_column"], options["columns"]
    if bool(rater) != bool(columns):
        raise InputError("Give --rater-column and --columns together.")
    columns = (rater, *columns) if columns else None
    raters = bmds.read_raters(file, columns=columns, **given(options, READER))
    return {name: _named(matrix, [0, 1]) for name, matrix in raters.items()}


def read_ratings(file: Path, options: Options) -> pd.DataFrame:
    """For unfolding, --exclude names a column."""
    ignored = (*options["ignore"], *options["exclude"])
    return _named(read_rows(file, options | {"ignore": ignored}), [1])


def _kind_of_file(options: Options) -> str | None:
    """A flag that would be ignored shows that the file is not being read as its owner thinks."""
    kinds = [kind for kind in ("votes", "metric", "raters") if options.get(kind)]
    kind, others = kinds[0] if kinds else None, kinds[1:]
    if options["similarities"] and kind in ("votes", "metric"):
        others.append("similarities")
    if others:
        raise InputError(f"Give --{kind} or --{others[0]}, not both.")
    if kind in ("metric", "raters") and is_published(options):
        raise InputError(f"The published model takes dissimilarities, and so no --{kind}.")
    if options["weights"] == "shared" and kind != "votes":
        raise InputError("--weights shared needs --votes.")
    for name in given(options, [] if options["similarities"] else ["conversion", "maximum"]):
        raise InputError(Term(name), " needs --similarities.")
    for owner, names in _FLAGS_OF.items():
        for name in given(options, [name for name in names if name not in _FLAGS_OF[kind]]):
            reason = f" does not go with --{kind}." if kind else f" needs --{owner}."
            raise InputError(Term(name), reason)
    return kind


def _converted(table: object, options: Options) -> object:
    if not options["similarities"]:
        return table
    try:
        method = options["conversion"] or "subtract"
        return bmds.from_similarities(table, method, maximum=options["maximum"])
    except InputError as error:  # --method belongs to the sampler
        parts = [
            part._replace(name="conversion") if getattr(part, "name", "") == "method" else part
            for part in error.args
        ]
        raise InputError(*parts) from None


def _named[Table](table: Table, axes: Iterable[int], labels: Sequence[str] = ()) -> Table:
    """Name what the file leaves unnamed: by `labels`, or from 1 as a spreadsheet would."""
    for axis in axes:
        if isinstance(table, pd.DataFrame) and isinstance(table.axes[axis], pd.RangeIndex):
            count = table.shape[axis]
            names = labels if len(labels) == count else map(str, range(1, count + 1))
            table = table.set_axis(list(names), axis=axis)
    return table
