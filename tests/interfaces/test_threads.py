"""One Index in several threads, and the limits that a server sets on a user's SQL."""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from corpora import write

from themafit import Index, QueryError

WORDS = ["meat", "hair", "soup", "cat", "dog", "knife"]
ENDLESS = f"SELECT sum(hash(range)) FROM range({10**15})"
CALLS = {
    "parameters": lambda index, word: index.sql("FROM words WHERE lemma = $w", {"w": word}),
    "tables": lambda index, word: index.sql(
        "FROM words JOIN mine USING (lemma)", tables={"mine": pa.table({"lemma": [word]})}
    ),
    "temporary": lambda index, word: index.sql(
        f"CREATE OR REPLACE TEMP TABLE t AS FROM words WHERE lemma = '{word}'; FROM t"
    ),
    "confined": lambda index, word: index.sql("FROM words WHERE lemma = ?", [word], confined=True),
    "score": lambda index, word: index.score([{"verb": "cut", "role": "patient", "filler": word}]),
    "similar": lambda index, word: index.similar(word, top=3),
}


def test_each_thread_gets_its_own_rows(everyday):
    jobs = [(call, word) for call in CALLS.values() for word in WORDS]
    alone = Index(everyday)
    expected = [call(alone, word) for call, word in jobs]
    assert all(map(len, expected))
    shared = Index(everyday)
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(lambda job: job[0](shared, job[1]), jobs * 2)) == expected * 2


def test_a_query_can_be_stopped_while_others_run(everyday):
    index, cancel = Index(everyday), threading.Event()
    with ThreadPoolExecutor(1) as thread:
        endless = thread.submit(index.sql, ENDLESS, cancel=cancel)
        try:
            assert len(index.sql("FROM corpora")) == len(index.info()) == 1
        finally:
            cancel.set()
        with pytest.raises(QueryError, match="cancelled"):
            endless.result()


@pytest.mark.parametrize(
    "query", [ENDLESS, f"{ENDLESS}; SELECT 1", f"CREATE TEMP TABLE t AS {ENDLESS}"]
)
@pytest.mark.parametrize("confined", [False, True])
def test_a_query_stops_at_its_timeout(everyday, query, confined):
    with pytest.raises(QueryError, match=r"stopped after 0\.1 seconds"):
        everyday.sql(query, timeout=0.1, confined=confined)
    assert everyday.sql("SELECT 7", confined=confined)[0].to_pylist() == [7]


@pytest.mark.parametrize("reader", ["'{}'", "read_text('{}')", "glob('{}')"])
def test_a_confined_query_reads_only_the_index(everyday, tmp_path, reader):
    query = "FROM " + reader.format(write(tmp_path / "private.csv", "a\n1\n"))
    assert len(everyday.sql(query)) == 1
    with pytest.raises(QueryError, match="Permission"):
        everyday.sql(query, confined=True)


def test_a_confined_query_leaves_nothing_for_the_next(everyday):
    assert len(everyday.sql("CREATE TEMP TABLE kept AS SELECT 1; FROM kept", confined=True)) == 1
    with pytest.raises(QueryError, match="kept"):
        everyday.sql("FROM kept", confined=True)


def test_an_index_in_use_can_be_sent_to_another_process(everyday):
    index = Index(everyday, roles={"tool": "obl:with"})
    roles = index.roles()
    assert pickle.loads(pickle.dumps(index)).roles() == roles
