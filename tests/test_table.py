import datetime
import gzip
import io
import re

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import assert_holds, build_own, stored, zip_bytes

import batchmill
from batchmill import BatchmillError
from batchmill.config.own_data import Table
from batchmill.table import delimited
from batchmill.table.cells import read_cells
from batchmill.table.columns import Columns
from batchmill.table.numbers import Numbers
from batchmill.table.scanning import Scanner

ROWS = [
    ["width", "species", "leaf size"],
    [1.5, "NA", 1200],
    [-0.125, "été", 3],
    [2.0, "NA", 0.001],
    [7.125, "None", 4],
]
CSV = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
EXPECTED = {"all": (np.array([row[::2] for row in ROWS[1:]], "f4"), np.array([0, 2, 0, 1]))}


@pytest.fixture(params=["cell by cell", "scanned"])
def table(request, tmp_path, monkeypatch):
    if request.param == "scanned":
        monkeypatch.setattr(delimited, "SCANNED_FROM_BYTES", 0)
        monkeypatch.setattr(delimited, "SEARCHED_ROWS", 3)
        monkeypatch.setattr(delimited, "PIECE_CHARACTERS", 30)

    def run(files, path="t.csv", **settings):
        files = files if isinstance(files, dict) else {path: files}
        files = {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}
        return build_own(tmp_path, "table", files, path, **{"label": "species", **settings})

    return run


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def parquet(rows, **more):
    columns = {name: list(column) for name, *column in zip(*rows, strict=True)} | more
    pyarrow.parquet.write_table(pa.table(columns), buffer := io.BytesIO(), row_group_size=3)
    return buffer.getvalue()


def each_line(change):
    return "".join(change(line) + "\n" for line in CSV.splitlines())


