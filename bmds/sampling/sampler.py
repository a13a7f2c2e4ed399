"""From a Model to raw draws."""

from dataclasses import dataclass

import numpy as np

from bmds.data.memory import require_memory
from bmds.kernels.state import Target
from bmds.sampling.automatic import run_automatically
from bmds.sampling.blas import single_threaded_blas
from bmds.sampling.chain import Chain, Stretch
from bmds.sampling.crew import Crew
from bmds.sampling.layout import is_sparse, lay_out, unit_of
from bmds.sampling.menu import no_jumps
from bmds.sampling.model import Model
from bmds.sampling.monitor import Monitor
from bmds.sampling.settings import Settings, chain_lengths
from bmds.sampling.starts import classical_scaling, place_within


@dataclass(frozen=True)
class Run:
    """What the sampler was asked to do, and did."""

    method: str
    seed: int
    chains: int
    burn_in: int
    effort: float
    warm_up_sweeps: int  # for each chain, before the first kept draw
    sweeps_per_draw: float
    rungs: int  # replicas in each chain; 1 is no tempering


@dataclass(frozen=True)
class Samples:
    """Unaligned draws in the data's units, chain after chain."""

    x: np.ndarray  # (n_samples, n_dims, n)
    tau: np.ndarray
    misfit: np.ndarray
    run: Run


@single_threaded_blas()
def sample(model: Model, settings: Settings) -> Samples:
    require_memory(_bytes_needed(model, settings), "Sampling and keeping the draws")
    rng = np.random.default_rng(settings.seed)
    chains_x = _starting_maps(model, settings, rng)
    target, unit = lay_out(model), unit_of(model)
    tau_unit = unit**2 if model.noise == "normal" else 1.0
    tau = _starting_tau(target, settings.sigma_init)
    chains = [Chain.starting_at(x / unit, tau, target, rng) for x in chains_x]

    with Crew(target, chains, settings) as crew:
        if settings.method == "auto":
            traces = run_automatically(crew, Monitor(model), settings, rng)
        else:
            jumps, count = no_jumps(), settings.draws_per_chain
            crew.run("Burn-in", Stretch(jumps, settings.burn_in, adapt=True))
            traces = [done.trace for done in crew.run("Sampling", Stretch(jumps, count, count))]
    del target, crew.target  # the rows may be as large as the draws that follow

    lengths = chain_lengths(settings.n_samples, settings.chains)
    x, tau_draws, misfit = (
        np.concatenate(
            [getattr(trace, name)[-length:] for trace, length in zip(traces, lengths, strict=True)],
            dtype=np.float64,
        )
        for name in ("x", "tau", "misfit")
    )
    x *= unit
    if model.constrained:  # float32 has rounded the pins
        np.clip(x, *(bound.T for bound in model.bounds), out=x)
    sweeps = traces[0].sweeps
    spacing = float(sweeps[-1] - sweeps[0]) / (len(sweeps) - 1) if len(sweeps) > 1 else 1.0
    assert settings.seed is not None
    run = Run(
        settings.method,
        settings.seed,
        settings.chains,
        settings.burn_in,
        settings.effort,
        warm_up_sweeps=max(0, int(sweeps[0]) + 1 - int(np.ceil(spacing))),
        sweeps_per_draw=spacing,
        rungs=len(crew.chains[0].x),
    )
    return Samples(x, tau_draws / tau_unit, misfit * tau_unit, run)


def _bytes_needed(model: Model, settings: Settings) -> int:
    observations = model.observations
    n = observations.n_objects
    rows = 64 * observations.n_pairs if is_sparse(observations) else 4 * n * n
    draws = 20 * settings.n_samples * (n * model.n_dims + 4)  # raw, then two float64 copies
    return 16 * observations.n_pairs + rows + draws


def _starting_tau(target: Target, sigma_init: float) -> float:
    """Keep an absurd sigma_init from overflowing; it is forgotten after one sweep anyway."""
    return min(float(np.clip(sigma_init, 1e-6, 1e3)) ** -2, target.tau_max)


def _starting_maps(model: Model, settings: Settings, rng: np.random.Generator) -> list[np.ndarray]:
    classical = classical_scaling(model.observations, model.n_dims)
    maps = []
    for chain in range(settings.chains):
        x = classical + 1e-3 * classical.std() * rng.normal(size=classical.shape)  # parts ties
        lower, upper = model.bounds
        if settings.starts is not None:
            given = ~np.isnan(settings.starts[chain]) & (lower < upper)
            start = np.clip(settings.starts[chain], lower, upper)
            lower, upper = np.where(given, start, lower), np.where(given, start, upper)
        maps.append(place_within(x, lower, upper, rng))
    return maps
