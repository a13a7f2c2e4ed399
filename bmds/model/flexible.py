"""Build the model of `bmds.fit`, which has no options."""

import math
from dataclasses import replace

import numpy as np

from bmds.data.observations import Observations
from bmds.model.learned_prior import LearnedPrior
from bmds.model.model import Model, checked_dims, root_mean_square
from bmds.model.student import Student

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
