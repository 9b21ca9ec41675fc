"""Timing commands, and printing what was found."""

import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

THEMAFIT = str(Path(sys.executable).with_name("themafit"))
START_UP = [sys.executable, "-c", "import duckdb, pyarrow, numpy, click"]


@dataclass
class Cost:
    seconds: float
    gigabytes: float


def cost(*command: object) -> Cost:
    """Wall time, and the peak resident memory of the whole process tree."""
    peak, ended = 0, threading.Event()

    def watch(root: psutil.Process) -> None:
        nonlocal peak
        while not ended.wait(0.25):
            with suppress(psutil.Error):  # seldom, since looking takes time from the command
                tree = [root, *root.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in tree))

    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors)
        threading.Thread(target=watch, args=(process,)).start()
        status = process.wait()
        seconds = time.perf_counter() - start
        ended.set()
        if status:
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read().decode()}")
    return Cost(seconds, peak / 1e9)


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def quick(*command: object) -> float:
    """For short commands, where watching the memory would show in the time."""
    arguments = list(map(str, command))
    return seconds(lambda: subprocess.run(arguments, capture_output=True, check=True))


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n\n| {' | '.join(columns)} |\n|{' --- |' * len(columns)}", flush=True)


def row(*cells: object) -> None:
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def against(ratio: float, target: float, *, at_least: bool = False) -> str:
    met = ratio >= target if at_least else ratio <= target
    return f"{'at least' if at_least else 'at most'} {target:,g}: {'met' if met else 'MISSED'}"
