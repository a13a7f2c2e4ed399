import click
import pytest

from bmds.cli import main
from bmds.cli.messages import with_flags


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pass decimal='.' or header=True.", "pass --decimal '.' or --header True."),
        ("Try effort=4, or raise n_samples.", "Try --effort 4, or raise --n-samples."),
        ("pass name= to choose", "pass --name to choose"),
        ("with columns=(first, second, value)", "with --columns FIRST SECOND VALUE"),
        ("an object's posStims, min_shared=3.", "an object's --pos-stims, --min-shared 3."),
        ("Convert it with bmds.from_similarities.", "Convert it with --similarities."),
        *[(text, text) for text in ["'seed=1' in n_dims.csv", "the seed, x=1 and bmds.load"]],
    ],
)
def test_arguments_read_as_flags(text, expected):
    with click.Context(main.commands["check-jags"]):
        assert with_flags(text) == expected
