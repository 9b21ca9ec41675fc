import csv
import io
import subprocess
import sys

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from themafit.schema.errors import InputError, OptionError
from themafit.stimuli.items import load_items

STIMULI = """agent,verb,role,filler,rating,List
butcher,cut,patient,The Meat,6.8,01
chef,cut,agent,surgeon,6.1,02
,stir,instrument,,NA,03
"""
PAIRS = """pair,verb,role,filler,plausible
a,cut,obj,sky,0
b,eat,obj,soup,yes
a,cut,obj,bread,1
b,eat,obj,rock,FALSE
"""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("items") / "items.csv"

    def load(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_items(path, **options)

    return load


def meaning(items):
    return items.context, items.role, items.filler, items.rating, items.contrasts


def test_long_sheet(load):
    items = load(STIMULI)
    assert items.context == {"agent": ["butcher", None, None], "verb": ["cut", "cut", "stir"]}
    assert items.role == ["patient", "agent", "instrument"]
    assert items.filler == ["The Meat", "surgeon", None]
    assert items.rating == [6.8, 6.1, None]
    assert items.table.to_pylist() == list(csv.DictReader(io.StringIO(STIMULI)))
    assert load_items(items) is items


def test_aliases(load):
    items = load("ARG0;Verb;Role;NOUN;Mean\nchef;cut;am-loc;hall;2,5\nNA;cut;Subj;cook;7\n")
    context = {"agent": ["chef", None], "verb": ["cut", "cut"]}
    assert meaning(items) == (context, ["location", "agent"], ["hall", "cook"], [2.5, 7], {})
    assert items.table.column_names == ["ARG0", "Verb", "Role", "NOUN", "Mean"]


def test_proper_name_wins_over_alias(load):
    assert load("verb,obj,score,rating\ncut,bread,0.3,6\n").rating == [6]


def test_numbered_subjects_are_not_agents(load):
    assert load("subject,verb,patient\nS01,cut,bread\nS02,cut,sky\n").context == {
        "verb": ["cut", "cut"]
    }


@pytest.mark.parametrize(
    ("role", "filler", "context"),
    [
        ("OBJ", "bread", {"agent": ["chef"], "verb": ["cut"]}),
        ("agent", "chef", {"verb": ["cut"], "patient": ["bread"]}),
        ("verb", "cut", {"agent": ["chef"], "patient": ["bread"]}),
    ],
)
def test_wide_sheet(load, role, filler, context):
    items = load("agent,verb,patient\nchef,cut,bread\n", role=role)
    assert (items.filler, items.context, items.rating) == ([filler], context, None)


def test_wide_sheet_with_a_role_for_each_row(load):
    items = load("agent,verb,patient,role\nchef,cut,bread,agent\ncat,eat,fish,\n", role="patient")
    assert (items.role, items.filler) == (["agent", "patient"], ["chef", "fish"])
    assert (items.context["agent"], items.context["patient"]) == ([None, "cat"], ["bread", None])


def test_own_roles_win_over_aliases(load):
    items = load("verb,Source,role,filler\ntake,shelf,THEME,jar\n", extra_roles=["source", "theme"])
    assert (items.context, items.role) == ({"verb": ["take"], "source": ["shelf"]}, ["theme"])


@pytest.mark.parametrize(
    ("others", "role", "expected"),
    [
        (["ARGM-MNR"], None, "instrument"),
        (["AM-LOC"], None, "location"),
        (["A0", "A1"], None, "patient"),
        (["A0", "A1"], "recipient", "recipient"),
    ],
)
def test_arg2_follows_the_sheet(load, others, role, expected):
    rows = "".join(f"give,child,{label}\n" for label in ["ARG2", *others])
    assert load("verb,noun,role\n" + rows, role=role).role[0] == expected


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("score-v agent-n obj 6.0\ncut-v sky-n obj 1.5\n", {}),
        ("score-v agent-n obj 6,0\ncut-v sky-n obj 1,5\n", {}),
        ("agent-n,score-v,6.0,A1\nsky-n,cut-v,1.5,A1\n", {}),
        ("6,score-v,agent-n\n1.5,cut-v,sky-n\n", {"columns": ["rating", "verb", "patient"]}),
        ("Verb and noun ratings\nverb obj rating\nscore-v agent-n 6\ncut-v sky-n 1.5\n", {}),
    ],
)
def test_headerless_and_spaced_sheets(load, text, options):
    expected = ({"verb": ["score-v", "cut-v"]}, ["patient"] * 2, ["agent-n", "sky-n"], [6, 1.5], {})
    assert meaning(load(text, **options)) == expected


def test_headerless_sheet_may_start_without_a_rating(load):
    assert load("score chef subj NA\ncut sky obj 1\ncut cake obj 7\n").rating == [None, 1, 7]


def test_stimuli_that_look_like_headings_stay_rows(load):
    items = load("agent,treat,patient\nchef,cut,bread\n", columns="agent,verb,obj", role="obj")
    assert items.filler == ["patient", "bread"]


