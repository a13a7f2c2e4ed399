"""Sample a new object against a fitted map, which stays as it is.

Each posterior draw of the map becomes a replica, with its own tau, in which only the newcomer
moves. A pilot run finds the newcomer's likely sites and marks them with *beacons*: pinned points
with no data. Leaps between the beacons then give each site its right share.
"""

import numpy as np

from bmds.data.labels import default_labels
from bmds.data.observations import Observations
from bmds.kernels.chain import REFRESH_EVERY, advance
from bmds.kernels.jumps import LEAP
from bmds.kernels.state import STATUS, Jumps, Target, Trace
from bmds.kernels.stream import STREAM
from bmds.sampling.chain import Chain, working_copy
from bmds.sampling.layout import lay_out, unit_of
from bmds.sampling.menu import WIDTH_IN_STEPS, no_jumps
from bmds.sampling.model import Model

N_PILOTS, N_BEACONS = 128, 24
N_NEAREST = 5  # partners, round which the pilots start
SWEEPS = REFRESH_EVERY  # so that each stretch ends with a fresh misfit
MELTED = 1 / 16  # of tau, where annealing begins
BLOCK = 2**20  # coordinates of the old map held at once


def sample_newcomer(
    model: Model,
    draws: np.ndarray,
    taus: np.ndarray,
    partners: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray | None,
    rng: np.random.Generator,
) -> np.ndarray:
    """One position for each of the map's `draws`, given the `values` observed to `partners`."""
    newcomer = _Newcomer(model, draws, taus, partners, values, weights, rng)
    pilots = np.linspace(0, len(draws) - 1, N_PILOTS).round().astype(int)
    annealed, _ = newcomer.move(pilots, newcomer.scatter(pilots), heat=MELTED)
    sites, misfits = newcomer.move(pilots, annealed)

    # Half of the beacons go to the best sites, however few pilots found them.
    best = np.argsort(misfits)[: N_BEACONS // 2]
    newcomer.beacons = sites[np.append(best, rng.choice(N_PILOTS, N_BEACONS - len(best), False))]
    reach = 2 * float(np.median(np.abs(sites - annealed)))
    # Annealing again, with long leaps, lets it follow a map unlike those of the pilots.
    every, starts = np.arange(len(draws)), sites[rng.integers(N_PILOTS, size=len(draws))]
    starts, _ = newcomer.move(every, starts, heat=MELTED, reach=newcomer.neighbourhood)
    return newcomer.origins + newcomer.move(every, starts, reach=reach)[0]


class _Newcomer:
    """A small map of the partners, then the beacons, then the newcomer.

    Its methods give places as offsets from `origins`, the centre of the nearest partners in each
    draw, so that a site found in one draw carries over to the others.
    """

    def __init__(
        self,
        model: Model,
        draws: np.ndarray,
        taus: np.ndarray,
        partners: np.ndarray,
        values: np.ndarray,
        weights: np.ndarray | None,
        rng: np.random.Generator,
    ) -> None:
        self._draws, self._partners, self._values, self._rng = draws, partners, values, rng
        # The prior is centred on the map, unless pins fix the frame.
        self._centre = np.zeros(model.n_dims) if model.constrained else draws[0].mean(axis=0)
        self._nearest = np.argsort(values)[:N_NEAREST]
        self.origins = draws[:, partners[self._nearest]].mean(axis=1)
        self.beacons = np.zeros((N_BEACONS, model.n_dims))
        self.neighbourhood = float(values[self._nearest].mean())  # its radius

        own = len(partners) + N_BEACONS
        first, second = np.arange(len(partners), dtype=np.int32), np.full(len(partners), own)
        observations = Observations(default_labels(own + 1), first, second, values, weights)
        lower, upper = np.zeros((2, own + 1, model.n_dims))  # a pin stays wherever it is put
        lower[own], upper[own] = -np.inf, np.inf
        small = Model(
            observations, model.n_dims, model.prior_sd, model.tau_max, model.noise, lower, upper
        )
        self._target, self._unit = _last_row_only(lay_out(small)), unit_of(small)
        self._taus = taus * (self._unit**2 if model.noise == "normal" else 1.0)

    def scatter(self, which: np.ndarray) -> np.ndarray:
        """Points at the observed distance from a near partner. Every site lies near such a ring."""
        near = self._rng.choice(self._nearest, len(which))
        directions = self._rng.normal(size=(len(which), len(self._centre)))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        centres = self._draws[which, self._partners[near]] - self.origins[which]
        return centres + self._values[near, None] * directions

    def move(
        self, which: np.ndarray, starts: np.ndarray, heat: float = 1.0, reach: float = 0.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """Run on some of the draws, cooling from `heat` times tau. Returns places and misfits."""
        n, n_dims = self._target.lower.shape
        jumps = _leaps(n - 1, reach / self._unit) if reach else no_jumps()
        no_trace = Trace(
            np.zeros(0, np.int64),
            np.empty((0, n_dims, n), self._target.observed.dtype),
            *np.empty((2, 0)),
        )
        ends, misfits = np.empty_like(starts), np.empty(len(which))
        step = max(1, BLOCK // (n * n_dims))
        for block in (slice(at, at + step) for at in range(0, len(which), step)):
            chain = self._chain(which[block], starts[block], heat)
            replicas = working_copy(chain, self._target, len(jumps.menu))
            sweeps, rungs, cooling = (1, SWEEPS + 1), (0, len(chain.x)), heat ** (-1 / SWEEPS)
            advance(self._target, jumps, replicas, no_trace, sweeps, rungs, False, False, cooling)
            ends[block], misfits[block] = replicas.x[:, :, n - 1], replicas.status["misfit"]
        return ends * self._unit + self._centre - self.origins[which], misfits

    def _chain(self, which: np.ndarray, starts: np.ndarray, heat: float) -> Chain:
        count = len(which)
        origins, old = self.origins[which, None], self._draws[np.ix_(which, self._partners)]
        x = np.hstack([old, origins + self.beacons, origins + starts[:, None]])
        x = ((x - self._centre) / self._unit).astype(self._target.observed.dtype)
        status = np.zeros(count, STATUS)
        status["tau"] = heat * self._taus[which]
        status["stream"] = np.frombuffer(self._rng.bytes(count * STREAM.itemsize), STREAM)
        # Slices span the whole ring of possible sites, as the unit is a typical dissimilarity.
        return Chain(x, status, np.full(x.shape[:2], 4 / WIDTH_IN_STEPS))


def _last_row_only(target: Target) -> Target:
    """Empty the rows of the objects that never move, so that no time is spent on them."""
    start = target.row_starts[-2]
    return target._replace(
        row_starts=np.maximum(target.row_starts - start, 0),
        observed=target.observed[start:],
        weights=target.weights[start:],
        partners=target.partners[start:],
    )


def _leaps(own: int, reach: float) -> Jumps:
    """The newcomer's leap to within `reach` of a beacon, in the kernels' unit."""
    return no_jumps()._replace(
        menu=np.array([[LEAP, 0, 1, 0, 1]], np.int64),
        members=np.array([own], np.int64),
        haunts=np.tile(np.arange(own - N_BEACONS, own, dtype=np.int64), (own + 1, 1)),
        scales=np.array([reach]),
        rota=np.zeros(1, np.int64),
        per_sweep=1,
    )
