"""Writing results: every format keeps its values, and no file is lost."""

import csv
import io
import json
import os
import subprocess

import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest
from corpora import ODD, THEMAFIT, run, write

from themafit import Index, OptionError
from themafit.outputs.tables import write_table


def test_odd_words_stay_text_in_every_output(odd, tmp_path):
    query = "SELECT lemma FROM words WHERE lemma NOT IN ('dog', 'see') ORDER BY 1"
    exact = sorted(ODD)

    def printed(format):
        return run("sql", odd.path, query, "--format", format).stdout

    assert printed("tsv").split("\n")[1:-1] == exact
    assert [row["lemma"] for row in json.loads(printed("json"))] == exact
    assert "\x1b" not in printed("table") + run("sketch", odd.path, "see").stdout
    assert ["'=sum"] in list(csv.reader(io.StringIO(printed("csv"))))
    for name in ("a.parquet", "a.xlsx"):
        assert run("sql", odd.path, query, "-o", tmp_path / name).exit_code == 0
    assert pq.read_table(tmp_path / "a.parquet")["lemma"].to_pylist() == exact
    cells = [
        row[0] for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active.iter_rows(min_row=3)
    ]
    assert [(cell.value, cell.data_type) for cell in cells] == [(word, "s") for word in exact[1:]]
    run("sketch", odd.path, "see", "--html", tmp_path / "a.html")
    assert "&lt;b&gt;-n" in (tmp_path / "a.html").read_text()
    assert run("fillers", odd.path, "--role", "verb", "--as", "patient", "--", "-1").exit_code == 0


def test_a_table_lines_up_in_any_script(odd):
    query = "FROM (VALUES ('猫', 1), ('café', 22), ('e' || chr(769), 3)) AS t(word, n)"
    lines = run("sql", odd.path, query).stdout.splitlines()
    assert lines[2:] == ["猫     1", "café  22", "e\u0301      3"]


def test_a_failed_query_keeps_the_old_output_file(odd, tmp_path):
    old = write(tmp_path / "out.tsv", "mine")
    assert (
        run(
            "sql",
            odd.path,
            "SELECT if(range < 900000, 1, error('late')) FROM range(1000000)",
            "-o",
            old,
        ).exit_code
        == 1
    )
    assert old.read_text() == "mine"


@pytest.mark.parametrize(
    "line",
    [
        "eval r.csv -o r.csv",
        "eval r.csv --save-scores sub/../r.csv",
        "eval r.csv --save-scores new.csv -o ./new.csv",
        "score r.csv -o soft.csv",
        "score soft.csv -o r.csv",
        "score r.csv -o hard.csv",
        "similar meat --vectors r.csv -o r.csv",
        "sql -f q.sql -o q.sql",
        "sql FROM(mine) -t mine=r.csv -o r.csv",
        "sql -f q.sql -o r.csv",
        "sql FROM'*.csv' -o r.csv",
        "sql FROM(read_csv($file)) -p file=r.csv -o r.csv",
        "sketch cut --html new.csv -o new.csv",
    ],
)
def test_an_output_never_replaces_an_input(everyday, tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    texts = {"r.csv": "verb,patient,rating\ncut,meat,1\n", "q.sql": "-- it's mine\nFROM 'r.csv'"}
    for name, text in texts.items():
        write(tmp_path / name, text)
    os.mkdir("sub")
    os.symlink("r.csv", "soft.csv")
    os.link("r.csv", "hard.csv")
    command, *rest = line.split()
    result = run(command, everyday.path, *rest)
    assert result.exit_code == 1 and "nothing was overwritten" in result.stderr
    assert {name: (tmp_path / name).read_text() for name in texts} == texts
    assert not os.path.exists("new.csv")


def test_an_output_never_replaces_standard_input(everyday, tmp_path):
    sheet = write(tmp_path / "r.csv", "verb,patient\ncut,meat\n")
    with open(sheet) as stdin:
        command = [*THEMAFIT, "score", everyday.path, "-", "-o", sheet]
        assert subprocess.run(command, stdin=stdin, capture_output=True).returncode == 1


def test_columns_that_pass_through_keep_their_numbers_and_codes(everyday, tmp_path):
    columns = {
        "z": ["-1.5", "n/a"],
        "rating": ["6,5", "7"],
        "code": ["007", "12"],
        "id": ["12345678901234567", "1"],
        "part": ["1.1", "1.10"],
        "big": ["1,234", "5"],
        "remark": ["=1+1", "-a"],
    }
    lines = [["verb", "patient", *columns]]
    lines += [["cut", "meat", *cells] for cells in zip(*columns.values(), strict=True)]
    sheet = write(tmp_path / "in.tsv", "".join("\t".join(line) + "\n" for line in lines))
    result = run("score", everyday.path, sheet, "-k", 5, "--format", "csv")
    found = list(csv.DictReader(io.StringIO(result.stdout)))
    assert {n: [row[n] for row in found] for n in columns} == columns | {"remark": ["'=1+1", "'-a"]}
    assert result.stderr.count("apostrophe") == 1
    for command, flag in (("score", "-o"), ("eval", "--save-scores")):
        run(command, everyday.path, sheet, "-k", 5, flag, book := tmp_path / f"{command}.xlsx")
        cells = zip(*openpyxl.load_workbook(book).active.values, strict=True)
        saved = {name: values for name, *values in cells if name in columns}
        assert saved == columns | {"z": [-1.5, "n/a"], "rating": [6.5, 7]}


def test_sums_and_repeated_names_reach_pandas_as_plain_columns(everyday, tmp_path):
    query = "SELECT sum(count) AS n, sum(count) * 0.5 AS half, 1 AS n FROM triples"
    run("sql", everyday.path, query, "-o", tmp_path / "a.parquet")
    saved = pd.read_parquet(tmp_path / "a.parquet")
    assert list(saved) == ["n", "half", "n_"]
    for frame in (saved, Index(everyday.path, pandas=True).sql(query)):
        assert [dtype.kind for dtype in frame.dtypes] == ["i", "f", "i"]
    assert (
        str(2**100) in run("sql", everyday.path, f"SELECT {2**100} AS n", "--format", "tsv").stdout
    )


@pytest.mark.parametrize("name", ["a.csv.gz", "a.xls", "a.jsonl", "a.duckdb"])
def test_no_tsv_is_saved_under_the_name_of_another_format(everyday, tmp_path, name):
    with pytest.raises(OptionError, match=r"\.tsv"):
        write_table(everyday.info(), tmp_path / name)
    assert not (tmp_path / name).exists()
