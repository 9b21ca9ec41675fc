"""Give a sheet of sentences its role columns, or read those of a sheet that has been scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...schema.errors import InputError, OptionError
from ...schema.words import EVENT
from ..headings import TRUTH, Vocabulary, own_columns, spelling
from ..layouts import Reading
from ..sheets.sheet import Sheet, text_array
from ..slots import EMPTY
from .corrections import corrected_event
from .files import critical_column, item_column, sentence_column
from .marking import Stimulus, read_stimulus, word_number_at
from .records import VERB, Event, Row, SentenceOptions

MAX_SENTENCES = 200_000
_ALWAYS_SHOWN = ("agent", VERB, "patient", "recipient", "instrument", "location")


@dataclass(frozen=True)
class SentenceSheet:
    """A sheet with its role columns filled in, and the event of each of its rows."""

    reading: Reading
    rows: list[Row]
    parser: str = ""  # the model's name and version, if anything was parsed


def read_sentences(
    reading: Reading, vocabulary: Vocabulary, role: str | None, options: SentenceOptions
) -> SentenceSheet | None:
    """None if the sheet has no sentences, or role columns that are to be read as they are."""
    column = sentence_column(reading.sheet)
    has_roles = column is None or _has_role_columns(reading, vocabulary, role)
    if options.each_word and has_roles:
        raise OptionError("--each-word needs a sheet that has sentences and no role columns.")
    if column is None or (has_roles and not _is_correctable(reading, role)):
        return None
    sheet = reading.sheet
    if len(sheet.lines) > MAX_SENTENCES:
        raise InputError(sheet.source, None, f"over {MAX_SENTENCES:,} sentences. Split the sheet.")
    stimuli = _stimuli(sheet, column)
    if options.each_word:  # the critical words play no part, nor do faults in them
        stimuli = [read_stimulus(stimulus.text) for stimulus in stimuli]
    written = _written_rows(reading, vocabulary, role, stimuli) if has_roles else {}
    parsed, parser = _parsed_rows(sheet, stimuli, written, role, options)
    rows = sorted([*written.values(), *parsed], key=lambda row: row.source)
    reading = _with_role_columns(reading, vocabulary, rows, options.each_word, has_roles)
    return SentenceSheet(reading, rows, parser)


def stimuli_beside_roles(sheet: Sheet, fillers: Sequence[str | None]) -> list[Stimulus] | None:
    """The sentences of a sheet that has its own roles. A row's candidate is its critical word."""
    column = sentence_column(sheet)
    if column is None:
        return None
    return [
        stimulus if stimulus.span or not filler else _at_word(stimulus, filler)
        for stimulus, filler in zip(_stimuli(sheet, column), fillers, strict=True)
    ]


def _at_word(stimulus: Stimulus, word: str) -> Stimulus:
    found = read_stimulus(stimulus.text, word)
    return found if found.text == stimulus.text else stimulus


def _stimuli(sheet: Sheet, column: str) -> list[Stimulus]:
    """Each row's text with its critical word. After `--each-word`, that is the column `word`."""
    blank = [""] * len(sheet.lines)
    by_word = {"word", "word_number"} <= sheet.cells.keys()
    words = sheet.cells.get("word" if by_word else critical_column(sheet) or "", blank)
    numbers = sheet.cells.get("word_number", blank)
    return [
        read_stimulus(
            "" if text in EMPTY else text.replace("*", "") if by_word else text,
            "" if word in EMPTY else word,
            int(number) if number.isdecimal() else None,
        )
        for text, word, number in zip(sheet.cells[column], words, numbers, strict=True)
    ]


def _word_meanings(reading: Reading, vocabulary: Vocabulary) -> list[str]:
    """The meanings of the columns that hold an item's words. A `filler` of flags holds none."""
    return [
        meaning
        for meaning, cells in reading.fields.items()
        if vocabulary.is_slot(meaning)
        or (meaning == "filler" and not all(c.lower() in TRUTH for c in cells if c))
    ]


def _has_role_columns(reading: Reading, vocabulary: Vocabulary, role: str | None) -> bool:
    """A lone `verb` or `noun` beside the sentences only describes them."""
    meanings = set(_word_meanings(reading, vocabulary))
    names_slot = bool(role or reading.default_role) or "role" in reading.fields
    return len(meanings) > 1 and (names_slot or meanings != {VERB, "filler"})


def _is_correctable(reading: Reading, role: str | None) -> bool:
    """Whether a sheet with role columns has the layout that scoring sentences gives."""
    fields, sheet = reading.fields, reading.sheet
    if "filler" in fields or reading.default_role:
        return False
    if "role" not in fields:
        return (
            role is None
            and len(fields.keys() & {"agent", "patient"}) == 2
            and bool(critical_column(sheet))
        )
    labels = {label.lower() for label in fields["role"]}
    return bool(own_columns(sheet) or labels & {EVENT, "", "na"})


