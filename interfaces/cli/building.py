"""The commands that add to an index: `ingest` and `import`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...schema.manifest import LINK_KINDS
from .common import comma_list, index_path, open_index, pairs

if TYPE_CHECKING:
    from ...ingest.pipeline import Added

log = logging.getLogger("themafit")

_paths = click.argument("paths", nargs=-1, required=True, type=click.Path(allow_dash=True))
_corpus = click.option("--corpus", default="main", show_default=True, help="The corpus to add to.")
_encoding = click.option("--encoding", help="The files' encoding, such as latin-1. Default: UTF-8.")
_memory = click.option("--memory", metavar="SIZE", help="The most memory to use, such as 4GB.")
as_new_option = click.option(
    "--as-new", is_flag=True, help="Count a file even if it repeats text or counts of the index."
)


def _report(added: "Added", size: str) -> None:
    if added.files:
        files = f"{added.files:,} file{'s' * (added.files != 1)}"
        log.info("Added %s to corpus %r: %s", files, added.corpus, size)
    else:
        log.info("Nothing new to add")


@click.command()
@index_path
@_paths
@_corpus
@click.option("--workers", type=click.IntRange(min=1), help="Default: every core allowed.")
@_memory
@click.option("--scheduler", metavar="ADDRESS", help="Count on this Dask cluster.")
@click.option(
    "--format", metavar="NAME", help="Such as conllu, conll2009 or vertical. Default: recognised."
)
@click.option(
    "--columns",
    callback=comma_list,
    metavar="NAMES",
    help="For other formats: every column, such as form,lemma,xpos,id,head,deprel.",
)
@click.option("--scheme", metavar="NAME", help="ud, ud1, stanford, spacy or malt.")
@click.option("--language", metavar="CODE", help="Such as en, de or tr. Default: recognised.")
@_encoding
@click.option("--links", type=click.Choice(LINK_KINDS), help="From syntax, or from semantic roles.")
@click.option("--window", type=int, help="The window's reach in tokens. Default: 2.")
@click.option(
    "--parse", metavar="MODEL", help="The files are raw text: parse with this spaCy model."
)
@click.option(
    "--keep-parses",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Save the parses here as CoNLL-U.",
)
@click.option(
    "--skip-malformed", is_flag=True, help="Go on even if over 5% of the sentences are malformed."
)
@click.option(
    "--text/--no-text",
    default=None,
    help="Store the sentences, or the counts alone. Default: store them, or as the corpus does.",
)
@click.option("--replace", is_flag=True, help="Swap corrected files in for their earlier versions.")
@as_new_option
def ingest(index: Path, paths: tuple[str, ...], **options: Any) -> None:
    """Count parsed files and folders into an index.

    Files may be compressed, and - is standard input. Format and scheme are recognised from the
    content. After an interruption, the same command goes on from where it stopped.

    \b
    Examples:
      themafit ingest my-index corpus/
      themafit ingest my-index ukwac.xml.gz --corpus ukwac --encoding latin-1 --memory 4GB
    """
    added = open_index(index).ingest(*paths, **options)
    kinds = f"format {', '.join(added.formats)}; scheme {', '.join(added.schemes)}"
    _report(added, f"{added.sentences:,} sentences, {added.tokens:,} tokens ({kinds})")


def _mapping(
    ctx: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> dict[str, str]:
    return pairs(ctx, option, tuple(part.strip() for value in values for part in value.split(",")))


@click.command("import")
@index_path
@_paths
@_corpus
@click.option("--layout", metavar="NAME", help="table, dissect or typedm. Default: by the file.")
@click.option(
    "--columns",
    multiple=True,
    callback=_mapping,
    metavar="OURS=THEIRS,...",
    help="Which columns hold target, relation, filler and count, by name or number.",
)
@click.option(
    "--relations",
    multiple=True,
    callback=_mapping,
    metavar="THEIRS=OURS,...",
    help="Rename relations, such as subj=nsubj,with=obl:with.",
)
@click.option("--relation", metavar="NAME", help="The relation of all rows, if they name none.")
@click.option(
    "--target-pos", metavar="POS", help="The suffix for targets that lack one, such as v."
)
@click.option("--filler-pos", metavar="POS", help="The same for fillers.")
@click.option("--separator", default="|", help="Between relation and filler in a DISSECT column.")
@click.option("--weights", is_flag=True, help="The numbers are weights, to be used as they are.")
@_encoding
@_memory
@as_new_option
def import_counts(index: Path, paths: tuple[str, ...], **options: Any) -> None:
    """Add counts made elsewhere: TSV, CSV, Parquet, DISSECT or TypeDM.

    \b
    Examples:
      themafit import my-index bnc.tsv.gz --columns target=verb,relation=rel,filler=noun,count=f
      themafit import typedm-index typedm.txt --layout typedm
    """
    added = open_index(index).import_counts(*paths, **options)
    _report(added, f"layout {', '.join(added.formats)}")
