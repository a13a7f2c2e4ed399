"""Build the model of `bmds.fit`, which has no options."""

import math

from bmds.data.observations import Observations
from bmds.model.learned_prior import LearnedPrior
from bmds.model.model import Model, checked_dims, root_mean_square
from bmds.model.student import Student


def flexible_model(observations: Observations, n_dims: int) -> Model:
    n_dims = checked_dims(observations, n_dims)
    size = root_mean_square(observations) / math.sqrt(2 * n_dims)
    return Model(observations, n_dims, Student.suited_to(observations), LearnedPrior(size))
