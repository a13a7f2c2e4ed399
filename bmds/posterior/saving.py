"""Save a fit and load it again. docs/file-format.md describes the file."""

import json
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from bmds.data.labels import OwnLabels
from bmds.data.observations import Observations
from bmds.diagnostics.mixing import Mixing
from bmds.diagnostics.monitor import Monitor
from bmds.diagnostics.verdict import Diagnostics, Limits
from bmds.errors import InputError
from bmds.model.fixed_prior import FixedPrior
from bmds.model.learned_prior import LearnedPrior
from bmds.model.lognormal import Lognormal
from bmds.model.model import Model, root_mean_square
from bmds.model.normal import Normal
from bmds.model.student import Student
from bmds.posterior.export import FilePath, atomic_write
from bmds.posterior.record import Coverage, Posterior
from bmds.sampling.sampler import Run

FORMAT = 2
HEADER = "bmds-fit.json"  # comes first, so that even a truncated file is known for ours
PARTS: dict[str, Any] = {
    part.name: part for part in (Lognormal, Normal, Student, FixedPrior, LearnedPrior)
}
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    IndexError,
    KeyError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)

Header = dict[str, Any]  # as JSON gives it


class _NewerFormat(Exception):
    pass


def save(fit: Posterior, path: FilePath) -> None:
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        with archive.open(HEADER, "w") as member:
            member.write(json.dumps(_header(fit), indent=1, default=np.generic.item).encode())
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
                return _read(header, archive)
        except _NewerFormat:
            raise InputError(
                f"{path} is in format {header['format']}, from bmds {header.get('bmds_version')}. "
                f"This version reads up to format {FORMAT}: upgrade bmds to load it."
            ) from None
        except _DAMAGE as error:
            if start.endswith(HEADER.encode()):
                raise InputError(f"{path} is truncated or damaged ({error}).") from error
            problem = "is not a fit saved by Fit.save" if start else "is empty"
            raise InputError(f"{path} {problem}.") from None


def _header(fit: Posterior) -> Header:
    model, observations, diagnostics = fit.model, fit.model.observations, fit.diagnostics
    parts: dict[str, Any] = {"noise": model.noise, "prior": model.prior}
    return {
        "format": FORMAT,
        "bmds_version": fit.version,
        "n_dims": model.n_dims,
        **{role: {"name": part.name, **asdict(part)} for role, part in parts.items()},
        "parameters": list(fit.parameters),
        "coverage": fit.coverage and fit.coverage._asdict(),
        "run": asdict(fit.run),
        "limits": [None if limit == np.inf else limit for limit in diagnostics.limits],
        "stuck": diagnostics.stuck,
        "monitored_parameters": diagnostics.parameters,
        "dropped": list(fit.dropped),
        "notes": observations.notes,
        "raters": observations.raters,
        "own_labels": isinstance(observations.labels, OwnLabels),
        "labels": fit.labels,
    }


def _arrays(fit: Posterior) -> dict[str, np.ndarray]:
    observations, monitor = fit.model.observations, fit.diagnostics.monitor
    of_pairs = "first", "second", "values", "weights", "censored", "ratings"
    arrays = {
        "draws": fit.draws,
        **fit.parameters,
        **{name: getattr(observations, name) for name in of_pairs},
        "lower": fit.model.lower,
        "upper": fit.model.upper,
        **{f"dropped_{at}": pairs for at, pairs in enumerate(fit.dropped.values())},
        "monitored_pairs": monitor.pairs,
        "monitored_cells": monitor.cells,
        "mixing": np.stack(fit.diagnostics.mixing),
    }
    return {name: array for name, array in arrays.items() if array is not None}


