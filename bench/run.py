"""Time every feature, and print Markdown tables. Needs ../shared and `pip install '.[bench]'`.

    python bench/run.py WORK_FOLDER [SECTION...]

The folder keeps the inputs, about 40 GB. Run nothing else meanwhile.
"""

import argparse
import compileall
import os
import platform
from collections.abc import Callable
from pathlib import Path

import ingestion
import psutil
import questions
from inputs import Inputs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument(
        "sections",
        nargs="*",
        help="ingest, shapes, parse, vocabulary, formats, scale, questions, growth, products",
    )
    parser.add_argument("--copies", type=int, default=16, help="the size of the large index")
    parser.add_argument("--seed", type=int, default=0, help="chooses the words asked about")
    options = parser.parse_args()
    inputs = Inputs(options.work.absolute())
    sections: dict[str, Callable[[], None]] = {
        "ingest": lambda: ingestion.against_the_baseline(inputs),
        "shapes": lambda: ingestion.shapes(inputs),
        "parse": lambda: ingestion.parsing(inputs),
        "vocabulary": lambda: ingestion.large_vocabulary(inputs),
        "formats": lambda: ingestion.formats(inputs),
        "scale": lambda: ingestion.at_scale(inputs, options.copies),
        "questions": lambda: questions.questions(inputs, options.seed),
        "growth": lambda: questions.growth(inputs, options.seed),
        "products": lambda: questions.products(inputs),
    }
    if unknown := set(options.sections) - set(sections):
        parser.error(f"unknown sections: {', '.join(unknown)}")
    # As pip does for users. An editable install might otherwise compile at every start.
    for package in Path(__file__).parents[1].glob("[a-z]*/__init__.py"):
        compileall.compile_dir(package.parent, quiet=1)
    memory = psutil.virtual_memory().total / 2**30
    print(f"{os.cpu_count()} cores, {memory:.0f} GiB, Python {platform.python_version()}")
    for name in options.sections or sections:
        sections[name]()


if __name__ == "__main__":
    main()
