"""Small model-written corpora for the tests, in a notation that fits a sentence on a line."""

import random
import sys

from click.testing import CliRunner

from themafit.interfaces.cli.main import cli
from themafit.schema.manifest import read_manifest

ODD = ["o'clock", "<b>", "=sum", "-1", "\x1b[31m"]
THEMAFIT = [sys.executable, "-m", "themafit"]
COUNT_VIEWS = ("words", "forms", "triples", "coarguments", "window_pairs")
UPOS = {"NN": "NOUN", "NNS": "NOUN", "NNP": "PROPN", "PRP": "PRON", "PRP$": "PRON", "JJ": "ADJ"}
UPOS |= {"RB": "ADV", "DT": "DET", "IN": "ADP", "TO": "ADP", "RP": "ADP", "CC": "CCONJ"}
UPOS |= {"WDT": "PRON", "WP": "PRON", "EX": "PRON", "MD": "AUX", "CD": "NUM", ".": "PUNCT"}
UPOS |= {"WRB": "ADV", "POS": "PART"}


def tokens(sentence):
    """`chefs=chef/NNS/2/nsubj` gives id, form, lemma, tag, head and label."""
    for number, token in enumerate(sentence.split(), 1):
        word, tag, head, label = token.rsplit("/", 3)
        form, _, lemma = (word, "", "") if word[0] == "=" else word.partition("=")
        yield str(number), form, lemma or form, tag, head, label


def conllu(*sentences):
    def upos(lemma, tag, label):
        is_auxiliary = label.startswith(("aux", "cop")) or (lemma == "be" and label == "ROOT")
        return UPOS.get(tag, "AUX" if is_auxiliary else "VERB")

    return "".join(
        "".join(
            f"{n}\t{form}\t{lemma}\t{upos(lemma, tag, label)}\t{tag}\t_\t{head}\t{label}\t_\t_\n"
            for n, form, lemma, tag, head, label in tokens(sentence)
        )
        + "\n"
        for sentence in sentences
    )


def in_columns(template, *sentences, around="{}\n"):
    """Any other format: `template` is one row, with the fields in braces."""
    names = ("id", "form", "lemma", "tag", "head", "label")
    row = template.replace(" ", "\t") + "\n"
    return "".join(
        around.format("".join(row.format(**dict(zip(names, t, strict=True))) for t in tokens(s)))
        for s in sentences
    )


def vertical(*sentences):
    return in_columns(
        "{form} {lemma} {tag} {id} {head} {label}", *sentences, around="<s>\n{}</s>\n"
    )


def event(agent, verb, patient, tool=None):
    text = f"{agent}/NN/2/nsubj {verb}/VBD/0/root {patient}/NN/2/obj"
    return text + (f" with/IN/5/case {tool}/NN/2/obl" if tool else "")


def random_events(seed, size):
    """Each verb prefers some nouns, so that there are clusters and few ties."""
    chance = random.Random(seed)

    def noun(near):
        return f"noun{(near + int(chance.expovariate(0.25))) % 30}"

    verbs = [chance.randrange(8) for _ in range(size)]
    return [
        event(noun(v), f"verb{v}", noun(4 * v + 9), noun(7 * v) if chance.random() < 0.4 else None)
        for v in verbs
    ]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def rows(index, query):
    return [tuple(row.values()) for row in index.sql(query).to_pylist()]


def counts(index, views=COUNT_VIEWS):
    return {view: sorted(rows(index, f"FROM {view}")) for view in views}


def assert_no_spare_segments(index):
    manifest = read_manifest(index.path)
    live = {segment.name for segment in (*manifest.segments, *manifest.texts)}
    assert {folder.name for folder in (index.path / "segments").iterdir()} == live


def triples(index):
    return {" ".join(row) for row in rows(index, "SELECT target, relation, filler FROM triples")}


def run(*arguments, input=None):
    """Run a command, which may fail, but never with a traceback."""
    return CliRunner().invoke(cli, list(map(str, arguments)), input=input, catch_exceptions=False)
