"""Make the index in this folder, and record its answers. Run it with themafit 0.1.0:

    python make.py

The texts beside it are model-written. The index records their paths, so it is built in a
temporary folder.
"""

import json
import shutil
import tempfile
from pathlib import Path

import themafit

HERE = Path(__file__).parent
TEXTS = {
    "kitchen.conllu": (
        "{0} {1} {2} {3} {4} _ {5} {6} _ _",
        "chef baker",
        "cut slice",
        "bread cake",
    ),
    "garden.tsv": ("{1} {2} {4} {0} {5} {6}", "gardener boy", "cut water", "grass hedge rose"),
}
VIEWS = ("words", "forms", "triples", "coarguments", "window_pairs", "corpora", "corpus_triples")
ITEMS = [{"verb": "cut", "role": "patient", "filler": noun} for noun in ("bread", "rose", "boy")]


def text(row, agents, verbs, patients):
    sentences = [
        [
            (1, agent, agent, "NOUN", "NN", 2, "nsubj"),
            (2, verb + "s", verb, "VERB", "VBZ", 0, "root"),
            (3, patient, patient, "NOUN", "NN", 2, "obj"),
        ]
        for agent in agents.split()
        for verb in verbs.split()
        for times, patient in enumerate(patients.split(), 1)
        for _ in range(times)
    ]
    row = row.replace(" ", "\t") + "\n"
    return "".join("".join(row.format(*token) for token in tokens) + "\n" for tokens in sentences)


def answers(index):
    found = {view: index.sql(f"FROM {view} ORDER BY ALL").to_pylist() for view in VIEWS}
    found["fingerprint"] = index.info()["fingerprint"][0].as_py()
    found["garden"] = themafit.Index(index, corpora="garden").info()["fingerprint"][0].as_py()
    found["scores"] = index.score(ITEMS, method="centroid")["score"].to_pylist()
    found["tool"] = [row for row in index.roles().to_pylist() if row["role"] == "tool"]
    return found


if __name__ == "__main__":
    assert themafit.__version__ == "0.1.0"
    with tempfile.TemporaryDirectory() as folder:
        for name, recipe in TEXTS.items():
            (HERE / name).write_bytes(text(*recipe).encode())
            shutil.copy(HERE / name, folder)
        index = themafit.Index(Path(folder, "index"))
        index.ingest(Path(folder, "kitchen.conllu"))
        columns = ["form", "lemma", "xpos", "id", "head", "deprel"]
        index.ingest(Path(folder, "garden.tsv"), corpus="garden", columns=columns)
        index.roles({"tool": "obl:with"})
        (HERE / "answers.json").write_text(json.dumps(answers(index)) + "\n")
        shutil.rmtree(HERE / "index", ignore_errors=True)
        shutil.copytree(index.path, HERE / "index", ignore=shutil.ignore_patterns("*.lock"))
