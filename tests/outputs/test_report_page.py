import base64
import csv
import json
import re
import subprocess
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import pyarrow as pa
import pytest

from themafit.outputs.reports.figures import new_figure, render_figure
from themafit.outputs.reports.latex import escape_latex
from themafit.outputs.reports.page import Report
from themafit.schema.errors import OptionError

ODD_WORDS = ["o'clock", "<b>", "=sum", "-1", "$x$", r"$\nonsense{$", "a&b_c", "café"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.addresses = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def small_report(*names, value=1):
    report = Report("Small", provenance={"fingerprint": "abc", "settings": {"k": [10, 20]}})
    for name in names:
        report.table(name, pa.table({"count": [value]}))
    return report


def bar_chart(labels):
    figure = new_figure(4, 2)
    axes = figure.subplots()
    axes.barh(labels, range(len(labels)))
    axes.set_title(labels[0])
    return figure


def svg_texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("word", ODD_WORDS)
def test_words_stay_text_in_every_part_of_the_page(word):
    report = Report(word, provenance={word: {word: word}})
    report.heading(word)
    report.paragraph(word)
    report.note(word)
    report.code(word)
    report.table(word, pa.table({word: [word]}), caption=word)
    page = Page(report.html())
    assert page.texts.count(word) == 12
    assert "b" not in page.tags


def test_the_page_holds_its_figures_with_literal_labels():
    report = Report("Figure")
    report.figure("bars", bar_chart(ODD_WORDS), caption='"><b>')
    page = Page(report.html())
    (address,) = page.addresses
    svg = base64.b64decode(address.removeprefix("data:image/svg+xml;base64,"))
    assert set(ODD_WORDS) <= set(svg_texts(svg))
    assert "b" not in page.tags


def test_a_log_axis_keeps_its_powers():
    figure = new_figure(3, 2)
    figure.subplots().loglog([1, 1000], [1, 1000])
    assert not any(
        "mathdefault" in (text or "") for text in svg_texts(render_figure(figure, "svg"))
    )


def test_numbers_are_rounded_for_readers_and_exact_in_csv(tmp_path):
    report = Report("Numbers")
    table = pa.table({"rho": [0.123456, -0.00001, None], "p": [1e-9, 0.04321, float("nan")]})
    report.table("tests", table, digits=2)
    cells = re.findall(r"<td[^>]*>(.*?)</td>", report.html())
    assert cells == ["0.12", "&lt; 0.001", "0.00", "0.043", "", ""]
    report.write(tmp_path)
    first = next(csv.DictReader((tmp_path / "tests.csv").read_text("utf-8-sig").splitlines()))
    assert (float(first["rho"]), float(first["p"])) == (0.123456, 1e-9)


def test_write_saves_every_file_and_the_provenance(tmp_path):
    report = small_report()
    report.table("words", pa.table({"word": ["=sum"], "z": [-1.5]}), caption="100%")
    report.figure("bars", bar_chart(["a", "b"]))
    report.attach("all.tsv", pa.table({"word": ["=sum"]}))
    assert report.write(tmp_path / "new") == tmp_path / "new" / "report.html"
    files = contents(tmp_path / "new")
    assert sorted(files) == [
        *("all.tsv", "bars.pdf", "bars.png", "bars.svg"),
        *("provenance.json", "report.html", "words.csv", "words.tex"),
    ]
    assert files["bars.png"].startswith(b"\x89PNG") and files["bars.pdf"].startswith(b"%PDF")
    assert rb"=sum & $-$1.500 \\" in files["words.tex"] and rb"{100\%}" in files["words.tex"]
    assert b"'=sum" in files["words.csv"] and b"\n=sum" in files["all.tsv"]
    record = json.loads(files["provenance.json"])
    assert (record["fingerprint"], record["settings"]) == ("abc", {"k": [10, 20]})
    assert record["version"] in Page(report.html()).texts


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("$x_1$", r"\$x\_1\$"),
        ("<b>", r"\textless{}b\textgreater{}"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("[1]", "{[}1]"),
        ("−1", "$-$1"),
        ("a---b\n\nc", "a-{}-{}-b  c"),
    ],
)
def test_latex_escapes(text, latex):
    assert escape_latex(text) == latex


def test_names_become_distinct_files_inside_the_folder(tmp_path):
    small_report("../Up", "up", "漢字").write(tmp_path / "report")
    saved = sorted(str(path.relative_to(tmp_path).as_posix()) for path in tmp_path.rglob("*.csv"))
    assert saved == ["report/untitled.csv", "report/up-2.csv", "report/up.csv"]


def test_a_new_report_replaces_the_old_and_leaves_other_files(tmp_path):
    small_report("kept", "stale", "edited").write(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "edited.tex").write_text("mine")
    small_report("kept", value=77).write(tmp_path)
    files = contents(tmp_path)
    assert b"77" in files["kept.csv"] and "stale.csv" not in files
    assert files["notes.txt"] == files["edited.tex"] == b"mine"


@pytest.mark.parametrize("name", ["report.html", "provenance.json", "counts.csv"])
@pytest.mark.parametrize("after_a_report", [False, True])
def test_a_users_file_in_the_way_stops_the_whole_report(tmp_path, name, after_a_report):
    if after_a_report:
        small_report("counts").write(tmp_path)
    (tmp_path / name).write_text("[1]")
    before = contents(tmp_path)
    with pytest.raises(OptionError, match="nothing was overwritten"):
        small_report("counts", value=2).write(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("folder", ["file", "file/below"])
def test_a_file_is_no_folder(tmp_path, folder):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(OptionError, match="Choose another"):
        small_report().write(tmp_path / folder)


def test_a_report_without_figures_does_not_import_matplotlib(tmp_path):
    script = (
        "import sys, pyarrow; from themafit.outputs.reports.page import Report;"
        "report = Report('t'); report.table('t', pyarrow.table({'a': [1]}));"
        "report.write(sys.argv[1]); sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == 0
