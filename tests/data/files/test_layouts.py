import gzip

import numpy as np
import pandas as pd
import pytest

from bmds import Pairs
from bmds.data.files import long, read_dissimilarities, read_raters
from bmds.data.prepare import observe

D = np.array([[0, 33, 12.5, 25], [33, 0, 99, 87], [12.5, 99, 0, 8], [25, 87, 8, 0]])
NAMES = list("ABCD")
BARE = "0,33,12.5,25\n33,0,99,87\n12.5,99,0,8\n25,87,8,0\n"
ROWS = "A,0,33,12.5,25\nB,33,0,99,87\nC,12.5,99,0,8\nD,25,87,8,0\n"
SQUARE = ",A,B,C,D\n" + ROWS
LOWER = "A\nB,33\nC,12.5,99\nD,25,87,8\n"
LOWER_DIAGONAL = "A,0\nB,33,0\nC,12.5,99,0\nD,25,87,8,0\n"
LONG = "A,B,33\nA,C,12.5\nA,D,25\nB,C,99\nD,B,87\nC,D,8\n"

LABELLED = {
    "square": SQUARE,
    "named corner": "#OTU ID,A,B,C,D\n" + ROWS,
    "short header": "A,B,C,D\n" + ROWS,
    "row labels only": ROWS,
    "column labels only": "A,B,C,D\n" + BARE,
    "default column names": ",V1,V2,V3,V4\n" + ROWS,
    "reordered": ",D,A,B,C\nA,25,0,33,12.5\nB,87,33,0,99\nC,8,12.5,99,0\nD,0,25,87,8\n",
    "labels last": "D,A,B,C,\n25,0,33,12.5,A\n87,33,0,99,B\n8,12.5,99,0,C\n0,25,87,8,D\n",
    "remarks": ",A,B,C,D,note\n" + ROWS.replace("\n", ",checked\n"),
    "metadata": "id,state,name,A,B,C,D\n" + "".join(f"7,Ohio,{r}\n" for r in ROWS.split()),
    "metadata, no header": "".join(f"7,Ohio,{r}\n" for r in ROWS.split()),
    "lower": LOWER,
    "lower with diagonal": LOWER_DIAGONAL,
    "lower with header": ",A,B,C,D\n" + LOWER,
    "lower with header and diagonal": ",A,B,C,D\n" + LOWER_DIAGONAL,
    "printed dist": ",A,B,C\nB,33\nC,12.5,99\nD,25,87,8\n",
    "upper": ",A,B,C,D\nA,,33,12.5,25\nB,,,99,87\nC,,,,8\nD,,,,\n",
    "upper flush left": "A,33,12.5,25\nB,99,87\nC,8\nD\n",
    "phylip": "4\n" + LOWER,
    "phylip square": "4\n" + ROWS,
    "long": LONG,
    "long with header": "i,j,value\n" + LONG,
    "long in both orders": LONG + "B,A,33\nA,A,0\n",
    "long from pandas": "level_0,level_1,0\n" + LONG,
    "long, values first": "d,i,j\n" + "".join(f"{r[4:]},{r[:3]}\n" for r in LONG.split()),
    "long, more columns": LONG.replace("\n", ",0,470/1000\n"),
    "long with remarks": "i,j,d,note\n" + LONG.replace("\n", ",checked\n"),
    "long from R": ",i,j,d\n" + "".join(f"{k},{r}\n" for k, r in enumerate(LONG.split())),
}
UNLABELLED = {
    "bare": BARE,
    "bare lower": "33\n12.5,99\n25,87,8\n",
    "bare lower with diagonal": "0\n33,0\n12.5,99,0\n25,87,8,0\n",
    "bare upper": "33,12.5,25\n99,87\n8\n",
    "blank diagonal": BARE.replace("0", ""),
}
SAVINGS = {
    "plain": lambda text: text.encode(),
    "semicolons": lambda text: text.replace(",", ";").replace(".", ",").encode(),
    "unicode text": lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "title and note": lambda text: f"Distances\n\n{text}\nSource: a survey\n".encode(),
    "margins": lambda text: "".join(f",{row},,\n,,\n" for row in text.splitlines()).encode(),
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "d.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_dissimilarities(path, **options)

    return read


def assert_is_d(frame, labels):
    assert list(frame.index) == list(frame.columns) == labels
    values = frame.to_numpy()
    np.testing.assert_array_equal(np.nan_to_num(np.where(np.isnan(values), values.T, values)), D)


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("layout", [*LABELLED, *UNLABELLED])
def test_every_layout_however_saved(read, layout, saving):
    frame = read(SAVINGS[saving]({**LABELLED, **UNLABELLED}[layout]))
    assert_is_d(frame, NAMES if layout in LABELLED else [0, 1, 2, 3])


@pytest.mark.parametrize(
    "text",
    [
        "  4\nA\nB 33\nC   12.5 99\nD 25 87 8\n",
        "4\nA 0 33\n 12.5 25\nB 33 0\n 99 87\nC 12.5 99\n 0 8\nD 25 87\n 8 0\n",
        "4\nA\t0 33 12.5 25\nB\t33 0 99 87\nC\t12.5 99 0 8\nD\t25 87 8 0\n",
        ("A,B,C,D\n" + ROWS).replace(",", " ").replace(".", ","),
        " A B C D\n" + LOWER.replace(",", " "),
        "    A    B  C\nB  33\nC 12.5  99\nD  25  87  8\n",
    ],
)
def test_spaces(read, text):
    assert_is_d(read(text), NAMES)


def test_unquoted_names_with_spaces(read):
    text = "4\n" + ROWS.replace(",", " ").replace("B", "New York")
    assert_is_d(read(text), ["A", "New York", "C", "D"])


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "labels",
    [
        ["001", "002", "NA", "1e3"],
        [".-", "-", ".", "..."],
        ["$x$", "=A1", "<b>", 'a, "b"'],
        ["Zürich", "São Paulo", "Besançon", "Köln"],
        ["Zürich", "€", "C", "D"],
        ["1", "2", "3", "4"],
        ["A", "A", "B", "C"],
    ],
)
def test_labels_stay_text(read, labels, encoding):
    assert_is_d(read(pd.DataFrame(D, labels, labels).to_csv().encode(encoding)), labels)


