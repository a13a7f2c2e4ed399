"""A Model as JAGS reads it. Only numbers are written, so no label can become code."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from math import isfinite, isnan

import numpy as np
from numpy.typing import ArrayLike

from bmds.model.model import Model
from bmds.model.parts import number


def model_text(model: Model) -> str:
    """The model in the JAGS language. `data_text` gives the data that it names."""
    pairs = model.observations
    coordinate, apart, prior = model.prior.jags(pairs.n_objects, model.n_dims)
    each_pair, noise, _ = model.noise.jags(pairs)
    lines = [
        "# Pair p joins objects first[p] and second[p], whose dissimilarity is delta[p].",
        f"for (p in 1:{pairs.n_pairs}) {{",
        f"  d[p] <- sqrt(sum((x[first[p], ] - x[second[p], ])^2){apart})",
        *(f"  {line}" for line in each_pair),
        "}",
        *_coordinate_priors(model, coordinate),
        *prior,
        *noise,
    ]
    return "model {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def data_text(model: Model) -> str:
    """The observed pairs, numbered from 1, in the R dump format that JAGS reads."""
    pairs = model.observations
    data = {"first": pairs.first + 1, "second": pairs.second + 1, **model.noise.jags(pairs)[2]}
    if pairs.weights is not None:
        data["weight"] = pairs.weights
    return r_dump(data)


def r_dump(values: Mapping[str, ArrayLike]) -> str:
    return "".join(f'"{name}" <- {_r_value(value)}\n' for name, value in values.items())


def _r_value(value: ArrayLike) -> str:
    if isinstance(value, str):
        return f'"{value}"'
    cells = f"c({', '.join(map(_number, np.ravel(value, order='F')))})"
    if np.ndim(value) < 2:
        return cells
    return f"structure({cells}, .Dim = {_r_value(np.shape(value))})"


def _coordinate_priors(model: Model, normal: str) -> Iterator[str]:
    """A loop for each run of free objects, and a line for each coordinate of the others."""
    lower, upper = model.bounds
    free = (np.isinf(lower) & np.isinf(upper)).all(axis=1)
    for is_free, run in groupby(range(len(free)), key=lambda i: free[i]):
        objects = list(run)
        if is_free:
            yield f"for (i in {objects[0] + 1}:{objects[-1] + 1}) {{"
            yield f"  for (k in 1:{model.n_dims}) {{ x[i, k] ~ {normal} }}"
            yield "}"
            continue
        for i in objects:
            for k, (low, high) in enumerate(zip(lower[i], upper[i], strict=True)):
                prior = f"<- {_number(low)}" if low == high else f"~ {normal}{_cut(low, high)}"
                yield f"x[{i + 1}, {k + 1}] {prior}"


def _cut(low: float, high: float) -> str:
    ends = [_number(end) if isfinite(end) else "" for end in (low, high)]
    return f" T({', '.join(ends)})" if any(ends) else ""


def _number(value: float) -> str:
    return "NA" if isnan(value) else number(value)
