"""Seeds that call themselves converged must agree, on random problems of awkward shapes.

    python -m validation.independent.agreement              # every problem, at the defaults
    python -m validation.independent.agreement 4 17         # two of them, seed by seed
    python -m validation.independent.agreement --flexible   # the posterior behind `bmds.fit`

A problem is made from its index alone. The means and SDs of its distances, of tau and of a pinned
map's coordinates are compared between each two seeds.
"""

import argparse
import warnings
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform

import bmds
from bmds.best import SIGMA_START
from bmds.data.prepare import observe
from bmds.fitting import fit_model
from bmds.jags.comparison import Comparison, quantity_names, summarise, z_limit
from bmds.model.flexible import flexible_model
from bmds.sampling.settings import Settings
from validation.benchmarks.worker import timed
from validation.independent.judging import FALSE_ALARM, Result

PROBLEMS, SEEDS = 120, (1, 2, 3)
SLIGHT_EFFORT = 0.002  # a few seconds
SHAPES = ("clusters", "far objects", "duplicates", "near-collinear", "missing pairs")


class Problem(NamedTuple):
    name: str
    matrix: np.ndarray
    pins: np.ndarray | None  # NaN where free


class Outcome(NamedTuple):
    index: int
    name: str
    seconds: Sequence[float]  # of CPU, for each seed
    converged: list[bool]
    comparisons: int
    z: float  # the largest between converged seeds
    gap: float  # the largest between their means, in posterior SDs
    quantity: str  # that has that z


def problem(index: int) -> Problem:
    """Of each four: a cloud with three pins, a shape with three pins, and two unpinned shapes."""
    rng, pinned = np.random.default_rng(index), index % 4 < 2
    shape = SHAPES[index % len(SHAPES)] if index % 4 else "cloud"
    n, sigma = (int(rng.integers(8, 26)), rng.choice([0.03, 0.1, 0.3])) if index % 4 else (14, 0.3)
    x = _points(shape, n, rng)[rng.permutation(n)] * 10.0 ** rng.integers(0, 4)
    delta = pdist(x) * rng.lognormal(0, sigma, n * (n - 1) // 2)
    if shape == "missing pairs":
        first, second = np.triu_indices(n, 1)
        delta[(rng.random(len(delta)) < rng.uniform(0.3, 0.7)) & (second - first > 2)] = np.nan
    pins = np.where(np.arange(n)[:, None] < 3, x - x[0], np.nan) if pinned else None
    name = f"{shape}, {n} objects, sigma {sigma}{', three pins' * pinned}"
    return Problem(name, squareform(delta), pins)


def _points(shape: str, n: int, rng: np.random.Generator) -> np.ndarray:
    x, few = rng.normal(size=(n, 2)), rng.integers(1, 4)
    if shape == "clusters":
        x = x[np.arange(n) % (few + 1)] + 10 ** rng.uniform(-4, -0.5) * rng.normal(size=(n, 2))
    elif shape == "far objects":
        x[:few] *= 10 ** rng.uniform(1, 3, (few, 1))
    elif shape == "duplicates":
        x[:few] = x[-few:] + 10 ** rng.uniform(-9, -2, (few, 1)) * x[:few]
    elif shape == "near-collinear":
        x[:, 1] *= 10 ** rng.uniform(-3, -0.7)
    return x


def fit_problem(case: Problem, seed: int, effort: float = 1.0, flexible: bool = False) -> bmds.Fit:
    if flexible:  # which takes no pins; widening would only blur a disagreement
        model = flexible_model(observe(case.matrix, keep_zeros=True, dissimilarities=True), 2)
        return fit_model(
            model, Settings(burn_in=0, sigma_init=SIGMA_START, seed=seed, effort=effort)
        )
    with warnings.catch_warnings(action="ignore"):
        if case.pins is None:
            return bmds.bayesian_mds(case.matrix, seed=seed, effort=effort, dissimilarities=True)
        similarities = np.nanmax(case.matrix) - case.matrix
        return bmds.BMDS(similarities, None, None, case.pins, seed=seed, effort=effort).fit


def run(index: int, effort: float = 1.0, flexible: bool = False) -> Outcome:
    case = problem(index)
    _, seconds, fits = zip(
        *(timed(fit_problem, case, seed, effort, flexible) for seed in SEEDS), strict=True
    )
    return Outcome(index, case.name, seconds, [fit.converged for fit in fits], *compare(fits))


def compare(fits: Sequence[bmds.Fit]) -> tuple[int, float, float, str]:
    """The last four fields of an Outcome."""
    names = quantity_names(fits[0].model)
    sides = [summarise(f.model, f.draws, f.tau_draws, f.chains) for f in fits if f.converged]
    if len(sides) < 2:
        return 0, 0.0, 0.0, ""
    pairs = [Comparison(names, *pair) for pair in combinations(sides, 2)]
    z = np.abs([[pair.mean_z, pair.sd_z] for pair in pairs])
    gap = np.ptp([side.mean for side in sides], axis=0) / np.max([s.sd for s in sides], axis=0)
    _, moment, at = np.unravel_index(z.argmax(), z.shape)
    return z.size, float(z.max()), float(gap.max()), f"{('mean', 'SD')[moment]} of {names[at]}"


def judge(outcomes: list[Outcome], model: str = "published") -> Result:
    limit = z_limit(max(sum(outcome.comparisons for outcome in outcomes), 1), FALSE_ALARM)
    worst = float(np.max([outcome.z for outcome in outcomes]))
    converged = np.array([outcome.converged for outcome in outcomes])
    name = (
        f"Agreement of {len(SEEDS)} seeds, {model} model: {len(outcomes)} awkward problems "
        f"({converged.sum()} of {converged.size} fits converged)"
    )
    return Result(name, worst, limit, "pass" if worst <= limit else "fail")


def _show(title: str, outcomes: Iterable[Outcome]) -> None:
    lines = [_line(outcome) for outcome in outcomes]
    print(f"\n{title}: {len(lines)}", *lines, sep="\n")


def _line(outcome: Outcome) -> str:
    runs = zip(outcome.seconds, outcome.converged, strict=True)
    times = " ".join(f"{seconds:6.2f}{' ' if good else '!'}" for seconds, good in runs)
    figures = f"z {outcome.z:4.1f}, gap {outcome.gap:.2f} SD"
    return f"{outcome.index:4} {times} {figures}  {outcome.name}; {outcome.quantity}"


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("indices", nargs="*", type=int, default=range(PROBLEMS))
    parser.add_argument("--effort", type=float, default=1.0)
    parser.add_argument("--flexible", action="store_true", help="the model of bmds.fit")
    options, outcomes = parser.parse_args(), []
    print("Index, CPU seconds of each seed (! if not converged), largest z and gap")
    for index in options.indices:
        outcomes.append(run(index, options.effort, options.flexible))
        print(_line(outcomes[-1]), flush=True)
    result = judge(outcomes, "flexible" if options.flexible else "published")
    _show("Disagree", (outcome for outcome in outcomes if not outcome.z <= result.limit))
    _show("Not converged", (outcome for outcome in outcomes if not all(outcome.converged)))
    _show("Slowest", sorted(outcomes, key=lambda outcome: -max(outcome.seconds))[:8])
    print(
        f"\n{result.name}\nLargest z {result.statistic:.2f}, limit {result.limit:.2f}; largest gap "
        f"{max(outcome.gap for outcome in outcomes):.2f} SD; median fit "
        f"{np.median([outcome.seconds for outcome in outcomes]):.2f} s: {result.outcome}"
    )
    return result.as_expected


if __name__ == "__main__":
    raise SystemExit(not main())
