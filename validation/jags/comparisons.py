"""Both samplers, and `place`, against the stored JAGS runs. JAGS itself is not needed."""

from dataclasses import replace
from functools import cache
from unittest import mock

import numpy as np

from bmds.data.observations import Observations
from bmds.fitting import fit_model
from bmds.jags.comparison import Comparison, Moments, quantity_names, summarise, z_limit
from bmds.posterior.placing import place
from bmds.model.model import Model
from bmds.diagnostics.monitor import monitored
from bmds.sampling.sampler import sample
from bmds.sampling.settings import METHODS, Settings
from validation.independent.judging import Result
from validation.jags.cases import CASES
from validation.jags.stored import load

FALSE_ALARM_RATE = 0.01  # that right code fails any of the rows below
PLACING_CASES = ("twelve", "pinned", "weighted", "normal_noise")
N_ROWS = len(CASES) * len(METHODS) + len(PLACING_CASES) + 1  # and the published claim's
CHAINS, DRAWS = 4, 8000
SLICE_THIN = 16  # "slice" keeps every sweep, and needs this many times more to match "auto"


def judge(name, model, draws, tau_draws, jags, only=np.s_[:]):
    both = summarise(model, draws, tau_draws, CHAINS), jags
    ours, jags = (Moments(*np.array(side)[:, only]) for side in both)
    comparison = Comparison(np.array(quantity_names(model))[only].tolist(), ours, jags)
    limit = z_limit(comparison.n_comparisons, FALSE_ALARM_RATE / N_ROWS)
    outcome = "pass" if comparison.worst_z <= limit else "fail"
    converged = ours.converged and jags.converged
    return Result(name, comparison.worst_z, limit, outcome if converged else "not converged")


def expect_failure(result):
    outcome = {"fail": "caught", "pass": "missed"}.get(result.outcome, result.outcome)
    return result._replace(outcome=outcome)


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
        draws, tau = run.x[::SLICE_THIN].swapaxes(1, 2), run.tau[::SLICE_THIN]
    return judge(f'JAGS, "{method}": {CASES[case].__doc__}', model, draws, tau, jags)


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

    rest = replace(_keep_pairs(observed, ~own), labels=observed.labels[:last])
    bounds = {"lower": model.lower[:last], "upper": model.upper[:last]} if model.constrained else {}
    old = replace(fit, model=replace(model, observations=rest, **bounds), draws=fit.draws[:, :last])
    draws = np.hstack([old.draws, place(old, row, weights=weights, threads=1).draws])
    pairs, cells = monitored(model)
    placed = np.flatnonzero(np.append(pairs[:, 1], cells[:, 0]) == last)
    name = f"JAGS, `place`: {CASES[case].__doc__}"
    return judge(name, model, draws, fit.tau_draws, jags, only=placed)


def _keep_pairs(observed, kept):
    weights = None if observed.weights is None else observed.weights[kept]
    pairs = observed.first[kept], observed.second[kept], observed.values[kept]
    return Observations(observed.labels, *pairs, weights)


def _narrow_prior(model):
    return fit_with_auto(replace(model, prior_sd=3.0))


def _gamma_shape_one_short(model):
    with mock.patch.object(Model, "tau_prior", (0.0, 0.0, model.tau_max)):
        return fit_with_auto(model)


def _dropped_pair(model):
    return fit_with_auto(replace(model, observations=_keep_pairs(model.observations, np.s_[:-1])))


FAULTS = {
    "prior SD 3, not 10": _narrow_prior,
    "gamma shape N/2, not N/2 + 1": _gamma_shape_one_short,
    "one pair dropped": _dropped_pair,
}


def check_fault(fault):
    """On the case where neither the prior is idle nor tau held by its bound."""
    model, jags = load("noisy")
    fit = FAULTS[fault](model)
    name = f"Planted fault, against JAGS: {fault}"
    return expect_failure(judge(name, model, fit.draws, fit.tau_draws, jags))
