import os
import shutil
import socket

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlalchemy as sa
from conftest import require
from corpora import COUNT_VIEWS, conllu, counts, event, random_events, rows, run, write
from scipy import sparse

from themafit import Index, InputError, OptionError, QueryError
from themafit.schema.catalog import load_sql_definitions
from themafit.schema.stored_text import TEXT_VIEWS

ODD = ["o'clock", "<b>", "=sum", "-1", '"', "50%", "a|b", "%20"]
PHRASAL = "dog/NN/2/nsubj:pass picked=pick/VBN/0/root up/RP/2/compound:prt dog/NN/2/obl"


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    index = Index(folder / "index")
    odd = [event(word, "see", word) for word in ODD]
    index.ingest(write(folder / "a", conllu(*random_events(0, 150), PHRASAL, *odd)), corpus="a")
    index.ingest(write(folder / "b", conllu(*random_events(1, 50))), corpus="b")
    return index


def test_a_duckdb_file_stands_alone(index, tmp_path):
    copy = Index(shutil.copytree(index.path, tmp_path / "copy"))
    copy.export(tmp_path / "counts.duckdb")
    shutil.rmtree(copy.path)
    with duckdb.connect(tmp_path / "counts.duckdb", read_only=True) as db:
        for view in set(load_sql_definitions("views.sql")) - {"files", *TEXT_VIEWS}:
            ours = index.sql(f"FROM {view} ORDER BY ALL").to_pandas()
            pd.testing.assert_frame_equal(
                db.sql(f"FROM {view} ORDER BY ALL").to_arrow_table().to_pandas(), ours
            )
        assert db.execute("SELECT path FROM files ORDER BY 1").fetchall() == [("a",), ("b",)]


def test_a_parquet_export_imported_again_is_the_same(index, tmp_path):
    index.export(tmp_path / "folder")
    again = Index(tmp_path / "again")
    again.import_counts(tmp_path / "folder")
    assert counts(again) == counts(index)
    item = [{"verb": "verb1", "role": "patient", "filler": "noun13"}]
    assert again.score(item, model="bow")["score"] == index.score(item, model="bow")["score"]


def test_an_export_carries_its_settings_and_is_not_added_to_its_own_index(build, tmp_path):
    index = build(conllu(*random_events(2, 30)), window=3)
    index.roles({"tool": ["obl:with"]})
    index.export(tmp_path / "folder", tables="links,triples")
    again = Index(tmp_path / "again")
    again.import_counts(tmp_path / "folder")
    assert counts(again, ["triples"]) == counts(index, ["triples"])
    assert (again.roles(), again.info()["window"]) == (index.roles(), index.info()["window"])
    assert "text that this was made of" in run("import", index.path, tmp_path / "folder").stderr


def imported(path, *files):
    index = Index(path)
    index.import_counts(*files)
    return index


def test_all_that_is_imported_is_in_the_fingerprint(index, tmp_path):
    index.export(folder := tmp_path / "folder")
    whole, alone = (
        imported(tmp_path / "1", folder),
        imported(tmp_path / "2", folder / "triples.parquet"),
    )
    found = [whole, alone]
    for view in ("forms", "coarguments", "window_pairs"):
        pd.read_parquet(file := folder / f"{view}.parquet")[1:].to_parquet(file, index=False)
        found.append(imported(tmp_path / view, folder))
    assert len({one.info()["fingerprint"][0] for one in found}) == len(found)
    with pytest.raises(InputError, match="without this folder's other files"):
        alone.import_counts(folder)


def test_an_export_may_be_a_folder_of_links(index, tmp_path):
    index.export(folder := tmp_path / "folder")
    for number, file in enumerate(list(folder.iterdir())):
        file.symlink_to(file.rename(tmp_path / f"object-{number}"))
    again = imported(tmp_path / "again", folder)
    assert counts(again) == counts(index)
    assert again.import_counts(folder).skipped == 1
    assert rows(again, "SELECT files, tokens FROM corpora") == rows(
        index, "SELECT 1 AS files, sum(tokens) FROM corpora"
    )
    (folder / "forms.parquet").resolve().unlink()
    with pytest.raises(InputError, match=r"forms\.parquet: there is no such file"):
        imported(tmp_path / "broken", folder)


