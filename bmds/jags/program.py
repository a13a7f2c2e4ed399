"""Run the `jags` program on a Model and read its draws."""

import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bmds.jags.language import data_text, model_text, r_dump
from bmds.model.model import Model


class JagsError(RuntimeError):
    """JAGS is not installed, or it stopped with an error."""


@dataclass(frozen=True, eq=False)
class JagsRun:
    """Unaligned draws, chain after chain."""

    draws: np.ndarray  # (chains * draws per chain, n, n_dims)
    tau_draws: np.ndarray
    version: str


def find_jags() -> str:
    """The path of the `jags` program, or a JagsError that says how to install it."""
    path = shutil.which("jags")
    if path is None:
        raise JagsError(
            "The program `jags` is not on the PATH. Install it with `apt install jags` (Debian, "
            "Ubuntu), `brew install jags` (macOS) or `conda install -c conda-forge jags`, or from "
            "https://mcmc-jags.sourceforge.io. R is not needed."
        )
    return path


def run_jags(
    model: Model,
    starts: np.ndarray,
    tau_starts: np.ndarray,
    seeds: list[int],
    *,
    warm_up: int,
    draws_per_chain: int,
    thin: int,
) -> JagsRun:
    """One chain for each seed, from `starts` (chains, n, n_dims), all in one process."""
    program = find_jags()
    lower, upper = model.bounds
    chains = range(1, len(seeds) + 1)
    files = {"model.bug": model_text(model), "data.R": data_text(model)}
    for chain, x, tau, seed in zip(chains, starts, tau_starts, seeds, strict=True):
        state = {".RNG.name": "base::Mersenne-Twister", ".RNG.seed": seed}
        unpinned = np.where(lower < upper, x, np.nan)
        files[f"start{chain}.R"] = r_dump({**state, "x": unpinned, "tau": tau})
    script = [
        'model in "model.bug"',
        'data in "data.R"',
        f"compile, nchains({len(seeds)})",
        *(f'parameters in "start{chain}.R", chain({chain})' for chain in chains),
        "initialize",
        f"update {warm_up}",  # the first half adapts the slice widths
        f"monitor x, thin({thin})",
        f"monitor tau, thin({thin})",
        f"update {draws_per_chain * thin}",
        "coda x, stem(x)",
        "coda tau, stem(tau)",
        "exit",
    ]
    files["script.jags"] = "\n".join(script) + "\n"

    with tempfile.TemporaryDirectory(prefix="bmds-jags-") as name:
        folder = Path(name)
        for file, text in files.items():
            (folder / file).write_text(text)
        log = subprocess.run(
            [program, "script.jags"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if log.returncode or not (folder / f"tauchain{len(seeds)}.txt").exists():
            raise JagsError(f"JAGS stopped with an error:\n{log.stderr.strip() or log.stdout}")
        x, tau = (
            np.hstack([_read_coda(folder / f"{node}chain{c}.txt", draws_per_chain) for c in chains])
            for node in ("x", "tau")
        )
    version = re.search(r"JAGS (\d\S*)", log.stdout)
    draws = x.reshape(model.n_dims, model.observations.n_objects, -1).T  # cells come by column
    return JagsRun(draws, tau[0], version[1] if version else "(unknown version)")


def _read_coda(path: Path, n_draws: int) -> np.ndarray:
    """A CODA file lists each cell's draws in turn, after their iteration numbers."""
    return np.loadtxt(path, usecols=1).reshape(-1, n_draws)
