"""From a Model to raw draws and their verdict."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from bmds.blas import single_threaded_blas
from bmds.data.memory import require_memory
from bmds.diagnostics.monitor import Monitor
from bmds.diagnostics.verdict import Diagnostics, diagnose
from bmds.kernels.lanes import LANES
from bmds.model.model import Model
from bmds.model.starts import classical_scaling, place_within, refined
from bmds.moves.slice import Slice
from bmds.sampling.bundle import Stretch, with_lanes
from bmds.sampling.draws import Draws
from bmds.sampling.layout import lay_out
from bmds.sampling.planning import FIRST_SWEEPS, Plan
from bmds.sampling.population import Population
from bmds.sampling.rounds import RECORDED, Rounds, run_rounds
from bmds.sampling.runner import Runner
from bmds.sampling.settings import Settings

LARGE = 600  # objects; beyond them the start is refined, and two chains share a bundle
LARGE_BY_GRADIENTS = 250  # the same for sharing, where a sweep is a whole Hamiltonian trajectory
FARTHEST_START = 1e4  # prior SDs
SLICE_WIDTH = 4.0  # in the kernels' unit, a typical dissimilarity

Resample = Callable[[np.random.Generator], np.ndarray]  # gives the pairs other dissimilarities


@dataclass(frozen=True)
class Run:
    """What the sampler was asked to do, and did."""

    method: str
    seed: int
    chains: int
    burn_in: int
    effort: float
    warm_up_sweeps: int  # of each replica, before the first kept draw
    sweeps_per_draw: float
    rungs: int  # in each ladder; 1 is no tempering
    ladders: int = 1  # in each chain
    round_trips: int = 0  # coldest rung to hottest and back, in the kept round's new sweeps
    anneals: int = 0  # after the first, each is of the ladders' hotter halves
    rescued: int = 0  # replicas that froze far worse than others of their chain, and were replaced


@dataclass(frozen=True)
class Samples:
    draws: Draws
    diagnostics: Diagnostics
    run: Run
    resampled: np.ndarray | None  # (resamples, draws, n_dims, n): maps of other data


@single_threaded_blas()
def sample(model: Model, settings: Settings, resample: Resample | None = None) -> Samples:
    large = LARGE if model.noise.least_squares else LARGE_BY_GRADIENTS
    paired = settings.method == "auto" and model.observations.n_objects > large
    sharing = 2 if paired and settings.chains % 2 == 0 else 1
    n_bundles = settings.chains // sharing
    require_memory(
        _bytes_needed(model, settings, n_bundles, resample is not None),
        "sampling and keeping the draws",
    )
    rng, monitor = np.random.default_rng(settings.seed), Monitor.of(model)
    maps = _starting_maps(model, settings, LANES * n_bundles // settings.chains, rng)
    # An absurd sigma_init would overflow; it is soon forgotten anyway.
    parameters = model.noise.parameters(float(np.clip(settings.sigma_init, 0.03, 1e3)))
    with Runner(settings) as runner:
        population = Population(
            model, maps, parameters + model.prior.parameters(maps[0]), runner, rng
        )
        schedule = run_rounds if settings.method == "auto" else _run_slices
        draws, diagnostics, plan, round_trips, anneals = schedule(population, monitor, settings)
        warm_up = population.sweeps - plan.sweeps
        resampled = resample and np.concatenate(
            [_run_resamples(population, plan, resample, rng) for _ in range(sharing)]
        )

    ladders = LANES * n_bundles // plan.rungs // settings.chains if anneals else 1
    assert settings.seed is not None
    asked = settings.method, settings.seed, settings.chains, settings.burn_in, settings.effort
    spacing = plan.sweeps * ladders / settings.draws_per_chain
    run = Run(
        *asked, warm_up, spacing, plan.rungs, ladders, round_trips, anneals, population.rescued
    )
    return Samples(draws, diagnostics, run, resampled)


def _run_slices(population: Population, monitor: Monitor, settings: Settings) -> Rounds:
    """The R algorithm. A chain is lane 0 of a bundle."""
    population.set_moves([Slice(SLICE_WIDTH)])
    count, tether = settings.draws_per_chain, population.tether()
    for sweeps in np.diff([0, settings.burn_in // 2, settings.burn_in]).tolist():
        population.run("Burn-in", Stretch(sweeps, np.ones(1), tether, adapting=True), count)
        population.check_precision()
    kept = Stretch(count, np.ones(1), tether, count, ladders=1)
    draws = population.draws_in([each.trace for each in population.run("Sampling", kept)])
    draws = draws.thinned(settings.n_samples, settings.chains)
    verdict = diagnose(monitor, draws.x, draws.parameters, settings.chains)
    return Rounds(draws, verdict, Plan(count, kept=True), 0, 0)


def _run_resamples(
    population: Population, kept: Plan, resample: Resample, rng: np.random.Generator
) -> np.ndarray:
    """Give each lane data of its own, and let a map from the posterior settle into them."""
    model, dtype = population.model, population.bundles[0].x.dtype.type
    levels, posterior = [], population.bundles
    for at in range(len(population.bundles)):
        values = np.column_stack([resample(rng).astype(dtype) for _ in range(LANES)])
        population.targets[at] = lay_out(model, dtype, values)
        levels.append(values.mean(axis=0, dtype=float) / model.observations.values.mean())
    population.bundles = [
        with_lanes(bundle, np.repeat(bundle.lanes[:: kept.rungs], kept.rungs))
        for bundle in posterior
    ]
    settling = Stretch(FIRST_SWEEPS, np.ones(1), population.tether(), adapting=True)
    population.run("Resampling", settling, settling.sweeps)
    recorded = replace(settling, draws=FIRST_SWEEPS, adapting=False)
    draws = population.draws_in([each.trace for each in population.run("Resampling", recorded)])
    population.bundles = posterior
    # Draws come at one size, but the level of the dissimilarities varies too.
    return draws.x.reshape(-1, FIRST_SWEEPS, *draws.x.shape[1:]) * np.reshape(levels, (-1, 1, 1, 1))


def _bytes_needed(model: Model, settings: Settings, n_bundles: int, resampled: bool) -> int:
    observations = model.observations
    slots = observations.n_objects * (model.n_dims + len(model.prior.own_slots))
    rows = observations.n_pairs * (32 + resampled * 8 * LANES * (n_bundles + 1))
    return (
        rows + 20 * max(settings.n_samples, RECORDED) * (slots + 4) + 40 * LANES * n_bundles * slots
    )


def _starting_maps(
    model: Model, settings: Settings, per_chain: int, rng: np.random.Generator
) -> np.ndarray:
    """(replicas, n, n_dims), in the kernels' unit."""
    classical, maps = classical_scaling(model.observations, model.n_dims), []
    if settings.method == "auto" and len(classical) > LARGE:
        classical = refined(classical, model.observations, rng)
    # Much farther out, the prior's energy would round away all that depends on the parameters.
    classical *= min(1, FARTHEST_START * model.prior.sd / np.abs(classical).max())
    count = per_chain if settings.method == "auto" else 1
    for chain in range(settings.chains):
        x = classical + 1e-3 * classical.std() * rng.normal(size=classical.shape)  # parts ties
        lower, upper = model.bounds
        if settings.starts is not None:
            given = ~np.isnan(settings.starts[chain]) & (lower < upper)
            start = np.clip(settings.starts[chain], lower, upper)
            lower, upper = np.where(given, start, lower), np.where(given, start, upper)
        maps.append(
            np.repeat(place_within(x, lower, upper, count, rng), per_chain // count, axis=0)
        )
    return np.concatenate(maps) / model.noise.unit
