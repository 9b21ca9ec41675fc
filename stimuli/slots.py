"""Which slot each row fills, with which word, and given which others."""

from ..schema.errors import InputError
from ..schema.notes import note
from ..schema.words import normalise, split_word
from .headings import HEAD_SLOTS, VERB_SPECIFIC_LABELS, Vocabulary, spelling
from .layouts import Reading

EMPTY = ("", "NA")  # R writes a missing word as NA


def row_roles(reading: Reading, vocabulary: Vocabulary, given: str | None) -> list[str]:
    """Each row's own role, or else the given one, or else the only one that the sheet allows."""
    sheet, labels = reading.sheet, reading.fields.get("role")
    fallback = given or reading.default_role or _only_participant(reading, vocabulary)
    if labels is None:
        if fallback is None:
            raise _no_role(reading, vocabulary)
        return [fallback] * len(sheet.lines)
    known = {label: role for label in set(labels) if (role := vocabulary.role(label))}
    if given and set(known.values()) - {given}:
        note("%s: --role %s applies only where a row names no role.", sheet.source, given)
    roles = dict(known)
    for label in dict.fromkeys(labels):
        if label not in known:
            roles[label] = _unnamed_role(reading, vocabulary, label, fallback, set(known.values()))
    return [roles[label] for label in labels]


def _no_role(reading: Reading, vocabulary: Vocabulary) -> InputError:
    """The error for a sheet that does not say what to score, with the remedy that suits it."""
    slots = [name for name in reading.fields if vocabulary.is_slot(name)]
    if not slots and "filler" not in reading.fields:
        remedy = "Put sentences in one column `sentence`, with a row for each condition; or put "
        remedy += "words in columns such as agent, verb and patient"
        if any(name.startswith("Unnamed: ") for name in reading.sheet.cells):
            remedy = "If a title stands above the headings, give pandas `header=`, or give "
            remedy += "themafit the file's path"
        return _missing(reading, "holds sentences or words to score", remedy)
    if "filler" in reading.fields:
        remedy = "Give the candidates' role, as in --role patient, or add a column role"
    else:
        choices = " or ".join(f"--role {slot}" for slot in reversed(slots))
        remedy = f"Name the column to score, with {choices}, or add a column role"
    return _missing(reading, "says which slot to fill", remedy)


def _only_participant(reading: Reading, vocabulary: Vocabulary) -> str | None:
    """The role of the sheet's only column of nouns, as in `verb, instrument, rating`."""
    if "filler" in reading.fields:
        return None
    participants = [name for name in reading.fields if vocabulary.is_slot(name) and name != "verb"]
    return participants[0] if len(participants) == 1 else None


def _unnamed_role(
    reading: Reading, vocabulary: Vocabulary, label: str, fallback: str | None, others: set[str]
) -> str:
    sheet, row = reading.sheet, reading.fields["role"].index(label)
    choices = ", ".join(vocabulary.slots)
    number = VERB_SPECIFIC_LABELS.get(spelling(label))
    if number is None and label not in EMPTY:
        raise sheet.error(row, f"unknown role {label!r}. Choose from: {choices}.")
    if fallback:
        return fallback
    if number is None:
        raise sheet.error(row, f"the role is empty. Give --role, or write one of: {choices}.")
    if others in ({"instrument"}, {"location"}):  # Ferretti's sets
        return next(iter(others))
    if number == 2 and others == {"agent", "patient"}:  # Padó's, where it is the person told
        message = "%s:%d: read %s as patient, as in Padó's set. For another role, give --role."
        note(message, sheet.source, sheet.lines[row], label)
        return "patient"
    message = f"the meaning of {label} depends on the verb. Give --role, or write one of: "
    raise sheet.error(row, f"{message}{choices}.")


def row_fillers(reading: Reading, roles: list[str]) -> list[str | None]:
    """The column `filler`, or in a wide sheet the column of each row's role."""
    fields = reading.fields
    for role in dict.fromkeys(roles):
        if role not in fields and "filler" not in fields:
            remedy = f"Name their column filler or {role}"
            raise _missing(reading, f"holds the candidates for {role}", remedy)
    own = _words([fields[role][row] if role in fields else "" for row, role in enumerate(roles)])
    if "filler" not in fields:
        return own
    fillers = _words(fields["filler"])
    pairs = list(zip(own, fillers, strict=True))
    for row, (word, filler) in enumerate(pairs):
        if word and filler and _lemma(word) != _lemma(filler):
            _two_candidates(reading, row, roles[row])
            break
    if _is_long(reading) and any(fillers):
        return fillers
    return [filler or word for word, filler in pairs]


def _is_long(reading: Reading) -> bool:
    """Whether the sheet has both `role` and `filler`, so that `filler` is surely meant."""
    return "role" in reading.fields and spelling(reading.headings.get("filler", "")) == "filler"


def _lemma(word: str) -> str:
    return split_word(normalise(word))[0]


def _two_candidates(reading: Reading, row: int, role: str) -> None:
    sheet, fields = reading.sheet, reading.fields
    own, other = (reading.headings.get(meaning, meaning) for meaning in (role, "filler"))
    word, filler = fields[role][row], fields["filler"][row]
    if not _is_long(reading):
        raise sheet.error(
            row,
            f"the columns {own!r} and {other!r} both give the {role} to score, and differ: "
            f"{word!r} and {filler!r}. Rename the one that does not hold the candidates.",
        )
    message = "%s:%d: the candidate is %r; %r in column %r is not used, here or in like rows."
    note(message, sheet.source, sheet.lines[row], filler, word, own)


def row_context(
    reading: Reading, vocabulary: Vocabulary, roles: list[str]
) -> dict[str, list[str | None]]:
    """Return the given words, as a column for each role. A row's own slot is None there."""
    fields, filled = reading.fields, set(roles)
    context = {}
    for slot in fields:
        if vocabulary.is_slot(slot) and filled != {slot}:
            context[slot] = _words(fields[slot])
            if slot in filled:
                pairs = zip(context[slot], roles, strict=True)
                context[slot] = [None if role == slot else word for word, role in pairs]
    if filled & HEAD_SLOTS:
        if "head" not in fields:
            raise _missing(reading, "holds the given word", "Name its column head")
        context["head"] = _words(fields["head"])
    if not context:
        remedy = f"Name at least one more column after a slot ({', '.join(vocabulary.slots)})"
        raise _missing(reading, "holds the given words", remedy)
    return context


def _words(cells: list[str]) -> list[str | None]:
    return [None if cell in EMPTY else cell for cell in cells]


def _missing(reading: Reading, purpose: str, remedy: str) -> InputError:
    sheet = reading.sheet
    found = ", ".join(repr(name[:30]) for name in list(sheet.cells)[:12])
    message = f"no column {purpose}; found {found}. {remedy}."
    if sheet.header_line is not None and reading.fields.keys() <= {"agent", "patient"}:
        message += " If this line is no header, name the columns: --columns verb,filler,rating."
        if "`sentence`" not in remedy:
            message += " To score sentences, put them under the heading `sentence`."
    return InputError(sheet.source, sheet.header_line, message)