@pytest.mark.parametrize("name", ["folder", "triples.parquet"])
@pytest.mark.parametrize("hops", [1, 2])
def test_exported_text_is_never_counted_twice(build, tmp_path, name, hops):
    text = conllu(*random_events(3, 60))
    copy = original = build(text)
    for hop in range(hops):
        copy.export(export := tmp_path / str(hop) / name)
        copy = imported(tmp_path / str(hop) / "index", export)
    before = counts(copy)
    assert copy.ingest(write(tmp_path / "same", text)).skipped == 1
    copy.merge(original.path)
    with pytest.raises(InputError, match="already holds this content"):
        copy.ingest(tmp_path / "same", corpus="other")
    with pytest.raises(InputError, match="has changed"):
        copy.ingest(write(tmp_path / "longer", text + conllu(PHRASAL)))
    assert "overlaps" in run("merge", original.path, copy.path).stderr
    original.ingest(write(tmp_path / "more", conllu(PHRASAL)))
    original.export(later := tmp_path / "later" / name)
    for target, *files in (
        [copy.path, later],
        [original.path, export],
        [tmp_path / "new", export, later],
    ):
        assert "text that this was made of" in run("import", target, *files, "--as-new").stderr
    assert counts(copy) == before
    copy.remove("main")
    assert copy.ingest(tmp_path / "same").files == 1


def test_an_index_without_links_has_no_vectors_to_export(build, tmp_path):
    index = build(conllu("rock/NN/0/root"))
    assert "no links" in run("export", index.path, tmp_path / "a.vec").stderr


def test_a_dissect_export_imported_again_has_the_same_links(index, tmp_path):
    index.export(tmp_path / "out" / "space.sm")
    cells = [line.split() for line in (tmp_path / "out" / "space.sm").read_text().splitlines()]
    for place, suffix in enumerate(("rows", "cols")):
        assert sorted((tmp_path / "out" / f"space.{suffix}").read_text().split()) == sorted(
            {c[place] for c in cells}
        )
    again = Index(tmp_path / "again")
    again.import_counts(tmp_path / "out")
    assert counts(again, ["links"]) == counts(index, ["links"])


def test_matrices_hold_the_views_weights(index, tmp_path):
    index.export(tmp_path / "m.npz", expected="three-way")
    matrix = sparse.load_npz(tmp_path / "m.npz").tocoo()
    words, columns = ((tmp_path / f"m.{s}.txt").read_text().splitlines() for s in ("rows", "cols"))
    cells = {(words[r], columns[c]): w for r, c, w in zip(*matrix.coords, matrix.data, strict=True)}
    query = "SELECT target, relation || '|' || filler, plmi FROM plmi WHERE plmi > 0"
    assert cells == pytest.approx({row[:2]: row[2] for row in rows(index, query)})
    some = index.matrix(["verb1", "noun3-n"], expected="three-way")
    assert some.rows == ["verb1-v", "noun3-n"]
    assert dict(zip(some.columns, some.matrix.toarray()[0], strict=True))[
        "obj|noun13-n"
    ] == pytest.approx(cells["verb1-v", "obj|noun13-n"])


def test_word2vec_text_reads_back_as_the_same_space(index, tmp_path):
    index.export(tmp_path / "v.vec", dimensions=8)
    header, *lines = (tmp_path / "v.vec").read_text().splitlines()
    assert header == f"{len(lines)} 8"
    assert {len(line.split()) for line in lines} == {9}
    direct, read = (
        index.similar("noun3", dimensions=8, top=3),
        index.similar("noun3", vectors=tmp_path / "v.vec", top=3),
    )
    assert direct["word"] == read["word"]
    assert np.allclose(direct["similarity"], read["similarity"], atol=1e-4)