SAVED = {
    "clean.csv": CSV,
    "bom.csv": "\ufeff" + CSV,
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "cr.csv": CSV.replace("\n", "\r"),
    "no last newline.csv": CSV.strip(),
    "tabs.tsv": CSV.replace(",", "\t"),
    "semicolons.csv": CSV.replace(",", ";"),
    "decimal commas.csv": CSV.replace(",", ";").replace(".", ","),
    "quoted decimal commas.csv": each_line(lambda line: '"' + line.replace(",", '","').replace(".", ",") + '"'),
    "thousands.csv": CSV.replace(",", ";").replace(".", ",").replace("1200", "1.200,00"),
    "empty rows.csv": "\n" + each_line(lambda line: line + "\n,,\n  "),
    "title.csv": "Plants, 2024\n\n" + CSV,
    "sep.csv": "sep=;\n" + CSV.replace(",", ";"),
    "header.csv": CSV.replace("width,species,leaf size", " Width , SPECIES,Leaf\xa0 Size"),
    "padded.csv": CSV.replace(",", " , "),
    "margins.csv": each_line(lambda line: f",{line},,"),
    "macos accents.csv": CSV.replace("é", "e\u0301"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "packed.zip": zip_bytes({"top/t.csv": CSV, "README.txt": "hello", "__MACOSX/._t.csv": ""}),
    "clean.xlsx": workbook(data=ROWS),
    "title and notes.xlsx": workbook(notes=[["hello"]], data=[["Plants"], [], *([None, *row] for row in ROWS)]),
    "numbers as text.xlsx": workbook(data=[[*map(str, row)] for row in ROWS]),
    "clean.parquet": parquet(ROWS),
    "index.parquet": parquet(ROWS, __index_level_0__=[3, 1, 2, 0]),
    "categories.parquet": parquet(ROWS, species=pa.array(["NA", "été", "NA", "None"]).dictionary_encode()),
    "numbers as text.parquet": parquet([[*map(str, row)] for row in ROWS]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it(table, name):
    output = table(SAVED[name], name)
    assert_holds(output, EXPECTED)
    manifest = batchmill.manifest(output)
    assert (manifest["classes"], manifest["features"]) == (["NA", "None", "été"], ["width", "leaf size"])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(table, encoding):
    with pytest.raises(BatchmillError, match=r"t\.csv is not UTF-8 text.*`encoding: "):
        table(CSV.encode(encoding))
    assert_holds(table(CSV.encode(encoding), encoding=encoding), EXPECTED)


def test_parts_share_their_numbering_and_match_columns_by_name(table):
    files = {
        "a.csv": "id,u,v,who,species\nx,1,2,bo,10\ny,3,4,al,2\n",
        "b.csv": "Species,WHO,V,U\n9,Bo,6,5\n10,cy,2,1\n",
    }
    output = table(files, {"test": "b.csv", "train": "a.csv"}, drop="id", group="who")
    assert stored(output, "test/x").tolist() == [[5, 6], [1, 2]]
    columns = [
        stored(output, f"{part}/{name}").tolist() for name in ("y", "group", "ids") for part in ("train", "test")
    ]
    assert columns == [[2, 0], [1, 2], [0, 1], [0, 2], [0, 1], [2, 3]]
    manifest = batchmill.manifest(output)
    assert manifest["classes"] == ["2", "9", "10"]
    assert [manifest["parts"]["test"][key] for key in ("duplicates", "groups", "shared_groups")] == [1, 2, 1]


def test_a_folder_names_its_parts(table):
    output = table({"iris_valid.csv": CSV, "iris_train.csv": CSV, "notes.txt": ""}, "")
    assert list(batchmill.manifest(output)["parts"]) == ["train", "val"]
    with pytest.raises(BatchmillError, match="do not tell which is which part"):
        table({"more.csv": CSV}, "")
    with pytest.raises(BatchmillError, match=r"test\.csv\.gz is compressed"):
        table({"test.csv.gz": gzip.compress(CSV.encode())}, "")


def test_labels_are_text(table):
    assert batchmill.manifest(table("x,species\n1,01\n2,1\n3,1.0\n"))["classes"] == ["01", "1", "1.0"]
    assert batchmill.manifest(table(workbook(s=[["x", "species"], [1, 2], [2, "b"]])))["classes"] == ["2", "b"]
    assert stored(table(CSV, classes=["été", "unused", "None", "NA"]), "all/y").tolist() == [3, 0, 3, 2]


@pytest.mark.parametrize(("decimal", "values"), [(",", [1.234, 7]), (".", [1234, 7])])
def test_decimal_settles_what_is_ambiguous(table, decimal, values):
    output = table("x;species\n1,234;a\n7;b\n", decimal=decimal)
    np.testing.assert_array_equal(stored(output, "all/x").ravel(), np.float32(values))


def test_a_quoted_cell_may_span_lines_and_pieces(table):
    rows = "".join(f'{n},"one, ""two""\n3,x,b\nfour",a\n' for n in range(9))
    assert stored(table("x,note,species\n" + rows, drop="note"), "all/x").ravel().tolist() == list(range(9))


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        (CSV + "\n,NA,1\n", {}, "t.csv, row 7, column 'width': the cell is empty"),
        (CSV + "1,NA,n/a\n", {}, "row 6, column 'leaf size': 'n/a' is not a number"),
        (CSV + "nan,NA,1\n", {}, "'nan' is not a number"),
        (CSV + "1_0,NA,1\n", {}, "'1_0' is not a number"),
        (CSV + "1e39,NA,1\n", {}, "'1e39' is not a finite number that fits float32"),
        (CSV + "1, ,1\n", {}, "row 6, column 'species': the cell is empty"),
        (CSV + "1,5,NA,1\n", {}, "row 6 has 4 cells and the header has 3"),
        (CSV + "1,NA\n", {"drop": "leaf size"}, "row 6 has 2 cells"),
        ('x,species\n1,a\n2,"b\n3,c\n', {}, "row 3: a cell opens with a quote"),
        ("x;species\n7;a\n1,234;a\n", {}, "row 3, column 'x': '1,234' could be a fraction or thousands"),
        ("x;species\n1.234;a\n1,5;a\n", {}, "row 2, column 'x': '1.234' could be a fraction or thousands"),
        (CSV + '"1,234",NA,1\n', {}, "'1,234' does not fit the decimal mark '.'"),
        (",x,species\n0,1,a\n", {}, 'leave it out with `drop: ["Unnamed: 0"]`'),
        ("x,x,species\n0,1,a\n", {}, "columns 1 and 2 are both 'x'"),
        ("1,2,a\nu,v,species\n3,4,b\n", {}, "row 1 looks like data"),
        ("1,2,a\n", {}, "its first row must name the columns"),
        (CSV, {"label": "specie"}, "no column 'specie'; did you mean 'species'?"),
        (CSV, {"drop": ["widht"]}, "no column 'widht'; did you mean 'width'?"),
        (CSV, {"classes": ["NA", "None"]}, "the part all has the label 'été'"),
        (CSV + "1,none.,1\n", {}, "'None' (in the part all) and 'none.' (in all) look alike"),
        (CSV + "10.5,Total,1207\n", {}, "labelled 'Total', looks like a summary"),
        (workbook(a=[*ROWS, ["#N/A"] * 3]), {}, "row 6, column 'width': '#N/A' is not a number"),
        (workbook(a=[*ROWS, [1, "#N/A", 1]]), {}, "row 6, column 'species': '#N/A' is an error"),
        ("x,species\n", {}, "has a header and no rows"),
        ("", {}, "t.csv is empty"),
        (workbook(a=ROWS, b=ROWS), {}, "each of the sheets a, b; name one in `sheet`"),
        (workbook(a=[*ROWS, [datetime.date(2024, 5, 1), "NA", 1]]), {}, "row 6, column 'width': '2024-05-01' is not"),
        (workbook(a=ROWS)[:-40], {}, "t.csv is cut short, damaged"),
        (parquet([*ROWS, [None, "NA", 1]]), {}, "row 5, column 'width': the cell is empty"),
        (parquet([*ROWS, [np.nan, "NA", 1]]), {}, "row 5, column 'width': 'nan' is not a finite"),
        (parquet(ROWS)[:-9], {}, "t.csv is cut short, damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_place_and_the_cause(table, content, settings, message):
    with pytest.raises(BatchmillError, match=re.escape(message)):
        table(content, **settings)


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("width,species\n1,NA\n", "b.csv lacks the column 'leaf size'"),
        ("width,leaf size,age,species\n1,2,3,NA\n", "b.csv has the column 'age'"),
        ("width,leaf size,species\n1,2,na\n", "'NA' (in the part train) and 'na' (in test) look alike"),
    ],
)
def test_parts_must_agree(table, test, message):
    with pytest.raises(BatchmillError, match=re.escape(message)):
        table({"a.csv": CSV, "b.csv": test}, {"train": "a.csv", "test": "b.csv"})


def scanned_and_read(text):
    piece = text.encode()
    columns = Columns(Table.check({"path": "t", "label": "y", "drop": "z"}), "t", ["a", "y", "z", "b"], None)
    scanned = Scanner(columns, ",")(piece, ".")
    return scanned and (scanned[0], read_cells(delimited._rows(piece, 0, ",", "t"), columns, Numbers(".", ".")))


@settings(max_examples=500)
@given(
    st.lists(st.lists(st.text('0123456789.e-+ "a\n', max_size=4) | st.just("1"), min_size=3, max_size=5), max_size=2)
)
def test_what_the_scanner_accepts_it_reads_as_the_cells_are_read(rows):
    if both := scanned_and_read("\n".join(map(",".join, rows))):
        fast, slow = ((b.x.tobytes(), [b.texts[0].names[code] for code in b.texts[0].codes]) for b in both)
        assert fast == slow


@pytest.mark.parametrize("form", ["{!r}", "{:.6f}", "{:+.3E}", "{:.25e}", '"{:.0f}"'])
def test_the_scanner_takes_usual_numbers_and_rounds_them_exactly(form):
    random = np.random.RandomState(0)
    values = (random.randn(2000) * 10.0 ** random.randint(-12, 13, 2000)).tolist()
    fast, slow = scanned_and_read("".join(f"{form.format(v)},c{n % 70},,0\n" for n, v in enumerate(values)))
    assert fast.x.tobytes() == slow.x.tobytes()
    assert fast.texts[0].codes.tolist() == slow.texts[0].codes.tolist()


def test_the_scanner_leaves_a_number_next_to_a_tie_alone():
    assert scanned_and_read("1.000000059604644775390626,c,,0\n") is None
