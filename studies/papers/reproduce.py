"""Running one paper's experiments, and saving them as a report."""

from pathlib import Path

from ...outputs.reports.figures import new_figure
from ...schema.errors import OptionError, StoreError, check_choice
from ...scoring.engine import Engine
from . import chersoni, greenberg

PAPERS = {"chersoni2017": chersoni.build_report, "greenberg2015": greenberg.build_report}


def reproduce(engine: Engine, paper: str, output: Path) -> Path:
    """Write the report in the folder `output`, and return the path of its page."""
    check_choice("paper", paper, PAPERS)
    output = output.expanduser()
    if not engine.db.segments:
        raise StoreError(
            f"{engine.db.snapshot.path} is empty. Add a corpus with `themafit ingest`."
        )
    if output.exists() and not output.is_dir():
        raise OptionError(f"{output} is a file, and a report is a folder. Choose another name.")
    new_figure()  # without matplotlib, fail before the long work
    return PAPERS[paper](engine).write(output)