def _written_rows(
    reading: Reading, vocabulary: Vocabulary, role: str | None, stimuli: list[Stimulus]
) -> dict[int, Row]:
    """The rows that have words in their role columns. The others are left to the parser."""
    sheet, fields = reading.sheet, reading.fields
    meanings, blank = _word_meanings(reading, vocabulary), [""] * len(stimuli)
    rows = {}
    for row, (label, stimulus) in enumerate(zip(fields.get("role", blank), stimuli, strict=True)):
        words = {name: fields[name][row] for name in meanings if fields[name][row] not in EMPTY}
        slot = EVENT if label.lower() == EVENT else vocabulary.role(label)
        if slot is None and label not in EMPTY:
            choices = ", ".join([*vocabulary.slots, EVENT])
            raise sheet.error(row, f"unknown role {label!r}. Choose from: {choices}.")
        if words:
            resolved = sheet.cells.get("resolved", blank)[row]
            event = corrected_event(words, slot or role or "", stimulus, resolved)
            rows[row] = Row(row, stimulus, event)
    return rows


def _parsed_rows(
    sheet: Sheet,
    stimuli: list[Stimulus],
    written: Mapping[int, Row],
    role: str | None,
    options: SentenceOptions,
) -> tuple[list[Row], str]:
    sources = [row for row in range(len(stimuli)) if row not in written]
    if not sources:
        return [], ""
    from .parser import Parser, default_model
    from .rows import find_rows

    parser = Parser(options.model or default_model(options.languages))
    column = item_column(sheet)
    rows = find_rows(
        [stimuli[row] for row in sources],
        [sheet.cells[column][row] for row in sources] if column else None,
        parser,
        options.relations,
        each_word=options.each_word,
        progress=options.progress,
    )
    lacks_word = critical_column(sheet) or any(stimulus.span for stimulus in stimuli)
    for row in rows:
        if row.event.slot == EVENT and role:
            _choose_slot(row.event, role)
        elif row.event.slot == EVENT and lacks_word:
            row.event.checks.append("the row has no critical word, so its whole event is scored")
    return [replace(row, source=sources[row.source]) for row in rows], parser.identity


def _choose_slot(event: Event, role: str) -> None:
    event.slot = role
    if role not in event.words:
        event.failure = f"the main clause has no {role}"


def _with_role_columns(
    reading: Reading, vocabulary: Vocabulary, rows: list[Row], each_word: bool, replacing: bool
) -> Reading:
    """The sheet with a row for each event. `replacing` says that it has role columns already."""
    sheet = reading.sheet
    added: dict[str, list[str]] = {}
    if each_word:
        added["word_number"] = [_word_number(row.stimulus) for row in rows]
        added["word"] = [row.stimulus.critical_word for row in rows]
    used = dict.fromkeys(slot for row in rows for slot in row.event.words)
    shown = _word_meanings(reading, vocabulary) if replacing else _ALWAYS_SHOWN
    added |= {s: [row.event.words.get(s, "") for row in rows] for s in (*shown, *used)}
    added["role"] = [row.event.slot for row in rows]

    sources = [row.source for row in rows]
    table = sheet.table.take(sources) if each_word else sheet.table
    if not replacing:
        # A column of the user's own that would be read as a role column must make way.
        in_the_way = {
            reading.headings.get(m) for m in (*_word_meanings(reading, vocabulary), "role")
        }
        names = table.column_names
        table = table.rename_columns(
            [f"{n}_input" if n in in_the_way or spelling(n) in added else n for n in names]
        )
    for meaning, cells in added.items():
        name = reading.headings.get(meaning, meaning) if replacing else meaning
        if name in table.column_names:
            table = table.set_column(table.column_names.index(name), name, text_array(cells))
        else:
            table = table.append_column(name, text_array(cells))

    def repeated(columns: dict[str, list[str]]) -> dict[str, list[str]]:
        return {name: [cells[row] for row in sources] for name, cells in columns.items()}

    lines = [sheet.lines[row] for row in sources]
    sheet = replace(sheet, table=table, lines=lines, cells=repeated(sheet.cells))
    fields = repeated(reading.fields)
    if "plausible" in fields and "pair" not in fields and (column := item_column(sheet)):
        fields["pair"] = sheet.cells[column]
    return replace(reading, sheet=sheet, fields=fields)


def _word_number(stimulus: Stimulus) -> str:
    return str(word_number_at(stimulus.text, stimulus.span[0])) if stimulus.span else ""
