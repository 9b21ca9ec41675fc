"""Precision and recall of the roles, against gold enhanced dependencies. Needs ../shared.

    python bench/extraction.py [--errors ROLE] [TREEBANK...]

The rules read only the basic trees. Both sides are links from a verb to a noun, name or pronoun,
counted by (verb lemma, role, filler lemma) within each treebank. The script uses only the public
API, so it measures any version of themafit that is first on the path.
"""

import argparse
import lzma
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from themafit import Index

FORMATS = Path(__file__).parents[2] / "shared" / "formats"
TREEBANKS = {
    "EWT": FORMATS / "en_ewt.conllu.xz",
    "GUM": FORMATS / "en_gum.conllu.xz",
    "PUD": FORMATS / "languages" / "en_pud.conllu.xz",
}
ROLES = {
    "agent": ("nsubj",),
    "patient": ("obj",),
    "recipient": ("iobj", "obl:to"),
    "instrument": ("obl:with",),
    "location": ("obl:in", "obl:on", "obl:at"),
}
ROLE_OF = {relation: role for role, relations in ROLES.items() for relation in relations}
# The index has no words for these pronouns, so the gold links to them are left out.
IMPERSONAL = {"who", "whom", "which", "that", "what", "whatever", "whoever", "whichever", "whose"}
IMPERSONAL |= {"this", "these", "those", "there"}
LEMMA, UPOS, XPOS, FEATS, DEPS = 2, 3, 4, 5, 8

Link = tuple[str, str, str]
Row = list[str]


def _is_filler(row: Row) -> bool:
    impersonal = row[LEMMA].lower() in IMPERSONAL or row[XPOS] in ("WDT", "WP", "EX", "DT")
    return row[UPOS] in ("NOUN", "PROPN") or (row[UPOS] == "PRON" and not impersonal)


def _active_relation(label: str, verb: Row, labels_of_verb: set[str]) -> str:
    """Undo the passive, as the index does."""
    passive = "Voice=Pass" in verb[FEATS] or any(":pass" in name for name in labels_of_verb)
    if label in ("nsubj", "nsubj:xsubj", "nsubj:pass", "nsubj:pass:xsubj"):
        return "nsubj" if not passive else "iobj" if "obj" in labels_of_verb else "obj"
    unlabelled_agent = passive and label == "obl:by" and "obl:agent" not in labels_of_verb
    return "nsubj" if label == "obl:agent" or unlabelled_agent else label


def gold_links(text: str) -> Iterator[Link]:
    """Yield the links of the enhanced graphs. Empty nodes and "be" are left out."""
    has_agent_label = "\tobl:agent\t" in text
    for sentence in text.split("\n\n"):
        cells = (line.split("\t") for line in sentence.split("\n"))
        rows = {row[0]: row for row in cells if row[0].isdigit()}
        arcs = [(*arc.split(":", 1), row) for row in rows.values() for arc in row[DEPS].split("|")]
        for head, label, row in arcs:
            verb = rows.get(head)
            if verb and verb[UPOS] == "VERB" and _is_filler(row):
                labels = {name for above, name, _ in arcs if above == head}
                labels |= {"obl:agent"} if has_agent_label else set()
                if role := ROLE_OF.get(_active_relation(label, verb, labels)):
                    yield verb[LEMMA].lower(), role, row[LEMMA].lower()


def found_links(path: Path) -> Counter[Link]:
    """Ingest a treebank, and return its links. Particles are cut off the verbs."""
    with tempfile.TemporaryDirectory() as folder:
        index = Index(Path(folder, "index"))
        index.ingest(path, workers=1)
        rows = index.sql("SELECT target, relation, filler, count FROM triples").to_pylist()
        index.close()
    links: Counter[Link] = Counter()
    for target, relation, filler, count in (row.values() for row in rows):
        noun, _, pos = filler.rpartition("-")
        if target.endswith("-v") and relation in ROLE_OF and pos in ("n", "p", "pro"):
            links[target[:-2].partition(" ")[0], ROLE_OF[relation], noun] += count
    return links


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", nargs="*", help=", ".join(TREEBANKS))
    parser.add_argument("--errors", metavar="ROLE", help="also list this role's commonest errors")
    options = parser.parse_args()
    print("| treebank | role | gold links | precision | recall |\n| --- | --- | --- | --- | --- |")
    for name in options.treebanks or TREEBANKS:
        all_gold = Counter(gold_links(lzma.decompress(TREEBANKS[name].read_bytes()).decode()))
        all_found = found_links(TREEBANKS[name])
        for role in ROLES:
            gold, found = (
                Counter(
                    {link: n for link, n in links.items() if link[1] == role and link[0] != "be"}
                )
                for links in (all_gold, all_found)
            )
            right = (gold & found).total()
            scores = f"{right / found.total():.3f} | {right / gold.total():.3f}"
            print(f"| {name} | {role} | {gold.total():,} | {scores} |")
            if role == options.errors:
                for kind, links in (("missed", gold - found), ("wrong", found - gold)):
                    print(kind, *(f"{v}-{n}:{k}" for (v, _, n), k in links.most_common(80)))


if __name__ == "__main__":
    main()
