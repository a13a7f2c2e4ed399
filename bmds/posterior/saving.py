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
        for name, array in _arrays_of(fit).items():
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
        "weighted": observations.weights is not None,
        "censored": observations.censored is not None,
        "constrained": model.constrained,
        "dropped": list(fit.dropped),
        "notes": observations.notes,
        "raters": observations.raters,
        "own_labels": isinstance(observations.labels, OwnLabels),
        "labels": fit.labels,
    }


def _arrays_of(fit: Posterior) -> dict[str, np.ndarray]:
    observations, monitor = fit.model.observations, fit.diagnostics.monitor
    of_pairs = "first", "second", "values", "weights", "censored", "ratings"
    arrays = {
        "draws": fit.draws,
        "unwidened": fit.unwidened,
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


class _Arrays:
    """Compiled code trusts shapes and indices, so each array is checked as it is read."""

    def __init__(self, archive: zipfile.ZipFile, n_objects: int) -> None:
        self._archive, self._n_objects = archive, n_objects

    def read(self, name: str, *shape: int | None, dtype: type = np.float64) -> np.ndarray:
        """None in `shape` is any length."""
        with self._archive.open(f"{name}.npy") as member:
            array = np.lib.format.read_array(member, allow_pickle=False)
            overlong = member.read(1)  # the checksum is compared only at the end
        fits = (want in (None, have) for want, have in zip(shape, array.shape, strict=True))
        if overlong or array.ndim != len(shape) or not all(fits):
            raise ValueError(f"{name} has the wrong shape, {array.shape}")
        return array.astype(dtype, casting="same_kind", copy=False)

    def numbers(self, name: str, *shape: int | None, positive: bool = False) -> np.ndarray:
        array = self.read(name, *shape)
        if not np.isfinite(array).all():
            raise ValueError(f"{name} has values that are not finite numbers")
        if positive and not np.all(array > 0):
            raise ValueError(f"{name} has values that are not positive")
        return array

    def objects(self, name: str, *shape: int | None, dtype: type = np.int32) -> np.ndarray:
        array = self.read(name, *shape, dtype=dtype)
        if array.size and not 0 <= array.min() <= array.max() < self._n_objects:
            raise ValueError(f"{name} refers to objects that do not exist")
        return array


def _read(header: Header, archive: zipfile.ZipFile) -> Posterior:
    n, n_dims = len(header["labels"]), header["n_dims"]
    arrays = _Arrays(archive, n)
    draws, observations = arrays.numbers("draws", None, n, n_dims), _observations(header, arrays)
    if header["format"] == 1:
        header = _from_format_1(header, observations, len(draws))
    noise, prior = (_part(**header[role]) for role in ("noise", "prior"))
    bounds = [arrays.read(name, n, n_dims) for name in ("lower", "upper") if header["constrained"]]
    model = Model(observations, n_dims, noise, prior, *bounds)
    return Posterior(
        model,
        Run(**header["run"]),
        draws,
        _parameters(header, arrays, model, len(draws)),
        _diagnostics(header, arrays, observations.labels),
        header["coverage"] and Coverage(**header["coverage"]),
        header["bmds_version"],
        arrays.numbers("unwidened", None, n, n_dims) if header["coverage"] else None,
    )


def _observations(header: Header, arrays: _Arrays) -> Observations:
    values, raters = arrays.numbers("values", None), tuple(header.get("raters", ()))
    are_own, has_bounds = header.get("own_labels", _are_own(header)), header.get("censored")
    return Observations(
        labels=(OwnLabels if are_own else tuple)(header["labels"]),
        first=arrays.objects("first", len(values)),
        second=arrays.objects("second", len(values)),
        values=values,
        weights=arrays.read("weights", len(values)) if header["weighted"] else None,
        dropped={
            cause: arrays.objects(f"dropped_{at}", None, 2)
            for at, cause in enumerate(header["dropped"])
        },
        censored=arrays.read("censored", len(values), dtype=np.int8) if has_bounds else None,
        raters=raters,
        ratings=arrays.read("ratings", len(raters), len(values)) if raters else None,
        notes=tuple(header.get("notes", ())),
    )


def _part(name: str, **fields: object) -> Any:
    """A noise or a prior, with tuples where JSON has lists."""

    def frozen(value: object) -> object:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    return PARTS[name](**{field: frozen(value) for field, value in fields.items()})


def _parameters(header: Header, arrays: _Arrays, model: Model, count: int) -> dict[str, np.ndarray]:
    """Those that the model has, in the order in which they were saved."""
    n, noise, prior = model.observations.n_objects, model.noise, model.prior
    positive = noise.parameters(1.0) + prior.parameters(np.ones((n, model.n_dims)))
    shapes = {parameter.name: np.shape(parameter.start) for parameter in positive}
    shapes |= {} if noise.sets_scale else {"scale": ()}
    draws = {name: arrays.numbers(name, count, *shapes[name], positive=True) for name in shapes}
    one = {name: values[:1] for name, values in draws.items()}
    own = prior.from_slots(one, np.zeros((1, len(prior.own_slots), n)), np.ones((1, 1)))
    draws |= {name: arrays.numbers(name, count, *own[name].shape[1:]) for name in own}
    draws["sse"] = arrays.numbers("sse", count)
    return {name: draws[name] for name in [*header["parameters"], *draws]}


def _diagnostics(header: Header, arrays: _Arrays, labels: tuple[str, ...]) -> Diagnostics:
    pairs = arrays.objects("monitored_pairs", None, 2, dtype=np.int64)
    cells = arrays.objects("monitored_cells", None, 2, dtype=np.int64)
    names = tuple(header["monitored_parameters"])
    mixing = Mixing(*arrays.read("mixing", 6, len(pairs) + len(cells) + len(names)))
    limits = Limits(*(np.inf if limit is None else limit for limit in header["limits"]))
    return Diagnostics(Monitor(labels, pairs, cells), names, mixing, limits, header["stuck"])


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