def test_numbers_are_read_exactly_and_asymmetry_is_kept(read):
    values = np.random.default_rng(0).lognormal(0, 9, (30, 30))
    np.testing.assert_array_equal(read(pd.DataFrame(values).to_csv()), values)


@pytest.mark.parametrize("mark", ["", "NA", "n/a", "#N/A", "-", "."])
def test_missing_marks(read, mark):
    frame = read(SQUARE.replace("99", mark))
    np.testing.assert_array_equal(frame, np.where(D == 99, np.nan, D))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no data"),
        (",A,B,C,D\n", "not a square"),
        (SQUARE.replace("B,33,0,99", "B,33,0,9g"), r"row 3, column 4 \('9g'\)"),
        (SQUARE.replace("A,0,33", "A,0,x"), "row 2, column 3"),
        (SQUARE.replace("B,33,", "B,"), "row 3 is short"),
        (SQUARE.replace("B,33,", "B,33,1,"), "Row 3 is longer"),
        (SQUARE[: SQUARE.index("D,25")], "not a square"),
        (ROWS[: ROWS.index("D,25")], "not a square"),
        (BARE[: BARE.index("25,87")], "not a square"),
        (SQUARE.replace(",A,B,C,D", ",B,A,C,E"), "same objects"),
        (",A,B,Total\nA,0,2,2\nB,2,0,2\nTotal,2,2,4\n", "summarise"),
        ("A,B,C,D\n" + BARE[: BARE.index("25,87")], "not a square"),
        (",A,B,C,D\n" + LOWER + "Total,70.5,186,8\n", "summarise"),
        (BARE[1:], "header="),
        (LONG.replace("A", "Rome", 1).replace("A", "ROME"), "'Rome' and 'ROME'"),
        ("5\n" + LOWER, "promises 5"),
        (LONG + "A,B,34\n", "rows 1 and 7"),
        (LONG.replace("33", "x"), "row 1, column 3"),
        (LONG.replace("A,C", ",C"), "row 2, column 1"),
        ("#NEXUS\nbegin distances;\nmatrix\nA 0\nB 1 0\n;\nend;\n", "NEXUS format"),
        ("#mega\n!Title: x;\n[1] #A\n[2] #B\n[1]\n[2] 0.1\n", "MEGA format"),
        ("ash\nelm\noak\n", "only one column"),
        ("r,i,j,d\n" + "".join(f"1,{row}\n" for row in LONG.split()), "read_raters"),
        ("4\n" + ROWS.replace(",", " ").replace("B 33", "B 33 33"), "Row 3 is longer"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "not text"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "option", "setting", "expected"),
    [
        (";A;B\nA;0;3.313\nB;3.313;0\n", "decimal", ",", 3313),
        (',A,B\nA,0,"3,313"\nB,"3,313",0\n', "decimal", ".", 3313),
        ("1,2,5\n1,3,6\n2,3,7\n", "layout", "long", 5),
        (",7,8,9\n7,,1,2\n8,1,,3\n9,2,3,\n", "header", True, 1),
        ("a,b,n,km\n" + LONG.replace("\n", ",4\n"), "columns", ("a", "b", "km"), 4),
    ],
)
def test_the_option_named_in_the_error_settles_it(read, text, option, setting, expected):
    with pytest.raises(ValueError, match=f"{option}="):
        read(text)
    assert read(text, **{option: setting}).iloc[0, 1] == expected