@pytest.mark.parametrize("name", ["a.duckdb", "a.parquet", "a.sm", "a.npz", "a.vec"])
def test_nothing_is_overwritten_unasked(index, tmp_path, name):
    mine = write(tmp_path / name, "mine")
    assert "--overwrite" in run("export", index.path, mine).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    assert run("export", index.path, mine, "--overwrite").exit_code == 0
    assert mine.read_bytes() != b"mine"


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_any_sqlalchemy_url(index, tmp_path, database):
    url = (
        f"sqlite:///{tmp_path}/a.sqlite"
        if database == "sqlite"
        else os.environ.get("THEMAFIT_TEST_POSTGRES")
    )
    require(url, "needs a PostgreSQL server's URL in THEMAFIT_TEST_POSTGRES")
    for _ in range(2):
        index.export(url, overwrite=True)
    with pytest.raises(OptionError, match="--overwrite"):
        index.export(url)
    engine = sa.create_engine(url)
    with engine.connect() as db:
        found = {
            view: sorted(map(tuple, db.exec_driver_sql(f"SELECT * FROM {view}")))
            for view in COUNT_VIEWS
        }
        assert sorted(sa.inspect(db).get_table_names()) == sorted([*COUNT_VIEWS, "corpora"])
    engine.dispose()
    assert found == counts(index)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql+psycopg://ann:s3cret@127.0.0.1:{port}/db",
        "postgresql+psycopg://127.0.0.1:{port}/db?password=s3cret&nonsense=1",
        "postgresql+psycopg://ann:s3cret/db",
        "nosuchdb://ann:s3cret@127.0.0.1:{port}/db",
        "postgresql:/ann:s3cret@127.0.0.1:{port}/db",
    ],
)
def test_a_password_is_never_printed(index, url):
    with socket.socket() as closed:  # ours, and not listening
        closed.bind(("127.0.0.1", 0))
        result = run("export", index.path, url.format(port=closed.getsockname()[1]))
    assert result.exit_code == 1
    assert "s3cret" not in result.output


def test_the_engine_serves_pandas_and_select(index):
    engine = index.engine()
    triples = sa.Table("triples", sa.MetaData(), autoload_with=engine)
    query = (
        sa.select(triples.c.filler, triples.c["count"])
        .where(triples.c.filler == "o'clock-n", triples.c.relation == "obj")
        .limit(3)
    )
    assert pd.read_sql(query, engine).to_numpy().tolist() == [["o'clock-n", 1]]
    assert len(pd.read_sql("SELECT * FROM words WHERE word LIKE '%-v'", engine)) == 10
    assert list(pd.read_sql("corpora", engine).corpus) == ["a", "b"]
    assert set(sa.inspect(engine).get_view_names()) == set(load_sql_definitions("views.sql"))
    with pytest.raises(QueryError), engine.connect() as connection:
        connection.exec_driver_sql(f"COPY (SELECT 1) TO '{index.path}/manifest.json'")


def test_the_engine_divides_as_sqlalchemy_promises(index):
    seven = sa.literal(7, sa.BigInteger)
    query = sa.select(seven // 2, seven / 2, sa.cast(seven, sa.Float) / 3)
    with index.engine().connect() as connection:
        assert connection.execute(query).one() == (3, 3.5, 7 / 3)


def test_a_matrix_of_words_from_a_generator(index):
    assert index.matrix(word for word in ["see-v"]).rows == ["see-v"]


@pytest.mark.parametrize(
    ("destination", "format"), [("sqlite://", None), ("sqlite:///:memory:", None), (".", "npz")]
)
def test_an_export_needs_somewhere_to_stay(index, tmp_path, monkeypatch, destination, format):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(OptionError, match="Name a file"):
        index.export(destination, format=format)


def test_files_left_from_an_earlier_export_are_named(index, tmp_path, caplog):
    index.export(tmp_path / "out", tables=["words", "triples"])
    Index(index.path, corpora="b").export(tmp_path / "out", tables=["triples"], overwrite=True)
    assert "not part of this export: words.parquet" in caplog.text
