"""Build the model of `bmds.fit`, which has no options."""

import math
from dataclasses import replace

import numpy as np

from bmds.data.observations import Observations
from bmds.model.learned_prior import LearnedPrior
from bmds.model.model import Model, checked_dims, root_mean_square
from bmds.model.published import published_model
from bmds.model.student import NEGLIGIBLE, Student
from bmds.model.student_kernel import TAU_MAX

HEAVIEST = 100  # one heavier pair would tie the whole transformation to its two objects


def flexible_model(observations: Observations, n_dims: int) -> Model:
    n_dims = checked_dims(observations, n_dims)
    weights = observations.weights
    if weights is not None and weights.max() > HEAVIEST:
        note = f"Weights were capped at {HEAVIEST} times the average pair's."
        observations = replace(
            observations, weights=np.minimum(weights, HEAVIEST), notes=(*observations.notes, note)
        )
    size = root_mean_square(observations) / math.sqrt(2 * n_dims)
    return Model(observations, n_dims, Student.suited_to(observations), LearnedPrior(size))


def best_model(observations: Observations, n_dims: int) -> Model:
    """The flexible model, unless the data are a handful of objects with very fine detail.

    Heavy tails would rather call that detail a mistake than pay for it in volume, and there are too
    few other pairs to object. Such data get the plain model, with the same least sigma.
    """
    model, values = flexible_model(observations, n_dims), observations.values
    is_detailed = 0 < values.min() < NEGLIGIBLE * values.max() and observations.censored is None
    if is_detailed and observations.n_objects <= 3 * model.n_dims + 1:
        return published_model(observations, n_dims, tau_max=TAU_MAX)
    return model
