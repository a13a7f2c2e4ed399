"""The R function's documented check: its unconstrained model against asmcjr's pinned one.

Holding an object on an axis discards the circle on which it could have lain, whose length grows
with its distance d from the object at the origin. So the pinned posterior is the unconstrained
one times 1/d, apart from the signs and from where the prior is centred.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from bmds.diagnostics.monitor import Monitor
from bmds.fitting import fit_model
from bmds.jags.comparison import summarise
from bmds.sampling.settings import Settings
from validation.independent.judging import Result, expect_failure
from validation.jags.cases import ON_AXIS, ORIGIN
from validation.jags.comparisons import CHAINS, DRAWS, judge
from validation.jags.stored import load

PUBLISHED_TOLERANCE = 0.05


@cache
def unconstrained_fit(case):
    model = replace(load(case)[0], lower=None, upper=None)
    return fit_model(model, Settings(2 * DRAWS, chains=CHAINS, threads=1))


def resample_pinned(case, reweight):
    """Move the unconstrained draws onto the pins, and resample those that meet the signs."""
    fit, model = unconstrained_fit(case), load(case)[0]
    z = fit.draws @ [1, 1j]
    z = z - z[:, [ORIGIN]]
    d = np.abs(z[:, [ON_AXIS]])
    z *= d / z[:, [ON_AXIS]]
    z[:, ON_AXIS] = d[:, 0]  # exactly on the axis
    images = np.stack([z, -z, z.conj(), -z.conj()], axis=1)
    maps = np.stack([images.real, images.imag], axis=-1)
    weights = ((model.lower <= maps) & (maps <= model.upper)).all(axis=(2, 3)).astype(float)
    if reweight:
        off_centre = z.shape[1] * np.abs(z.mean(axis=1, keepdims=True)) ** 2
        weights *= np.exp(-off_centre / (2 * model.prior.sd**2)) / d
    # Systematic resampling keeps the draws in order, so repeats lower the effective size.
    total = weights.cumsum()
    draw, image = divmod(np.searchsorted(total, total[-1] * (np.arange(len(z)) + 0.5) / len(z)), 4)
    return maps[draw, image], fit.tau_draws[draw]


def gaps(case, reweight):
    """Our mean distances less JAGS's: between the two pins, to one pin, and among the rest."""
    (model, jags), fit = load(case), unconstrained_fit(case)
    pairs = Monitor.of(model).pairs
    if reweight:
        ours = summarise(model, *resample_pinned(case, True), CHAINS).mean[: len(pairs)]
    else:
        ours = fit.distance_mean[*pairs.T]
    pins = np.isin(pairs, [ORIGIN, ON_AXIS]).sum(axis=1)
    return [(ours - jags.mean[: len(pairs)])[pins == count] for count in (2, 1, 0)]


def check_unpinned():
    gap = float(np.abs(gaps("pinned", reweight=False)[2]).max())
    name = "Published claim: largest gap among the ten unpinned objects (a distance, not a z)"
    return Result(name, gap, PUBLISHED_TOLERANCE, "pass" if gap <= PUBLISHED_TOLERANCE else "fail")


def check_pinned(reweight):
    model, jags = load("pinned")
    name = f"Published claim: unconstrained draws {'with' if reweight else 'without'} 1/d weights"
    result = judge(name, model, *resample_pinned("pinned", reweight), jags)
    return result if reweight else expect_failure(result)
