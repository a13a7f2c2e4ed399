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
    parameters: dict[str, np.ndarray]  # each is (draws, entries)
    version: str

    @property
    def tau_draws(self) -> np.ndarray:
        return self.parameters["tau"][:, 0]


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
    tau_starts: np.ndarray | None,
    seeds: list[int],
    *,
    warm_up: int,
    draws_per_chain: int,
    thin: int,
    parameters: tuple[str, ...] = (),
) -> JagsRun:
    """One chain for each seed, from `starts` (chains, n, n_dims), all in one process.

    Tau and the named `parameters` are recorded. JAGS chooses any starts that it is not given.
    """
    program = find_jags()
    lower, upper = model.bounds
    chains, nodes = range(1, len(seeds) + 1), ("x", *parameters, "tau")
    files = {"model.bug": model_text(model), "data.R": data_text(model)}
    for chain, x, seed in zip(chains, starts, seeds, strict=True):
        unpinned = np.where(lower < upper, x, np.nan)
        state = r_dump({".RNG.name": "base::Mersenne-Twister", ".RNG.seed": seed, "x": unpinned})
        tau = "" if tau_starts is None else r_dump({"tau": tau_starts[chain - 1]})
        files[f"start{chain}.R"] = state + tau
    script = [
        'model in "model.bug"',
        'data in "data.R"',
        f"compile, nchains({len(seeds)})",
        *(f'parameters in "start{chain}.R", chain({chain})' for chain in chains),
        "initialize",
        f"update {warm_up}",  # the first half adapts the slice widths
        *(f"monitor {node}, thin({thin})" for node in nodes),
        f"update {draws_per_chain * thin}",
        *(f"coda {node}, stem({node})" for node in nodes),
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
        x, *others = (
            np.hstack([_read_coda(folder / f"{node}chain{c}.txt", draws_per_chain) for c in chains])
            for node in nodes
        )
    version = re.search(r"JAGS (\d\S*)", log.stdout)
    draws = x.reshape(model.n_dims, model.observations.n_objects, -1).T  # cells come by column
    named = {node: values.T for node, values in zip(nodes[1:], others, strict=True)}
    return JagsRun(draws, named, version[1] if version else "(unknown version)")


def _read_coda(path: Path, n_draws: int) -> np.ndarray:
    """A CODA file lists each cell's draws in turn, after their iteration numbers."""
    return np.loadtxt(path, usecols=1).reshape(-1, n_draws)
