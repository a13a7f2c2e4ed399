"""`Unfolding`, a fit whose objects are stimuli and respondents, and `load` for either result."""

import json
import shutil
import tempfile
import zipfile
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from bmds.data.labels import quoted
from bmds.diagnostics.mixing import by_chain, mixing
from bmds.diagnostics.monitor import monitored_pairs
from bmds.errors import InputError, Spelling
from bmds.notebook import page, picture
from bmds.posterior import saving
from bmds.posterior.alignment import best_turns
from bmds.posterior.distances import distance_moments
from bmds.posterior.export import FilePath, atomic_write
from bmds.posterior.fields import Fields
from bmds.posterior.report import as_html
from bmds.results import Fit

R_FIELDS = (
    "stimuli",
    "stimuli_sd",
    "ideal_points",
    "distance_mean",
    "sigma",
    "tau",
    "n_samples",
    "engine",
)
_MEMBER = "unfolding.json"
_LAYOUT = ("stimulus_labels", "respondent_labels", "dropped", "n_zeros")


@dataclass(frozen=True, eq=False, repr=False)
class Unfolding(Fields):
    """The result of `bayesian_unfolding`. The R function's eight fields are attributes and keys.

    All else that a `Fit` offers, such as `summary`, `distances` and `converged`, is `fit`'s.
    """

    FIELDS = R_FIELDS

    fit: Fit  # of the stimuli and then the respondents, aligned on the stimuli
    stimulus_labels: list[str]
    respondent_labels: list[str]  # of those kept
    dropped: list[str]  # the respondents with too few ratings
    kept: np.ndarray  # for each row of P, whether it has an ideal point
    n_zeros: int  # the best possible ratings of those kept

    @property
    def stimuli(self) -> np.ndarray:
        return self.fit.positions[: self._n_stimuli]

    @property
    def stimuli_sd(self) -> np.ndarray:
        return self.fit.positions_sd[: self._n_stimuli]

    @property
    def stimulus_draws(self) -> np.ndarray:
        return self.fit.draws[:, : self._n_stimuli]

    @property
    def ideal_points(self) -> np.ndarray:
        return self.fit.positions[self._n_stimuli :]

    @property
    def ideal_points_sd(self) -> np.ndarray:
        return self.fit.positions_sd[self._n_stimuli :]

    @property
    def ideal_point_draws(self) -> np.ndarray:
        return self.fit.draws[:, self._n_stimuli :]

    @cached_property
    def distance_mean(self) -> np.ndarray:
        """The posterior mean distance of each kept respondent (row) from each stimulus."""
        stimuli, respondents = np.split(np.arange(len(self.fit.labels)), [self._n_stimuli])
        return distance_moments(self.fit.draws, respondents, stimuli)[0]

    @cached_property
    def mode(self) -> np.ndarray:
        """The most likely map near the posterior mean: the stimuli, then the respondents."""
        return best_fitting(self.fit, logarithms=True)

    @cached_property
    def least_squares(self) -> np.ndarray:
        """The map of least raw stress near the posterior mean, as a metric unfolding gives."""
        return best_fitting(self.fit, logarithms=False)

    @cached_property
    def stimuli_r_hat(self) -> float:
        """The worst R-hat of the distances among the stimuli."""
        ends = np.array(self.stimulus_labels)[monitored_pairs(self._n_stimuli).T]
        return float(mixing(by_chain(self.fit.distances(*ends).T, self.fit.chains)).r_hat.max())

    def oriented(
        self, right: object = None, up: object = None, *, rotate: bool = True
    ) -> "Unfolding":
        """As `Fit.oriented`."""
        return replace(self, fit=self.fit.oriented(right, up, rotate=rotate))

    def matched(self, target: object) -> "Unfolding":
        """As `Fit.matched`. Another unfolding, or an array of stimuli, matches the stimuli."""
        if isinstance(target, Unfolding):
            target = dict(zip(target.stimulus_labels, target.stimuli, strict=True))
            target = {name: target[name] for name in target if name in self.stimulus_labels}
        elif isinstance(target, np.ndarray) and target.shape == self.stimuli.shape:
            target = dict(zip(self.stimulus_labels, target, strict=True))
        return replace(self, fit=self.fit.matched(target))

    def save(self, path: FilePath) -> None:
        """Write one file for `bmds.load`: the saved joint fit, with one more member."""
        layout = {name: getattr(self, name) for name in _LAYOUT} | {"kept": self.kept.tolist()}
        with atomic_write(path) as file, tempfile.TemporaryDirectory() as folder:
            self.fit.save(joint := Path(folder, "fit"))
            with zipfile.ZipFile(joint, "a") as archive:
                archive.writestr(zipfile.ZipInfo(_MEMBER), json.dumps(layout))
            with joint.open("rb") as source:
                shutil.copyfileobj(source, file)

    def report(self, spell: Spelling = str) -> str:
        """The printed result. `spell` writes the name of an option."""
        return "\n  ".join(self._heading) + f"\n{self.fit.report(spell)}"

    @property
    def _heading(self) -> list[str]:
        lines = [
            f"Bayesian unfolding of {len(self.respondent_labels):,} respondents and "
            f"{self._n_stimuli:,} stimuli"
        ]
        if self.dropped:
            count = len(self.dropped)
            lines.append(f"Respondents with too few ratings: {count:,} ({quoted(self.dropped)})")
        lines.append(f"Worst R-hat among the stimuli: {self.stimuli_r_hat:.3f}")
        return lines

    @property
    def _n_stimuli(self) -> int:
        return len(self.stimulus_labels)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "fit":  # as while unpickling
            raise AttributeError(name)
        return getattr(self.fit, name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *(n for n in dir(self.fit) if not n.startswith("_"))})

    def __repr__(self) -> str:
        return self.report()

    def _repr_html_(self) -> str:
        drawn = picture(lambda plot, ax: plot.unfolding(self, ax))
        return page(". ".join(self._heading), as_html(self.fit, self.fit.configuration), drawn)


