"""What a noise and a prior must provide. No other code asks which one it has.

Each is a frozen dataclass of plain numbers in the data's units, which is also how it is saved.
Its `kernel` is a named tuple with the same densities for compiled code: `lognormal.py` and
`fixed_prior.py` show the methods that it needs.
"""

from collections.abc import Iterable, Mapping
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from bmds.data.observations import Observations
from bmds.moves.move import Move

# Draws by name, with the draw axis first. Beside them, distances are (draws, pairs).
Parameters = Mapping[str, np.ndarray]
Interval = tuple[np.ndarray, np.ndarray]
JagsNoise = tuple[list[str], list[str], dict[str, np.ndarray]]


class Parameter(NamedTuple):
    """A positive parameter, as kernels hold it."""

    name: str
    start: float | tuple[float, ...]  # a tuple makes it a vector
    power: int = 0  # of the kernels' unit of length, by which it converts to the data's units
    floor: float | tuple[float, ...] = 0.0  # is then added


class Noise(Protocol):
    """How a dissimilarity is distributed, given the *fitted* distance of its pair."""

    name: ClassVar[str]
    takes_zeros: ClassVar[bool]  # as data
    takes_bounds: ClassVar[bool]  # such as "<0.01"
    sets_scale: ClassVar[bool]  # if not, each draw is multiplied by its "scale"; see draws.py
    least_squares: ClassVar[bool]  # then its kernel has what newton.py and swap.py need
    repels: ClassVar[bool]  # whether near objects keep each other off; see reinsert.py

    @property
    def unit(self) -> float:
        """The length that kernels call 1."""

    def parameters(self, sigma: float) -> tuple[Parameter, ...]:
        """Beginning with tau, which starts near 1 / sigma^2."""

    def interval(self, values: np.ndarray, censored: np.ndarray | None = None) -> Interval:
        """What each recorded value says of the truth. The ends are equal unless it is censored."""

    def encode(self, values: np.ndarray) -> np.ndarray:
        """As kernels read them."""

    def kernel(self, exact: Iterable[np.ndarray]) -> tuple[object, ...]:
        """Given the encoded values that are not censored, in blocks of (pairs, 1 or LANES)."""

    def moves(self, n_pairs: int, x: np.ndarray, slots: list[int]) -> list[Move]:
        """Those that update its parameters, for bundles like `x` in which `slots` are free."""

    def residuals(self, pairs: Observations, fitted: np.ndarray, draws: Parameters) -> np.ndarray:
        """On sigma's scale."""

    def quantile(self, p: float | np.ndarray, fitted: np.ndarray, draws: Parameters) -> np.ndarray:
        """Of a dissimilarity of average weight."""

    def log_density(self, pairs: Observations, fitted: np.ndarray, draws: Parameters) -> np.ndarray:
        """Of each pair; its log probability if it is censored."""

    def stiffness(self, pairs: Observations, fitted: np.ndarray, draws: Parameters) -> np.ndarray:
        """About how much Fisher information each pair has on its fitted distance."""

    def rare_score(self, p: float) -> float:
        """The residual, in sigmas, that is exceeded with this probability."""

    def describe(self, draws: Parameters) -> dict[str, str]:
        """Lines of the report, by heading."""

    def describe_prior(self) -> str: ...

    def at_bound(self, residual_sd: float) -> bool:
        """Whether a bound, and not the data, sets sigma."""

    def jags(self, pairs: Observations) -> JagsNoise:
        """Lines for pair p given `d[p]`, any further lines, and the data that they name."""


class Prior(Protocol):
    """The distribution of the objects: their coordinates, and any parameters of their own."""

    name: ClassVar[str]
    isotropic: ClassVar[bool]  # then the distances do not depend on where the map lies
    own_slots: ClassVar[tuple[float, ...]]  # the starts of those after the coordinates

    @property
    def sd(self) -> float:
        """Of a coordinate."""

    def parameters(self, x: np.ndarray) -> tuple[Parameter, ...]:
        """With starts that suit the map `x`, which is in the kernels' unit."""

    def kernel(self, unit: float, n_dims: int, first: int) -> tuple[object, ...]:
        """Its parameters are the state's from `first` on."""

    def moves(self, n_dims: int, first: int) -> list[Move]:
        """Those that update its parameters."""

    def from_slots(
        self, draws: Parameters, slots: np.ndarray, units: np.ndarray
    ) -> dict[str, np.ndarray]:
        """What to add to the draws, or replace in them, given the (draws, own slots, n).

        `units`, of shape (draws, 1), is the length that kernels call 1.
        """

    def to_slots(self, draws: Parameters, objects: np.ndarray, units: np.ndarray) -> np.ndarray:
        """The reverse, for some objects."""

    def apart(self, draws: Parameters, first: np.ndarray, second: np.ndarray) -> np.ndarray | float:
        """What a pair's squared fitted distance has beyond its squared distance on the map."""

    def describe(self, draws: Parameters, labels: tuple[str, ...]) -> dict[str, str]:
        """Lines of the report, by heading."""

    def describe_prior(self) -> str: ...

    def jags(self, n: int, n_dims: int) -> tuple[str, str, list[str]]:
        """The distribution of `x[i, k]`, the text of `apart` for pair p, and any further lines."""


def figure(value: float | np.floating) -> str:
    """A number for a report."""
    return f"{value:,.0f}" if 100 <= abs(float(value)) < 1e9 else f"{value:.3g}"


def number(value: float) -> str:
    """A number for JAGS, in full."""
    return repr(float(value)).removesuffix(".0")


def jags_precision(pairs: Observations) -> str:
    return "tau" if pairs.weights is None else "tau * weight[p]"


def precisions(pairs: Observations, draws: Parameters) -> np.ndarray:
    return draws["tau"][:, None] * (1.0 if pairs.weights is None else pairs.weights)