def test_pairs(load):
    assert load(PAIRS + ",see,obj,dog,\n").contrasts == {"accuracy": [(2, 0), (1, 3)]}


def test_crossed_design(load):
    items = load(
        "agent,verb,patient,plausible\n"
        "vet,check,dog,1\nvet,check,oil,0\nmechanic,check,oil,1\nmechanic,check,dog,0\n"
    )
    assert items.contrasts == {"accuracy1": [(0, 1), (2, 3)], "accuracy2": [(0, 3), (2, 1)]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STIMULI + "\ncat,eat,pateint,fish,1,4\n", ":6: unknown role 'pateint'. Choose from"),
        (STIMULI + "cat,eat,,fish,1,4\n", ":5: the role is empty"),
        (STIMULI + "cat,eat,ARG3,fish,1,4\n", ":5: the meaning of ARG3 depends on the verb"),
        (STIMULI + "cat,eat,obj,fish,high,4\n", ":5: 'high' in column 'rating'"),
        (PAIRS + "c,see,obj,dog,1\n", ":6: pair 'c' has 1 plausible and 0 implausible"),
        (PAIRS + "a,see,obj,dog,0\n", ":6: pair 'a' has 1 plausible and 2 implausible"),
        (PAIRS.replace("yes", "maybe"), ":3: plausible is 'maybe'"),
        ("agent,verb,patient\nchef,cut,bread\n", ":1: no column says which slot.*--role"),
        ("agent,verb,patient\nchef,cut,bread\n", ".*--role patient or --role verb or --role agent"),
        (
            "item,good,bad\n1,He cut it.,It cut him.\n",
            ".*one column `sentence`, with a row for each",
        ),
        ("verb,role,wort\ncut,obj,bread\n", ":1: no column holds the candidates for patient"),
        ("role,filler\nobj,bread\n", ":1: no column holds the given words"),
        ("verb,obj,A1\ncut,bread,cake\n", ":1: the columns 'obj' and 'A1' both mean patient"),
        ("cut,bread,6\ncut,sky,1\n", ":1: .*--columns"),
    ],
)
def test_errors_name_line_and_cause(load, text, message):
    with pytest.raises(InputError, match="items.csv" + message):
        load(text)


def test_unknown_source_or_option():
    with pytest.raises(InputError, match=r"no such file or data set.* pado, mcrae"):
        load_items("padoo")
    with pytest.raises(OptionError, match="unknown role 'doer'"):
        load_items({"verb": "cut", "filler": "bread"}, role="doer")


def as_frame(columns):
    import pandas

    return pandas.DataFrame(columns, index=[7, 3])


def as_rows(columns):
    rows = pa.table(columns).to_pylist()
    return [{name: value for name, value in row.items() if value is not None} for row in rows]


@pytest.mark.parametrize("convert", [dict, pa.table, as_frame, as_rows])
def test_tables_in_memory(convert):
    columns = {
        "Verb": ["cut", "cut"],
        "subj": [None, " chef"],
        "filler": ["nan", "sky"],
        "rating": [6.5, None],
        "pair": [1, 1],
        "plausible": [True, False],
    }
    items = load_items(convert(columns), role="patient")
    context = {"verb": ["cut", "cut"], "agent": [None, "chef"]}
    contrasts = {"accuracy": [(0, 1)]}
    assert meaning(items) == (context, ["patient"] * 2, ["nan", "sky"], [6.5, None], contrasts)
    assert items.table.to_pydict() == columns


def test_single_values_fill_their_column():
    items = load_items({"verb": "cut", "patient": ["bread", "sky"], "note": [1, "x"]})
    assert (items.context, items.filler) == ({"verb": ["cut", "cut"]}, ["bread", "sky"])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "no rows"),
        (["cut", "bread"], "cannot read items from this list"),
        ({"verb": ["a"], "filler": ["b", "c"]}, "verb has 1, filler has 2"),
        ({"verb": "cut", "filler": "b", "role": ["obj", "x"]}, "<table>:2: unknown role"),
    ],
)
def test_bad_tables_in_memory(data, message):
    with pytest.raises(InputError, match=message):
        load_items(data)


def test_reading_a_sheet_imports_nothing_heavy():
    code = (
        "import sys; from themafit.stimuli.items import load_items; load_items('-');"
        "print({'pandas', 'scipy', 'openpyxl', 'urllib.request'} & set(sys.modules))"
    )
    run = subprocess.run(
        [sys.executable, "-c", code], input=STIMULI, capture_output=True, text=True
    )
    assert run.stdout == "set()\n", run.stderr


WORDS = st.sampled_from(
    ["cut", "ice cream", "null", "nan", '"', "#", "=sum", "a,b", "a;b", "café", "agent", "score"]
)
ROWS = st.tuples(WORDS, st.sampled_from(["agent", "patient"]), WORDS, st.integers(10, 70))


