"""Annotation schemes: what their labels mean, and the rules that bring their trees to one shape."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from . import function_words, malt, slips
from .labels import UNIVERSAL, Label
from .trees import Trees


@dataclass(frozen=True)
class Scheme:
    """A set of dependency labels, and the rules that reshape its trees into UD's."""

    name: str
    labels: Mapping[str, Label]
    rules: tuple[Callable[[Trees], None], ...]
    # Without a label for agents, every "by" under a passive is taken for one.
    labels_agents: bool

    def meaning(self, label: str) -> Label | None:
        """Return the label's meaning, or None. All schemes but Malt accept each other's labels."""
        table = self.labels if self.name == "malt" else _STANFORD_FAMILY
        label = label.strip() if self.name == "malt" else label.strip().lower()
        return table.get(label, table.get(_main_type(label)))


def _main_type(label: str) -> str:
    return label.partition(":")[0].partition("-")[0]


def _labels(universal: str, others: Mapping[Label, str]) -> dict[str, Label]:
    table = {name: UNIVERSAL[name] for name in universal.split()}
    return table | {name: label for label, names in others.items() for name in names.split()}


_SHARED = "nsubj csubj ccomp xcomp advcl advmod amod appos aux cc conj dep det expl mark "
_SHARED += "parataxis punct root"
_OLD_NAMES = {
    Label.OBJ: "dobj",
    Label.NSUBJ_PASS: "nsubjpass",
    Label.CSUBJ: "csubjpass",
    Label.AUX_PASS: "auxpass",
    Label.ADVMOD: "neg quantmod",
}
_PHRASES = {
    Label.PREPOSITION: "prep",
    Label.PREPOSITION_OBJECT: "pobj",
    Label.PREPOSITION_CLAUSE: "pcomp",
    Label.NMOD_POSS: "poss",
    Label.COMPOUND_PRT: "prt",
    Label.DET: "predet",
    Label.CC: "preconj",
}
_UD1 = _labels(
    _SHARED + " iobj nmod acl cop case compound nummod discourse dislocated goeswith list "
    "reparandum vocative",
    {**_OLD_NAMES, Label.FIXED: "mwe", Label.FLAT: "name foreign", Label.ORPHAN: "remnant"},
) | {"nmod:agent": Label.OBL_AGENT}
_SPACY = _labels(
    _SHARED + " acl case compound nmod nummod",
    {
        **_OLD_NAMES,
        **_PHRASES,
        Label.PREDICATE: "attr acomp",
        Label.XCOMP: "oprd",
        Label.OBL_AGENT: "agent",
        Label.DATIVE: "dative",
        Label.ACL_RELCL: "relcl",
        Label.OBL: "npadvmod",
        Label.DISCOURSE: "intj",
        Label.DEP: "meta",
    },
)
_STANFORD = _labels(
    _SHARED + " iobj cop discourse goeswith",
    {
        **_OLD_NAMES,
        **_PHRASES,
        Label.PREDICATE: "acomp",
        Label.ACL_RELCL: "rcmod",
        Label.ACL: "vmod partmod infmod",
        Label.OBL: "npadvmod tmod",
        Label.COMPOUND: "nn number",
        Label.NUMMOD: "num",
        Label.CASE: "possessive",
        Label.FIXED: "mwe",
        Label.MARK: "complm",
        Label.ADVCL: "purpcl",
        Label.APPOS: "abbrev",
    },
)
_MALT = _labels(
    "",
    {
        Label.NSUBJ: "SBJ",
        Label.COMPLEMENT: "OBJ",
        Label.DATIVE: "IOBJ DTV",
        Label.OBL_AGENT: "LGS",
        Label.PREDICATE: "PRD LOC-PRD",
        Label.XCOMP: "OPRD",
        Label.VERB_CHAIN: "VC",
        Label.UNDER_MARKER: "IM SUB CONJ",
        Label.PREPOSITION_OBJECT: "PMOD",
        Label.MODIFIER: "NMOD APPO",
        Label.ADVERBIAL: "ADV AMOD TMP LOC DIR MNR PRP EXT BNF PUT",
        Label.CONJ: "COORD",
        Label.CC: "CC",
        Label.COMPOUND_PRT: "PRT",
        Label.COMPOUND: "NAME TITLE POSTHON HMOD",
        Label.PARATAXIS: "PRN",
        Label.VOCATIVE: "VOC",
        Label.PUNCT: "P HYPH",
        Label.ROOT: "ROOT",
        Label.DEP: "DEP VMOD EXP CLF EXTR GAP",
    },
) | {"SUFFIX": Label.MODIFIER}
# Subtypes of single treebanks: Chinese 把, and the French causative.
_UD_SUBTYPES = {
    "obl:patient": Label.OBJ,
    "nsubj:caus": Label.NSUBJ_OUTER,
    "obj:agent": Label.NSUBJ,
    "iobj:agent": Label.NSUBJ,
}
_STANFORD_FAMILY = {**_STANFORD, **_SPACY, **_UD1, **UNIVERSAL, **_UD_SUBTYPES}

# UD needs none of these, and they leave its trees as they are. They serve a file of mixed schemes.
_UD_RULES = (
    function_words.demote_prepositions,
    function_words.demote_copulas,
    function_words.replace_interim_labels,
)
_STANFORD_RULES = (
    function_words.demote_prepositions,
    function_words.demote_copulas,
    function_words.demote_copulas_before_adverbs,
    function_words.replace_interim_labels,
    slips.repair_slips,
)
_MALT_RULES = (
    malt.demote_auxiliaries,
    malt.demote_markers,
    malt.mark_prepositions,
    function_words.demote_prepositions,
    function_words.demote_copulas,
    malt.name_by_word_class,
    function_words.demote_copulas_before_adverbs,
    function_words.replace_interim_labels,
    slips.repair_slips,
)
SCHEMES = {
    scheme.name: scheme
    for scheme in (
        Scheme("ud", UNIVERSAL, _UD_RULES, labels_agents=True),
        Scheme("ud1", _UD1, _UD_RULES, labels_agents=False),
        Scheme("stanford", _STANFORD, _STANFORD_RULES, labels_agents=False),
        Scheme("spacy", _SPACY, _STANFORD_RULES, labels_agents=True),
        Scheme("malt", _MALT, _MALT_RULES, labels_agents=False),
    )
}
MIN_KNOWN_LABELS = 0.75


def best_schemes(labels: list[str]) -> list[str]:
    """Return the schemes that know the most of these labels, or none if too few are known."""
    seen = Counter(labels)
    if seen["ROOT"] + seen["root"] == len(labels):
        return list(SCHEMES)
    roots = seen.pop("ROOT", 0) + seen.pop("root", 0)
    known = dict.fromkeys(SCHEMES, roots)
    for label, count in seen.items():
        main = _main_type(label)
        for name, scheme in SCHEMES.items():
            known[name] += count * (main in scheme.labels)
    most = max(known.values())
    best = [name for name, count in known.items() if count == most]
    readable = sum(n for label, n in seen.items() if SCHEMES[best[0]].meaning(label) is not None)
    return best if readable + roots >= MIN_KNOWN_LABELS * len(labels) else []
