"""The posterior behind `bmds.fit`, against JAGS. Running this module stores the JAGS run."""

from contextlib import nullcontext
from dataclasses import replace

import numpy as np

from bmds.best import SIGMA_START
from bmds.jags import data_text
from bmds.jags.comparison import moments
from bmds.jags.program import run_jags
from bmds.sampling.sampler import sample
from bmds.sampling.settings import Settings
from validation.independent import simulating
from validation.independent.controls import FLEXIBLE_FAULTS
from validation.independent.judging import expect_failure
from validation.independent.ladders import forced_ladder
from validation.independent.oracle import pair_distances
from validation.jags.comparisons import CHAINS, DRAWS, judge_moments
from validation.jags.stored import SEEDS, read_moments, write_record

NAME, N_OBJECTS = "flexible", 8
LENGTH = {"warm_up": 2000, "draws_per_chain": 5000, "thin": 8}
PARAMETERS = ("slopes", "axis_sd", "specificity", "specificity_spread")


def case():
    """Zeros, ties at a ceiling, stated bounds and weights. Rounded, to be the same anywhere."""
    rng = np.random.default_rng(4)
    x = rng.normal(0, [2.6, 1.6], (1, N_OBJECTS, 2))
    truth = {"tau": [10.0], "slopes": [[1.3, 0.8, 1.0, 0.7]], "specificity": [[0.2, 1.2] * 4]}
    model = simulating.flexible_data(x, {key: np.array(v) for key, v in truth.items()}, rng)
    values = model.observations.values.round(3)
    weights = rng.choice([0.5, 1.0, 1.5], len(values))
    return replace(model, observations=replace(model.observations, values=values, weights=weights))


def _quantities(maps, parameters):
    """By name. Logarithms tame the tails, and the axes can trade places."""
    columns = {
        "distance": pair_distances(maps),
        "log tau": np.log(parameters["tau"]),
        "log slope": np.log(parameters["slopes"]),
        "log axis SD": np.log(np.sort(parameters["axis_sd"])),
        "specificity": parameters["specificity"],
        "log spread": np.log(parameters["specificity_spread"]),
    }
    rows = {name: draws.reshape(len(maps), -1).T for name, draws in columns.items()}
    names = [f"{name} {at + 1}" for name, own in rows.items() for at in range(len(own))]
    return names, moments(np.vstack(list(rows.values())).reshape(len(names), CHAINS, -1))


def make():
    """JAGS starts from random points, which owe nothing to our sampler."""
    model = case()
    starts = np.random.default_rng(SEEDS).normal(0, simulating.UNIT, (CHAINS, N_OBJECTS, 2))
    run = run_jags(model, starts, None, SEEDS, **LENGTH, parameters=PARAMETERS)
    fields = {"data_text": data_text(model)}
    write_record(NAME, model, run.version, LENGTH, fields, *_quantities(run.draws, run.parameters))


def _judge(name, model, ladder=False):
    with forced_ladder() if ladder else nullcontext():
        samples = sample(model, Settings(DRAWS, 0, SIGMA_START, chains=CHAINS, threads=1))
    ours = _quantities(*simulating.unscaled(samples.draws))
    assert samples.run.round_trips > 0 or not ladder
    return judge_moments(name, *ours, read_moments(NAME))


def check(ladder=False):
    name = f"JAGS, flexible model{', ladder forced' * ladder}: 8 objects, censored pairs, weights"
    return _judge(name, case(), ladder)


def check_fault(fault):
    name = f"Planted fault, against JAGS: {fault}"
    return expect_failure(_judge(name, FLEXIBLE_FAULTS[fault](case())))


if __name__ == "__main__":
    make()
