"""What options and threads do to the time of a whole call. Times are medians over seeds."""

import argparse
from pathlib import Path

import bmds
from bmds.machine import usable_cores
from validation.benchmarks import timing
from validation.benchmarks.drop_in import choose_frame
from validation.benchmarks.timing import header, marked, median_seconds, row


def variants(tables, options):
    header("Data", "Call", "Seconds", "Over the plain call")
    for name, D in tables.items():
        similarities = D.max(axis=None) - D
        calls = {
            "plain": (bmds.bayesian_mds, [D], {}),
            "`BMDS`, pins and signs": (bmds.BMDS, [similarities, *choose_frame(similarities)], {}),
            '`noise="normal"`': (bmds.bayesian_mds, [D], {"noise": "normal"}),
            "`tau_max=1e4`": (bmds.bayesian_mds, [D], {"tau_max": 1e4}),
        }
        times = {}
        for call, (function, arguments, keywords) in calls.items():
            times[call], converged = median_seconds(options, function, *arguments, **keywords)
            row(name, call, marked(times[call], converged), times[call] / times["plain"])


def threads(tables, options):
    """A seed does the same work on any number of threads."""
    counts = [count for count in (2, 4, 8, 16) if count <= usable_cores()]
    header("Data", "Call", "1 thread, s", *(f"Speed-up on {count}" for count in counts))
    tables |= {f"{n:,} simulated": timing.simulated(n) for n in options.simulated}
    for name, D in tables.items():
        for function in (getattr(bmds, call) for call in options.calls):
            timing.timed(function, bmds.datasets.eurodist())  # loads the kernels
            one, *more = (timing.timed(function, D, threads=k).seconds for k in (1, *counts))
            row(name, f"`{function.__name__}`", one, *(one / seconds for seconds in more))


def main():
    parts = {part.__name__: part for part in (variants, threads)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("files", nargs="*", type=Path)
    calls = ["bayesian_mds", "fit"]
    parser.add_argument("--calls", nargs="+", choices=calls, default=calls, help="for threads")
    parser.add_argument("--simulated", nargs="+", type=int, default=[], help="sizes, for threads")
    timing.add_lengths(parser)
    options = parser.parse_args()
    parts[options.part](timing.matrices(options.files), options)


if __name__ == "__main__":
    main()
