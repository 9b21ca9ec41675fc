"""Users' SQL: its inputs, what it may not do, its errors, and the shell."""

import json
import os
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from corpora import THEMAFIT, rows, run, write

from themafit import Index, QueryError


def test_a_query_from_an_argument_a_file_or_a_pipe(everyday, tmp_path):
    query = "SELECT word FROM words WHERE lemma = $w AND frequency > $n LIMIT $n"
    rest = ("-p", "w=chef", "-p", "n=1", "--format", "tsv")
    assert {
        run("sql", everyday.path, query, *rest).stdout,
        run(
            "sql",
            everyday.path,
            "-f",
            write(tmp_path / "q.sql", f"\ufeff-- mine\n{query};\n"),
            *rest,
        ).stdout,
        run("sql", everyday.path, *rest, input=query).stdout,
    } == {"word\nchef-n\n"}


def test_users_files_and_frames_can_be_joined(everyday, tmp_path):
    sheet = write(tmp_path / "mine.csv", "Stimuli;\nnoun;rt\nchef;1,5\n")
    query = "SELECT word, rt * 2 FROM words JOIN mine ON lemma = noun"
    assert run(
        "sql", everyday.path, query, "-t", f"mine={sheet}", "--format", "csv"
    ).stdout.endswith("chef-n,3.0\n")
    plain = write(tmp_path / "plain.csv", "noun,rt\nchef,2\n")
    assert rows(everyday, f"SELECT word FROM words JOIN '{plain}' ON lemma = noun") == [("chef-n",)]
    frames = Index(everyday, pandas=True)
    found = frames.sql(query, tables={"mine": pd.DataFrame({"noun": ["chef"], "rt": [2]})})
    assert found.to_numpy().tolist() == [["chef-n", 4]]
    assert "14,030" in frames._repr_html_()


@pytest.mark.parametrize(
    "query",
    [
        "COPY (SELECT 1) TO '{index}/manifest.json'",
        "SELECT 1; COPY words TO '{index}/x.csv'",
        "EXPLAIN ANALYZE COPY (SELECT 1) TO '{index}/manifest.json'",
        "ATTACH '{index}/x.db'",
        "EXPORT DATABASE '{index}'",
        "DELETE FROM triples",
        "DROP VIEW triples",
        "SET temp_directory = '{index}'",
        "FROM enable_logging(storage_path := '{index}')",
        "FROM enable_logging /* x */ (storage = 'file', storage_path = '{index}'); FROM words",
        "FROM words, system.main.\"Enable_Logging\"\u00a0(storage_path = '{index}')",
        "FROM query('FROM enable_' || 'logging(storage_path = ''{index}'')')",
        "WITH x AS (COPY words TO '{index}/manifest.json') FROM x",
        "CREATE TEMP TABLE t AS WITH x AS (COPY words TO '{index}/manifest.json') FROM x",
        "CREATE TEMP MACRO m() AS TABLE FROM enable_logging(storage_path = '{index}'); FROM m()",
        "CREATE TEMP MACRO m() AS (FROM enable_logging(storage_path = '{index}')); SELECT m()",
        "CREATE TEMP MACRO m(a := (FROM enable_logging(storage_path = '{index}'))) AS a",
        "PIVOT (WITH x AS (COPY words TO '{index}/x.csv') FROM words) ON pos USING count(*)",
        "EXPLAIN (ANALYZE) FROM enable_logging(storage_path = '{index}')",
        "CREATE TABLE mine AS SELECT 1",
    ],
)
def test_sql_cannot_change_the_index(odd, query):
    before = {path: path.stat().st_mtime_ns for path in odd.path.rglob("*")}
    assert "read-only" in run("sql", odd.path, query.format(index=odd.path)).stderr
    assert (
        "belongs to an index"
        in run("sql", odd.path, "SELECT 1", "-o", odd.path / "manifest.json").stderr
    )
    assert {path: path.stat().st_mtime_ns for path in odd.path.rglob("*")} == before


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("CREATE TEMP TABLE mine AS FROM words; SELECT count(*) AS n FROM mine", "7"),
        ("PIVOT words ON pos USING count(*) GROUP BY lemma ORDER BY v DESC LIMIT 1", "see"),
        ("WITH w AS (PIVOT (FROM words) ON pos, frequency USING count(*) AS n) FROM w", "v_5_n"),
        ("CREATE TEMP TABLE p AS PIVOT words ON pos; FROM p", "see"),
        ("CREATE TEMP MACRO m(a, b := 2) AS a * b; SELECT m(21)", "42"),
        ("CREATE TEMP MACRO m(a) AS TABLE FROM words WHERE pos = a; FROM m('v')", "see"),
        ("SELECT 'enable_logging(' AS copy -- enable_logging()", "enable"),
        ("EXPLAIN /* é */ WITH copy AS (FROM words WHERE lemma <> 'copy') FROM copy", "PARQUET"),
        ("EXPLAIN (FORMAT json) FROM words", "PARQUET"),
        ("DESCRIBE top_fillers", "rank"),
        ("SHOW TABLES", "corpus_plmi"),
        ("EXPLAIN FROM words", "PARQUET"),
        ('SELECT * FROM "Words" LIMIT 1', "lemma"),
    ],
)
def test_sql_that_only_reads(odd, query, expected):
    assert expected.lower() in run("sql", odd.path, query, "--format", "tsv").stdout.lower()


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("FROM tripels", "triples"),
        ("SELEC 1", "syntax"),
        ("SELECT word::INT FROM words", "convert"),
        ("SELECT $x", "x"),
        (" ", "empty"),
    ],
)
def test_a_sql_error_is_a_short_message(odd, query, message):
    result = run("sql", odd.path, query)
    assert result.exit_code == 1
    assert message in result.stderr
    assert len(result.stderr.splitlines()) < 8