def test_numbered_pairs_are_put_in_order_and_absent_ones_are_missing(read):
    frame = read("10,2,5\n1,2,6\n1,3,7\n2,3,8\n3,10,9\n")
    assert list(frame.index) == ["1", "2", "3", "10"]
    assert frame.loc["2", "10"] == 5
    assert np.isnan(frame.loc["1", "10"])


def test_labels_that_look_alike_are_one_object(read):
    text = LONG.replace("A", "S\u00e3o Paulo", 1).replace("A", "Sa\u0303o\u00a0Paulo")
    assert_is_d(read(text), ["S\u00e3o Paulo", "B", "C", "D"])


def test_a_large_list_stays_a_list(read, monkeypatch):
    monkeypatch.setattr(long, "MAX_SQUARE", 3)
    pairs = read(LONG)
    assert isinstance(pairs, Pairs)
    assert list(pairs.labels) == NAMES
    np.testing.assert_array_equal(D[pairs.first, pairs.second], pairs.values)


LAYOUTS = {
    "square": lambda i: D[i],
    "lower": lambda i: D[i, :i],
    "lower with diagonal": lambda i: D[i, : i + 1],
    "upper": lambda i: D[i, i + 1 :],
    "upper with diagonal": lambda i: D[i, i:],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("per_line", [2, 4])
@pytest.mark.parametrize(
    "names",
    [
        ["Drosophila", "Caenorhabd", "Saccharomy", "Arabidopsi"],
        ["Strain 1", "Strain 2", "E. coli", "Isolate 9b"],
        ["101", "102", "7", "8"],
    ],
)
def test_strict_phylip(read, layout, per_line, names):
    text = "    4\n"
    for i, name in enumerate(names):
        cells = [f"{value:.1f}" for value in LAYOUTS[layout](i)]
        lines = [" ".join(cells[k : k + per_line]) for k in range(0, len(cells), per_line)]
        text += f"{name:10}" + "\n ".join(lines) + "\n"
    assert_is_d(read(text), names)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("gap", [" ", "\t"])
@pytest.mark.parametrize("stem", ["Strain", "A much longer strain"])
def test_relaxed_phylip_with_numbers_in_its_names(read, layout, gap, stem):
    names = [f"{stem} {k}" for k in (1, 2, 3, 4)]
    rows = [gap.join([name, *map(str, LAYOUTS[layout](i))]) for i, name in enumerate(names)]
    assert_is_d(read("\n".join([f"{gap}4", *rows])), names)


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_comments_as_numpy_writes_them(tmp_path, delimiter):
    path = tmp_path / "d.txt"
    np.savetxt(path, D, delimiter=delimiter, header="my header\nrun 7, in km", footer="3 runs")
    np.testing.assert_array_equal(read_dissimilarities(path), D)
    np.savetxt(path, D, delimiter=delimiter, header=delimiter.join(NAMES))
    assert_is_d(read_dissimilarities(path), NAMES)


def test_compressed_text(tmp_path):
    packed = gzip.compress(SQUARE.encode())
    (tmp_path / "d.csv.gz").write_bytes(packed)
    assert_is_d(read_dissimilarities(tmp_path / "d.csv.gz"), NAMES)
    (tmp_path / "d.csv.gz").write_bytes(packed[:30])
    with pytest.raises(ValueError, match="damaged"):
        read_dissimilarities(tmp_path / "d.csv.gz")


@pytest.mark.parametrize("header", ["", "run,i,j,p,km\n"])
@pytest.mark.parametrize("columns", [(2, 3, 5), ("2", "3", "5")])
def test_columns_by_position_never_cost_the_first_row(read, header, columns):
    rows = "".join(f"2,{row[:3]},3,{row[4:]}\n" for row in LONG.split())
    assert_is_d(read(header + rows, columns=columns), NAMES)


@pytest.mark.parametrize(
    ("layout", "columns"),
    [("metadata", "'id', 'state'"), ("remarks", "'note'"), ("long, more columns", "4, 5")],
)
def test_columns_that_are_not_data_reach_the_report(read, layout, columns):
    note = f"Columns taken as descriptions, not data: {columns}."
    assert observe(read(LABELLED[layout])).notes == (note,)


@pytest.mark.parametrize("layout", ["square", "lower", "long from R", "row labels only"])
def test_plain_files_need_no_note(read, layout):
    assert observe(read(LABELLED[layout])).notes == ()


def test_a_name_in_full_width_letters_is_the_same_object(read):
    assert_is_d(read(LONG.replace("A", "\uff21", 1)), NAMES)


@pytest.mark.parametrize("saving", ["plain", "semicolons"])
@pytest.mark.parametrize("layout", ["square", "lower", "printed dist", "upper", "long", "bare"])
@pytest.mark.parametrize("largest_square", [3, 5])
def test_censored_cells(read, monkeypatch, layout, saving, largest_square):
    monkeypatch.setattr(long, "MAX_SQUARE", largest_square)
    text = {**LABELLED, **UNLABELLED}[layout].replace("12.5", "<12.5").replace("99", "> 99")
    data = read(SAVINGS[saving](text))
    found = observe(data, keep_censored=True)
    assert found.values.tolist() == [33, 12.5, 25, 99, 87, 8]
    assert found.censored.tolist() == [0, -1, 0, 1, 0, 0]
    with pytest.raises(ValueError, match=r"'[A0]' and '[C2]' is '<12.5'.*bmds.fit"):
        observe(data)


@pytest.mark.parametrize(
    ("header", "row", "columns"),
    [
        ("rater,left,right,score", "{r},{pair},{d}", None),
        ("", "{r},{pair},{d}", None),
        ("d,i,judge,j,note", "{d},{pair[0]},{r},{pair[2]},ok", None),
        ("i,j,d,Subject", "{pair},{d},{r}", None),
        ("i,j,day,who,d", "{pair},1,{r},{d}", ("who", "i", "j", "d")),
    ],
)
def test_raters(tmp_path, header, row, columns):
    pairs = [(line[:3], float(line[4:])) for line in LONG.split()]
    rows = [row.format(r=r, pair=pair, d=r * d) for r in (1, 2) for pair, d in pairs]
    (tmp_path / "r.csv").write_text("\n".join([header, *rows, row.format(r=10, pair="D,C", d=5)]))
    raters = read_raters(tmp_path / "r.csv", columns=columns)
    assert list(raters) == ["1", "2", "10"]
    assert_is_d(raters["1"], NAMES)
    assert_is_d(raters["2"] / 2, NAMES)
    assert raters["10"].shape == (4, 4) and raters["10"].sum().tolist() == [0, 0, 5, 5]