def load(path: FilePath) -> Fit | Unfolding:
    """Read a file written by `Fit.save` or `Unfolding.save`. Nothing in it is run as code."""
    fit = Fit(**vars(saving.read(path)))
    try:
        with zipfile.ZipFile(Path(path).expanduser()) as archive:
            if _MEMBER not in archive.namelist():
                return fit
            layout = json.loads(archive.read(_MEMBER))
        return Unfolding(fit, kept=np.array(layout["kept"]), **{n: layout[n] for n in _LAYOUT})
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{path} is truncated or damaged ({error}).") from error


def best_fitting(fit: Fit, logarithms: bool) -> np.ndarray:
    """Descend from the mean map on the squared residuals, and match the result back onto it."""
    from scipy.optimize import minimize

    pairs, centre = fit.model.observations, fit.positions.mean(axis=0)
    unit = np.median(pairs.values)  # the optimiser's tolerances are absolute
    start, values = (fit.positions - centre) / unit, pairs.values / unit

    def misfit(flat: np.ndarray) -> tuple[float, np.ndarray]:
        x = flat.reshape(start.shape)
        gaps = x[pairs.first] - x[pairs.second]
        distances = np.linalg.norm(gaps, axis=1).clip(1e-12)
        residuals = np.log(distances / values) if logarithms else distances - values
        pulls = gaps * (residuals / distances ** (1 + logarithms))[:, None]
        gradient = [
            np.bincount(pairs.first, pull, len(x)) - np.bincount(pairs.second, pull, len(x))
            for pull in pulls.T
        ]
        return residuals @ residuals / 2, np.transpose(gradient).ravel()

    x = minimize(misfit, start.ravel(), jac=True, method="L-BFGS-B").x.reshape(start.shape)
    x -= x.mean(axis=0)
    return unit * x @ best_turns(x.T @ start) + centre
