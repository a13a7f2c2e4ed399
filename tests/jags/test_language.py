from dataclasses import replace

import numpy as np
import pandas as pd

from bmds.data.prepare import observe
from bmds.jags import data_text, model_text
from bmds.model.published import published_model

D = np.array([[0, 1, 2, 3], [1, 0, 1.5, 2], [2, 1.5, 0, 1e-5], [3, 2, 1e-5, 0]])


def published(data):
    return published_model(observe(data), 2, prior_sd=10)


def test_the_published_model():
    text = model_text(published(D))
    assert "delta[p] ~ dlnorm(log(d[p]), tau)" in text
    assert "x[i, k] ~ dnorm(0, 1 / 10^2)" in text
    assert "tau ~ dunif(0, 10)" in text


def test_pins_and_bounds_leave_the_other_objects_in_loops():
    model = published(D)
    lower, upper = model.bounds
    lower[1], upper[1] = [-0.5, 0], [-0.5, np.inf]
    text = model_text(replace(model, lower=lower, upper=upper))
    assert "x[2, 1] <- -0.5\n" in text
    assert "x[2, 2] ~ dnorm(0, 1 / 10^2) T(0, )\n" in text
    assert "for (i in 1:1)" in text
    assert "for (i in 3:4)" in text


def test_data_are_numbered_from_one_and_keep_every_digit():
    text = data_text(published(D / 3))
    assert '"first" <- c(1, 1, 1, 2, 2, 3)' in text
    assert f'"delta" <- c({1 / 3!r}, ' in text


def test_labels_are_never_written():
    labels = ['a") }', "b\nexit", "# c", "d <- 1"]
    plain, labelled = published(D), published(pd.DataFrame(D, labels, labels))
    assert model_text(labelled) == model_text(plain)
    assert data_text(labelled) == data_text(plain)