def _read(header: Header, archive: zipfile.ZipFile) -> Posterior:
    n, n_dims = len(header["labels"]), header["n_dims"]

    def read(name: str, *shape: int | None, dtype: type = np.float64) -> np.ndarray:
        """None in `shape` is any length. Compiled code trusts shapes and indices, so check them."""
        with archive.open(f"{name}.npy") as member:
            array = np.lib.format.read_array(member, allow_pickle=False)
            overlong = member.read(1)  # the checksum is compared only at the end
        if overlong or array.ndim < len(shape):
            raise ValueError(f"{name} has the wrong size")
        if any(want not in (None, have) for want, have in zip(shape, array.shape, strict=False)):
            raise ValueError(f"{name} has the wrong shape, {array.shape}")
        if dtype in (np.int32, np.int64) and array.size and not 0 <= array.min() <= array.max() < n:
            raise ValueError(f"{name} refers to objects that do not exist")
        return array.astype(dtype, casting="same_kind", copy=False)

    def optional(name: str, *shape: int | None, dtype: type = np.float64) -> np.ndarray | None:
        return read(name, *shape, dtype=dtype) if f"{name}.npy" in archive.namelist() else None

    draws, values = read("draws", None, n, n_dims), read("values", None)
    labels = (OwnLabels if header.get("own_labels", _are_own(header)) else tuple)(header["labels"])
    observations = Observations(
        labels=labels,
        first=read("first", len(values), dtype=np.int32),
        second=read("second", len(values), dtype=np.int32),
        values=values,
        weights=optional("weights", len(values)),
        dropped={
            cause: read(f"dropped_{at}", None, 2, dtype=np.int32)
            for at, cause in enumerate(header["dropped"])
        },
        censored=optional("censored", len(values), dtype=np.int8),
        raters=tuple(header.get("raters", ())),
        ratings=optional("ratings", len(header.get("raters", ())), len(values)),
        notes=tuple(header.get("notes", ())),
    )
    if header["format"] == 1:
        header = _from_format_1(header, observations, len(draws))
    noise, prior = (PARTS[header[role].pop("name")](**header[role]) for role in ("noise", "prior"))
    model = Model(
        observations,
        n_dims,
        noise,
        prior,
        optional("lower", n, n_dims),
        optional("upper", n, n_dims),
    )
    parameters = {name: read(name, len(draws)) for name in header["parameters"]}
    if not (np.isfinite(draws).all() and all(np.isfinite(p).all() for p in parameters.values())):
        raise ValueError("some draws are not numbers")
    if not np.all(parameters["tau"] > 0):
        raise ValueError("some draws of tau are not positive")

    pairs, cells = (
        read(f"monitored_{name}", None, 2, dtype=np.int64) for name in ("pairs", "cells")
    )
    names = tuple(header["monitored_parameters"])
    mixing = Mixing(*read("mixing", 6, len(pairs) + len(cells) + len(names)))
    limits = Limits(*(np.inf if limit is None else limit for limit in header["limits"]))
    diagnostics = Diagnostics(Monitor(labels, pairs, cells), names, mixing, limits, header["stuck"])
    coverage = header["coverage"] and Coverage(**header["coverage"])
    return Posterior(
        model,
        Run(**header["run"]),
        draws,
        parameters,
        diagnostics,
        coverage,
        header["bmds_version"],
    )


def _are_own(header: Header) -> bool:
    """Format 1 does not say, and there a number always meant an index."""
    return header["labels"] != [str(at + 1) for at in range(len(header["labels"]))]


def _from_format_1(header: Header, observations: Observations, n_samples: int) -> Header:
    """It knew only the published model. The fit keeps the limits by which it was judged."""
    noise = {"name": header["noise"], "unit": root_mean_square(observations)}
    if header["noise"] == "lognormal":
        noise["tau_max"] = header["tau_max"]
    run = "method seed chains burn_in effort warm_up_sweeps sweeps_per_draw rungs"
    r_hat = max(1.1, 1 + 20 / n_samples)
    return header | {
        "noise": noise,
        "prior": {"name": "fixed", "sd": header["prior_sd"]},
        "parameters": ["sse", "tau"],
        "coverage": None,
        "run": {name: header[name] for name in run.split()},
        "limits": [min(180, max(60, 0.45 * n_samples)), 0, r_hat, r_hat],
        "stuck": False,
        "monitored_parameters": ["SSE", "tau"],
    }