@given(
    rows=st.lists(ROWS, min_size=1, max_size=6),
    separator=st.sampled_from(",;\t| "),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from([[], ["Study 2"], ["Ratings; May, 2024"], ["Exported", "today"]]),
    mark=st.sampled_from(".,"),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    bom=st.sampled_from(["", "\ufeff"]),
)
@settings(max_examples=300)
def test_any_way_of_saving_gives_the_same_items(
    load, rows, separator, ending, quoting, title, mark, case, bom
):
    writer = csv.writer(
        text := io.StringIO(), delimiter=separator, lineterminator=ending, quoting=quoting
    )
    writer.writerows([title, map(case, ["verb", "role", "filler", "rating"]), []])
    writer.writerows([v, case(r), f, f"{n // 10}{mark}{n % 10}"] for v, r, f, n in rows)
    verbs, roles, fillers, tenths = map(list, zip(*rows, strict=True))
    expected = ({"verb": verbs}, roles, fillers, [n / 10 for n in tenths], {})
    assert meaning(load(bom + text.getvalue())) == expected


DAMAGE = st.sampled_from([b"", b'"', b",", b";", b"\t", b" ", b"\n", b"\r", b"\0", b"\xff", b"1"])


@given(
    text=st.sampled_from(
        [
            STIMULI,
            PAIRS,
            "cut-v bread-n obj 6.0\ncut-v chef-n subj 5.5\n",
            "agent,verb,cong_patient,incong_patient\nvet,check,dog,oil\n",
            "word1\tword2\tPOS\tSimLex999\nold\tnew\tA\t1.58\n",
        ]
    ),
    edits=st.lists(st.tuples(st.integers(0, 130), st.integers(0, 9), DAMAGE), max_size=5),
    columns=st.sampled_from([None, None, ["verb", "filler", "role"]]),
)
@settings(max_examples=400)
def test_damaged_sheets_load_or_are_refused(load, text, edits, columns):
    data = bytearray(text.encode())
    for start, length, damage in edits:
        data[start : start + length] = damage
    try:
        items = load(bytes(data), columns=columns)
    except InputError:
        return
    lists = [items.role, items.filler, *items.context.values()]
    assert {len(values) for values in lists} == {items.table.num_rows}


@pytest.mark.parametrize(
    "codes", [["1", "NA", "2"], ["1", "", "n/a"], ["pp01", "pp02", "VP_3"], ["1", "2b", "pilot"]]
)
def test_participant_codes_pass_through_with_a_note(load, caplog, codes):
    text = "subject,verb,patient\n" + "".join(f"{code},cut,bread\n" for code in codes)
    assert list(load(text).context) == ["verb"]
    assert "'subject' holds participant codes" in caplog.text
    assert "agent" in load("subject,verb,obj\nchef,cut,bread\nR2,cut,sky\n", role="obj").context


def test_participant_numbers_may_be_floats():
    items = load_items({"subject": [1.0, float("nan")], "verb": "cut", "patient": "bread"})
    assert list(items.context) == ["verb"]


@pytest.mark.parametrize("cells", [("0", "1"), ("Yes", "no"), ("", "TRUE"), ("", ""), ("Meat", "")])
def test_a_filler_column_does_not_displace_the_slots_own(load, cells):
    text = "agent,verb,patient,filler\nchef,cut,meat,{}\nchef,cut,sky,{}\n".format(*cells)
    items = load(text, role="patient")
    assert [word.lower() for word in items.filler] == ["meat", "sky"]
    assert "filler" in items.table.column_names


@pytest.mark.parametrize("column", ["filler", "noun"])
def test_two_columns_of_candidates_are_refused(load, column):
    with pytest.raises(InputError, match=f":3: the columns 'obj' and '{column}'.*'sky' and 'chef'"):
        load(f"agent,verb,obj,{column}\nchef,cut,meat,meat\nchef,cut,sky,chef\n", role="patient")


def test_a_long_sheet_notes_the_word_that_its_filler_replaces(load, caplog):
    assert load(STIMULI).filler[1] == "surgeon"
    assert "items.csv:3: the candidate is 'surgeon'" in caplog.text
    assert load(STIMULI + "chef,cut,agent,,1,04\n").filler[3] is None


@pytest.mark.parametrize("role", ["agent", "verb", "patient"])
def test_the_accuracies_mean_the_same_for_every_slot(load, role):
    items = load(
        "agent,verb,patient,plausible\n"
        "vet,check,dog,1\nvet,check,oil,0\nmechanic,check,oil,1\nmechanic,check,dog,0\n",
        role=role,
    )
    assert items.contrasts == {"accuracy1": [(0, 1), (2, 3)], "accuracy2": [(0, 3), (2, 1)]}


def test_plausible_without_pairs_is_noted(load, caplog):
    assert not load("verb,patient,plausible,rating\ncut,meat,1,7\ncut,sky,0,1\n").contrasts
    assert "there is no accuracy" in caplog.text
