"""Saying why a file cannot be read as a corpus, and what to do about it."""

import re


class UnrecognisedError(Exception):
    """The text cannot be read as a corpus.

    `columnar` says that it still looks like one, so it must not be passed over in a folder.
    `parsed` says that it surely holds parses, so it must not be parsed as raw text.
    """

    def __init__(
        self, cause: str, *, line: int | None = None, columnar: bool = True, parsed: bool = False
    ) -> None:
        super().__init__(cause)
        self.line, self.columnar, self.parsed = line, columnar, parsed


# Parses in layouts that are not read: how each begins, its name, and how to get CoNLL-U.
_OTHER_PARSES = (
    (
        r'\A\s*[\[{](?=[\s\S]*"(basicDependencies|governorGloss)")',
        "CoreNLP's JSON",
        "Run CoreNLP with -outputFormat conllu.",
    ),
    (
        r"""\A\s*[\[{](?=[\s\S]*["']deprel["']\s*:)""",
        "Stanza's JSON",
        "In Stanza, write it with CoNLL.write_doc2conll(stanza.Document(json.load(file)), path).",
    ),
    (
        r"""\A\s*[\[{](?=[\s\S]*["']head["']\s*:)(?=[\s\S]*["'](dep|deps|rel)["']\s*:)""",
        "JSON, such as spaCy's",
        "Write a line for each token; for spaCy, the package spacy-conll does that.",
    ),
    (
        r"(?m)(^\d+[ \t]+(\S+[ \t]+){2,}[A-Za-z:_]+=\d+\s*$[\s\S]*?){2}",
        "label=head in one column",
        "Put each token's head and label in columns of their own, separated by tabs.",
    ),
    (
        r"(?m)(^[a-z:_]+\(\S+-\d+'*, \S+-\d+'*\)\s*$[\s\S]*?){2}|<dependencies type=",
        "Stanford's typed dependencies",
        "Run CoreNLP with -outputFormat conllu.",
    ),
    (
        r"(?m)\A(\s|[*#].*\n)*\(\s*\(?(ROOT|TOP|S|SBAR|IP|NP|FRAG)\S*\s+\(",
        "bracketed phrase structure",
        "Convert the trees to dependencies, as CoreNLP's UniversalDependenciesConverter does.",
    ),
    (
        r"\A\s*<[\s\S]*?<(alpino_ds|graph root=|(word|w|tok|token) [^<>]*\bhead=)",
        "XML",
        "Convert it with the treebank's own tools, or take its Universal Dependencies release.",
    ),
)
_SPACED_ROW = re.compile(r"^ *\d+ +(\S+ +){4,}?\d+ +\S+", re.MULTILINE)
_CONTENT_LINE = re.compile(r"^ *[^#<\s]", re.MULTILINE)
_TAGGED_ROW = re.compile(r"^[^\t\n]+\t[^\t\n]+\t\S+\r?$", re.MULTILINE)
_TOKEN_HEADER = re.compile(r'\A(?=.*\b(token|form|word)"?[,;\t])(?=.*[,;\t]"?(lemma|u?pos)\b)')
SEARCHED = 1 << 15  # characters; no sign of a layout comes later


def explain(sample: str, rows: list[list[str]], width: int) -> UnrecognisedError:
    """Return the error for text in no known format. `width` is that of most of its rows."""
    for pattern, name, remedy in _OTHER_PARSES:
        if re.search(pattern, sample[:SEARCHED]):
            return UnrecognisedError(
                f"this is parsed, but in a layout that is not read ({name}). "
                f"Save it as CoNLL-U. {remedy}",
                parsed=True,
            )
    if _TOKEN_HEADER.search(sample[:SEARCHED]):
        return UnrecognisedError(
            "this table of tokens has no heads, so it is not parsed, or has other headers than "
            "token_id, token, lemma, upos, head_token_id and dep_rel. Parse it, or rename them.",
            line=1,
        )
    spaced = _SPACED_ROW.search(sample)
    if spaced and 2 * len(_SPACED_ROW.findall(sample)) > len(_CONTENT_LINE.findall(sample)):
        return UnrecognisedError(
            "the columns are separated by spaces. Separate them with tabs, since words may "
            "hold spaces.",
            line=sample.count("\n", 0, spaced.start()) + 1,
            parsed=True,
        )
    if len(rows) * 3 < sample.count("\n") or not rows:
        return UnrecognisedError(
            "no tab-separated token rows were found. For raw text, use --parse MODEL.",
            columnar=False,
        )
    if _TAGGED_ROW.search(sample):
        return UnrecognisedError("the text is tagged but not parsed: it has no heads. Parse it.")
    return UnrecognisedError(
        f"the rows have {width} columns, in no known format. Name them with --columns, such as "
        "form,lemma,xpos,id,head,deprel. For a table of counts, use `themafit import`."
    )
