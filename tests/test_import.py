import math

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpora import conllu, event, rows, run, write

from themafit import Index, InputError, OptionError, StoreError

CLEAN = "target\trelation\tfiller\tcount\ncut-v\tobj\tbread-n\t3\ncut-v\tnsubj\tchef-n\t2\n"
EXPECTED = [("cut-v", "nsubj", "chef-n", 2), ("cut-v", "obj", "bread-n", 3)]
BY_NUMBER = {"target": 1, "relation": 2, "filler": 3, "count": 4}
TYPEDM = """\
bread-n obj cut-v 30.5
cut-v obj-1 bread-n 30.5
cut-v obj-1 cake-n 12.25
chef-n sbj_tr cut-v 8.5
blade-n sbj_intr cut-v 2.5
knife-n with cut-v 20.125
chef-n verb bread-n 4.5
fresh-j nmod bread-n 3.5
""".replace(" ", "\t")


def imported(tmp_path, text, name="counts.tsv", **options):
    index = Index(tmp_path / "index")
    index.import_counts(write(tmp_path / name, text), **options)
    return index


def listed(index):
    return rows(index, "SELECT target, relation, filler, count FROM triples ORDER BY ALL")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CLEAN, {}),
        ('"cut-v"\t"obj"\t"bread-n"\t3\n"cut-v"\t"nsubj"\t"chef-n"\t2\n', {"columns": BY_NUMBER}),
        (CLEAN.replace("\n", "\r"), {}),
        (
            "\ufeffMy counts\r\n\r\n"
            + CLEAN.upper().replace("\t", ";").replace("\n", "\r\n")
            + ";;;\r\n\r\n",
            {},
        ),
        (
            '"","verb","rel","noun","f"\n"1","Cut","obj","bread",1\n"2","cut","obj","bread",2\n"3","cut","subj","chef",2',
            {},
        ),
        (CLEAN + "bread-n\tobj-1\tcut-v\t3\n\nchef-n\tnsubj-1\tcut-v\t2\n", {}),
        (
            "3,bread,O,cut\n2,chef,S,cut\n",
            {
                "columns": {"count": 1, "filler": 2, "relation": 3, "target": 4},
                "relations": {"O": "obj", "S": "nsubj"},
                "target_pos": "v",
                "filler_pos": "n",
            },
        ),
        (
            "cut-v obj:bread-n 3.0\nchef-n\tnsubj-1:cut-v  2 \n",
            {"layout": "dissect", "separator": ":"},
        ),
    ],
)
def test_counts_as_people_keep_them(tmp_path, text, options):
    assert listed(imported(tmp_path, text, **options)) == EXPECTED


