"""Bayesian multidimensional scaling."""

from importlib import import_module
from typing import Any

from bmds.version import __version__ as __version__

# Names load on first use, so that `import bmds` and `bmds --help` import neither Numba nor pandas.
_HOMES = {
    "fit": "best",
    "bayesian_mds": "mds",
    "BMDS": "asmcjr",
    "bayesian_unfolding": "unfolding",
    "choose_dims": "dimensions",
    "BayesianMDS": "estimator",
    "compare": "analysis.change",
    "load": "unfolded",
    "Fit": "results",
    "Unfolding": "unfolded",
    "ConvergenceWarning": "posterior.verdict",
    "Pairs": "data.pairs",
    "read_dissimilarities": "data.files",
    "from_similarities": "data.similarities",
    "from_votes": "data.votes",
    "shared_votes": "data.votes",
    "as_ballots": "data.votes",
    "leave_out": "data.subsets",
    "read_column": "data.files",
    "read_raters": "data.files",
    "read_table": "data.files",
    "read_votes": "data.files",
    "gather": "data.raw",
    "find": "data.labels",
    "write_csv": "posterior.export",
    "atomic_write": "posterior.export",
}
_MODULES = ["datasets", "jags", "plot"]
__all__ = [name for name in _HOMES if name != "BayesianMDS"]  # it needs an extra


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*_HOMES, *_MODULES])
