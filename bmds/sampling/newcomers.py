"""Sample a new object against a fitted map, which stays as it is.

Each posterior draw of the map gets a short chain in which only the newcomer moves. Pilots first
find its likely sites and mark them with *beacons*. Leaps between the beacons then give each site
its right share. The chains lengthen until the pilots forget where they began.
"""

from dataclasses import replace

import numpy as np

from bmds.data.labels import default_labels
from bmds.data.observations import Observations
from bmds.kernels.arrays import aligned, padded
from bmds.kernels.lanes import LANES
from bmds.kernels.state import TAU
from bmds.kernels.stream import new_lane_streams
from bmds.model.model import Model
from bmds.sampling.draws import Draws, kernel_parameters, units_of
from bmds.sampling.layout import float_type, lay_out
from bmds.sampling.newcomer_kernel import Maps, Proposals, Scratch, move_newcomer

N_PILOTS, N_BEACONS = 256, 24
N_NEAREST = 5  # partners, round which the pilots start
SWEEPS = (24, 96, 384, 1536)  # each is tried in turn
FORGOTTEN = 0.8  # how far a pilot moves, over how far it ends from an independent one
DISTINCT = 4.0  # spreads between two sites that each deserve a beacon


class FittedMap:
    """What all newcomers share. The draws are in the prior's frame."""

    def __init__(self, model: Model, draws: Draws, objects: np.ndarray) -> None:
        """Newcomers may have pairs with the `objects`, which are sorted."""
        (count, n_dims, n), axes = draws.x.shape, max(model.n_dims, 2)
        self.model, self.draws, self.objects = model, draws, objects
        self.units = units = units_of(model, draws.parameters, count)
        own = model.prior.to_slots(draws.parameters, objects, units)
        x = np.zeros((count, len(objects), axes + own.shape[1]))
        x[:, :, :n_dims] = (draws.x[:, :, objects] / units[:, None]).swapaxes(1, 2)
        x[:, :, axes:] = own.swapaxes(1, 2)
        parameters = model.noise.parameters(1.0) + model.prior.parameters(draws.x[0].T)
        table = kernel_parameters(parameters, draws.parameters, units).T.copy()
        self.maps = Maps(x, table, np.array([*range(n_dims), *[axes] * bool(own.size)]), n)

    def sample(self, row: Observations, rng: np.random.Generator) -> tuple[Draws, bool]:
        """A state of the newcomer for each draw, and whether they have converged.

        `row` holds its pairs, whose `first` are objects of the map.
        """
        newcomer, count, n_dims = _Newcomer(self, row, rng), len(self.units), self.model.n_dims
        pilots = np.linspace(0, count - 1, N_PILOTS // 2).round().astype(int).repeat(2)
        for sweeps in SWEEPS:
            sites = newcomer.survey(pilots, sweeps)
            starts = newcomer.move(pilots, rng.permutation(sites), sweeps)[0]
            ends = newcomer.move(pilots, starts, sweeps)[0]
            if converged := have_forgotten(starts[:, :n_dims], ends[:, :n_dims]):
                break
        places = newcomer.move(np.arange(count), rng.choice(ends, count), 2 * sweeps)[0]
        slots = (places + newcomer.proposals.origins)[:, :, None]
        own = self.model.prior.from_slots(self.draws.parameters, slots[:, n_dims:], self.units)
        return Draws(slots[:, :n_dims] * self.units[:, None], own), converged


def have_forgotten(starts: np.ndarray, ends: np.ndarray) -> bool:
    """Whether pilots end about as far from their own starts as from their twins', within chance.

    Rows 2k and 2k + 1 are twins: independent chains on one map.
    """
    starts, ends = (places.reshape(-1, 2, places.shape[1]) for places in (starts, ends))
    own, twin = (np.linalg.norm(ends - s, axis=2).sum(axis=1) for s in (starts, starts[:, ::-1]))
    memory = FORGOTTEN * twin - own
    return bool(memory.mean() <= memory.std() / np.sqrt(len(memory)))


def _distinct(sites: np.ndarray, gaps: np.ndarray, most: int) -> np.ndarray:
    """The first few sites that are not within `gaps` of an earlier choice."""
    chosen: list[np.ndarray] = []
    while len(sites) and len(chosen) < most:
        chosen.append(sites[0])
        sites = sites[np.any(np.abs(sites - sites[0]) > gaps, axis=1)]
    return np.array(chosen)


class _Newcomer:
    """Its places are offsets from the centre of its nearest partners, in the kernels' unit."""

    def __init__(self, fitted: FittedMap, row: Observations, rng: np.random.Generator) -> None:
        model, maps, m = fitted.model, fitted.maps, row.n_pairs
        self._maps, self._rng, self._n_dims = maps, rng, model.n_dims
        self._partners = np.searchsorted(fitted.objects, row.first)
        lengths = np.maximum(row.values, row.values[row.values > 0].min()) / model.noise.unit
        nearest = np.argsort(lengths)[:N_NEAREST]
        self._near = maps.x[:, self._partners[nearest]][..., maps.slots]
        self._radii = lengths[nearest]
        origins = np.ascontiguousarray(self._near.mean(axis=1))

        pairs = replace(row, labels=default_labels(m + 1), first=np.arange(m), second=np.full(m, m))
        small = replace(model, observations=pairs, lower=None, upper=None)
        tau, farthest = np.median(maps.parameters[:, TAU]), lengths.max()
        dtype = float_type(small, float(tau), np.abs(origins[:, : model.n_dims]).max() + farthest)
        self._target, shape = lay_out(small, dtype), (m + 1, maps.x.shape[2], LANES)
        self._scratch = Scratch(
            aligned(shape, dtype),
            aligned(shape, dtype),
            aligned((maps.parameters.shape[1], LANES), np.float64),
            new_lane_streams(rng),
            aligned((len(maps.slots), LANES), dtype),
        )

        # One walk explores a site, one has steps of every length, and one is for its own slot.
        typical = {name: values[:1] for name, values in fitted.draws.parameters.items()}
        stiffness = model.noise.stiffness(row, lengths[None] * fitted.units[0], typical).sum()
        fine = (stiffness * fitted.units[0, 0] ** 2 + farthest**-2) ** -0.5
        is_axis, n_walks = maps.slots < model.n_dims, 2 + len(maps.slots) - model.n_dims
        steps = np.array([fine * is_axis, fine * is_axis, ~is_axis / 16])[:n_walks]
        doublings = np.array([3.5, 2 + np.log2(farthest / fine), 7])[:n_walks]
        self._walking = Proposals(origins, steps, doublings, origins[:0], np.ones(len(is_axis)))
        self.proposals = self._walking

    def survey(self, pilots: np.ndarray, sweeps: int) -> np.ndarray:
        """Send out pilots afresh, put beacons at their sites, and return those."""
        self.proposals = self._walking
        arrived = self.move(pilots, self._scatter(pilots), sweeps)[0]
        sites, energies = self.move(pilots, arrived, sweeps // 2)
        spreads = np.maximum(np.median(np.abs(sites - arrived), axis=0), self._walking.steps.max(0))
        best = _distinct(sites[np.argsort(energies)], DISTINCT * spreads, N_BEACONS // 2)
        self._mark(best, sites, spreads)
        sites = self.move(pilots, sites, sweeps // 2)[0]
        self._mark(best, sites, spreads)  # the pilots now follow the probability
        return sites

    def _mark(self, best: np.ndarray, sites: np.ndarray, spreads: np.ndarray) -> None:
        """The best sites get a beacon however few pilots found them."""
        beacons = np.vstack([best, self._rng.choice(sites, N_BEACONS - len(best), replace=False)])
        self.proposals = self._walking._replace(beacons=beacons, spreads=spreads / 2)

    def _scatter(self, draws: np.ndarray) -> np.ndarray:
        """Points at the observed distance from a near partner. Every site lies near such a ring."""
        near = self._rng.integers(len(self._radii), size=len(draws))
        directions = self._rng.normal(size=(len(draws), self._n_dims))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        places = self._near[draws, near] - self.proposals.origins[draws]
        places[:, : self._n_dims] += directions * self._radii[near, None]
        return places

    def move(
        self, draws: np.ndarray, starts: np.ndarray, sweeps: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The places and energies at which chains on some of the draws end."""
        count = len(draws)
        filled = np.arange(padded(count)) % count
        places, energies = np.ascontiguousarray(starts[filled]), np.empty(len(filled))
        given = self._target, self._scratch, self._maps, self.proposals, self._partners
        move_newcomer(*given, draws[filled], places, energies, sweeps)
        return places[:count], energies[:count]
