"""Checks of the arguments that several plots take."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np

from bmds.data.labels import find, find_all
from bmds.posterior.queries import tails
from bmds.posterior.record import Posterior


@runtime_checkable
class Unfolded(Protocol):
    """What plots read of the result of `bayesian_unfolding`, which imports them."""

    fit: Posterior  # of the stimuli and then the respondents
    stimulus_labels: list[str]
    respondent_labels: list[str]
    kept: np.ndarray

    @property
    def stimulus_draws(self) -> np.ndarray: ...

    @property
    def ideal_points(self) -> np.ndarray: ...


def require(result: Any, kind: type, source: str) -> None:
    if not isinstance(result, kind):
        raise TypeError(f"This plot takes the result of {source}, not {type(result).__name__}.")


def require_fit(fit: Any) -> None:
    require(fit, Posterior, "fit or bayesian_mds")


def checked_level(level: Any) -> float:
    tails(level)
    return float(level)


def named_objects(choice: Any, labels: Sequence[str]) -> dict[int, str] | None:
    """The text for each object that `labels=` asks for, or None to leave the choice open."""
    if isinstance(choice, bool) or choice is None:
        return dict(enumerate(labels)) if choice else {}
    if isinstance(choice, str):
        return None if choice == "auto" else {find(labels, choice): choice}
    rows = find_all(labels, choice).tolist()
    if isinstance(choice, Mapping):
        return dict(zip(rows, map(str, choice.values()), strict=True))
    return {i: labels[i] for i in rows}
