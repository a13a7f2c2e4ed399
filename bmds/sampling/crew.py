"""Run all chains through a stretch, on threads or on the user's executor."""

import os
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bmds.kernels.state import Target
from bmds.sampling.chain import Chain, Outcome, Stretch, run_stretch
from bmds.sampling.progress import Progress
from bmds.sampling.settings import Settings


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Crew:
    """Holds the chains and counts their work. Use it in a `with` block."""

    def __init__(self, target: Target, chains: list[Chain], settings: Settings) -> None:
        self.target, self.chains = target, chains
        self.work = 0.0
        self._executor = settings.executor
        self._threads = settings.threads or usable_cores()
        self._pool = ThreadPoolExecutor(self._threads)
        self._progress = Progress(settings.progress)
        self._sweeps_done = [0] * len(chains)
        self._tasks: list[Any] = []
        self._stopped = False

    def __enter__(self) -> "Crew":
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped = True  # after Ctrl-C, threads end with their present chunk
        for task in self._tasks:
            task.cancel()
        self._pool.shutdown(wait=False)
        self._progress.close()

    def run(self, stage: str, stretch: Stretch) -> list[Outcome]:
        self._sweeps_done = [0] * len(self.chains)
        self._tasks = [self._submit(index, stretch) for index in range(len(self.chains))]
        while True:
            running = wait(self._tasks, timeout=0.1).not_done
            done = sum(
                sweeps if task in running else stretch.sweeps
                for task, sweeps in zip(self._tasks, self._sweeps_done, strict=True)
            )
            self._progress.show(stage, done, stretch.sweeps * len(self.chains))
            if not running:
                break
        outcomes = [task.result() for task in self._tasks]
        self._tasks = []
        self.chains = [outcome.chain for outcome in outcomes]
        self.work += sum(outcome.work for outcome in outcomes)
        return outcomes

    def _submit(self, index: int, stretch: Stretch) -> Any:
        task = self.target, self.chains[index], stretch
        if self._executor is not None:
            return self._executor.submit(_run_elsewhere, _Parcel(*task))
        spare_threads = self._threads // len(self.chains)
        return self._pool.submit(run_stretch, *task, spare_threads, partial(self._report, index))

    def _report(self, index: int, sweeps_done: int) -> bool:
        self._sweeps_done[index] = sweeps_done
        return not self._stopped


class _Parcel:
    """A task as one opaque object: schedulers look inside tuples and dataclasses."""

    def __init__(self, target: Target, chain: Chain, stretch: Stretch) -> None:
        self.target, self.chain, self.stretch = target, chain, stretch


def _run_elsewhere(parcel: _Parcel) -> Outcome:
    """Arrays may arrive read-only, which Numba would compile for anew."""

    def writable(fields: Any) -> Any:
        return fields._make(
            np.require(value, requirements=["A", "W"]) if isinstance(value, np.ndarray) else value
            for value in fields
        )

    stretch = replace(parcel.stretch, jumps=writable(parcel.stretch.jumps))
    return run_stretch(writable(parcel.target), parcel.chain, stretch)
