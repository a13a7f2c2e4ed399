"""What users know about the objects, such as groups and covariates, put in the fit's order."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from bmds.data.labels import match, quoted, unique_labels, unmatched
from bmds.errors import InputError, InputTypeError, Term

if TYPE_CHECKING:
    import pandas as pd


def as_variable(
    values: object, labels: Sequence[str], name: str, kept: np.ndarray | None = None
) -> "pd.Series":
    """One value for each object. Whatever has labels is matched by label, and a list by order.

    `kept` marks the rows of the user's data that became objects, if some were dropped.
    """
    import pandas as pd

    if isinstance(values, Mapping):
        values = pd.Series(list(values.values()), index=[str(key) for key in values])
    elif isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if np.ndim(np.asarray(values, object)) != 1:
        raise InputTypeError(
            Term(name), " must have one value for each object, in a list or by label."
        )
    series = pd.Series(values)
    numbered = series.index.equals(pd.RangeIndex(len(series)))
    if numbered and kept is not None and len(series) == len(kept):
        return series[kept].set_axis(labels)
    if numbered and len(series) == len(labels) and not isinstance(values, pd.Series):
        return series.set_axis(labels)
    rows = match(labels, unique_labels(series.index))
    if isinstance(values, pd.Series) and np.all(rows >= 0):
        return series.iloc[rows].set_axis(labels)
    if not numbered:
        absent = quoted(unmatched(labels, rows))
        raise InputError(Term(name), f" is matched by label, and has no entry for {absent}.")
    if len(series) != len(labels):
        raise InputError(Term(name), f" has {len(series):,} values for {len(labels):,} objects.")
    return series.set_axis(labels)


def as_numbers(variable: "pd.Series", name: str) -> np.ndarray:
    """NaN where missing."""
    import pandas as pd

    numbers = pd.to_numeric(variable.astype(object), errors="coerce").to_numpy(
        float, na_value=np.nan
    )
    for at in np.flatnonzero(~np.isfinite(numbers) & variable.notna().to_numpy())[:1]:
        column = "" if variable.name is None else f" in {str(variable.name)!r}"
        raise InputError(
            Term(name),
            f" must hold finite numbers, but {variable.index[at]!r} has "
            f"{str(variable.iloc[at])!r}{column}. Classes are given as ",
            Term("groups"),
            ".",
        )
    return numbers


def as_classes(variable: "pd.Series") -> tuple[np.ndarray, "pd.Index"]:
    """Each object's class, or -1 if it has none, and the classes in order."""
    import pandas as pd

    codes, classes = pd.factorize(variable, sort=True)
    return codes, pd.Index(list(classes), name="group", tupleize_cols=False)


def regress(maps: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The slopes (count, n_dims) and r2 of y on each map, and the maps' scatter matrices."""
    x, y = maps - maps.mean(axis=1, keepdims=True), y - y.mean()
    scatters, products = x.swapaxes(1, 2) @ x, y @ x
    slopes = (np.linalg.pinv(scatters, hermitian=True) @ products[:, :, None])[:, :, 0]
    return slopes, np.minimum(np.sum(slopes * products, axis=1) / (y @ y), 1), scatters


def known_values(variable: "pd.Series", name: str, n_dims: int) -> tuple[np.ndarray, np.ndarray]:
    """The objects that have a covariate, and its values there, if these can give a direction."""
    numbers = as_numbers(variable, name)
    known = np.flatnonzero(~np.isnan(numbers))
    title = Term(name) if variable.name is None else repr(str(variable.name))
    if len(known) < n_dims + 2:
        raise InputError(title, f" has {len(known)} values, and a direction needs {n_dims + 2}.")
    if np.ptp(numbers[known]) == 0:
        raise InputError(title, " is the same for every object, so it has no direction.")
    return known, numbers[known]
