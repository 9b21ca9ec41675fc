"""A plain count of English UD trees, a sentence at a time, from the rules in docs/extraction.md.

It shares only the English word lists with the product, which must get the same numbers.
"""

import tomllib
import unicodedata
from collections import Counter
from itertools import combinations
from pathlib import Path

ENGLISH = Path(__file__).parents[1] / "schema" / "languages" / "en.toml"
LISTS = tomllib.loads(ENGLISH.read_text(encoding="utf-8"))["lemmas"]
LISTS = {name: set(words.split()) for name, words in LISTS.items()}
SUFFIX = {"NOUN": "n", "PROPN": "p", "PRON": "pro", "VERB": "v", "ADJ": "j", "ADV": "r"}
NOUNS = ("n", "p", "pro")
KEPT_SUBTYPES = {"nsubj:pass", "nsubj:outer", "aux:pass", "acl:relcl", "nmod:poss"}
KEPT_SUBTYPES |= {"obl:agent", "compound:prt"}
SUBJECT = ("nsubj", "nsubj:pass")
OBLIQUE = ("obl", "nmod", "obl:agent")
AUXILIARY = ("aux", "aux:pass", "cop")


def spelled(text):
    return unicodedata.normalize("NFC", text.lower().replace("\xad", "").replace("\u200b", ""))


class Token:
    def __init__(self, row):
        self.id, self.head_id = int(row[0]), int(row[6])
        self.form, self.upos, self.xpos = spelled(row[1]), row[3], row[4]
        self.lemma = self.form if row[2] == "_" else spelled(row[2])
        self.label = row[7] if row[7] in KEPT_SUBTYPES else row[7].split(":")[0]
        self.head, self.children, self.particle = None, [], ""
        self.feats = dict(part.split("=") for part in row[5].split("|") if "=" in part)
        self.read_word_class()
        self.read_verb_form()
        possessive = self.xpos in ("POS", "PRP$", "WP$") or self.among("genitive_markers")
        if self.label == "case" and possessive:
            self.label, self.pos = "dep", None if self.pos == "v" else self.pos

    def read_word_class(self):
        kinds = set(self.feats.get("PronType", "").split(","))
        relative = self.among("relative_pronouns") or self.xpos == "WDT" or "Rel" in kinds
        impersonal = (
            self.among("relative_pronouns", "impersonal_pronouns")
            or self.xpos in ("WDT", "WP", "WP$", "EX", "DT", "PDT")
            or bool(kinds & {"Rel", "Int", "Dem"})
        )
        negation = self.feats.get("Polarity") == "Neg" and "Degree" not in self.feats
        self.pos = SUFFIX.get(self.upos)
        self.noun_like = self.upos == "NUM" or (self.pos == "pro" and impersonal)
        if self.noun_like or (self.pos == "r" and (negation or self.among("negations"))):
            self.pos = None
        if self.pos == "n" and self.among("indefinite_pronouns"):
            self.pos = "pro"
        self.relative = relative and self.pos not in ("n", "v", "r")
        self.asks = self.among("question_words") or (relative and self.pos == "r")
        self.auxiliary = self.upos == "AUX"

    def read_verb_form(self):
        form, self.passive_form = self.feats.get("VerbForm"), self.feats.get("Voice") == "Pass"
        present = form == "Part" and self.feats.get("Tense") == "Pres" and not self.passive_form
        self.ing = self.xpos == "VBG" or present
        self.participle = self.xpos == "VBN" or (form == "Part" and not present)
        self.finite = self.xpos in ("VBD", "VBP", "VBZ") or form == "Fin"
        self.finite |= form is None and "Mood" in self.feats
        self.form_is_known = self.xpos.startswith("VB") or self.finite or form not in (None, "Part")

    def among(self, *lists):
        return any(self.lemma in LISTS[name] for name in lists)

    def under(self, *labels):
        return [child for child in self.children if child.label in labels]

    @property
    def word(self):
        return f"{self.lemma}{self.particle}-{self.pos}"

    @property
    def intransitive(self):
        return self.among("intransitive_verbs") and not self.under("compound:prt")

    def make_passive(self):
        self.passive |= self.pos == "v" and not self.intransitive


def find_words(tokens):
    for token in tokens:
        if token.auxiliary and not token.among("be") and token.under("obj"):
            token.pos, token.auxiliary = "v", False
        if token.among("be") and token.xpos.startswith("VB"):
            token.pos = "v" if token.under("expl") else None
            token.auxiliary = not token.pos
        if token.head and token.label in AUXILIARY:
            token.pos, token.noun_like, token.auxiliary, token.upos = None, False, True, "AUX"
        if token.head and token.label in ("case", "fixed") and token.pos == "v":
            token.pos = None
    verbs = [token for token in tokens if token.pos == "v"]
    for particle in (p for verb in verbs for p in verb.under("compound:prt")):
        if particle.pos == "pro":
            particle.label = "expl:pv"
    for verb in verbs:
        for particle in verb.under("compound:prt")[:1]:
            verb.particle = " " + particle.lemma
            particle.pos, particle.noun_like, particle.auxiliary = None, False, False


