"""Save a fit and load it again. docs/file-format.md describes the file.

Every name in the file is spelled out here, so that renaming a field cannot change the format.
"""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from bmds.data.checks import one_of
from bmds.data.observations import Observations
from bmds.posterior.diagnostics import Diagnostics
from bmds.posterior.export import FilePath, atomic_write
from bmds.posterior.record import Posterior
from bmds.sampling.mixing import Mixing
from bmds.sampling.model import NOISES, Model
from bmds.sampling.sampler import Run

FORMAT = 1
HEADER = "bmds-fit.json"  # comes first, so that even a truncated file is known for ours
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


class _NewerFormat(Exception):
    pass


def save(fit: Posterior, path: FilePath) -> None:
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        with archive.open(HEADER, "w") as member:
            member.write(json.dumps(_header(fit), indent=1).encode())
        for name, array in _arrays(fit).items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read(path: FilePath) -> Posterior:
    """Read a file written by `Fit.save`. Nothing in it is run as code."""
    with Path(path).expanduser().open("rb") as file:
        start = file.read(30 + len(HEADER))  # a zip file's first name follows 30 bytes
        try:
            with zipfile.ZipFile(file) as archive:
                header = json.loads(archive.read(HEADER))
                if header["format"] > FORMAT:
                    raise _NewerFormat
                return _read_format_1(header, archive)
        except _NewerFormat:
            raise ValueError(
                f"{path} is in format {header['format']}, from bmds {header.get('bmds_version')}. "
                f"This version reads up to format {FORMAT}: upgrade bmds to load it."
            ) from None
        except _DAMAGE as error:
            if start.endswith(HEADER.encode()):
                raise ValueError(f"{path} is truncated or damaged ({error}).") from error
            problem = "is not a fit saved by Fit.save" if start else "is empty"
            raise ValueError(f"{path} {problem}.") from None


def _header(fit: Posterior) -> dict[str, Any]:
    model, run = fit.model, fit.run
    return {
        "format": FORMAT,
        "bmds_version": fit.version,
        "n_dims": int(model.n_dims),
        "noise": model.noise,
        "prior_sd": float(model.prior_sd),
        "tau_max": float(model.tau_max),
        "weighted": model.observations.weights is not None,
        "constrained": model.constrained,
        "method": run.method,
        "seed": int(run.seed),
        "chains": int(run.chains),
        "burn_in": int(run.burn_in),
        "effort": float(run.effort),
        "warm_up_sweeps": int(run.warm_up_sweeps),
        "sweeps_per_draw": float(run.sweeps_per_draw),
        "rungs": int(run.rungs),
        "dropped": list(fit.dropped),
        "labels": fit.labels,
    }


def _arrays(fit: Posterior) -> dict[str, np.ndarray]:
    observations, mixing = fit.model.observations, fit.diagnostics.mixing
    arrays = {
        "draws": fit.draws,
        "tau": fit.tau_draws,
        "sse": fit.sse_draws,
        "first": observations.first,
        "second": observations.second,
        "values": observations.values,
        "weights": observations.weights,
        "lower": fit.model.lower,
        "upper": fit.model.upper,
        **{f"dropped_{at}": pairs for at, pairs in enumerate(fit.dropped.values())},
        "monitored_pairs": fit.diagnostics.pairs,
        "monitored_cells": fit.diagnostics.cells,
        "mixing": np.stack(
            [mixing.mean, mixing.sd, mixing.mcse, mixing.r_hat, mixing.ess_bulk, mixing.ess_tail]
        ),
    }
    return {name: array for name, array in arrays.items() if array is not None}


def _read_format_1(header: dict[str, Any], archive: zipfile.ZipFile) -> Posterior:
    labels = tuple(header["labels"])
    n, n_dims = len(labels), header["n_dims"]

    def read(name: str, *shape: int | None, dtype: type = np.float64) -> np.ndarray:
        """None in `shape` is any length. Compiled code trusts shapes and indices, so check them."""
        with archive.open(f"{name}.npy") as member:
            array = np.lib.format.read_array(member, allow_pickle=False)
            overlong = member.read(1)  # the checksum is compared only at the end
        if overlong or array.ndim != len(shape):
            raise ValueError(f"{name} has the wrong size")
        if any(want not in (None, have) for want, have in zip(shape, array.shape, strict=True)):
            raise ValueError(f"{name} has the wrong shape, {array.shape}")
        if dtype is not np.float64 and array.size and not 0 <= array.min() <= array.max() < n:
            raise ValueError(f"{name} refers to objects that do not exist")
        return array.astype(dtype, casting="same_kind", copy=False)

    draws, values = read("draws", None, n, n_dims), read("values", None)
    observations = Observations(
        labels=labels,
        first=read("first", len(values), dtype=np.int32),
        second=read("second", len(values), dtype=np.int32),
        values=values,
        weights=read("weights", len(values)) if header["weighted"] else None,
        dropped={
            cause: read(f"dropped_{at}", None, 2, dtype=np.int32)
            for at, cause in enumerate(header["dropped"])
        },
    )
    model = Model(
        observations=observations,
        n_dims=n_dims,
        prior_sd=header["prior_sd"],
        tau_max=header["tau_max"],
        noise=one_of("noise", header["noise"], NOISES),
        lower=read("lower", n, n_dims) if header["constrained"] else None,
        upper=read("upper", n, n_dims) if header["constrained"] else None,
    )
    run = Run(
        method=header["method"],
        seed=header["seed"],
        chains=header["chains"],
        burn_in=header["burn_in"],
        effort=header["effort"],
        warm_up_sweeps=header["warm_up_sweeps"],
        sweeps_per_draw=header["sweeps_per_draw"],
        rungs=header["rungs"],
    )
    pairs = read("monitored_pairs", None, 2, dtype=np.int64)
    cells = read("monitored_cells", None, 2, dtype=np.int64)
    mean, sd, mcse, r_hat, ess_bulk, ess_tail = read("mixing", 6, len(pairs) + len(cells) + 2)
    mixing = Mixing(mean=mean, sd=sd, mcse=mcse, r_hat=r_hat, ess_bulk=ess_bulk, ess_tail=ess_tail)
    return Posterior(
        model=model,
        run=run,
        draws=draws,
        parameters={name: read(name, len(draws)) for name in ("tau", "sse")},
        diagnostics=Diagnostics(
            labels=labels, n_samples=len(draws), pairs=pairs, cells=cells, mixing=mixing
        ),
        version=header["bmds_version"],
    )
