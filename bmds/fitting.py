"""Sample a model, align the draws and warn of trouble: the path that every front end takes."""

import warnings

import numpy as np

from bmds.blas import single_threaded_blas
from bmds.errors import InputWarning
from bmds.model.model import Model
from bmds.posterior.alignment import align
from bmds.posterior.verdict import ConvergenceWarning, explain, explain_size
from bmds.results import Fit
from bmds.sampling.sampler import Samples, sample
from bmds.sampling.settings import Settings


def fit_model(model: Model, settings: Settings, anchors: slice = slice(None)) -> Fit:
    return to_fit(model, sample(model, settings), anchors)


@single_threaded_blas()
def to_fit(model: Model, samples: Samples, anchors: slice = slice(None)) -> Fit:
    """Draws are aligned on the `anchors`, unless the model's own pins and bounds fix the frame."""
    x = samples.draws.x.astype(np.float64)
    if model.constrained:  # float32 has rounded the pins
        draws = np.clip(x.swapaxes(1, 2), *model.bounds, order="C")
    else:
        draws = align(x, anchors)
    return Fit(model, samples.run, draws, samples.draws.parameters, samples.diagnostics)


def warn_about(fit: Fit) -> None:
    """For a front end to call; the warnings point at the line that called it."""
    if text := explain_size(fit):
        warnings.warn(InputWarning(*text), stacklevel=3)
    if not fit.converged:
        warnings.warn(ConvergenceWarning(*explain(fit)), stacklevel=3)
