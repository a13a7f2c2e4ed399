"""Both samplers, and `place`, against the stored JAGS runs. JAGS itself is not needed."""

from dataclasses import replace
from functools import cache

import numpy as np

from bmds.diagnostics.monitor import Monitor
from bmds.fitting import fit_model
from bmds.jags.comparison import Comparison, Moments, quantity_names, summarise, z_limit
from bmds.posterior.placing import place
from bmds.sampling.sampler import sample
from bmds.sampling.settings import Settings
from validation.independent.controls import MODEL_FAULTS
from validation.independent.judging import Result, expect_failure
from validation.independent.ladders import forced_ladder
from validation.jags.cases import CASES
from validation.jags.stored import load

FALSE_ALARM_RATE = 0.01 / 31  # that right code fails one row
PLACING_CASES = ("twelve", "pinned", "weighted", "normal_noise")
LADDER_CASES = ("pinned", "one_dimension", "normal_noise")
CHAINS, DRAWS = 4, 8000
SLICE_THIN = 16  # "slice" keeps every sweep, and needs this many times more to match "auto"


def judge(name, model, draws, tau_draws, jags, only=np.s_[:]):
    both = summarise(model, draws, tau_draws, CHAINS), jags
    ours, jags = (Moments(*np.array(side)[:, only]) for side in both)
    return judge_moments(name, np.array(quantity_names(model))[only].tolist(), ours, jags)


def judge_moments(name, quantities, ours, jags):
    comparison = Comparison(quantities, ours, jags)
    limit = z_limit(comparison.n_comparisons, FALSE_ALARM_RATE)
    outcome = "pass" if comparison.worst_z <= limit else "fail"
    converged = ours.converged and jags.converged
    return Result(name, comparison.worst_z, limit, outcome if converged else "not converged")


def fit_with_auto(model):
    return fit_model(model, Settings(DRAWS, chains=CHAINS, threads=1))


@cache
def fit_case(case):
    return fit_with_auto(load(case)[0])


def check_method(case, method):
    model, jags = load(case)
    if method == "auto":
        draws, tau = fit_case(case).draws, fit_case(case).tau_draws
    else:
        run = sample(model, Settings(DRAWS * SLICE_THIN, method=method, chains=CHAINS, threads=1))
        draws, tau = (
            run.draws.x[::SLICE_THIN].swapaxes(1, 2).astype(float),
            run.draws.parameters["tau"][::SLICE_THIN],
        )
    return judge(f'JAGS, "{method}": {CASES[case].__doc__}', model, draws, tau, jags)


def check_ladder(case):
    model, jags = load(case)
    with forced_ladder():
        fit = fit_with_auto(model)
    assert fit.run.round_trips > 0
    return judge(
        f"JAGS, ladder forced: {CASES[case].__doc__}", model, fit.draws, fit.tau_draws, jags
    )


def check_placing(case):
    """Take the last object off each draw of the whole map, and let `place` put it back.

    That is one Gibbs step, so the draws must still follow the posterior that JAGS sampled.
    """
    fit, jags = fit_case(case), load(case)[1]
    model, observed = fit.model, fit.model.observations
    last = observed.n_objects - 1
    own = observed.second == last
    row, weights = np.full((2, last), np.nan)
    row[observed.first[own]] = observed.values[own]
    weights[observed.first[own]] = 1 if observed.weights is None else observed.weights[own]

    rest = replace(observed.select(~own), labels=observed.labels[:last])
    bounds = {"lower": model.lower[:last], "upper": model.upper[:last]} if model.constrained else {}
    old = replace(fit, model=replace(model, observations=rest, **bounds), draws=fit.draws[:, :last])
    draws = np.hstack([old.draws, place(old, row, weights=weights, threads=1).draws])
    monitor = Monitor.of(model)
    placed = np.flatnonzero(np.append(monitor.pairs[:, 1], monitor.cells[:, 0]) == last)
    name = f"JAGS, `place`: {CASES[case].__doc__}"
    return judge(name, model, draws, fit.tau_draws, jags, only=placed)


def check_fault(fault):
    """On the case where neither the prior is idle nor tau held by its bound."""
    model, jags = load("noisy")
    fit = fit_with_auto(MODEL_FAULTS[fault](model))
    name = f"Planted fault, against JAGS: {fault}"
    return expect_failure(judge(name, model, fit.draws, fit.tau_draws, jags))
