import csv
import io
import re
import zipfile

import openpyxl
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from themafit.ingest.read.delimited import split_rows
from themafit.schema.errors import InputError, OptionError
from themafit.stimuli.sheets import grids
from themafit.stimuli.sheets import sheet as sheets
from themafit.stimuli.sheets.sheet import read_sheet

CLEAN = {"word": ["ice cream", "bread"], "kind": ["cold", "dry"], "value": ["6", "2"]}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "sheet[1].csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_sheet(path, **options)

    return read


def workbook(*worksheets, merge=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in worksheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("word,kind,value\nice cream,cold,6\nbread,dry,2", [2, 3]),
        ("word\tkind\tvalue\r\nice cream\tcold\t6\r\n\t\r\nbread\tdry\t2\r\n", [2, 4]),
        ("word|kind|value\rice cream|cold|6\rbread|dry|2\r", [2, 3]),
        ("\ufeffsep=;\nword;kind;value\nice cream;cold;6\nbread;dry;2\n", [3, 4]),
        (' word , kind ,value\n "ice cream" ,\xa0cold, 6\nbread, dry ,2 \n', [2, 3]),
        ('word  kind value\n"ice cream" cold 6 \n  bread dry   2\n', [2, 3]),
        ("Foods,,,\n,,,\n,word,kind,value,\n,ice cream,cold,6,\n,bread,dry,2,\n", [4, 5]),
        ("Foods, 2024\nword;kind;value\nice cream;cold;6\nbread;dry;2\n", [3, 4]),
        ("word,kind,value\nice cream,cold,6,\nword,kind,value\nbread,dry,2,\n", [2, 4]),
    ],
)
def test_ways_of_saving_one_table(read, text, lines):
    sheet = read(text)
    assert sheet.table.to_pydict() == CLEAN
    assert sheet.lines == lines


@pytest.mark.parametrize(
    "text",
    [
        '"","word","value"\n"1","a, b",6.5\n"2","say ""hi""",NA\n',
        '"";"word";"value"\n"1";"a, b";6,5\n"2";"say ""hi""";NA\n',
        '"word" "value"\n"1" "a, b" 6.5\n"2" "say \\"hi\\"" NA\n',
        'word\tvalue\n1\ta, b\t6,5\n2\tsay "hi"\tNA\n',
    ],
)
def test_r_with_row_names(read, text):
    sheet = read(text)
    assert sheet.cells["column1"] == ["1", "2"]
    assert sheet.cells["word"] == ["a, b", 'say "hi"']
    assert sheet.numbers("value") == [6.5, None]


@pytest.mark.parametrize("separator", ["\t", ",", ";", " "])
def test_awkward_words_stay_text(read, separator):
    words = ["null", "nan", '"', "#", "=sum", '"', "007", "NA", '"open', "naïve"]
    sheet = read(f"word{separator}n\n" + "".join(f"{word}{separator}1\n" for word in words))
    assert sheet.table["word"].to_pylist() == words


def test_lines_count_the_breaks_inside_a_cell(read):
    sheet = read('word,note\na,"one\ntwo"\nb,","\n')
    assert (sheet.cells["note"], sheet.lines) == (["one\ntwo", ","], [2, 4])


def test_rows_left_out_are_reported(read, caplog):
    read("My study\nword,value\na,1\nword,value\nb,2\n")
    assert ":1: passed over as a title: My study" in caplog.text
    assert ":4: passed over the repeated header" in caplog.text


def test_is_header_sees_past_a_title_as_wide_as_the_table(read):
    sheet = read("Study 1,May\nword,value\na,1\n", is_header=lambda row: "word" in row)
    assert sheet.cells == {"word": ["a"], "value": ["1"]}


@pytest.mark.parametrize(
    "text", ["a,,\nb,x,2\nc,y,3\n", "a\nb\tx\t2\nc\ty\t3\n", "a\nb x 2\nc y 3\n"]
)
def test_columns_with_a_lone_first_cell_reports_it(read, caplog, text):
    assert read(text, columns=["word", "kind", "value"]).cells["word"] == ["b", "c"]
    assert "title: a" in caplog.text


def test_columns_keep_a_short_first_row_and_unnamed_columns(read):
    sheet = read(",a,x,\n,b,y,2\n,c,z,3\n", columns=["word", "kind"])
    assert sheet.cells == {"word": list("abc"), "kind": list("xyz"), "column4": ["", "2", "3"]}


def test_numbers(read):
    sheet = read("w;v\na;6,5\nb;−1\nc;1e-2\nd;\ne;#N/A\nf;6,125\ng;.5\n")
    assert sheet.numbers("v") == [6.5, -1, 0.01, None, None, 6.125, 0.5]


