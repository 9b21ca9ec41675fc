import hashlib
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from themafit.schema.errors import InputError
from themafit.stimuli import published
from themafit.stimuli.items import load_items

CONTENT = b"cut-v\tbread-n\tobj\t6.5\ncut-v\tchef-n\tsubj\t6.0\n"
FILE = "pado/Pado-AsadFixes.txt"

ROLES = {
    "pado": {"agent": 207, "patient": 207},
    "mcrae": {"agent": 722, "patient": 722},
    "greenberg": {"patient": 480},
    "greenberg-all": {"patient": 720},
    "ferretti-instruments": {"instrument": 248},
    "ferretti-locations": {"location": 274},
    "bicknell": {"patient": 128},
    "chow": {"verb": 120},
    "dtfit": {"patient": 806},
    "dtfit-instruments": {"instrument": 200},
    "dtfit-locations": {"location": 300},
    "dtfit-times": {"time": 200},
    "dtfit-agents": {"agent": 422},
    "dtfit-pairs": {"agent": 388},
    "pep3k": {"patient": 900, "agent": 522},
    "sp10k-obj": {"patient": 2000},
    "sp10k-nsubj": {"agent": 2000},
    "sp10k-amod": {"modifier": 2000},
    "simlex": {"similar": 999},
}
OTHER_LAYOUTS = {
    "jayzern-ferretti_instrument.csv": {"instrument": 248},
    "jayzern-ferretti_location.csv": {"location": 277},
    "jayzern-mcrae_agent_patient_more.txt": {"agent": 722, "patient": 722},
    "jayzern-pado_plausibility_pb.txt": {"agent": 202, "patient": 173 + 39},
    "rweng-bicknell.csv": {"patient": 128},
    "rweng-ferretti_instrument.csv": {"instrument": 248},
    "rweng-ferretti_location.csv": {"location": 277},
    "rweng-greenberg.csv": {"patient": 720},
    "rweng-mcrae.csv": {"agent": 722, "patient": 722},
    "rweng-pado.csv": {"agent": 202, "patient": 173 + 39},
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        status, body, length = self.server.reply
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Stands in for the real address in every test here."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.reply = [], (404, b"", 0)
        monkeypatch.setenv("THEMAFIT_DATA_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "*")
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    origin = published.Origin("lab/norms", "abc", "data/a.txt", hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setitem(published.manifest(), FILE, origin)
    monkeypatch.setenv("THEMAFIT_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def gold(shared, monkeypatch):
    monkeypatch.setenv("THEMAFIT_DATA", str(shared / "gold"))
    return shared / "gold"


def test_downloads_once(server, folder):
    server.reply = (200, CONTENT, len(CONTENT))
    assert load_items("pado").rating == load_items("pado").rating == [6.5, 6.0]
    assert server.requests == ["/lab/norms/abc/data/a.txt"]
    assert [path.read_bytes() for path in folder.glob("*/*")] == [CONTENT]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((200, CONTENT.upper(), len(CONTENT)), "its SHA-256 is"),
        ((404, b"", 0), "404"),
        ((200, CONTENT[:10], len(CONTENT)), "10 bytes read"),
    ],
)
def test_failed_download_leaves_nothing(server, folder, reply, cause):
    server.reply = reply
    with pytest.raises(published.DownloadError, match=f"{cause}.*save that file as"):
        load_items("pado")
    assert not folder.exists()


def test_folder_that_cannot_be_made(server, folder):
    server.reply = (200, CONTENT, len(CONTENT))
    folder.write_text("a file is in the way")
    with pytest.raises(published.DownloadError, match="Set THEMAFIT_DATA"):
        load_items("pado")


def test_edited_copy_is_refused_and_kept(folder):
    (folder / FILE).parent.mkdir(parents=True)
    (folder / FILE).write_bytes(CONTENT * 2)
    with pytest.raises(InputError, match="differs from the published file"):
        load_items("pado")
    assert (folder / FILE).read_bytes() == CONTENT * 2


def test_manifest_matches_its_source(gold):
    rows = [line.split("\t") for line in (gold / "MANIFEST.tsv").read_text().splitlines()]
    source = {file: published.Origin(*origin) for file, *origin in rows}
    assert published.manifest().items() <= source.items()
    assert set(published.NAMES) == set(ROLES)


@pytest.mark.parametrize("name", ROLES)
def test_named_sets(gold, server, name):
    items = load_items(name)
    assert (items.name, Counter(items.role)) == (name, ROLES[name])
    assert items.table["filler"].to_pylist() == items.filler
    assert all(items.filler)
    for slot, words in items.context.items():
        assert all(word or role == slot for word, role in zip(words, items.role, strict=True))
    assert items.contrasts or None not in items.rating
    assert not server.requests


@pytest.mark.parametrize(
    "name", [name for name in ROLES if name not in ("greenberg-all", "chow", "pep3k")]
)
def test_path_gives_the_same_items_as_name(gold, name):
    named, by_path = load_items(name), load_items(gold / published.FILES[name][0])
    for field in ("context", "role", "filler", "rating", "contrasts"):
        assert getattr(by_path, field) == getattr(named, field)


@pytest.mark.parametrize("file", OTHER_LAYOUTS)
def test_other_layouts(gold, file):
    assert Counter(load_items(gold / "other-layouts" / file).role) == OTHER_LAYOUTS[file]


@pytest.mark.parametrize(
    ("name", "verb", "filler", "rating"),
    [
        ("mcrae", 0, 1, 3),
        ("ferretti-instruments", 0, 1, 2),
        ("dtfit-locations", 1, 3, 5),
        ("sp10k-nsubj", 0, 1, 2),
    ],
)
def test_values_equal_a_plain_split(gold, name, verb, filler, rating):
    items = load_items(name)
    text = (gold / published.FILES[name][0]).read_text()
    rows = [line.split("\t" if "\t" in line else " ") for line in text.splitlines()]
    expected = [(row[verb], row[filler], float(row[rating])) for row in rows[-len(items.role) :]]
    assert list(zip(items.context["verb"], items.filler, items.rating, strict=True)) == expected


def test_pep3k_pairs_differ_in_the_scored_role(gold):
    items = load_items("pep3k")
    pairs = items.contrasts["accuracy"]
    assert pairs == [(row, row + 1) for row in range(0, 1422, 2)]
    assert items.filler[:2] + items.filler[900:902] == ["water", "fire", "house", "soil"]
    assert all(words[a] == words[b] for words in items.context.values() for a, b in pairs)


@pytest.mark.parametrize("cells", [["512", "730.5"], ["10:32", "10:33"], ["pre", "Post"]])
def test_a_time_that_is_no_noun_passes_through(cells):
    sheet = {"verb": ["cut", "eat"], "patient": ["bread", "cake"]}
    assert list(load_items(sheet | {"time": cells}).context) == ["verb"]
    nouns = load_items(sheet | {"time": ["lunch", "party"]}, role="patient")
    assert nouns.context["time"] == ["lunch", "party"]


def test_greenberg_verb_types(gold):
    types = Counter(load_items("greenberg-all").table["verb_type"].to_pylist())
    assert types == {"monosemous": 48 * 4, "polysemous": 48 * 6, "filler": 240}


def test_slots_with_a_head(gold):
    simlex, amod = load_items("simlex"), load_items("sp10k-amod")
    assert (simlex.context["head"][0], simlex.filler[0], simlex.rating[0]) == (
        "old-j",
        "new-j",
        1.58,
    )
    assert Counter(word[-2:] for word in simlex.filler) == {"-n": 666, "-v": 222, "-j": 111}
    assert (amod.context["head"][0], amod.filler[0]) == ("time", "long")


# The second copy misspells "mouth" once, which breaks one pair of Accuracy 2.
@pytest.mark.parametrize(
    ("file", "crossed"), [("bicknell/bicknell.txt", 64), ("other-layouts/rweng-bicknell.csv", 63)]
)
def test_bicknell_pairs(gold, file, crossed):
    items = load_items(gold / file)
    first, second = items.contrasts["accuracy1"], items.contrasts["accuracy2"]
    assert (len(first), len(second)) == (64, crossed)
    assert (first[:2], second[:2]) == ([(0, 1), (2, 3)], [(0, 3), (2, 1)])
    agents = items.context["agent"]
    assert all(items.filler[a] == items.filler[b] and agents[a] != agents[b] for a, b in second)


@pytest.mark.parametrize(("by_path", "rows"), [(False, 120), (True, 240)])
def test_chow_pairs_are_the_reversals(gold, by_path, rows):
    items = load_items(gold / published.FILES["chow"][0] if by_path else "chow")
    agents, patients = items.context["agent"], items.context["patient"]
    pairs = items.contrasts["accuracy"]
    assert (len(items.role), len(pairs)) == (rows, 60)
    assert (agents[pairs[1][0]], items.filler[pairs[1][0]]) == ("ghost", "haunted")
    assert all((agents[a], patients[a]) == (patients[b], agents[b]) for a, b in pairs)
