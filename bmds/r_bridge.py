"""The Python half of the R package in r/: what reticulate would do slowly, or not at all."""

import inspect
import warnings
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from bmds.errors import InputTypeError, Message, Spelling, Term

Condition = dict[str, object]


def spelling(in_r: Callable[..., str]) -> Spelling:
    """Hand an R function each term's name, and its value if it has one."""

    def spell(term: Term) -> str:
        return in_r(term.name) if term.value is ... else in_r(term.name, term.value)

    return spell


def attempt(
    function: Callable[..., object],
    arguments: Sequence[object],
    options: Mapping[str, object],
    spell: Spelling,
) -> tuple[object, list[Condition]]:
    """Call a function. Returns its value, and the warnings and error for R to signal, in order."""
    value, errors = None, []
    with warnings.catch_warnings(record=True) as caught:
        try:
            _refuse_unknown(options, function)
            value = function(*arguments, **options)
        except Exception as error:
            errors.append(error)
    problems = [record.message for record in caught if isinstance(record.message, Warning)]
    return value, [_condition(problem, spell) for problem in [*problems, *errors]]


def _refuse_unknown(options: Mapping[str, object], function: Callable[..., object]) -> None:
    """Python's own error would name the Python function."""
    parameters = inspect.signature(function).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        for name in options.keys() - parameters.keys():
            raise InputTypeError(f"unused argument ({name})")


def _condition(problem: Exception, spell: Spelling) -> Condition:
    kinds = [kind.__name__ for kind in type(problem).__mro__ if kind not in Message.__mro__]
    return {
        "message": problem.spelled(spell) if isinstance(problem, Message) else str(problem),
        "class": [*kinds, "warning" if isinstance(problem, Warning) else "error", "condition"],
    }


def columns(table: object) -> dict[str, object]:
    """A DataFrame or Series as arrays and text. reticulate misreads pandas' newer text columns."""
    import pandas as pd

    frame = pd.DataFrame(table)
    if frame.index.nlevels > 1:
        frame = frame.reset_index()
    labelled = not frame.index.equals(pd.RangeIndex(len(frame)))
    return {
        "rows": [str(label) for label in frame.index] if labelled else None,
        "names": [str(name) for name in frame.columns],
        "values": [_column(np.asarray(column)) for _, column in frame.items()],
        "missing": frame.isna().to_numpy(),
    }


def _column(values: np.ndarray) -> np.ndarray | list[str]:
    return values if values.dtype.kind in "biuf" else [str(value) for value in values]
