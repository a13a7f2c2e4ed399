"""Checks of the arguments that several plots take."""

from collections.abc import Mapping, Sequence
from typing import Any

from bmds.data.checks import positive_number, whole_number
from bmds.data.labels import find
from bmds.posterior.fit import Fit


def require_fit(fit: Any) -> None:
    if not isinstance(fit, Fit):
        raise TypeError(
            f"This plot takes a Fit, as bayesian_mds returns, not {type(fit).__name__}."
        )


def checked_level(level: Any) -> float:
    level = positive_number("level", level)
    if level >= 1:
        raise ValueError(f"level must be between 0 and 1, such as 0.95, not {level:g}.")
    return level


def checked_dim(dim: Any, n_dims: int) -> int:
    dim = whole_number("A dimension", dim, 0)
    if dim >= n_dims:
        raise ValueError(
            f"Dimensions count from 0, and this fit has {n_dims}, so there is no dimension {dim}."
        )
    return dim


def named_objects(choice: Any, labels: Sequence[str]) -> dict[int, str] | None:
    """The text for each object that `labels=` asks for, or None to leave the choice open."""
    if isinstance(choice, bool) or choice is None:
        return dict(enumerate(labels)) if choice else {}
    if isinstance(choice, str):
        return None if choice == "auto" else {find(labels, choice): choice}
    if isinstance(choice, Mapping):
        return {find(labels, key): str(text) for key, text in choice.items()}
    return {i: labels[i] for i in (find(labels, key) for key in choice)}