@pytest.mark.parametrize("cell", ["high", "inf", "1e999", "1_0", "1.234,5", "1,234", "6 5"])
def test_bad_or_ambiguous_number_names_its_line(read, cell):
    with pytest.raises(InputError, match=f":4: {re.escape(repr(cell))}"):
        read(f"w\tv\na\t1.5\n\nb\t{cell}\n").numbers("v")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", ":1: no rows follow"),
        ("a,b,a\n1,2,3\n", ":1: 2 columns are named 'a'"),
        ("w,v\ncut,6\neat,6,5\nsee,1\n", ":3: expected 2 cells separated by ',', found 3"),
        ("w,v\ncut,6,5\neat,2,5\n", ":2: expected 2 cells"),
        ("a b c\nx y 1\nx 2\nx y 3\n", ":3: expected 3 cells"),
        ("w,v\r\na,1\r\ncafé,2\r\n".encode("cp1252"), ":3: not UTF-8 .* --encoding"),
        ("w,v\na,1\n".encode("utf-16"), ":1: not UTF-8 .* --encoding"),
        ("w,v\na,1\n".encode("utf-16-le"), ":1: holds a zero byte.* --encoding"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "not a readable xlsx, xls or ods"),
        (b"PK\x03\x04 cut off", "not a readable xlsx"),
    ],
)
def test_errors(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_named_encoding(read, encoding):
    assert read("w,v\ncafé,2\n".encode(encoding), encoding=encoding).cells["w"] == ["café"]


def test_unknown_encoding(read):
    with pytest.raises(OptionError, match="unknown encoding 'ansi2'"):
        read("w,v\na,1\n", encoding="ansi2")


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"w,v\na,1\n")))
    sheet = read_sheet("-")
    assert (sheet.source, sheet.cells) == ("<stdin>", {"w": ["a"], "v": ["1"]})


def test_workbook(read):
    rows = [["Foods"], [], ["word", "ok", "value"], [" =x", True, 6.5], [], ["=sum", False, 2]]
    sheet = read(workbook(rows))
    assert sheet.cells == {"word": ["=x", "=sum"], "ok": ["TRUE", "FALSE"], "value": ["6.5", "2"]}
    assert sheet.lines == [4, 6]


def test_workbook_formula_gives_its_saved_result(read):
    original = zipfile.ZipFile(io.BytesIO(workbook([["w", "v"], ["a", "=1+2"]])))
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as computed:
        for name in original.namelist():
            computed.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>3</v>", original.read(name)))
    assert read(buffer.getvalue()).numbers("v") == [3]


def test_workbook_with_notes_first_and_merged_cells(read, caplog):
    table = [["verb", "noun"], ["cut", "bread"], [None, "sky"], [None, "air"]]
    data = workbook([["Read", "me"], ["a", "b"]], table, merge="A2:A3")
    assert read(data, is_header=lambda row: "verb" in row).cells["verb"] == ["cut", "cut", ""]
    assert "read only the worksheet 'Sheet1'" in caplog.text


def test_size_limits(read, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_CELLS", 5)
    with pytest.raises(InputError, match="over 5 cells"):
        read("w,v\n" + "a,1\n" * 3)
    monkeypatch.setattr(grids, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match=r"MB\. Split"):
        read("w,v\n" + "a,1\n" * 3000)
    with pytest.raises(InputError, match="when unpacked"):
        read(workbook([["a" * 20_000]]))


CELLS = st.text("ab\"',; \\\né", max_size=6).map(lambda text: f"a{text}b")


@given(
    st.lists(st.lists(CELLS, min_size=2, max_size=2), max_size=5),
    st.sampled_from(",;\t| "),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_is_written_as_csv_is_read_back(rows, separator, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    assert [row for _, row in split_rows(text.getvalue(), separator) if any(row)] == rows


def test_quotes_within_a_sentence_stay_in_an_unquoted_file(read):
    sentences = ['"Stop," she said.', 'He said "go".', '"Never']
    sheet = read("sentence\tn\n" + "".join(f"{sentence}\t1\n" for sentence in sentences))
    assert sheet.cells["sentence"] == sentences


def test_an_old_excel_file(read):
    book = xlwt.Workbook()
    sheet = book.add_sheet("items")
    for row, cells in enumerate([["noun", "n"], ["café", 6.5], ["sky", 2]]):
        for column, cell in enumerate(cells, 1):
            sheet.write(row, column, cell)
    sheet.write(0, 0, "verb")
    sheet.write_merge(1, 2, 0, 0, "cut")
    book.save(buffer := io.BytesIO())
    expected = {"verb": ["cut", "cut"], "noun": ["café", "sky"], "n": ["6.5", "2"]}
    assert read(buffer.getvalue()).cells == expected


def ods(rows, attributes=""):
    cell = '<table:table-cell office:value-type="string"%s><text:p>{}</text:p></table:table-cell>'
    cells = ("".join(map((cell % attributes).format, row)) for row in rows)
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            '<office:spreadsheet><table:table table:name="a">'
            f"{table}</table:table></office:spreadsheet>",
        )
    return buffer.getvalue()


def test_a_libreoffice_file(read):
    rows = [["verb", "noun"], ["cut", "café"]]
    assert read(ods(rows)).cells == {"verb": ["cut"], "noun": ["café"]}
    with pytest.raises(InputError, match="merged over several rows"):
        read(ods(rows, ' table:number-columns-spanned="1" table:number-rows-spanned="2"'))


def test_a_workbooks_errors_and_codes_stay_as_they_are_shown(read):
    sheet = read(workbook([["w", "v"], ["007", "#DIV/0!"], ["a", 123456789012]]))
    assert sheet.cells == {"w": ["007", "a"], "v": ["#DIV/0!", "123456789012"]}
