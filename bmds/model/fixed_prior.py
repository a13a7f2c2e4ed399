"""The published prior: every coordinate is Normal(0, sd^2), and objects have nothing else."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from bmds.kernels.lanes import get, like
from bmds.kernels.methods import method
from bmds.model.parts import Parameter, Parameters, figure, number
from bmds.moves.move import Move


class FixedKernel(NamedTuple):
    inverse_variance: float

    @method
    def n_own_slots(self) -> int:
        return 0

    @method
    def apart(self, x: Any, i: int, j: int) -> Any:
        return -0.0  # which the compiler may drop from a sum, unlike 0.0

    @method
    def settle(self, x: Any, i: int) -> None:
        """Recompute any slots of object i that follow from its others."""

    @method
    def precision(self, parameters: Any, slot: int) -> Any:
        return self.inverse_variance

    @method
    def object_energy(self, parameters: Any, x: Any, i: int) -> Any:
        total = like(x, 0.0)
        for k in range(x.shape[1]):
            total = total + get(x, (i, k)) * get(x, (i, k))
        return 0.5 * self.inverse_variance * total

    @method
    def shared_energy(self, parameters: Any, n: int) -> Any:
        """The energy of the parameters' logarithms, with the objects' normalising constants."""
        return 0.0

    @method
    def carry(self, parameters: Any, x: Any, p: int, factor: Any) -> Any:
        """Move the objects as parameter p grows by `factor`, and return the log Jacobian."""
        return like(parameters, 0.0)


@dataclass(frozen=True)
class FixedPrior:
    name: ClassVar[str] = "fixed"
    isotropic: ClassVar[bool] = True
    own_slots: ClassVar[tuple[float, ...]] = ()

    sd: float = 10.0

    def parameters(self, x: np.ndarray) -> tuple[Parameter, ...]:
        return ()

    def kernel(self, unit: float, n_dims: int, first: int) -> FixedKernel:
        return FixedKernel((unit / self.sd) ** 2)

    def moves(self, n_dims: int, first: int) -> list[Move]:
        return []

    def from_slots(
        self, draws: Parameters, slots: np.ndarray, units: np.ndarray
    ) -> dict[str, np.ndarray]:
        return {}

    def to_slots(self, draws: Parameters, objects: np.ndarray, units: np.ndarray) -> np.ndarray:
        return np.zeros((len(draws["tau"]), 0, len(objects)))

    def apart(self, draws: Parameters, first: np.ndarray, second: np.ndarray) -> float:
        return 0.0

    def describe(self, draws: Parameters, labels: tuple[str, ...]) -> dict[str, str]:
        return {}

    def describe_prior(self) -> str:
        return f"coordinates Normal(0, SD {figure(self.sd)})"

    def jags(self, n: int, n_dims: int) -> tuple[str, str, list[str]]:
        return f"dnorm(0, 1 / {number(self.sd)}^2)", "", []
