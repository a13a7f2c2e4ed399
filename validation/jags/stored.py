"""Make and read the stored JAGS runs: `python -m validation.jags.stored [CASE ...]`."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from bmds.data.observations import Observations
from bmds.jags import model_text
from bmds.jags.comparison import Moments, quantity_names, summarise
from bmds.jags.program import run_jags
from bmds.model.published import published_model
from bmds.model.starts import classical_scaling, place_within
from validation.jags.cases import CASES

FOLDER = Path(__file__).parent / "outputs"
SEEDS = [1, 2, 3, 4]  # one for each chain
LENGTH = {"warm_up": 4000, "draws_per_chain": 5000, "thin": 20}
TAU_MAX = 10.0
SHORTER = ("pinned", "weighted", "normal_noise", "weighted_normal_noise", "unfolding")


def make(name):
    """Run JAGS from scattered starts, which owe nothing to our sampler, and store its moments."""
    model, rng = CASES[name](), np.random.default_rng(SEEDS)
    x = classical_scaling(model.observations, model.n_dims)
    starts = [_scatter(x, *model.bounds, rng) for _ in SEEDS]
    tau = model.noise.unit ** model.noise.parameters(1.0)[0].power
    length = LENGTH | {"thin": 8} if name in SHORTER else LENGTH
    run = run_jags(model, np.array(starts), np.full(len(SEEDS), tau), SEEDS, **length)
    moments = summarise(model, run.draws, run.tau_draws, len(SEEDS))
    write_record(
        name, model, run.version, length, _model_fields(model), quantity_names(model), moments
    )


def write_record(name, model, version, length, fields, quantities, moments):
    record = {
        "jags_version": version,
        "seeds": SEEDS,
        **length,
        "model_text": model_text(model),
        **fields,
        "quantities": quantities,
        **{field: [float(f"{v:.6g}") for v in row] for field, row in moments._asdict().items()},
    }
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in record.items()]
    (FOLDER / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    fewest = min(moments.mean_ess.min(), moments.sd_ess.min())
    print(f"{name}: worst R-hat {moments.r_hat.max():.4f}, ESS {fewest:.0f}", flush=True)


def _scatter(x, lower, upper, rng):
    x = place_within(x + 0.5 * x.std() * rng.normal(size=x.shape), lower, upper, 1, rng)[0]
    return x + 0.01 * ((x == lower).astype(int) - (x == upper))  # off the bounds; pins stay


def _model_fields(model):
    observed = model.observations
    held = np.argwhere(np.isfinite(model.bounds).any(axis=0)).tolist()
    return {
        "labels": observed.labels,
        "first": observed.first.tolist(),
        "second": observed.second.tolist(),
        "values": observed.values.tolist(),
        "weights": None if observed.weights is None else observed.weights.tolist(),
        "options": {
            "n_dims": model.n_dims,
            "prior_sd": model.prior.sd,
            "tau_max": TAU_MAX,
            "noise": model.noise.name,
        },
        # Object, axis, lower and upper, the last two as text because JSON has no infinity.
        "bounds": [[i, k, str(model.lower[i, k]), str(model.upper[i, k])] for i, k in held],
    }


def read_record(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


def read_moments(name):
    record = read_record(name)
    return Moments(*(np.array(record[field]) for field in Moments._fields))


def load(name):
    """The model, with the very data that JAGS saw, and JAGS's moments."""
    record = read_record(name)
    observations = Observations(
        tuple(record["labels"]),
        np.array(record["first"], np.int32),
        np.array(record["second"], np.int32),
        np.array(record["values"]),
        record["weights"] and np.array(record["weights"]),
    )
    model = published_model(observations, **record["options"])
    if record["bounds"]:
        lower, upper = model.bounds
        for i, k, low, high in record["bounds"]:
            lower[i, k], upper[i, k] = float(low), float(high)
        model = replace(model, lower=lower, upper=upper)
    return model, read_moments(name)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name in sys.argv[1:] or CASES:
        make(name)
