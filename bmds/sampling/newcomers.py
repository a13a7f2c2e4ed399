"""Sample a new object against a fitted map, which stays as it is.

Each posterior draw of the map becomes a replica, with its own parameters, in which only the
newcomer moves. Pilots find its likely sites and mark them with *beacons*: fixed points with no
data. Relocating between the beacons then gives each site its right share.
"""

from dataclasses import replace

import numpy as np

from bmds.data.labels import default_labels
from bmds.data.observations import Observations
from bmds.kernels.arrays import padded
from bmds.kernels.lanes import LANES
from bmds.model.model import Model
from bmds.moves.jump import new_rota
from bmds.moves.move import indices
from bmds.moves.relocate import Relocate
from bmds.moves.walk import walks
from bmds.sampling.bundle import Bundle, Stretch, run_each_map
from bmds.sampling.draws import Draws, kernel_parameters, units_of
from bmds.sampling.layout import float_type, lay_out

N_PILOTS, N_BEACONS = 128, 24
N_NEAREST = 5  # partners, round which the pilots start
SWEEPS = (12, 48, 192, 768)  # each is tried in turn, until the pilots forget their starts
FORGOTTEN = 0.75  # how far a pilot moves, over how far it ends from an independent one
MELTED = 1 / 16  # the beta at which annealing begins


