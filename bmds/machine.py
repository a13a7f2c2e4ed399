"""The cores and memory that this process may use, which a container or a job may limit."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_MEMBERSHIP = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """The cores that this process may run on, or its CPU quota if that is less."""
    cores = os.process_cpu_count()
    quotas = [*_limits("", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min([cores or 1, *(math.ceil(quota / period) for quota, period in quotas)])


def usable_memory() -> int:
    """Bytes: the least of the machine's memory, a container's limit and what `ulimit` leaves."""
    import psutil

    groups = [*_limits("", "memory.max"), *_limits("memory", "memory.limit_in_bytes")]
    limits = [psutil.virtual_memory().total, *(limit for (limit,) in groups)]
    if psutil.LINUX:
        process = psutil.Process()
        held = process.memory_info()
        for kind, used in [(psutil.RLIMIT_AS, held.vms), (psutil.RLIMIT_DATA, held.data)]:
            limit, _ = process.rlimit(kind)
            if limit != psutil.RLIM_INFINITY:
                limits.append(max(limit - used, 0))
    return min(limits)


def _limits(controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in `files`, for each control group that holds this process and sets them.

    Version 2 of Linux's control groups has one tree, whose controller is "".
    """
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []:
        _, controllers, path = line.split(":", 2)
        if controller not in controllers.split(","):
            continue
        own = Path(path.lstrip("/"))
        for group in [own, *own.parents]:
            with suppress(OSError):
                texts = [(_GROUPS / controller / group / file).read_text() for file in files]
                words = " ".join(texts).split()
                if words and all(word.isdigit() for word in words):  # "max" and -1 are no limit
                    yield [int(word) for word in words]
