"""Run jobs on threads or on the user's executor, with a progress bar."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial

from bmds.machine import usable_cores
from bmds.sampling.progress import Progress
from bmds.sampling.settings import Settings

CarryOn = Callable[[float], bool]  # is told the share of a job that is done; False means stop


def always(_: float) -> bool:
    return True


class Runner:
    """Use it in a `with` block, whose end stops any job that still runs, as after Ctrl-C."""

    def __init__(self, settings: Settings) -> None:
        self._executor = settings.executor
        self._threads = settings.threads or usable_cores()
        self._pool = ThreadPoolExecutor(self._threads)
        self._progress = Progress(settings.progress)
        self._tasks: list[Future] = []
        self._stopped = False

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped = True
        for task in self._tasks:
            task.cancel()
        self._pool.shutdown(wait=False)
        self._progress.close()

    def threads_each(self, jobs: int) -> int:
        """How many each job may use. An executor's cores are not ours to count."""
        return max(self._threads // jobs, 1) if self._executor is None else 1

    def run[Result](
        self,
        stage: str,
        jobs: Sequence[Callable[[CarryOn], Result]],
        work: float = 1.0,
        work_to_follow: float = 0.0,
    ) -> list[Result]:
        """The jobs' results, in order. The two amounts of work give the bar its time left."""
        shares = [0.0] * len(jobs)

        def carry_on(index: int, share: float) -> bool:
            shares[index] = share
            return not self._stopped

        self._progress.expect(stage, work, work_to_follow)
        self._tasks = tasks = []
        for index, job in enumerate(jobs):
            if self._executor is None:
                tasks.append(self._pool.submit(job, partial(carry_on, index)))
            else:
                tasks.append(self._executor.submit(_Parcel(job)))
        while True:
            running = wait(tasks, timeout=0.1).not_done
            done = [
                share if task in running else 1 for task, share in zip(tasks, shares, strict=True)
            ]
            self._progress.show(sum(done) / max(len(jobs), 1))
            if not running:
                self._tasks = []
                return [task.result() for task in tasks]


class _Parcel[Result]:
    """A job as one opaque callable: schedulers look inside tuples, dataclasses and partials."""

    def __init__(self, job: Callable[[CarryOn], Result]) -> None:
        self._job = job

    def __call__(self) -> Result:
        return self._job(always)