def sample_newcomer(
    model: Model, draws: Draws, row: Observations, rng: np.random.Generator
) -> tuple[Draws, bool]:
    """One state of the newcomer for each of the map's `draws`, and whether they have converged.

    `row` holds its pairs, whose `first` are objects of the map. The maps are in the prior's frame.
    """
    newcomer, count = _Newcomer(model, draws, row, rng), len(draws.x)
    pilots = np.linspace(0, count - 1, N_PILOTS // 2).round().astype(int).repeat(2)
    for sweeps in SWEEPS:
        annealed = newcomer.move(pilots, newcomer.scatter(pilots), sweeps, MELTED)[0]
        sites, misfits = newcomer.move(pilots, annealed, sweeps)
        # Half of the beacons go to the best sites, however few pilots found them.
        best = np.argsort(misfits)[: N_BEACONS // 2]
        marked = np.append(best, rng.choice(N_PILOTS, N_BEACONS - len(best), replace=False))
        newcomer.beacons = sites[marked, : model.n_dims]
        reach = 2 * float(np.median(np.abs(sites - annealed)[:, : model.n_dims]))
        ends = newcomer.move(pilots, sites, sweeps, reach=reach)[0]
        moved, apart = (
            np.linalg.norm(gaps[:, : model.n_dims], axis=1)
            for gaps in (ends - sites, ends[::2] - ends[1::2])
        )
        if converged := bool(moved.mean() >= FORGOTTEN * apart.mean()):
            break
    # Annealing again, with long relocations, lets it follow a map unlike those of the pilots.
    every, starts = np.arange(count), ends[rng.integers(N_PILOTS, size=count)]
    starts = newcomer.move(every, starts, sweeps, MELTED, newcomer.neighbourhood)[0]
    return newcomer.to_draws(newcomer.move(every, starts, sweeps, reach=reach)[0]), converged


class _Newcomer:
    """A small map of the partners, then the beacons, then the newcomer, in the kernels' unit.

    Its methods give the newcomer's slots, with coordinates as offsets from `origins`, the centre
    of the nearest partners in each draw, so that a site found in one draw carries over to others.
    """

    def __init__(
        self, model: Model, draws: Draws, row: Observations, rng: np.random.Generator
    ) -> None:
        self._model, self._draws, self._rng = model, draws, rng
        (count, n_dims, _), partners = draws.x.shape, row.first
        self._units = units = units_of(model, draws.parameters, count)
        own = model.prior.to_slots(draws.parameters, partners, units)
        flat = np.zeros((count, max(2 - n_dims, 0), len(partners)))
        self._old = np.hstack([draws.x[:, :, partners] / units[:, None], flat, own])
        parameters = model.noise.parameters(1.0) + model.prior.parameters(draws.x[0].T)
        self._parameters = kernel_parameters(parameters, draws.parameters, units)

        self._lengths = (
            np.where(row.values > 0, row.values, model.noise.unit / 100) / model.noise.unit
        )
        self._nearest = np.argsort(self._lengths)[:N_NEAREST]
        self._origins = self._old[:, :, self._nearest].mean(axis=2) * (
            np.arange(self._old.shape[1]) < n_dims
        )
        self.neighbourhood = float(self._lengths[self._nearest].mean())  # its radius
        self.beacons = np.zeros((N_BEACONS, n_dims))

        last = len(partners) + N_BEACONS
        first, second = (
            np.arange(len(partners), dtype=np.int32),
            np.full(len(partners), last, np.int32),
        )
        small = replace(
            model,
            observations=replace(row, labels=default_labels(last + 1), first=first, second=second),
            lower=None,
            upper=None,
        )
        self._dtype = float_type(
            small, float(np.median(self._parameters[0])), np.abs(self._old[:, :n_dims]).max()
        )
        self._target = lay_out(small, self._dtype)
        free = np.zeros((last + 1, n_dims), bool)
        free[last] = True
        stiffness = np.full(last + 1, np.sum(np.maximum(self._lengths, self.neighbourhood) ** -2.0))
        self._walks = tuple(walks(free, stiffness, own.size > 0))

    def scatter(self, which: np.ndarray) -> np.ndarray:
        """Points at the observed distance from a near partner. Every site lies near such a ring."""
        near, n_dims = self._rng.choice(self._nearest, len(which)), self._model.n_dims
        directions = self._rng.normal(size=(len(which), n_dims))
        starts = self._old[which, :, near] - self._origins[which]
        starts[:, :n_dims] += (
            directions * (self._lengths[near] / np.linalg.norm(directions, axis=1))[:, None]
        )
        return starts

    def move(
        self,
        which: np.ndarray,
        starts: np.ndarray,
        sweeps: int,
        melt: float = 1.0,
        reach: float = 0.0,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Run on some of the draws, and return slots and misfits. Only pilots tune the steps."""
        count, last, n_dims = len(which), len(self._target.parts) - 1, self._model.n_dims
        which, starts = (
            np.resize(which, padded(count)),
            np.resize(starts, (padded(count), starts.shape[1])),
        )
        rota = new_rota(np.ones(1), 1.0)._replace(rates=np.array([float(reach > 0)]))
        relocate = Relocate(
            rota,
            indices([[last, 0, N_BEACONS]]),
            indices(range(last - N_BEACONS, last)),
            np.array([reach]),
        )
        beacons = np.zeros((starts.shape[1], N_BEACONS))
        beacons[:n_dims] = self.beacons.T

        def state_of(lanes: slice) -> tuple[np.ndarray, np.ndarray]:
            origins = self._origins[which[lanes], :, None]
            x = np.dstack(
                [self._old[which[lanes]], origins + beacons, origins + starts[lanes, :, None]]
            )
            return x.T, self._parameters[:, which[lanes]]

        x, parameters = state_of(slice(LANES))
        bundle = Bundle.starting_at(
            x.astype(self._dtype), parameters, [*self._walks, relocate], [], self._rng
        )
        stretch = Stretch(
            sweeps, np.ones(1), np.ones((2, len(parameters))), adapting=not reach, melt=melt
        )
        states = (state_of(slice(at, at + LANES)) for at in range(0, count, LANES))
        ends = [
            (x[last].T.copy(), misfit.copy())
            for x, misfit in run_each_map(self._target, bundle, stretch, states)
        ]
        slots, misfits = (np.concatenate(part)[:count] for part in zip(*ends, strict=True))
        return slots - self._origins[which[:count]], misfits

    def to_draws(self, slots: np.ndarray) -> Draws:
        slots, n_dims = (slots + self._origins)[:, :, None], self._model.n_dims
        own = self._model.prior.from_slots(
            self._draws.parameters, slots[:, max(n_dims, 2) :], self._units
        )
        return Draws(slots[:, :n_dims] * self._units[:, None], own)
