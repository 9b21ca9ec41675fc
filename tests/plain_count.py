"""A plain count of UD trees, a sentence at a time, from the rules in docs/extraction.md.

It shares no code with the product, which must get the same numbers.
"""

import unicodedata
from collections import Counter
from itertools import combinations

SUFFIX = {"NOUN": "n", "PROPN": "p", "PRON": "pro", "VERB": "v", "ADJ": "j", "ADV": "r"}
NOUNS = ("n", "p", "pro")
KEPT_SUBTYPES = {"nsubj:pass", "nsubj:outer", "aux:pass", "acl:relcl", "nmod:poss"}
KEPT_SUBTYPES |= {"obl:agent", "compound:prt"}
RELATIVE = {"who", "whom", "which", "that", "der", "qui", "que", "che", "die", "som"}
IMPERSONAL = RELATIVE | {"what", "whose", "whatever", "whoever", "whichever", "there"}
IMPERSONAL |= {"this", "these", "those"}
WH = {"where", "when", "why", "how", "whose", "whereby", "wherein", "what"}
INDEFINITE = {a + b for a in ("some", "any", "every") for b in ("one", "body", "thing")}
INDEFINITE |= {"nobody", "noone", "no-one", "nothing"}
TIMES_AND_WAYS = {"time", "day", "night", "morning", "evening", "year", "week", "month", "hour"}
TIMES_AND_WAYS |= {"minute", "moment", "instant", "way", "manner", "reason", "place"}
SUBJECT = ("nsubj", "nsubj:pass")


def spelled(text):
    return unicodedata.normalize("NFC", text.lower())


class Token:
    def __init__(self, row):
        self.id, self.head_id = int(row[0]), int(row[6])
        self.form, self.upos, self.xpos = spelled(row[1]), row[3], row[4]
        self.lemma = self.form if row[2] == "_" else spelled(row[2])
        self.label = row[7] if row[7] in KEPT_SUBTYPES else row[7].split(":")[0]
        self.pos = SUFFIX.get(self.upos)
        impersonal = self.lemma in IMPERSONAL or self.xpos in (
            "WDT",
            "WP",
            "WP$",
            "EX",
            "DT",
            "PDT",
        )
        self.noun_like = self.upos == "NUM" or (self.pos == "pro" and impersonal)
        if self.noun_like or (self.pos == "r" and self.lemma in ("not", "n't")):
            self.pos = None
        if self.pos == "n" and self.lemma in INDEFINITE:
            self.pos = "pro"
        possessive = self.xpos in ("POS", "PRP$", "WP$") or self.lemma in ("'s", "'", "’s", "’")
        if self.label == "case" and possessive:
            self.label = "dep"
        self.head, self.children = None, []

    def under(self, *labels):
        return [child for child in self.children if child.label in labels]

    @property
    def word(self):
        return f"{self.lemma}{self.particle}-{self.pos}"

    def is_relative(self):
        return (self.lemma in RELATIVE or self.xpos == "WDT") and self.upos not in ("NOUN", "VERB")


def prepare(tokens):
    for token in tokens:
        token.head = tokens[token.head_id - 1] if token.head_id else None
    for token in tokens:
        while (
            token.label == "conj" and token.head and token.head.label == "conj" and token.head.head
        ):
            token.head = token.head.head
    for token in tokens:
        if token.head:
            token.head.children.append(token)
    for token in tokens:
        if token.upos == "AUX" and token.lemma != "be" and token.under("obj"):
            token.pos = "v"
        if token.lemma == "be" and token.xpos.startswith("VB"):
            token.pos = "v" if token.under("expl") else None
        if token.head and token.label in ("aux", "aux:pass", "cop"):
            token.pos, token.noun_like = None, False
    particles = {t: t.under("compound:prt")[:1] if t.pos == "v" else [] for t in tokens}
    for token in tokens:
        token.particle = "".join(" " + particle.lemma for particle in particles[token])
    for particle in (one for some in particles.values() for one in some):
        particle.pos, particle.noun_like, particle.upos = None, False, "X"
    for token in tokens:
        token.passive = token.pos == "v" and bool(
            token.under("aux:pass", "nsubj:pass", "obl:agent")
        )
        token.has_subject = bool(token.under(*SUBJECT, "csubj", "expl"))
        token.has_object = bool(token.under("obj"))
        token.has_auxiliary = bool(token.under("aux", "aux:pass", "cop"))


def preposition(token):
    markers = token.under("case")
    if not markers:
        return ""
    parts = markers + [part for marker in markers for part in marker.under("fixed")]
    parts += [part for part in token.under("fixed") if part.id < token.id and token.label != "case"]
    return ":" + "_".join(part.lemma for part in sorted(parts, key=lambda t: t.id)[:3])