def is_bare_passive(verb):
    if not verb.participle or verb.finite or verb.has_auxiliary or verb.has_object:
        return False
    small_clause = verb.label == "ccomp" and verb.head.among("small_clause_verbs")
    if markers := verb.under("mark"):
        return any(marker.among("absolute_markers") for marker in markers)
    return small_clause or verb.label in ("xcomp", "advcl")


def prepare(tokens):
    for token in tokens:
        token.head = tokens[token.head_id - 1] if token.head_id else None
    for token in tokens:
        while token.label == "conj" and token.head.label == "conj":
            token.head = token.head.head
    for token in tokens:
        if token.head:
            token.head.children.append(token)
    find_words(tokens)
    for token in tokens:
        token.has_subject = bool(token.under(*SUBJECT, "csubj", "expl"))
        token.has_object = bool(token.under("obj"))
        token.has_auxiliary = bool(token.under(*AUXILIARY))
        token.passive = False
        inflected = token.passive_form and not (token.has_subject and token.has_object)
        labelled = token.under("aux:pass", "nsubj:pass", "obl:agent")
        if labelled or inflected or is_bare_passive(token):
            token.make_passive()
    for token in tokens:
        if token.label == "iobj" and preposition(token) not in ("", ":to"):
            token.label = "obl"


def preposition(token):
    markers = token.under("case")
    if not markers:
        return ""
    parts = markers + [part for marker in markers for part in marker.under("fixed")]
    parts += [part for part in token.under("fixed") if part.id < token.id and token.label != "case"]
    return ":" + "_".join(part.form for part in sorted(parts, key=lambda t: t.id)[:3])


def antecedent(pronoun):
    """The noun that a relative pronoun stands for, or the token itself."""
    clause = pronoun.head
    is_argument = pronoun.label in (*SUBJECT, "obj", "iobj", *OBLIQUE)
    if pronoun.pos or not (pronoun.relative and is_argument and pronoun.id < clause.id):
        return pronoun
    if clause.label == "xcomp" and pronoun.id < clause.head.id:
        clause = clause.head
    if clause.label == "conj":
        clause = clause.head
    return clause.head if clause.label == "acl:relcl" else pronoun


def own_links(tokens):
    """(head, label, dependent, the token that carries the preposition)"""
    for token in tokens:
        if not token.head or not (token.pos or token.noun_like or token.relative):
            continue
        yield token.head, token.label, antecedent(token), token
        for conjunct in token.under("conj"):
            predicative = conjunct.pos in ("v", "j", "r")
            own_clause = not predicative and conjunct.has_subject and not token.has_subject
            if predicative == (token.pos in ("v", "j", "r")) and not own_clause:
                phrase = conjunct if conjunct.under("case") else token
                yield token.head, token.label, conjunct, phrase


def has_pronoun(verb):
    def is_pronoun(token):
        return (token.relative or token.asks) and token.label not in ("mark", "det")

    return any(
        is_pronoun(child)
        or (child.pos != "v" and any(map(is_pronoun, child.under("nmod:poss", *OBLIQUE))))
        or (child.label == "obl" and child.upos == "ADP")
        for child in verb.children
    )


def gap(verb):
    """The relation that a relative clause without a pronoun lacks, or None."""
    noun = verb.head
    if verb.pos != "v" or has_pronoun(verb) or noun.among("time_nouns", "adverbial_nouns"):
        return None
    if not verb.has_subject:
        return "nsubj" if verb.finite else None
    complete = verb.has_object or verb.passive or verb.intransitive or verb.under("ccomp", "xcomp")
    return None if complete else "obj"


def relative_links(tokens):
    for verb in (token for token in tokens if token.label in ("acl", "acl:relcl")):
        if verb.label == "acl:relcl" and (relation := gap(verb)):
            verb.has_subject = True
            verb.has_object |= relation == "obj"
            yield verb, relation, verb.head, verb.head
        elif not (verb.has_subject or verb.has_auxiliary or verb.under("mark", "case")):
            past = verb.participle or (verb.xpos == "VBD" and not verb.has_object)
            if past:
                verb.make_passive()
            if past or verb.ing or (verb.passive and not verb.finite):
                verb.has_subject = True
                yield verb, "nsubj", verb.head, verb.head


