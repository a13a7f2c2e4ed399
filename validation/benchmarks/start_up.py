"""Time `bmds demo` in a new process, with an empty kernel cache and with a warm one.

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

WARM_RUNS = 5


def demo(python, folder):
    """Wall and CPU seconds."""
    env = os.environ | {"NUMBA_CACHE_DIR": folder}
    if python != sys.executable:
        env.pop("PYTHONPATH", None)
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    command = [python, "-m", "bmds", "demo"]
    subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    print("| Python | First run: wall, CPU s | Later runs: wall, CPU s |\n|---|---|---|")
    for python in [sys.executable, *sys.argv[1:]]:
        with tempfile.TemporaryDirectory() as folder:
            first = demo(python, folder)
            later = zip(*(demo(python, folder) for _ in range(WARM_RUNS)), strict=True)
            figures = [first, map(statistics.median, later)]
        print(f"| {python} |", *("{:.2f}, {:.2f} |".format(*pair) for pair in figures))
