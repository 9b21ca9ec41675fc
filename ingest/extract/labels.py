"""The dependency labels that rules work with: Universal Dependencies', and a few interim ones."""

from enum import IntEnum, auto


class Label(IntEnum):
    """A dependency label. Universal Dependencies spells it in lower case, with `:` for `_`."""

    NSUBJ = 0
    OBJ = auto()
    IOBJ = auto()
    OBL = auto()
    NMOD = auto()
    NSUBJ_PASS = auto()
    OBL_AGENT = auto()
    NSUBJ_OUTER = auto()
    CSUBJ = auto()
    CCOMP = auto()
    XCOMP = auto()
    ADVCL = auto()
    ACL = auto()
    ACL_RELCL = auto()
    ADVMOD = auto()
    AMOD = auto()
    APPOS = auto()
    AUX = auto()
    AUX_PASS = auto()
    COP = auto()
    CASE = auto()
    CC = auto()
    CLF = auto()
    COMPOUND = auto()
    COMPOUND_PRT = auto()
    CONJ = auto()
    DEP = auto()
    DET = auto()
    DISCOURSE = auto()
    DISLOCATED = auto()
    EXPL = auto()
    FIXED = auto()
    FLAT = auto()
    GOESWITH = auto()
    LIST = auto()
    MARK = auto()
    NMOD_POSS = auto()
    NUMMOD = auto()
    ORPHAN = auto()
    PARATAXIS = auto()
    PUNCT = auto()
    REPARANDUM = auto()
    ROOT = auto()
    VOCATIVE = auto()

    # Subtypes that the rules read, and that the index has under their main type.
    COMPOUND_LVC = auto()
    EXPL_PASS = auto()
    EXPL_PV = auto()
    OBL_TMOD = auto()

    # Interim labels, which the rules replace.
    PREPOSITION = auto()  # heads its phrase
    PREPOSITION_OBJECT = auto()
    PREPOSITION_CLAUSE = auto()
    DATIVE = auto()  # an indirect object, with or without "to"
    PREDICATE = auto()  # what follows "be", "seem" and the like
    VERB_CHAIN = auto()  # a verb under its auxiliary
    UNDER_MARKER = auto()  # a verb under "to" or "that", or a conjunct under "and"
    COMPLEMENT = auto()  # an object or a clause
    MODIFIER = auto()  # any dependent of a noun
    ADVERBIAL = auto()

    @property
    def spelling(self) -> str:
        """The label as Universal Dependencies writes it."""
        return self.name.lower().replace("_", ":")

    @property
    def relation(self) -> str:
        """The name under which links with this label are counted."""
        if self >= Label.PREPOSITION:
            return "dep"
        return self.spelling.partition(":")[0] if self >= Label.COMPOUND_LVC else self.spelling


UNIVERSAL = {label.spelling: label for label in Label if label < Label.PREPOSITION}
