"""`BMDS`, with the signature of the R package asmcjr."""

import math
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from bmds.data.checks import one_of, positive_number, whole_number
from bmds.data.matrix import as_frame, as_labelled_matrix
from bmds.data.observations import Observations
from bmds.data.pins import free_motions, read_bounds, read_coordinates
from bmds.data.prepare import observe
from bmds.data.similarities import from_similarities
from bmds.data.symmetry import SYMMETRIZE_CHOICES
from bmds.errors import InputError, InputTypeError, InputWarning, Spelling, Term, Text, spelled
from bmds.fitting import fit_model, warn_about
from bmds.model.fixed_prior import FixedPrior
from bmds.model.model import Model, root_mean_square
from bmds.model.published import published_model
from bmds.posterior.fields import Fields
from bmds.results import Fit
from bmds.sampling.settings import Settings

KEYS = ("zhat", "zhat.ci", "tau", "converged", "free_motions", "fit")
MOST_BURN_IN = 200


@dataclass(frozen=True, eq=False, repr=False)
class PinnedFit(Fields):
    """What `BMDS` returns. Each of `KEYS` is a key, and an attribute with "_" for "."."""

    FIELDS = KEYS

    fit: Fit
    free_motions: list[str]  # those of "slide", "turn" and "flip" that the pins allow

    @cached_property
    def zhat(self) -> np.ndarray:
        """(n_chains, n_sample, n * n_dims) draws, in the order of `columns`."""
        by_axis = self.fit.draws.swapaxes(1, 2).copy()
        return by_axis.reshape(self.fit.chains, -1, by_axis[0].size)

    @property
    def columns(self) -> list[str]:
        _, n, n_dims = self.fit.draws.shape
        return [f"z[{i + 1},{axis + 1}]" for axis in range(n_dims) for i in range(n)]

    @cached_property
    def zhat_ci(self) -> pd.DataFrame:
        """The mean, SD and central 95% interval of each coordinate."""
        fit, (pins, upper) = self.fit, self.fit.model.bounds
        pinned, labels = pins == upper, fit.labels
        low, high = np.quantile(fit.draws, [0.025, 0.975], axis=0)
        figures = {
            "idealpt": np.where(pinned, pins, fit.positions),  # a mean of constants is rounded
            "sd": np.where(pinned, 0.0, fit.positions_sd),
            "lower": low,
            "upper": high,
        }
        names = [f"{label} D{axis + 1}" for axis in range(pins.shape[1]) for label in labels]
        return pd.DataFrame({"stimulus": names} | {k: v.T.ravel() for k, v in figures.items()})

    @property
    def tau(self) -> float:
        return self.fit.tau

    @property
    def converged(self) -> bool:
        return self.fit.converged

    def report(self, spell: Spelling = str) -> str:
        """The printed report. `spell` writes the name of an option."""
        chains, draws, _ = self.zhat.shape
        verdict = "converged" if self.converged else "NOT converged"
        lines = [f"BMDS: {chains} x {draws} draws, tau {self.tau:.3g}, {verdict}."]
        lines += [spelled(_describe_freedom(self.free_motions), spell)] if self.free_motions else []
        return "\n".join([*lines, repr(self.zhat_ci)])

    def __repr__(self) -> str:
        return self.report()