def own_links(tokens):
    """(head, label, dependent, the token that carries the preposition)"""
    for token in tokens:
        if not token.head or not (token.pos or token.noun_like or token.is_relative()):
            continue
        dependent = token
        clause = token.head.head if token.head.label == "conj" else token.head
        is_argument = token.label in (*SUBJECT, "obj", "iobj", "obl", "nmod", "obl:agent")
        in_relative = clause and (
            clause.label == "acl:relcl" or (clause.label == "acl" and clause.xpos[:2] != "VB")
        )
        fronted = token.id < token.head.id
        if not token.pos and token.is_relative() and is_argument and in_relative and fronted:
            dependent = clause.head
        if dependent:
            yield token.head, token.label, dependent, token
        for conjunct in token.under("conj"):
            predicative = conjunct.pos in ("v", "j", "r")
            own_clause = not predicative and conjunct.has_subject and not token.has_subject
            if predicative == (token.pos in ("v", "j", "r")) and not own_clause:
                yield (
                    token.head,
                    token.label,
                    conjunct,
                    conjunct if conjunct.under("case") else token,
                )


def is_complete(verb):
    def is_cue(token):
        return (token.is_relative() or token.lemma in WH) and token.label not in ("mark", "det")

    return any(
        is_cue(child)
        or (
            child.pos != "v"
            and any(map(is_cue, child.under("nmod:poss", "nmod", "obl", "obl:agent")))
        )
        or child.label in ("ccomp", "xcomp")
        or (child.label == "obl" and child.upos == "ADP")
        for child in verb.children
    )


def relative_links(tokens):
    for verb in tokens:
        if not verb.head or verb.label not in ("acl", "acl:relcl"):
            continue
        if verb.has_subject:
            gap = verb.label == "acl:relcl" and verb.pos == "v" and not is_complete(verb)
            noun = verb.head.lemma.removesuffix("s")
            if gap and not (verb.has_object or verb.passive or noun in TIMES_AND_WAYS):
                verb.has_object = True
                yield verb, "obj", verb.head, verb.head
        elif (verb.xpos in ("VBN", "VBG") or verb.passive) and not (
            verb.has_auxiliary or verb.under("mark", "case")
        ):
            verb.passive |= verb.xpos == "VBN"
            verb.has_subject = True
            yield verb, "nsubj", verb.head, verb.head


def shared_subjects(tokens, links):
    for first in tokens:
        donor = first if first.has_subject else None
        voice = donor
        for verb in first.under("conj"):
            if verb.has_subject or verb.has_auxiliary:
                voice = verb
            if verb.has_subject:
                donor = verb
            elif donor and (donor.pos != "v" or verb.pos == "v" or verb.has_auxiliary):
                untagged = not verb.xpos.startswith("VB") and not verb.has_object
                if voice.passive and not verb.has_auxiliary and (verb.xpos == "VBN" or untagged):
                    verb.passive |= verb.pos == "v"
                for head, label, dependent, _ in links:
                    if head is donor and label in SUBJECT:
                        yield verb, "nsubj", dependent, dependent


def relation_of(head, label, phrase):
    if label in SUBJECT:
        return "nsubj" if not head.passive else "iobj" if head.has_object else "obj"
    if label == "obl:agent" and head.passive:
        return "nsubj"
    if label in ("obl", "nmod", "obl:agent"):
        return ("nmod" if head.pos in NOUNS else "obl") + preposition(phrase)
    return label


def count_sentence(tokens, counts):
    prepare(tokens)
    links = list(own_links(tokens))
    links += list(relative_links(tokens))
    links += list(shared_subjects(tokens, links))
    arguments = {}

    def add(key, passive, intransitive):
        counts["triples"][key] += 1
        counts["passive"][key] += passive
        counts["intransitive"][key] += intransitive

    for head, label, dependent, phrase in links:
        if head.pos and dependent.pos:
            relation = relation_of(head, label, phrase)
            objectless = head.pos == "v" and not (head.has_object or head.passive)
            add((head.word, relation, dependent.word), head.passive, objectless)
            rank = {"nsubj": 0, "obj": 1, "iobj": 2}.get(
                relation, 3 if relation[:3] == "obl" else None
            )
            if head.pos == "v" and dependent.pos in NOUNS and rank is not None:
                arguments.setdefault(head, []).append((rank, relation, dependent.word))
    for verb, found in arguments.items():
        for a, b in combinations(sorted(found), 2):
            counts["coarguments"][verb.word, *a[1:], *b[1:]] += 1
            if (a[1], b[1]) == ("nsubj", "obj"):
                add((a[2], "verb", b[2]), verb.passive, False)
    for at, token in enumerate(tokens):
        if token.pos:
            counts["words"][token.word, token.lemma + token.particle, token.pos] += 1
            counts["forms"][token.form, token.word] += 1
        for other in tokens[at + 1 : at + 3]:
            if token.pos in ("n", "v") and other.pos in ("n", "v"):
                counts["window_pairs"][token.word, other.word] += 1
                counts["window_pairs"][other.word, token.word] += 1


def plain_count(text):
    """The rows of each view, sorted."""
    views = ("words", "forms", "triples", "coarguments", "window_pairs")
    counts = {name: Counter() for name in (*views, "passive", "intransitive")}
    for block in text.split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n")]
        count_sentence([Token(row) for row in rows if row[0].isdigit()], counts)
    found = {view: sorted((*key, n) for key, n in counts[view].items()) for view in views}
    found["triples"] = [
        (*row, counts["passive"][row[:3]], counts["intransitive"][row[:3]])
        for row in found["triples"]
    ]
    return found
