"""How a model is to be sampled."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from bmds.data.checks import one_of, positive_number, whole_number
from bmds.errors import InputError, InputTypeError, Term

METHODS = ("auto", "slice")
MOST_BURN_IN = 10**9


@dataclass
class Settings:
    """The sampler's options, checked. `bayesian_mds` describes them."""

    n_samples: int = 1000
    burn_in: int = 200
    sigma_init: float = 1.0
    seed: int | None = 42  # None is replaced by a fresh seed, so that the run can be repeated
    method: str = "auto"
    chains: int = 4
    effort: float = 1.0
    threads: int | None = None
    executor: Executor | None = None
    progress: bool | str = "auto"
    starts: np.ndarray | None = None  # (chains, n, n_dims); NaN leaves a coordinate to us

    def __post_init__(self) -> None:
        self.n_samples = whole_number("n_samples", self.n_samples, 1)
        self.burn_in = whole_number("burn_in", self.burn_in, 0)
        if self.burn_in > MOST_BURN_IN:
            raise InputError(Term("burn_in"), f" must be at most {MOST_BURN_IN:,}.")
        self.chains = min(whole_number("chains", self.chains, 1), self.n_samples)
        self.sigma_init = positive_number("sigma_init", self.sigma_init)
        self.effort = min(positive_number("effort", self.effort), 1e12)  # centuries already
        one_of("method", self.method, METHODS)
        one_of("progress", self.progress, ("auto", True, False))
        if self.seed is None:
            self.seed = int(np.random.default_rng().integers(2**31))
        self.seed = whole_number("seed", self.seed, 0)
        if self.threads is not None:
            self.threads = whole_number("threads", self.threads, 1)
        if hasattr(self.executor, "get_executor"):  # a Dask client
            self.executor = self.executor.get_executor(pure=False)  # type: ignore[union-attr]
        if self.executor is not None and not hasattr(self.executor, "submit"):
            raise InputTypeError(
                Term("executor"), f" must be a concurrent.futures executor: {self.executor!r}"
            )

    @property
    def draws_per_chain(self) -> int:
        """Rounded up: the last chains give up one draw each if n_samples does not divide."""
        return -(-self.n_samples // self.chains)