def test_the_shell_in_a_terminal(everyday, tmp_path):
    pexpect = pytest.importorskip("pexpect")
    environment = {
        **os.environ,
        "XDG_STATE_HOME": str(tmp_path),
        "PROMPT_TOOLKIT_NO_CPR": "1",
        "TERM": "xterm",
    }
    shell = pexpect.spawn(
        sys.executable, [*THEMAFIT[1:], "sql", str(everyday.path)], env=environment, timeout=60
    )
    for typed, expected in [
        (".describe triples\r", "had a passive verb"),
        ("SELECT 6 * 7000\r;\r", "42000"),
        ("FROM nowhere;\r", "Error"),
        ("FROM links;\r", "first 200 rows"),
    ]:
        shell.expect("themafit>")
        shell.send(typed)
        shell.expect(expected)
    shell.send(f"SELECT sum(hash(range)) FROM range({10**15});\r")
    time.sleep(1)
    shell.sendintr()
    time.sleep(0.5)
    shell.send("SELECT 7 * 8000;\r")
    shell.expect("56000")
    shell.send("FROM top_f\t")
    shell.expect("illers")
    shell.send(";\r")
    shell.expect("first 200 rows")
    shell.send(".quit\r")
    shell.expect(pexpect.EOF)
    assert "FROM top_fillers" in (tmp_path / "themafit" / "sql-history").read_text()


def test_unusual_values_go_into_and_out_of_sql(everyday):
    query = "SELECT ['nan'::DOUBLE] AS a, '2020-01-01 00:00:00.123456789'::TIMESTAMP_NS AS b"
    command = [*THEMAFIT, "sql", everyday.path, query, "--format", "json"]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    assert json.loads(printed) == [{"a": [None], "b": "2020-01-01 00:00:00.123456789"}]
    bound = everyday.sql("SELECT ? AS n, ? AS words", [np.int64(3), np.array(["a", "b"])])
    assert bound.to_pylist() == [{"n": 3, "words": ["a", "b"]}]


def test_a_parameter_with_decimals_is_not_rounded(everyday):
    def value(query, parameter):
        result = run("sql", everyday.path, query, "-p", f"n={parameter}", "--format", "tsv")
        return result.stdout.split()[-1]

    assert value("SELECT min(count) AS n FROM triples WHERE count > $n", "2.5") == "3"
    assert value("SELECT min(count) AS n FROM triples WHERE count > $n", "6e-1") == "1"
    assert value("SELECT $n::TEXT AS n", "2.50") == "2.50"
    assert value("SELECT count(*) AS n FROM words WHERE lemma = $n", "1984") == "0"


@pytest.mark.parametrize(
    "definition",
    [
        "CREATE TEMP MACRO total(x) AS 0",
        'create or replace temporary table "Files" AS SELECT 1',
        "CREATE TEMP VIEW IF NOT EXISTS /* mine */ temp.main.stored_words AS SELECT 1",
    ],
)
def test_a_query_cannot_redefine_what_the_views_are_made_of(everyday, definition):
    with pytest.raises(QueryError, match="something else"):
        Index(everyday.path).sql(definition)


def test_a_users_table_keeps_its_words_and_labels(everyday, tmp_path):
    def read(table):
        return everyday.sql("FROM mine", tables={"mine": table}).to_pydict()

    words = ["knife", "ice cream", "pick up"]
    assert read(write(tmp_path / "a.csv", "\n".join(["word", *words]))) == {"word": words}
    labelled = read(write(tmp_path / "b.csv", "item,n\n1.1,1.50\n1.10,2\n"))
    assert labelled == {"item": ["1.1", "1.10"], "n": [1.5, 2]}
    means = pd.DataFrame({"verb": ["cut", "cut"], "n": [1, 2]}).groupby("verb").sum()
    assert read(means) == {"verb": ["cut"], "n": [3]}


def test_a_plan_is_shown_in_lines(everyday):
    assert "\\n" not in run("sql", everyday.path, "EXPLAIN FROM words").stdout