def conjunct_donors(tokens):
    """Each conjunct without a subject, with the one whose subject it takes."""
    for first in tokens:
        donor = voice = first
        for verb in first.under("conj"):
            if verb.has_subject or verb.has_auxiliary:
                voice = verb
            if verb.has_subject:
                donor = verb
            elif donor.pos != "v" or verb.pos == "v" or verb.has_auxiliary:
                untagged = not (verb.form_is_known or verb.has_object) and voice.under("aux:pass")
                passive = voice.passive and (verb.participle or untagged)
                stative = voice.under("cop") and verb.participle and not verb.has_object
                if (passive or stative) and not verb.has_auxiliary:
                    verb.make_passive()
                yield verb, donor


def controller(verb, has_object):
    """Which argument of the clause above is the subject of an xcomp: subject, object or None."""
    head = verb.head
    verbal = head.pos == "v" or (head.auxiliary and not head.among("be"))
    if verb.has_subject or not (verb.pos == "v" or verb.under("ccomp", "xcomp")):
        return None
    if not (verbal or head.among("control_adjectives")):
        return None
    bare = verb.xpos.startswith("VB") and not (verb.ing or verb.has_auxiliary or verb.under("mark"))
    if head.among("subject_control") and not bare:
        return None if head.passive else "subject"
    if head.passive:
        return "subject"
    return "object" if has_object else None if head.among("no_control") else "subject"


def inherited_subjects(tokens, links):
    def dependents(head, *labels):
        return [link[2] for link in links if link[0] is head and link[1] in labels]

    donors, controlled = dict(conjunct_donors(tokens)), {}
    for verb in (token for token in tokens if token.label == "xcomp"):
        objects = dependents(verb.head, "iobj") or dependents(verb.head, "obj")
        by = controller(verb, objects or verb.head.has_object)
        if by == "subject":
            donors[verb] = verb.head
        elif by == "object":
            controlled[verb] = objects
    for verb in (*donors, *controlled):
        source = verb
        while source in donors:
            source = donors[source]
        for subject in controlled.get(source, dependents(source, *SUBJECT)):
            yield verb, "nsubj", subject, subject


def relation_of(head, label, dependent, phrase, labels_agents):
    if label in SUBJECT:
        return "nsubj" if not head.passive else "iobj" if head.has_object else "obj"
    if label not in OBLIQUE:
        return label.removesuffix(":pv")
    by = preposition(phrase) == ":by" and not dependent.among("time_nouns", "no_agents")
    unlabelled = by and not labels_agents and not head.under("obl:agent")
    if head.passive and (label == "obl:agent" or unlabelled):
        return "nsubj"
    return ("nmod" if head.pos in NOUNS else "obl") + preposition(phrase)


def object_relation(verb, relation, noun):
    """The person is the iobj of "tell", and the obj of "warn"."""
    if not verb.among("addressee_verbs"):
        takes_two = verb.among("ditransitive_verbs") and not verb.among("no_control")
        return relation if verb.has_object or takes_two else "obj"
    if verb.under("iobj", "compound:prt") or noun.among("messages"):
        return relation
    person = noun.among("personal_pronouns") or noun.pos == "p"
    if verb.among("raising_verbs") and verb.passive:
        return relation
    is_addressee = verb.under("ccomp", "xcomp") or (person and not verb.among("raising_verbs"))
    return "iobj" if is_addressee else relation


def named_links(tokens, labels_agents):
    links = list(own_links(tokens))
    links += list(relative_links(tokens))
    links += list(inherited_subjects(tokens, links))
    named, with_object = [], []
    for head, label, dependent, phrase in links:
        if head.pos and dependent.pos:
            relation = relation_of(head, label, dependent, phrase, labels_agents)
            if relation in ("obj", "iobj"):
                relation = object_relation(head, relation, dependent)
                with_object += [head] * (relation == "obj" or head.among("addressee_verbs"))
            named.append((head, relation, dependent))
    for head in with_object:
        head.has_object = True
    return named


def count_sentence(tokens, counts, labels_agents):
    prepare(tokens)
    arguments = {}

    def add(key, passive, intransitive):
        counts["triples"][key] += 1
        counts["passive"][key] += passive
        counts["intransitive"][key] += intransitive

    for head, relation, dependent in named_links(tokens, labels_agents):
        objectless = head.pos == "v" and not (head.has_object or head.passive)
        add((head.word, relation, dependent.word), head.passive, objectless)
        rank = {"nsubj": 0, "obj": 1, "iobj": 2}.get(relation, 3 if relation[:3] == "obl" else None)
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


def plain_count(text, labels_agents=True):
    """The rows of each view, sorted."""
    views = ("words", "forms", "triples", "coarguments", "window_pairs")
    counts = {name: Counter() for name in (*views, "passive", "intransitive")}
    for block in text.split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n")]
        count_sentence([Token(row) for row in rows if row[0].isdigit()], counts, labels_agents)
    found = {view: sorted((*key, n) for key, n in counts[view].items()) for view in views}
    found["triples"] = [
        (*row, counts["passive"][row[:3]], counts["intransitive"][row[:3]])
        for row in found["triples"]
    ]
    return found