def BMDS(
    data: object,
    posStims: object,
    negStims: object,
    z: object,
    fname: str | os.PathLike[str] | None = None,
    n_sample: int = 2500,
    n_chains: int = 2,
    n_adapt: int = 10000,
    inits: object = None,
    seed: int | None = 42,
    *,
    prior_sd: float | str = "auto",
    tau_max: float = 10.0,
    symmetrize: str | None = None,
    effort: float = 1.0,
    threads: int | None = None,
    progress: bool | str = "auto",
) -> PinnedFit:
    """Map objects from their similarities, in a frame fixed by pins and signs.

    The model is that of `bayesian_mds`, for the dissimilarities ``max(data) - data``.

    Parameters
    ----------
    data : (n, n) matrix or DataFrame
        Similarities. A missing one, or one that equals the maximum, leaves its pair out.
    posStims, negStims : list, one element, or None
        Element k is the object whose coordinate k is kept positive (negative): its label, or
        its number counting from 1. None skips a dimension.
    z : (n, n_dims) matrix or DataFrame
        A number pins that coordinate, and NaN leaves it free.
    fname : path, optional
        Receives the equivalent JAGS model.
    n_sample, n_chains : int
        Draws in each chain, and chains.
    n_adapt : int
        Numbers the iterations in R. The warm-up takes as long as the data need.
    inits : dict, or list of one dict per chain, optional
        Starting values: "z" (NaN leaves a coordinate to us) and "tau". A matrix stands for
        ``{"z": matrix}``. JAGS's ".RNG.seed" takes the place of `seed`.
    prior_sd : float or "auto"
        "auto" is 10, as in asmcjr, unless 10 would distort the map or drag it off its pins.
    seed, tau_max, symmetrize, effort, threads, progress
        As in `bayesian_mds`.

    Returns
    -------
    PinnedFit
        A warning comes with it if it has not converged, or if the pins leave the map loose.

    Examples
    --------
    >>> import bmds, numpy as np
    >>> closeness = 5 - bmds.datasets.eurodist() / 1000
    >>> z = np.full((21, 2), np.nan)
    >>> z[17] = 0  # Paris
    >>> z[19, 0] = 0  # Stockholm
    >>> bmds.BMDS(closeness, ["Athens", "Stockholm"], None, z).zhat.shape
    (2, 2500, 42)
    """
    n_sample, n_chains = (
        whole_number("n_sample", n_sample, 1),
        whole_number("n_chains", n_chains, 1),
    )
    n_adapt = whole_number("n_adapt", n_adapt, 0)
    settings = Settings(
        n_samples=n_sample * n_chains,
        burn_in=min(MOST_BURN_IN, n_adapt // 4),
        seed=seed,
        chains=n_chains,
        effort=effort,
        threads=threads,
        progress=progress,
    )
    model = pinned_model(data, posStims, negStims, z, prior_sd, tau_max, symmetrize)
    if inits is not None:
        settings = _with_inits(settings, inits, model)
    if fname is not None:
        from bmds.jags import model_text

        if not isinstance(fname, str | os.PathLike):
            raise InputTypeError(
                Term("fname"), f" must be a path for the JAGS model, not {fname!r}."
            )
        Path(fname).expanduser().write_text(model_text(model), encoding="utf-8")

    fit = fit_model(model, settings)
    result = PinnedFit(fit, free_motions(fit.draws[fit.sse_draws.argmin()], *model.bounds))
    if result.free_motions:
        warnings.warn(InputWarning(*_describe_freedom(result.free_motions)), stacklevel=2)
    warn_about(fit)
    return result


def pinned_model(
    data: object,
    posStims: object,
    negStims: object,
    z: object,
    prior_sd: float | str = "auto",
    tau_max: float = 10.0,
    symmetrize: str | None = None,
) -> Model:
    """The model that `BMDS` samples."""
    observations = _observe_similarities(data, symmetrize)
    lower, upper = read_bounds(observations, z, posStims, negStims)
    model = published_model(observations, lower.shape[1], prior_sd, tau_max)
    model = replace(model, lower=lower, upper=upper)
    if prior_sd == "auto":
        return _reach_the_pins(model)
    if np.abs(_centre_of_pins(model)).max() > 3 * model.prior.sd:
        warning = InputWarning(
            f"The pins lie far outside the prior (mean 0, SD {model.prior.sd:g}), which will drag "
            "the other objects away from them. Centre the pins, or use ",
            *(Term("prior_sd", "auto"), "."),
        )
        warnings.warn(warning, stacklevel=3)
    return model


def _observe_similarities(data: object, symmetrize: str | None) -> Observations:
    one_of("symmetrize", symmetrize, SYMMETRIZE_CHOICES)
    matrix, labels = as_labelled_matrix(data, "data")
    similar = np.where(np.isfinite(matrix), matrix, np.nan)
    diagonal = similar.diagonal()
    known = ~np.isnan(diagonal)
    if not known.any():
        raise InputError(
            *("The diagonal of ", Term("data")),
            " is blank, so max(data) - data has no true zero. If it holds "
            "similarities, fill the diagonal with the top of their scale.",
        )
    others = np.where(np.eye(len(labels), dtype=bool), np.nan, similar)
    if np.isnan(others).all():
        raise InputError(Term("data"), " has no similarities off its diagonal.")
    if np.median(diagonal[known]) < np.nanmean(others):
        raise InputError(
            Term("data"),
            " looks like dissimilarities: its diagonal holds small values, where similarities "
            "have their largest. Pass max(data) - data, or fit them with ",
            *(Term("bayesian_mds"), "."),
        )
    frame = as_frame(similar, labels)
    try:
        distant = from_similarities(frame, maximum=np.nanmax(similar))
        return observe(distant, symmetrize=symmetrize, dissimilarities=True)
    except InputError as error:
        raise InputError("With D = max(data) - data: ", *error.args) from None


def _centre_of_pins(model: Model) -> np.ndarray:
    lower, upper = model.bounds
    pinned = lower == upper
    return np.where(pinned, lower, 0).sum(axis=0) / np.maximum(pinned.sum(axis=0), 1)


def _reach_the_pins(model: Model) -> Model:
    """Widen the prior, which is centred on the origin, until it covers the pins' centre."""
    centre, observations = _centre_of_pins(model), model.observations
    axis = int(np.abs(centre).argmax())
    reach = abs(float(centre[axis]))
    if reach <= model.prior.sd:
        return model
    # Too wide a prior has so much room that a scattered map outweighs the pairs that resist it.
    size = root_mean_square(observations) / math.sqrt(2 * model.n_dims)
    pairs_per_coordinate = observations.n_pairs / ((observations.n_objects - 1) * model.n_dims)
    if math.log(reach / size) > 2.2 * pairs_per_coordinate - 1:
        raise InputError(
            f"The pins lie around {centre[axis]:g} in dimension {axis + 1}, too far from the "
            f"origin, where the prior is centred, for a map of size {size:.2g}. Subtract "
            f"{centre[axis]:g} from that column of ",
            *(Term("z"), "."),
        )
    return replace(model, prior=FixedPrior(reach))


def _with_inits(settings: Settings, inits: object, model: Model) -> Settings:
    """Take the starting maps, tau and seed from initial values in the form that JAGS takes."""
    labels, (lower, upper) = model.observations.labels, model.bounds
    chains = _one_for_each_chain(inits, settings.chains)
    for name in set().union(*chains) - {"z", "tau", ".RNG.name", ".RNG.seed"}:
        raise InputError(Term("inits"), f" may give 'z' and 'tau', but not {name!r}.")

    starts = np.full((settings.chains, *lower.shape), np.nan)
    for start, init in zip(starts, chains, strict=True):
        if "z" in init:
            given = read_coordinates(init["z"], "z in inits", labels)
            if given.shape != lower.shape:
                raise InputError(
                    *("z in ", Term("inits"), f" has shape {given.shape}, but "),
                    *(Term("z"), f" has {lower.shape}."),
                )
            start[:] = given
    for _, index, axis in np.argwhere((lower < upper) & ((starts < lower) | (starts > upper))):
        raise InputError(
            *(Term("inits"), f" starts {labels[index]!r} on the side of dimension {axis + 1} "),
            *("that ", Term("posStims"), " or ", Term("negStims"), " forbids."),
        )
    settings = replace(settings, starts=starts)
    if taus := [positive_number("tau in inits", init["tau"]) for init in chains if "tau" in init]:
        settings = replace(settings, sigma_init=float(np.mean(taus)) ** -0.5)
    if seeds := [whole_number(".RNG.seed", i[".RNG.seed"], 0) for i in chains if ".RNG.seed" in i]:
        settings = replace(settings, seed=int(np.random.default_rng(seeds).integers(2**31)))
    return settings


def _one_for_each_chain(inits: object, chains: int) -> list[Mapping[str, object]]:
    each: list[object] = [inits] * chains
    if isinstance(inits, np.ndarray) and inits.ndim == 3:
        inits = list(inits)
    if isinstance(inits, list | tuple) and any(
        isinstance(init, Mapping) or np.ndim(init) == 2 for init in inits
    ):
        each = list(inits)
    if len(each) != chains:
        raise InputError(Term("inits"), f" has values for {len(each)} chains, not {chains}.")
    return [init if isinstance(init, Mapping) else {"z": init} for init in each]


def _describe_freedom(motions: list[str]) -> Text:
    problem = (
        f"The pins and signs leave the map free to {' and '.join(motions)}, so the data do not "
        "determine its coordinates, only its distances. "
    )
    if motions == ["flip"]:
        return (
            *(problem, "Give each dimension, in ", Term("posStims"), " or ", Term("negStims")),
            ", an unpinned object that lies well to one side, or pin another object.",
        )
    return (
        *(problem, "Pin every coordinate of one object, all but one of a second, and so on, or "),
        *("use ", Term("bayesian_mds"), ", which needs no pins."),
    )
