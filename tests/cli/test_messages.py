import click
import pytest

from bmds.cli import main
from bmds.cli.messages import note, spell
from bmds.errors import InputError, Term


@pytest.mark.parametrize(
    ("command", "term", "expected"),
    [
        ("fit", Term("n_samples"), "--n-samples"),
        ("fit", Term("effort", 4), "--effort 4"),
        ("fit", Term("name", "Sheet 1"), "--name 'Sheet 1'"),
        ("fit", Term("columns", ("first", "second", "value")), "--columns first second value"),
        ("fit", Term("ignore", ["state", "year"]), "--ignore state --ignore year"),
        ("fit", Term("dissimilarities", True), "--dissimilarities"),
        ("fit", Term("from_similarities"), "--similarities"),
        ("fit", Term("D"), "FILE"),
        ("unfold", Term("thermometers", False), "--no-thermometers"),
        ("check-jags", Term("posStims"), "--pos-stims"),
    ],
)
def test_terms_read_as_flags(command, term, expected):
    with click.Context(main.commands[command]):
        assert spell(term) == expected


def test_plain_text_is_never_rewritten(capsys):
    with click.Context(main.commands["fit"]):
        note(InputError("D to n_dims=3 is odd; see ", Term("n_dims", 3), "."))
    assert capsys.readouterr().err == "D to n_dims=3 is odd; see --n-dims 3.\n"
