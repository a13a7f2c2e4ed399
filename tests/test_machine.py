import os
import subprocess
import sys

import pytest

from bmds import machine
from bmds.data.memory import require_memory

VERSION_1 = "4:memory:/job/step\n1:cpu,cpuacct:/job/step\n0::/"


@pytest.fixture
def groups(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 64)
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(machine, "_GROUPS", tmp_path)

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return write


@pytest.mark.parametrize(
    "files",
    [
        {"membership": "0::/", "cpu.max": "250000 100000", "memory.max": 10**8},
        {
            "membership": "0::/job/step",
            "job/cpu.max": "300000 100000",
            "job/step/cpu.max": "max 100000",
            "job/memory.max": 10**8,
            "job/step/memory.max": 2 * 10**8,
        },
        {
            "membership": VERSION_1,  # a container sees its own group at the top
            "cpu/cpu.cfs_quota_us": 150000,
            "cpu/cpu.cfs_period_us": 50000,
            "memory/memory.limit_in_bytes": 10**8,
        },
    ],
)
def test_the_tightest_control_group_sets_the_limits(groups, files):
    groups(files)
    assert (machine.usable_cores(), machine.usable_memory()) == (3, 10**8)
    with pytest.raises(ValueError, match=r"0\.5 GB would be needed, and this process may use 0\.1"):
        require_memory(5e8, "this")


def test_groups_without_limits_change_nothing(groups):
    unlimited = machine.usable_memory()
    groups(
        {
            "membership": VERSION_1,
            "cpu/job/cpu.cfs_quota_us": -1,
            "cpu/job/cpu.cfs_period_us": 100000,
            "memory/job/memory.limit_in_bytes": 2**63 - 4096,
        }
    )
    assert (machine.usable_cores(), machine.usable_memory()) == (64, unlimited)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces it")
def test_ulimit_counts_what_is_already_held():
    code = """
import resource, psutil
from bmds.machine import usable_memory
limit = psutil.Process().memory_info().vms + 10**8
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
print(usable_memory())
"""
    usable = int(subprocess.check_output([sys.executable, "-c", code]))
    assert 0.9e8 < usable <= 1e8