def test_parquet_and_a_second_import_of_the_same(tmp_path):
    names = ("target", "relation", "filler", "count")
    pq.write_table(
        pa.Table.from_pylist([dict(zip(names, row, strict=True)) for row in EXPECTED]),
        tmp_path / "a.parquet",
    )
    for _ in range(2):
        assert run("import", tmp_path / "index", tmp_path / "a.parquet").exit_code == 0
    assert listed(Index(tmp_path / "index")) == EXPECTED


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (b"cut-v\tobj\tham-n\tmany", "'many' is not a number"),
        (b"cut-v\tobj\tham-n\t2.5", "add --weights"),
        (b"cut-v\tobj\tham-n\t-1", "is not a count"),
        (b"cut-v\tobj\tham-n\t1.000", "thousands mark"),
        (b"cut-v\tobj\tham\t1", "--filler-pos"),
        (b"cut-v\tobj\t\t1", "is no filler"),
        (b"cut-v\tobj\t1", "expected 4 columns, found 3"),
        (b"cut-v\tobj\tcaf\xe9-n\t1", "--encoding"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    with pytest.raises(InputError, match=f"counts.tsv:5: .*{message}"):
        imported(tmp_path, CLEAN.encode() + b"\n" + row + b"\n")
    assert not len(Index(tmp_path / "index").info())


@pytest.mark.parametrize("first", ["cut-v\tobj\tham-n\tNA", "cut-v\tobj\t7"])
def test_a_bad_first_row_is_no_header_or_title(tmp_path, first):
    with pytest.raises(InputError, match="tsv:1: "):
        imported(tmp_path, first + "\ncut-v\tobj\tbread-n\t3\n", columns=BY_NUMBER)


def test_only_real_documents_are_passed_over(tmp_path):
    write(tmp_path / "counts" / "license-plates.tsv", CLEAN)
    write(tmp_path / "counts" / "LICENSE.txt", "Free to use.")
    assert "LICENSE.txt" in run("import", tmp_path / "index", tmp_path / "counts").stderr
    assert listed(Index(tmp_path / "index")) == EXPECTED


def test_counts_and_their_products_past_32_bits_are_exact(tmp_path):
    big = 2**40 + 1
    index = imported(tmp_path, CLEAN.replace("\t3", f"\t{big}"))
    for n in range(4):  # enough to be compacted
        index.import_counts(
            write(tmp_path / f"{n}.tsv", CLEAN.replace("\t3", f"\t{big}") + "\n" * (n + 1))
        )
    n = 2 * 5 * (big + 2)
    expected = 5 * (big + 2) * 5 * big * 5 * big / n**2
    ((count, plmi),) = rows(index, "SELECT count, plmi FROM plmi WHERE relation = 'obj'")
    assert count == 5 * big
    assert plmi == pytest.approx(count * math.log(count / expected), rel=1e-12)


def test_real_counts_from_the_bnc(shared, tmp_path):
    index = Index(tmp_path / "index")
    index.import_counts(shared / "formats" / "bnc-verb-noun.tsv.gz")
    query = (
        "SELECT count FROM triples WHERE (target, relation, filler) = ('cut-v', 'obj', 'cake-n')"
    )
    assert rows(index, query) == [(37 + 6,)]
    items = {"verb": ["drink"] * 2, "role": ["patient"] * 2, "filler": ["beer", "table"]}
    for method in (None, "centroid"):
        beer, table = index.score(items, method=method)["score"].to_pylist()
        assert beer > table


def test_typedm_weights_are_used_as_they_are(tmp_path):
    index = imported(tmp_path, TYPEDM, "typedm.txt")
    assert rows(
        index, "SELECT relation, filler, plmi FROM plmi WHERE target = 'bread-n' ORDER BY 1"
    ) == [
        ("amod", "fresh-j", 3.5),
        ("obj-1", "cut-v", 30.5),
        ("verb-1", "chef-n", 4.5),
    ]
    assert index.fillers("cut", "patient")["plmi"].to_pylist() == [30.5, 12.25]
    assert index.fillers("cut", "agent")["filler"].to_pylist() == ["chef-n", "blade-n"]
    assert index.fillers("cut", "instrument")["plmi"].to_pylist() == [20.125]
    (score,) = index.score([{"verb": "cut", "role": "patient", "filler": "cake"}], k=1)[
        "score"
    ].to_pylist()
    assert score == pytest.approx(30.5 / math.hypot(30.5, 3.5, 4.5))


def test_weights_are_never_reweighed_or_mixed(tmp_path):
    index = imported(tmp_path, TYPEDM, layout="typedm")
    for options in ({"filler_expected": "two-way"}, {"model": "boa"}):
        with pytest.raises(OptionError, match="cannot be reweighed"):
            index.fillers("cut", "patient", **options)
    assert "cannot be reweighed" in run("sql", index.path, "FROM associations").stderr
    with pytest.raises(StoreError, match="cannot be mixed"):
        index.import_counts(write(tmp_path / "more.tsv", CLEAN))
    with pytest.raises(StoreError, match="cannot be mixed"):
        index.ingest(write(tmp_path / "a.conllu", conllu(event("dog", "eat", "bone"))))
    with pytest.raises(StoreError, match="cannot be added up"):
        index.import_counts(write(tmp_path / "more.txt", TYPEDM + TYPEDM), layout="typedm")
