"""Everything that is counted in a set of trees: words, links, co-arguments and window pairs."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...schema.manifest import Extraction
from ...schema.words import INVERSE, VERB_LINK
from ..arrays import (
    Array,
    group_rows,
    marked,
    normalised,
    pairs_within,
    run_starts,
    sort_rows,
    where,
)
from ..counts import Counts
from ..read.sentences import Sentences
from . import arguments
from .labels import Label
from .lexicon import (
    AUXILIARY,
    BE,
    GENITIVE,
    NOMINALS,
    NOUN,
    OTHER,
    PENN_TAG,
    SUFFIXES,
    VERB,
    WORD_CLASSES,
    Lexicon,
)
from .schemes import Scheme
from .semantic_roles import find_role_links
from .trees import NONE, Trees

MAX_MARKERS = 3  # in spite of
FILLER_LINK = "coargument"


@dataclass
class _Triples:
    """Occurrences of links. Relations are numbers in `names`."""

    head: Array
    relation: Array
    dependent: Array
    names: list[str]
    passive: Array  # these two are by token
    has_object: Array


def _drop_function_words(trees: Trees) -> Array:
    """Auxiliaries, copulas and particles are no words, whatever their tags. Returns particles."""
    # Some taggers call every "have" and "do" an auxiliary, even with an object.
    verbs = trees.head[trees.labelled(Label.OBJ)]
    trees.word_class[verbs[(trees.word_class[verbs] == AUXILIARY) & ~trees.has(verbs, BE)]] = VERB
    # Penn tags do not tell a linking "be" from the "be" of "there is".
    be = where(trees.cues & (BE | PENN_TAG) == BE | PENN_TAG)
    trees.word_class[be] = np.where(trees.governs_label(Label.EXPL)[be], VERB, AUXILIARY)
    trees.word_class[trees.labelled(Label.AUX, Label.AUX_PASS, Label.COP)] = AUXILIARY
    markers = trees.labelled(Label.CASE)
    trees.label[markers[trees.has(markers, GENITIVE)]] = Label.DEP  # at the baker's
    particles = trees.labelled(Label.COMPOUND_PRT)
    particles = trees.first_per_head(particles[trees.word_class[trees.head[particles]] == VERB])
    trees.word_class[particles] = OTHER
    return particles


def _words(
    trees: Trees, entry: Array, lexicon: Lexicon, particles: Array
) -> tuple[Array, Array, pa.Array, pa.Array]:
    """Number the distinct (form, word) pairs: each token's number, then counts, words, forms."""
    verbs = trees.head[particles]
    first, phrasal = group_rows([entry[verbs], lexicon.lemma[entry[particles]]])
    plain = len(lexicon.lemma)
    sense = entry.copy()
    sense[verbs] = plain + phrasal
    tokens = where(trees.word_class < WORD_CLASSES)
    counts = np.bincount(sense.take(tokens), minlength=plain + len(first))
    used = where(counts)
    entries = np.append(np.arange(plain), entry[verbs[first]])[used]
    particle = np.append(np.full(plain, NONE), lexicon.lemma[entry[particles[first]]])[used]
    particle = lexicon.lemmas.take(pa.array(particle, mask=particle == NONE))
    lemma = lexicon.lemmas.take(lexicon.lemma[entries])
    lemma = pc.binary_join_element_wise(lemma, particle, " ", null_handling="skip")
    # The only words that the lexicon does not hold to be words are verbs tagged as auxiliaries.
    word_class = lexicon.word_class[entries]
    suffix = pa.array(SUFFIXES).take(np.where(word_class < WORD_CLASSES, word_class, VERB))
    number = (np.cumsum(counts > 0) - 1).astype(np.int32).take(sense)
    words = pc.binary_join_element_wise(lemma, suffix, "-")
    return number, counts[used], words, normalised(lexicon.form.take(entries))


def _prepositions(trees: Trees, entry: Array, lexicon: Lexicon) -> tuple[Array, list[str]]:
    """For each token, the number of the preposition that marks it, and their names."""
    markers = trees.labelled(Label.CASE)
    rest = trees.labelled(Label.FIXED)
    # "Because of": "of" hangs on "because", or on the noun once that has been promoted.
    above = trees.head[rest]
    owner = np.where(trees.is_labelled(above, Label.CASE), trees.head[above], above)
    marking = trees.governs(markers)[owner] & ((owner != above) | (rest < above))
    rest, noun = rest[marking], np.append(trees.head[markers], owner[marking])
    markers = np.append(markers, rest)
    order = sort_rows([noun + 1, markers])[0]
    noun, markers = noun[order], markers[order]
    new = run_starts(noun)
    starts, phrase = where(new), np.cumsum(new) - 1
    place = np.arange(len(noun)) - starts[phrase]
    parts = np.zeros((MAX_MARKERS, len(starts)), np.int64)
    kept = place < MAX_MARKERS
    parts[place[kept], phrase[kept]] = lexicon.lemma[entry[markers[kept]]] + 1
    first, group = group_rows(list(parts))
    lemmas = pa.concat_arrays([pa.array([""]), lexicon.lemmas])
    spelled = zip(*(lemmas.take(part[first]).to_pylist() for part in parts), strict=True)
    # A name that ended like an inverse would be taken for one.
    names = ["_".join(filter(None, words)).replace(INVERSE, "_1") for words in spelled]
    number = np.full(trees.size, NONE, np.int32)
    number[noun[starts]] = group
    return number, names


