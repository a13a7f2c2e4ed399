"""Time a first fit and `bmds demo` in new processes, with an empty kernel cache and a warm one.

Usage: python -m validation.benchmarks.start_up [PYTHON ...]

Give the Python of another installation, such as the last release's, to compare with it.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import product

WARM_RUNS = 3
COMMANDS = {
    "`bayesian_mds`": ["-c", "import bmds; bmds.bayesian_mds(bmds.datasets.eurodist())"],
    "`bmds demo`": ["-m", "bmds", "demo"],
}


def run(python, arguments, folder):
    """Wall and CPU seconds."""
    env = os.environ | {"NUMBA_CACHE_DIR": folder}
    if python != sys.executable:
        env.pop("PYTHONPATH", None)
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([python, *arguments], cwd=folder, env=env, check=True, capture_output=True)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    print("| Run | Python | First: wall, CPU s | Later: wall, CPU s |\n|---|---|---|---|")
    for (name, arguments), python in product(COMMANDS.items(), [sys.executable, *sys.argv[1:]]):
        with tempfile.TemporaryDirectory() as folder:
            first = run(python, arguments, folder)
            later = zip(*(run(python, arguments, folder) for _ in range(WARM_RUNS)), strict=True)
            figures = [first, map(statistics.median, later)]
        print(f"| {name} | {python} |", *("{:.2f}, {:.2f} |".format(*pair) for pair in figures))
