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
            write(tmp_path / f"{n}.tsv", CLEAN.replace("\t3", f"\t{big}") + "\n" * (n + 1)),
            as_new=True,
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


HEADER = "target\trelation\tfiller\tcount\n"
POS = {"target_pos": "v", "filler_pos": "n"}


def table(*lines):
    return HEADER + "".join(line.replace(" ", "\t") + "\n" for line in lines)


def fingerprint(index):
    return index.info()["fingerprint"][0].as_py()


def test_the_two_directions_may_be_in_two_files(tmp_path):
    halves = (
        write(tmp_path / "a.sm", "cut-v obj|bread-n 3\nchef-n nsubj-1|cut-v 2\n"),
        write(tmp_path / "b.sm", "bread-n obj-1|cut-v 3\ncut-v nsubj|chef-n 2\n"),
    )
    together, apart = Index(tmp_path / "together"), Index(tmp_path / "apart")
    assert "Links" not in run("import", together.path, *halves).stderr
    assert listed(together) == EXPECTED
    for half in halves:
        assert "import both in one command" in run("import", apart.path, half).stderr
    assert fingerprint(together) != fingerprint(apart)


def test_files_without_inverses_add_up_however_they_come(tmp_path):
    files = [write(tmp_path / f"{n}.tsv", table(f"cut-v obj bread-n {n}")) for n in (1, 2)]
    together, apart = Index(tmp_path / "together"), Index(tmp_path / "apart")
    together.import_counts(*files)
    for file in files:
        apart.import_counts(file)
    assert listed(together) == listed(apart) == EXPECTED[1:]
    assert fingerprint(together) == fingerprint(apart)


def test_the_layout_is_in_the_fingerprint(tmp_path):
    columns = {"target": 1, "filler": 2, "count": 3}
    one, other = (
        imported(
            tmp_path / layout, "cut-v a%20b-n 3\n", layout=layout, relation="obj", columns=columns
        )
        for layout in ("table", "dissect")
    )
    assert listed(one) != listed(other)
    assert fingerprint(one) != fingerprint(other)


def test_parts_of_speech_follow_the_head_in_inverse_rows(tmp_path):
    text = table("cut obj bread 3", "bread obj-1 cut 3", "chef nsubj-1 cut 2")
    assert listed(imported(tmp_path, text, **POS)) == EXPECTED
    with pytest.raises(InputError, match=r"tsv:3: 'bread' .*--filler-pos"):
        imported(tmp_path / "header", text.replace("target", "verb").replace("filler", "noun"))


def test_directions_that_disagree_are_reported(tmp_path):
    file = write(tmp_path / "a.tsv", CLEAN + "bread-n\tobj-1\tcut-v\t50\n")
    said = run("import", tmp_path / "index", file).stderr
    assert "disagree: 1, such as cut-v obj bread-n (3, but 50" in said


def test_a_column_has_suffixes_or_has_none(tmp_path, monkeypatch):
    monkeypatch.setattr("themafit.ingest.read.tables.BLOCK_BYTES", 32)
    text = table("hire-v obj cook 1", "hire-v obj chef 1", "hire-v obj semi-pro 2")
    assert listed(imported(tmp_path, text, **POS))[-1] == ("hire-v", "obj", "semi-pro-n", 2)
    with pytest.raises(InputError, match="tsv:3: 'chef' has no suffix"):
        imported(tmp_path / "mixed", text.replace("cook", "cook-n"), **POS)
    alone = write(tmp_path / "alone.tsv", table("hire-v obj semi-pro 2"))
    assert "none was given -n" in run("import", tmp_path / "i", alone, "--filler-pos", "n").stderr


@pytest.mark.parametrize(("first", "second"), [("ARG1", "obj"), ("obj", "ARG1")])
def test_syntax_and_semantic_roles_are_not_mixed(tmp_path, first, second):
    index = imported(tmp_path, table(f"cut-v {first} bread-n 3"))
    more = write(tmp_path / "more.tsv", table(f"cut-v {second} bread-n 2"))
    with pytest.raises(StoreError, match="links=sddm"):
        index.import_counts(more)
    index.import_counts(more, relations={second: first})
    assert index.fillers("cut", "patient")["count"].to_pylist() == [5]


def test_syntactic_counts_stay_out_of_an_index_of_semantic_roles(shared, tmp_path):
    index = Index(tmp_path / "index")
    index.ingest(shared / "formats/en_ewt-propbank.conllu.gz", links="sddm", workers=1)
    with pytest.raises(StoreError, match="links=sddm"):
        imported(tmp_path, CLEAN)
    index.export(tmp_path / "roles.sm")
    again = Index(tmp_path / "again")
    again.import_counts(tmp_path / "roles.sm")
    assert again.roles() == index.roles()


def test_no_rate_without_the_size_of_all_the_text(tmp_path):
    index = imported(tmp_path, CLEAN)
    index.ingest(write(tmp_path / "a", conllu(event("dog", "eat", "bone"))))
    index.ingest(write(tmp_path / "b", conllu(event("cat", "eat", "fish"))), corpus="text")
    index.export(tmp_path / "folder")
    again = Index(tmp_path / "again")
    again.import_counts(tmp_path / "folder")
    for view in ("corpus_words", "corpus_triples", "corpus_plmi"):
        query = f"SELECT DISTINCT corpus, round(per_million) FROM {view} ORDER BY 1"
        assert rows(index, query) == [("main", None), ("text", 333333)]
        assert rows(again, query) == [("main", None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('verb,rel,noun,f\ncut,obj,",3\neat,obj,",4\n', "a.csv:2: a lone quote"),
        ('verb,rel,noun,f\ncut,obj,"a\nb",3\neat,obj,c,x\n', "a.csv:4: 'x' is not a number"),
        ("verb,rel,noun,f\ncut,obj,cake,3\n".encode("utf-16"), "--encoding utf-16"),
        (b"PK\3\4\x14", "Save the table as CSV"),
        ("\n", "is empty"),
    ],
)
def test_a_table_that_cannot_be_read_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        Index(tmp_path / "index").import_counts(write(tmp_path / "a.csv", text))


def test_rs_row_names_and_invisible_characters_change_nothing(tmp_path):
    text = '"verb" "rel" "noun" "f"\n"1" "cut" "obj" "ca\xadke" 3\n"2" "cut" "obj" "cake" 4\n'
    index = Index(tmp_path / "index")
    index.import_counts(write(tmp_path / "a.txt", text))
    assert rows(index, "SELECT target, filler, count FROM triples") == [("cut-v", "cake-n", 7)]
