"""A bundle of 16 replicas, and how it is run for a stretch of sweeps."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from bmds.kernels.arrays import aligned
from bmds.kernels.lanes import LANES
from bmds.kernels.loop import advance
from bmds.kernels.shares import MOST_SHARES, new_seats
from bmds.kernels.state import OF_MAP, OF_ROW, TAU, Ladders, State, Target, Trace
from bmds.kernels.stream import STREAM, new_lane_streams, new_stream
from bmds.moves.move import Move
from bmds.sampling.helpers import helped_by

# Work is counted in cells, one pair in one row evaluation, so that it is the same in every run.
ROW_OVERHEAD = 12  # what starting and ending a row costs, in cells
CHUNK = 3e7  # cells between looks at the stop flag: some hundredths of a second
CELLS_PER_SHARE = 200, 50  # in a mean row, for each kind of long sum; with fewer, threads lose time


@dataclass(frozen=True)
class Bundle:
    """What carries over from one stretch to the next. `State` and `Ladders` describe the fields."""

    x: np.ndarray
    parameters: np.ndarray
    lane_streams: np.ndarray
    stream: np.ndarray
    lanes: np.ndarray  # `Ladders.lanes`, flattened
    object_moves: tuple[Move, ...]
    parameter_moves: tuple[Move, ...]

    @classmethod
    def starting_at(
        cls,
        x: np.ndarray,
        parameters: np.ndarray,
        object_moves: list[Move],
        parameter_moves: list[Move],
        rng: np.random.Generator,
    ) -> "Bundle":
        moves = tuple(object_moves), tuple(parameter_moves)
        stream = np.array([new_stream(rng)], STREAM)
        return cls(x, parameters, new_lane_streams(rng), stream, np.arange(LANES), *moves)


@dataclass(frozen=True)
class Stretch:
    """What to do for a number of sweeps."""

    sweeps: int
    betas: np.ndarray  # of a ladder; the lanes make as many ladders as they can
    tether: np.ndarray
    draws: int = 0  # to record from each ladder, evenly spaced
    adapting: bool = False
    rough: bool = False  # whether the maps are far from rest
    melt: float = 1.0  # the betas start at this share of their values, and rise geometrically
    ladders: int = LANES  # the most that exchange and are recorded


@dataclass(frozen=True)
class Outcome:
    bundle: Bundle
    trace: Trace
    round_trips: int
    energies: np.ndarray  # of each lane's likelihood, at the end


def work_per_sweep(target: Target, bundle: Bundle) -> float:
    n = len(target.parts)
    rows = n / 2 + sum(move.rows(n) for move in bundle.object_moves + bundle.parameter_moves)
    return rows * (ROW_OVERHEAD + len(target.partners) / n)


def run_stretch(
    target: Target,
    bundle: Bundle,
    stretch: Stretch,
    work: float,
    threads: int,
    carry_on: Callable[[float], bool],
) -> Outcome:
    """Run a copy of the bundle, so that a task that is lost can simply be run again.

    `work` is a sweep's. `carry_on` is told the share that is done, and may stop the run.
    """
    target = _each_array(target, lambda array: np.require(array, requirements=["C", "A", "W"]))
    fields = _each_array(tuple(vars(bundle).values()), _copy)
    bundle = Bundle(*fields)
    state, ladders = new_state(target, bundle, stretch), _new_ladders(bundle, stretch)
    trace, moves = (
        _new_trace(bundle, stretch, ladders),
        (bundle.object_moves, bundle.parameter_moves),
    )
    step, cooling = max(1, int(CHUNK / work)), _cooling(bundle, stretch)
    with helped_by(_useful_threads(bundle, state, threads) - 1) as seats:
        state = state._replace(seats=seats)
        for first in range(0, stretch.sweeps, step):
            last = min(first + step, stretch.sweeps)
            advance(target, *moves, state, ladders, trace, (first, last), cooling)
            if not carry_on(last / stretch.sweeps):
                break
    round_trips = int(np.sum(np.maximum(ladders.journeys, 0) // 2))
    return Outcome(bundle, trace, round_trips, ladders.energies[1])


def _shares(target: Target) -> tuple[int, int]:
    """Powers of two, which divide evenly among the usual numbers of cores."""
    row = len(target.partners) // len(target.parts)
    of_row, of_map = (2 ** (max(row // least, 1).bit_length() - 1) for least in CELLS_PER_SHARE)
    return min(of_row, MOST_SHARES), min(of_map, MOST_SHARES)


def _useful_threads(bundle: Bundle, state: State, offered: int) -> int:
    """As many as can share most of the work. The parameters' moves read the whole map."""
    if offered == 1:
        return 1
    by_row, by_map = (
        sum(move.rows(len(bundle.x)) for move in moves)
        for moves in (bundle.object_moves, bundle.parameter_moves)
    )
    return min(offered, state.shares[OF_MAP if by_map > by_row else OF_ROW])


def _new_ladders(bundle: Bundle, stretch: Stretch) -> Ladders:
    lanes = bundle.lanes.reshape(-1, len(stretch.betas))[: stretch.ladders]
    journeys = np.full(LANES, -1)  # counting starts at the cold end
    return Ladders(stretch.betas.copy(), lanes, journeys, np.zeros((2, LANES)))


