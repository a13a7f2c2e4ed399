import numpy as np
import pytest
from scipy.spatial.distance import pdist

from bmds.data.prepare import observe
from bmds.sampling import groups
from bmds.sampling.layout import lay_out
from bmds.model.published import published_model


@pytest.mark.parametrize("share", [1.0, 0.2], ids=["dense", "sparse"])
def test_tight_pairs_are_read_off_the_data(share, monkeypatch):
    monkeypatch.setattr(groups, "MOST_CLUSTERED", 10)
    monkeypatch.setattr(groups, "BLOCK", 500)
    x = np.mgrid[:10, :10].reshape(2, -1).T.astype(float)
    x[[70, 99]] = x[[3, 41]] + 1e-3
    values = pdist(x)
    values[(np.random.default_rng(0).random(len(values)) > share) & (values > 0.5)] = np.nan
    shift, _ = groups.tight_pair_jumps(lay_out(published_model(observe(values), 2)), 10.0)
    assert shift.members.tolist() == [[3, 70], [41, 99]]
