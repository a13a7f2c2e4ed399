"""A Model as JAGS reads it. Only numbers are written, so no label can become code."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from math import isfinite, isnan
from typing import Any

import numpy as np

from bmds.sampling.model import Model


def model_text(model: Model) -> str:
    """The model in the JAGS language. `data_text` gives the data that it names."""
    precision = "tau" if model.observations.weights is None else "tau * weight[p]"
    if model.noise == "lognormal":
        likelihood = f"delta[p] ~ dlnorm(log(d[p]), {precision})"
    else:
        likelihood = f"delta[p] ~ dnorm(d[p], {precision}) T(0, )"
    lines = [
        "# Pair p joins objects first[p] and second[p], whose dissimilarity is delta[p].",
        f"for (p in 1:{model.observations.n_pairs}) {{",
        "  d[p] <- sqrt(sum((x[first[p], ] - x[second[p], ])^2))",
        f"  {likelihood}",
        "}",
        *_coordinate_priors(model),
        _tau_prior(*model.tau_prior),
    ]
    return "model {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def data_text(model: Model) -> str:
    """The observed pairs, numbered from 1, in the R dump format that JAGS reads."""
    observed = model.observations
    data = {"first": observed.first + 1, "second": observed.second + 1, "delta": observed.values}
    if observed.weights is not None:
        data["weight"] = observed.weights
    return r_dump(data)


def r_dump(values: Mapping[str, Any]) -> str:
    return "".join(f'"{name}" <- {_r_value(value)}\n' for name, value in values.items())


def _r_value(value: Any) -> str:
    if isinstance(value, str):
        return f'"{value}"'
    cells = f"c({', '.join(map(_number, np.ravel(value, order='F')))})"
    if np.ndim(value) < 2:
        return cells
    return f"structure({cells}, .Dim = {_r_value(np.shape(value))})"


def _coordinate_priors(model: Model) -> Iterator[str]:
    """A loop for each run of free objects, and a line for each coordinate of the others."""
    normal = f"dnorm(0, 1 / {_number(model.prior_sd)}^2)"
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


def _tau_prior(shape: float, rate: float, bound: float) -> str:
    if (shape, rate) == (1, 0):
        return f"tau ~ dunif(0, {_number(bound)})"
    return f"tau ~ dgamma({_number(shape)}, {_number(rate)}){_cut(-np.inf, bound)}"


def _cut(low: float, high: float) -> str:
    ends = [_number(end) if isfinite(end) else "" for end in (low, high)]
    return f" T({', '.join(ends)})" if any(ends) else ""


def _number(value: float) -> str:
    return "NA" if isnan(value) else repr(float(value)).removesuffix(".0")