def _new_trace(bundle: Bundle, stretch: Stretch, ladders: Ladders) -> Trace:
    (n, slots, _), shape = bundle.x.shape, (len(ladders.lanes), stretch.draws)
    return Trace(
        np.arange(1, stretch.draws + 1) * stretch.sweeps // max(stretch.draws, 1) - 1,
        np.empty((*shape, slots, n), bundle.x.dtype),
        np.empty((*shape, len(bundle.parameters) + 1)),
        np.empty(shape, bundle.lanes.dtype),
    )


def ending(trace: Trace, sweeps: int, count: int) -> Trace:
    """Up to `count` draws, evenly spread over its last sweeps."""
    available = np.sum(trace.sweeps > trace.sweeps[-1] - sweeps)
    count = min(count, available)
    at = -1 - np.arange(count)[::-1] * available // max(count, 1)
    return Trace(trace.sweeps[at], trace.x[:, at], trace.parameters[:, at], trace.lanes[:, at])


def joined(earlier: Trace, later: Trace) -> Trace:
    """Each ladder's draws go on in `later`, from whose start the sweeps are numbered."""
    return Trace(
        np.append(earlier.sweeps - earlier.sweeps[-1:] - 1, later.sweeps),
        np.hstack([earlier.x, later.x]),
        np.hstack([earlier.parameters, later.parameters]),
        np.hstack([earlier.lanes, later.lanes]),
    )


def _cooling(bundle: Bundle, stretch: Stretch) -> np.ndarray:
    return _melted(bundle, stretch) ** (-1 / max(stretch.sweeps, 1))


def new_state(target: Target, bundle: Bundle, stretch: Stretch) -> State:
    """It shares the bundle's arrays."""
    x, n_dims, beta = bundle.x, target.lower.shape[1], np.empty(LANES)
    beta[bundle.lanes] = np.resize(stretch.betas, LANES)
    shares = _shares(target)
    return State(
        x,
        bundle.parameters,
        beta * _melted(bundle, stretch),
        stretch.tether.copy(),
        bundle.lane_streams,
        bundle.stream,
        saved=aligned(x.shape, x.dtype, x),
        misfit=np.zeros(LANES),
        vectors=aligned((n_dims + 2, n_dims, LANES), x.dtype),
        adapting=np.array([stretch.adapting]),
        rough=np.array([stretch.rough]),
        shares=shares,
        seats=new_seats(0),
        gradients=aligned((shares[OF_MAP], *x.shape), x.dtype),
    )


def _melted(bundle: Bundle, stretch: Stretch) -> np.ndarray:
    """Each lane's share of its beta."""
    return np.where(_spared(bundle, len(stretch.betas)), 1.0, stretch.melt)


def _spared(bundle: Bundle, rungs: int) -> np.ndarray:
    """From melting: the colder half of a ladder. With no ladders one replica in four is, since a
    map of near pairs alone can fold as it cools.
    """
    places = np.argsort(bundle.lanes)
    return places % rungs < rungs // 2 if rungs > 1 else places % 4 == 0


def rewound(bundle: Bundle, start: Bundle) -> Bundle:
    """Replicas that are to be melted go back to their start, in all but tau."""
    spared = _spared(bundle, 1)
    parameters = np.where(spared, bundle.parameters, start.parameters)
    parameters[TAU] = bundle.parameters[TAU]
    return replace(bundle, x=np.where(spared, bundle.x, start.x), parameters=parameters)


def with_lanes(bundle: Bundle, sources: np.ndarray) -> Bundle:
    """Each lane takes the state of its source, and keeps its own stream."""
    return replace(bundle, x=bundle.x[:, :, sources], parameters=bundle.parameters[:, sources])


def from_draws(bundle: Bundle, trace: Trace, chains: int) -> Bundle:
    """Each lane takes a draw from the later half of the trace, by a ladder of its own chain."""
    (ladders, count), each = trace.x.shape[:2], LANES // chains
    chain, place = divmod(np.argsort(bundle.lanes), each)
    at = chain * (ladders // chains) + place % (ladders // chains), -1 - place * count // each // 2
    return replace(bundle, x=trace.x[at].T, parameters=trace.parameters[at][:, :-1].T)


def in_precision(bundle: Bundle, dtype: type) -> Bundle:
    old = bundle.x.dtype

    def convert(array: np.ndarray) -> np.ndarray:
        return array.astype(dtype) if array.dtype == old else array

    return replace(
        bundle, x=convert(bundle.x), parameter_moves=_each_array(bundle.parameter_moves, convert)
    )


def _copy(array: np.ndarray) -> np.ndarray:
    holds_lanes = array.ndim > 1 and array.shape[-1] == LANES
    return aligned(array.shape, array.dtype, array) if holds_lanes else array.copy()


def _each_array[Arrays](value: Arrays, change: Callable[[np.ndarray], np.ndarray]) -> Arrays:
    """Apply `change` to the arrays in nested tuples."""
    if isinstance(value, np.ndarray):
        return change(value)  # type: ignore[return-value]
    if isinstance(value, tuple):
        return tuple.__new__(type(value), [_each_array(part, change) for part in value])
    return value
