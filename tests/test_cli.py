"""SQL from the command line, sketches, and how every command behaves."""

import csv
import io
import json
import os
import subprocess
import sys
import time

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest
from corpora import conllu, event, rows, run, write

from themafit import Index, OptionError, QueryError
from themafit.cli.main import COMMANDS
from themafit.ingest.resources import plan_budget
from themafit.reports.tables import write_table

ODD = ["o'clock", "<b>", "=sum", "-1", "\x1b[31m"]
THEMAFIT = [sys.executable, "-m", "themafit"]


@pytest.fixture
def odd(build):
    return build(conllu(*(event("dog", "see", word) for word in ODD)))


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


def test_a_pipe_that_closes_ends_a_huge_result_quietly(everyday):
    command = [*THEMAFIT, "sql", everyday.path, "FROM range(10000000000)", "--format", "tsv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"range\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait(60)) == (b"", 0)


def test_sketches_and_contrasts(everyday, tmp_path):
    best = rows(
        everyday,
        "SELECT filler, logdice FROM associations WHERE target = 'cut-v' "
        "AND relation = 'obj' ORDER BY 2 DESC, 1 LIMIT 3",
    )
    sketch = everyday.sketch("cut", k=3).to_pylist()
    assert [(row["filler"], row["logdice"]) for row in sketch if row["relation"] == "obj"] == best
    favours = {
        row["filler"]: row["favours"]
        for row in everyday.sketch("butcher", versus="barber").to_pylist()
    }
    assert (favours["meat-n"], favours["hair-n"]) == ("butcher-n", "barber-n")
    index = Index(tmp_path / "index")
    for corpus, thing in (("cookery", "bread"), ("finance", "cost")):
        index.ingest(write(tmp_path / corpus, conllu(event("one", "cut", thing))), corpus=corpus)
    contrast = index.sketch("cut", versus="finance").to_pylist()
    assert [(row["filler"], row["favours"]) for row in contrast] == [
        ("bread-n", "cookery"),
        ("cost-n", "finance"),
    ]
    assert "bread-n" in run("sketch", index.path, "cut", "--versus", "finance").stdout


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


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_an_example_and_a_twin(command):
    assert f"  themafit {command}" in run(command, "--help").stdout.partition("Example")[2]
    assert command in ("demo", "analyse") or hasattr(
        Index, command.replace("import", "import_counts")
    )


def test_shell_completion():
    words = {
        "_THEMAFIT_COMPLETE": "bash_complete",
        "COMP_WORDS": "themafit score x y --compose p",
        "COMP_CWORD": "5",
    }
    assert (
        subprocess.run(THEMAFIT, env=os.environ | words, capture_output=True).stdout
        == b"plain,product\n"
    )


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", *THEMAFIT[1:], "--help"]
    imported = {
        line.split("|")[-1].strip()
        for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    assert "click" in imported
    assert not imported & {"duckdb", "pyarrow", "numpy", "scipy", "sqlalchemy"}


@pytest.mark.parametrize("suffix", ["tsv", "json", "parquet", "xlsx"])
def test_quick_commands_do_all_their_work_without_numpy(everyday, tmp_path, suffix):
    own, page = tmp_path / "own.xlsx", tmp_path / "page.html"
    run("sql", everyday.path, "SELECT 'meat-n' AS word, 1.5 AS rating", "-o", own)
    query = "SELECT *, [1] AS a, DATE '2000-01-01' AS b FROM own JOIN words USING (word)"
    for name, *rest in (
        ["sql", query, "-t", f"own={own}"],
        ["sketch", "cut", "--versus", "eat", "--html", page],
        ["fillers", "cut", "--role", "patient"],
        ["info", "--views"],
    ):
        outputs = [tmp_path / f"{name}-{how}.{suffix}" for how in ("alone", "inside")]
        subprocess.run([*THEMAFIT, name, everyday.path, *rest, "-o", outputs[0]], check=True)
        assert run(name, everyday.path, *rest, "-o", outputs[1]).exit_code == 0
        if suffix != "xlsx":  # which holds the time of writing
            assert outputs[0].read_bytes() == outputs[1].read_bytes()


def test_unusual_values_go_into_and_out_of_sql(everyday):
    query = "SELECT ['nan'::DOUBLE] AS a, '2020-01-01 00:00:00.123456789'::TIMESTAMP_NS AS b"
    command = [*THEMAFIT, "sql", everyday.path, query, "--format", "json"]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    assert json.loads(printed) == [{"a": [None], "b": "2020-01-01 00:00:00.123456789"}]
    bound = everyday.sql("SELECT ? AS n, ? AS words", [np.int64(3), np.array(["a", "b"])])
    assert bound.to_pylist() == [{"n": 3, "words": ["a", "b"]}]


def test_an_empty_path_is_not_the_working_folder(tmp_path):
    with pytest.raises(OptionError, match="a path is empty"):
        Index(tmp_path / "index").ingest("")


def test_progress_shows_rate_and_time_left_only_when_wanted(tmp_path, monkeypatch):
    corpus = write(tmp_path / "a", conllu(event("dog", "eat", "bone")))
    assert "Counting" not in run("ingest", tmp_path / "quiet", corpus).stderr
    monkeypatch.setenv("THEMAFIT_PROGRESS", "1")
    assert "<?, ?B/s]" in run("ingest", tmp_path / "loud", corpus).stderr


def test_defaults_follow_what_slurm_grants(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "1000")
    budget = plan_budget(None, None)
    assert budget.workers == 1
    assert budget.memory <= 1000 * 2**20
    assert plan_budget(64, "1GB").workers < 8
    with pytest.raises(OptionError, match="at least"):
        plan_budget(1, "10MB")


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


def test_a_plan_is_shown_in_lines(everyday):
    assert "\\n" not in run("sql", everyday.path, "EXPLAIN FROM words").stdout


def test_a_contrast_of_corpora_finds_its_word_in_either(build, tmp_path, caplog):
    index = build(conllu(event("dog", "see", "main"), event("dog", "see", "news")))
    assert index.sketch("news", versus="main", measure="count").num_rows == 0  # two words
    index.ingest(write(tmp_path / "b", conllu(event("cat", "eat", "fish"))), corpus="news")
    screen = run("sketch", index.path, "cat", "--corpus", "main", "--versus", "news").stdout
    assert screen.startswith("cat-n: ")
    assert "eat-v" in screen
    index.sketch("dog", versus="news")
    assert "For the word, give news-n" in caplog.text
