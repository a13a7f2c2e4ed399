import numpy as np
import pytest

from bmds.data.files import read_column, read_table, read_votes
from bmds.data.matrix import as_numeric_table
from bmds.data.prepare import observe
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
        ("site,a,b,c,note\n7,15,40,70,ok\n9,5,,60.5,ok\n", ["7", "9"], ["a", "b", "c"]),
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


@pytest.mark.parametrize("header", [",pH", '"","pH"', "Soil\n,pH"])
def test_a_lone_column_keeps_its_name(saved, header):
    path = saved(f"{header}\na,4.5\nb,5.5\nc,6\n")
    assert read_column(path, "pH", ["b", "a"]) == ["5.5", "4.5"]
    assert read_table(path)["pH"].to_dict() == {"a": 4.5, "b": 5.5, "c": 6}


def test_keys_are_matched_as_labels_are(saved):
    path = saved("icpsr,party\n40001.0,D\n40002.0,R\n")
    assert read_column(path, "party", ["40002", 40001]) == ["R", "D"]
    path = saved("name,party\nReed,Blue\nReed,Green\nLund,Blue\nVale,Red\n")
    assert read_column(path, "party", ["Reed", "Reed (2)", "Lund"]) == ["Blue", "Green", "Blue"]


WORDS = """member,v1,v2,v3,v4,v5,v6
Reed,yes,Did not vote,yes,no,yes,no
Lund,no,Did not vote,yes,no,yes,yes
Marsh,no,Did not vote,no,yes,no,yes
Frost,yes,yes,no,yes,yes,no
"""


def test_no_vote_is_lost_to_an_unusual_word(saved):
    votes = read_votes(saved(WORDS))
    assert votes.shape == (4, 6)
    assert from_votes(votes, min_shared=1).loc["Reed", "Lund"] == 0.4
    with pytest.raises(ValueError, match="row 'Reed', column 'v2' is 'on leave'"):
        from_votes(read_votes(saved(WORDS.replace("Did not vote", "On leave"))))


@pytest.mark.parametrize("skipped", [0, 1])
def test_votes_in_another_language(saved, skipped):
    text = WORDS.replace("Did not vote", "Enthaltung").replace("yes", "Ja").replace("no", "Nein")
    votes = read_votes(saved(text.split("\n", skipped)[-1]))
    assert votes.shape == (4, 6)
    assert from_votes(votes, min_shared=1, yea="ja", nay="nein").loc["Reed", "Lund"] == 0.4


TITRES = "strain,A,B,C\nv1,640,<10,80\nv2,320,<10,160\nv3,40,<10,640\nv4,20,40,80\n"


def test_a_censored_column_is_kept(saved):
    table = read_table(saved(TITRES))
    assert table["A"].tolist() == [640, 320, 40, 20]
    assert table["B"].tolist() == ["<10", "<10", "<10", 40]
    with pytest.raises(ValueError, match=r"row 'v1', column 'B'.*bmds.fit"):
        as_numeric_table(table, "P")


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (TITRES.replace("<10", "ND"), "row 2, column 3"),
        (TITRES.replace("<10", "ND").replace(",40,80", ",ND,80"), "row 2, column 3"),
        ("who,a,b\nx,1,*\ny,2,*\nz,3,4\n", "row 2, column 3"),
        ("a,b,c\n*,1,2\n*,3,4\n5,6,7\n", "row 2, column 1"),
        ("who,a,b,c\nx,1,*,*\ny,2,3,*\nz,3,4,*\n", "row 2, column 3"),
    ],
)
def test_a_column_that_mixes_words_with_data_is_never_dropped(saved, text, place):
    with pytest.raises(ValueError, match=place):
        read_table(saved(text))


def test_the_columns_that_are_not_data_are_named(saved):
    path = saved("year,who,party,a,b,c,remark\n1990,x,D,1,2,3,new\n1991,y,D,4,5,6,\n")
    table = read_table(path, ignore=["c"])
    assert table.to_dict("index") == {"x": {"a": 1, "b": 2}, "y": {"a": 4, "b": 5}}
    assert "'year', 'party', 'c', 'remark'" in table.attrs["notes"][0]


DESCRIBED = "name,{},v1,v2,v3,v4\nReed,1,1,1,6,1,1\nLund,1,6,1,6,1,1\nMarsh,6,1,6,1,1,6\n"


def test_numbers_that_describe_members_are_not_votes(saved):
    rates = from_votes(read_votes(saved(DESCRIBED.format("state,district"))), min_shared=1)
    assert rates.loc["Reed"].tolist() == [0, 0, 0.75]
    path = saved(DESCRIBED.format("PAR,PARSEQ"))
    with pytest.raises(ValueError, match=r"ignore=\['PAR', 'PARSEQ'\]"):
        from_votes(read_votes(path), min_shared=1, yea=1, nay=6)
    rates = from_votes(read_votes(path, ignore=["PAR", 3]), min_shared=1)
    assert rates.loc["Reed"].tolist() == [0, 0, 0.75]
    assert "'PAR', 'PARSEQ'" in observe(rates).notes[0]


def test_poole_and_rosenthal_columns(tmp_path):
    (tmp_path / "v.ord").write_text(
        "1094000141 0ALABAMA 20001REED       161116116611\n"
        "1094000241 0NEW YOR 10001LUND  J    161116116616\n"
    )
    rates = from_votes(read_votes(tmp_path / "v.ord"))
    assert rates.loc["REED", "LUND  J"] == 1 / 12
    assert read_column(tmp_path / "v.ord", "party", rates.index) == ["200", "100"]


@pytest.mark.parametrize("long", [False, True])
def test_a_chamber_and_a_congress_can_be_chosen(saved, long):
    rows = ["congress,chamber,icpsr," + ("rollnumber,cast_code" if long else "v1,v2")]
    for where in ("109,House", "109,Senate", "110,Senate"):
        for who, casts in ((99910, "11"), (len(rows), "16" if "110" in where else "66")):
            ends = [f"{k},{cast}" for k, cast in enumerate(casts)] if long else [",".join(casts)]
            rows += [f"{where},{who},{end}" for end in ends]
    path = saved("\n".join(rows))
    with pytest.raises(ValueError, match=r"'House', 'Senate'.*chamber="):
        from_votes(read_votes(path, congress=109), min_shared=1)
    rates = from_votes(read_votes(path, chamber="senate", congress=110), min_shared=1)
    np.testing.assert_array_equal(rates, [[0, 0.5], [0.5, 0]])
    with pytest.raises(ValueError, match="no row has congress=111"):
        read_votes(path, congress=111)
