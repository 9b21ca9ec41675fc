"""Mending a lemmatiser's regular slips, such as singe for "singing", before counting."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from lemminflect import getAllLemmas
from xopen import xopen

from themafit import Index

Token = tuple[str, str, str]  # form, lemma and part of speech

LEAST_COUNT = 5
# Slips that end on a real word, so that the dictionary cannot show them.
_KNOWN = {
    ("leaves", "leave", "NOUN"): "leaf",
    ("taxes", "taxis", "NOUN"): "tax",
    ("species", "specie", "NOUN"): "species",
    ("lenses", "lense", "NOUN"): "lens",
    ("soles", "sol", "NOUN"): "sole",
    ("singing", "singe", "VERB"): "sing",
    ("swinging", "swinge", "VERB"): "swing",
}
_FORMS = """
SELECT form, lemma_of(word) AS lemma, if(pos_of(word) = 'n', 'NOUN', 'VERB') AS pos FROM forms
WHERE pos_of(word) IN ('n', 'v') AND count >= $least AND NOT contains(word, ' ')
"""


def find_slips(index: Index) -> dict[Token, str]:
    """Return the right lemma wherever a dictionary knows the form, but not the corpus's lemma."""
    slips = {}
    for row in index.sql(_FORMS, {"least": LEAST_COUNT}).to_pylist():
        form, lemma, pos = row.values()
        right = getAllLemmas(form, pos).get(pos)
        if right and lemma not in right and lemma not in getAllLemmas(lemma, pos).get(pos, ()):
            slips[form, lemma, pos] = right[0]
    return slips | _KNOWN


def write_mended(source: Path, target: Path, slips: Mapping[Token, str]) -> None:
    """Copy a file of CoNLL-U with the right lemmas."""
    with xopen(source, encoding="utf-8") as file:
        lines = pc.split_pattern(pa.array([file.read()], pa.large_string()), "\n").flatten()
    cells = pc.utf8_lower(pc.extract_regex(lines, r"^\d+\t(?P<cells>(?:[^\t]*\t){3})").field(0))
    keys = pa.array(["\t".join((*token, "")).lower() for token in slips], pa.large_string())
    found = pc.index_in(cells, keys).fill_null(-1).to_numpy()
    rows, lemmas = np.flatnonzero(found >= 0), list(slips.values())
    mended = [
        re.sub(r"^([^\t]*\t[^\t]*\t)[^\t]*", rf"\g<1>{lemmas[slip]}", line)
        for line, slip in zip(lines.take(rows).to_pylist(), found[rows], strict=True)
    ]
    lines = pc.replace_with_mask(lines, pa.array(found >= 0), pa.array(mended, pa.large_string()))
    whole = pa.LargeListArray.from_arrays([0, len(lines)], lines)
    target.write_bytes(pc.binary_join(whole, pa.scalar("\n", pa.large_string()))[0].as_buffer())
