"""Sample a model, align the draws and judge them: the path that every front end takes."""

import warnings

import numpy as np

from bmds.posterior.alignment import align
from bmds.posterior.diagnostics import diagnose
from bmds.posterior.verdict import ConvergenceWarning, explain
from bmds.results import Fit
from bmds.sampling.model import Model
from bmds.sampling.sampler import sample
from bmds.sampling.settings import Settings


def fit_model(model: Model, settings: Settings, anchors: slice = slice(None)) -> Fit:
    """Draws are aligned on the `anchors`, unless the model's own pins and bounds fix the frame."""
    samples = sample(model, settings)
    if model.constrained:
        draws = np.ascontiguousarray(samples.x.swapaxes(1, 2))
    else:
        draws = align(samples.x, anchors)
    diagnostics = diagnose(model, draws, samples.tau, samples.misfit, settings.chains)
    return Fit(model, samples.run, draws, {"tau": samples.tau, "sse": samples.misfit}, diagnostics)


def warn_unless_converged(fit: Fit) -> None:
    """For a front end to call; the warning points at the line that called it."""
    if not fit.converged:
        warnings.warn(explain(fit), ConvergenceWarning, stacklevel=3)
