import shlex
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from bmds.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command line in an empty folder, and require its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def D(run):
    """Noisy distances among eight objects, also saved as d.csv."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(8, 2))
    noise = np.triu(rng.normal(0, 0.1, (8, 8)), 1)
    distances = np.linalg.norm(x[:, None] - x, axis=2) * np.exp(noise + noise.T)
    table = pd.DataFrame(distances, list("ABCDEFGH"), list("ABCDEFGH"))
    table.to_csv("d.csv")
    return table


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
