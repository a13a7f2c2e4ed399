import numpy as np
import pytest

from bmds.data.files import read_column, read_table, read_votes
from bmds.data.votes import from_votes


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "t.csv").write_text(text)
        return tmp_path / "t.csv"

    return saved


@pytest.mark.parametrize(
    ("text", "rows", "columns"),
    [
        ("15,40,70\n5,,60.5\n", [0, 1], [0, 1, 2]),
        ("a,b,c\n15,40,70\n5,NA,60.5\n", [0, 1], ["a", "b", "c"]),
        ("Ratings\n\n;a;b;c\nx;15;40;70\ny;5;;60,5\n", ["x", "y"], ["a", "b", "c"]),
        ("id,a,b,c\n007,15,40,70\n008,5,,60.5\n", ["007", "008"], ["a", "b", "c"]),
        ("a b c\n1 15 40 70\n2 5 NA 60.5\n", ["1", "2"], ["a", "b", "c"]),
        (",1,2,3\nx,15,40,70\ny,5,,60.5\n", ["x", "y"], ["1", "2", "3"]),
        ("who,party,a,b,c\nx,D,15,40,70\ny,D,5,,60.5\n", ["x", "y"], ["a", "b", "c"]),
    ],
)
def test_tables(saved, text, rows, columns):
    table = read_table(saved(text))
    assert (list(table.index), list(table.columns)) == (rows, columns)
    np.testing.assert_array_equal(table, [[15, 40, 70], [5, np.nan, 60.5]])


def test_a_bad_cell_is_named(saved):
    with pytest.raises(ValueError, match="row 3, column 2"):
        read_table(saved("a,b,c\n1,2,3\n4,5o,6\n7,8,9\n"))


def test_label_column(saved):
    table = read_table(saved("code,a,b\n11,1,2\n12,3,4\n"), label_column="code")
    assert table.loc["12"].tolist() == [3, 4]


@pytest.mark.parametrize(
    "text",
    [
        "name,v1,v2,v3,v4\nx,Yea,Nay,Yea,Absent\ny,Yea,Yea,Yea,Nay\n",
        "x,y,n,y,?\ny2,y,y,y,n\n",
        "name,party,1,2,3,4\nx,D,1,6,1,9\ny,R,1,1,1,6\n",
        "congress,chamber,rollnumber,icpsr,cast_code,prob\n"
        + "".join(
            f"109,Senate,{k},{who},{code},99.5\n"
            for who, codes in ((7, "1619"), (8, "1116"))
            for k, code in enumerate(codes)
        ),
    ],
)
def test_votes(saved, text):
    rates = from_votes(read_votes(saved(text)), min_shared=1)
    np.testing.assert_allclose(rates, [[0, 1 / 3], [1 / 3, 0]])


def test_a_column_is_looked_up_by_label(saved):
    path = saved("congress,icpsr,party\n1,7,D\n1,8,R\n2,8,R\n1,9,D\n2,9,R\n")
    assert read_column(path, "party", [8, "7"]) == ["R", "D"]
    with pytest.raises(ValueError, match="no row for '6'"):
        read_column(path, "party", [6, 7])
    with pytest.raises(ValueError, match="more than one party for '9'"):
        read_column(path, "party", [7, 9])
    assert read_column(saved("who,party\nA,D\nA,R\n"), "party", ["A", "A (2)"]) == ["D", "R"]