def _syntactic_triples(trees: Trees, entry: Array, lexicon: Lexicon, scheme: Scheme) -> _Triples:
    links, clauses = arguments.find_links(trees, labels_agents=scheme.labels_agents)
    names = [label.spelling if label < Label.PREPOSITION else "dep" for label in Label]
    relation = links.label.astype(np.int32)
    preposition, prepositions = _prepositions(trees, entry, lexicon)
    for label in (Label.OBL, Label.NMOD):
        at = where(links.is_labelled(label))
        marker = preposition[links.phrase[at]]
        relation[at[marker != NONE]] = len(names) + marker[marker != NONE]
        names += [f"{label.spelling}:{name}".removesuffix(":") for name in prepositions]
    has_object = clauses.has_object | clauses.passive
    return _Triples(links.head, relation, links.dependent, names, clauses.passive, has_object)


def _semantic_triples(trees: Trees, sentences: Sentences) -> _Triples:
    assert sentences.roles is not None
    arguments.flatten_coordinations(trees)
    verb, role, filler, names = find_role_links(trees, sentences.roles, sentences.starts)
    patient = np.array([name == "ARG1" for name in names], bool)
    passive = trees.governs_label(Label.AUX_PASS, Label.NSUBJ_PASS)
    has_object = marked(trees.size, verb[patient[role]])
    return _Triples(verb, role, filler, names, passive, has_object)


_ARGUMENT_ORDER = {"nsubj": 0, "ARG0": 0, "obj": 1, "ARG1": 1, "iobj": 2}
_AGENT, _PATIENT, _OTHER_ARGUMENT, _NO_ARGUMENT = 0, 1, 3, 4


def _argument_rank(name: str) -> int:
    other = _OTHER_ARGUMENT if name.startswith(("obl", "ARG")) else _NO_ARGUMENT
    return _ARGUMENT_ORDER.get(name, other)


def _argument_pairs(
    trees: Trees, triples: _Triples, word: Array, words: pa.Array
) -> tuple[Array, Array, Array]:
    """Pairs of noun arguments of one verb, as places in `triples`, and each relation's rank."""
    rank = np.array([_argument_rank(name) for name in triples.names], np.int8)
    at = where(rank.take(triples.relation) != _NO_ARGUMENT)
    at = at[
        (trees.word_class[triples.head[at]] == VERB)
        & (trees.word_class[triples.dependent[at]] < NOMINALS)
    ]
    order = sorted(range(len(rank)), key=lambda number: (rank[number], triples.names[number]))
    place = np.argsort(np.array(order, np.intp))
    at = at[sort_rows([triples.head[at], place[triples.relation[at]]])[0]]
    first, second = (at[side] for side in pairs_within(triples.head[at]))
    same = where(triples.relation[first] == triples.relation[second])
    fillers = (words.take(word[triples.dependent[side[same]]]) for side in (first, second))
    swap = same[pc.greater(*fillers).to_numpy(zero_copy_only=False)]
    first[swap], second[swap] = second[swap], first[swap]
    return first, second, rank


def _window_pairs(trees: Trees, starts: Array, word: Array, window: int) -> list[Array]:
    tokens = where((trees.word_class == NOUN) | (trees.word_class == VERB))
    sentence = np.cumsum(marked(trees.size, starts), dtype=np.int32).take(tokens)
    words = word.take(tokens)
    left, right = [], []
    for step in range(1, window + 1):
        close = tokens[step:] - tokens[:-step] <= window
        near = where(close & (sentence[step:] == sentence[:-step]))
        left.append(words.take(near))
        right.append(words.take(near + step))
    pairs = [np.concatenate(left), np.concatenate(right)]
    return [*pairs, np.ones(len(pairs[0]), np.uint8)]


def count_sentences(
    sentences: Sentences, labels: Array, lexicon: Lexicon, scheme: Scheme, extraction: Extraction
) -> Counts:
    entry, links = sentences.word.codes, extraction.links
    trees = Trees(sentences.head, labels, entry, lexicon)
    for rule in scheme.rules:
        rule(trees)
    word, frequency, words, forms = _words(trees, entry, lexicon, _drop_function_words(trees))
    if links == "syntax":
        triples = _syntactic_triples(trees, entry, lexicon, scheme)
    else:
        triples = _semantic_triples(trees, sentences)

    first, second, rank = _argument_pairs(trees, triples, word, words)
    relation, filler = triples.relation, word.take(triples.dependent)
    verb = triples.head[first]
    pair = [word[verb], relation[first], filler[first], relation[second], filler[second]]
    # Links between two fillers: from subject to object, and for SDDMX all the others too.
    direct = (rank[relation[first]] == _AGENT) & (rank[relation[second]] == _PATIENT)
    linked = direct if links == "syntax" else np.full(len(direct), links == "sddmx")
    intransitive = ((trees.word_class == VERB) & ~triples.has_object).take(triples.head)
    link_columns = [
        (word.take(triples.head), filler[first[linked]]),
        (relation, len(triples.names) + ~direct[linked]),
        (filler, filler[second[linked]]),
        (np.ones(len(relation), np.uint8), np.ones(linked.sum(), np.uint8)),
        (triples.passive.take(triples.head), triples.passive[verb[linked]]),
        (intransitive, np.zeros(linked.sum(), bool)),
    ]
    senses = np.arange(len(words))
    return Counts.tally(
        {
            "word": words,
            "relation": pa.array([*triples.names, VERB_LINK, FILLER_LINK]),
            "form": forms,
        },
        {
            "triples": [np.concatenate(parts) for parts in link_columns],
            "coarguments": [*pair, np.ones(len(verb), np.uint8)],
            "windows": _window_pairs(trees, sentences.starts, word, extraction.window),
            "forms": [senses, senses, frequency],
        },
    )
