"""Time the explorer's pages on a warm server, and check what eight clients get at once.

python bench/explorer.py INDEX
"""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import psutil
from measure import START_UP, against, heading, quick, row, seconds

import themafit

REPEATS, CLIENTS = 9, 8
WORD = ("/word/sketch", "/word/frames", "/word/neighbours")
EVENT = ("/event/ranking", "/event/map")
View = tuple[tuple[str, ...], dict[str, str]]  # its parts, and its parameters


class Client:
    """Asks a server of its own for views as the browser does, the main part, and then the rest."""

    def __init__(self, index: str) -> None:
        command = [sys.executable, "-m", "themafit", "serve", index, "--no-browser", "--port", "0"]
        self.process = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.address, self.token = self.process.stdout.readline().decode().strip().split("/?token=")

    def part(self, path: str, parameters: dict[str, str]) -> bytes:
        query = urlencode(parameters | {"token": self.token})
        request = Request(f"{self.address}{path}?{query}", headers={"X-Job": str(random.random())})
        with urlopen(request) as reply:
            return reply.read()

    def view(self, view: View) -> list[bytes]:
        (main, *others), parameters = view
        first = self.part(main, parameters)
        with ThreadPoolExecutor() as pool:
            return [first, *pool.map(lambda path: self.part(path, parameters), others)]

    def cost(self, view: View) -> tuple[float, float, float, float]:
        """Wall time and the server's processor time, until the main part and until the last."""
        parts, parameters = view
        before = sum(self.process.cpu_times()[:2])
        main = seconds(lambda: self.part(parts[0], parameters))
        main_processor = sum(self.process.cpu_times()[:2]) - before
        whole = main + seconds(lambda: self.view((parts[1:], parameters)))
        return main, main_processor, whole, sum(self.process.cpu_times()[:2]) - before


def views(index: str) -> dict[str, list[View]]:
    """Views of words drawn from the commonest. No view is asked for twice; the first warms up."""
    query = "SELECT lemma FROM words WHERE pos = $pos ORDER BY frequency DESC, word LIMIT 300"
    with themafit.Index(index) as opened:
        verbs, nouns = (opened.sql(query, {"pos": pos})["lemma"].to_pylist() for pos in "vn")
    verbs, nouns = (random.Random(0).sample(words, REPEATS + 1) for words in (verbs, nouns))
    return {
        "A verb's page": [(WORD, {"word": f"{verb}-v"}) for verb in verbs],
        "A noun's page": [(WORD, {"word": f"{noun}-n"}) for noun in nouns],
        "An event with another agent": [
            (EVENT, {"given.agent": noun, "given.verb": "cut"}) for noun in nouns
        ],
        "An event with another verb": [
            (EVENT, {"given.agent": "man", "given.verb": verb}) for verb in verbs
        ],
    }


def main(index: str) -> None:
    start_up = median(quick(*START_UP) for _ in range(5))
    kinds, alone, together = views(index), Client(index), Client(index)
    try:
        columns = ("main part, s", "processor s", "all parts, s", "processor s", "main / start-up")
        heading(f"The explorer (start-up: {start_up:.2f} s)", "view", *columns, "target")
        for name, (first, *others) in kinds.items():
            alone.view(first)
            times = list(map(median, zip(*map(alone.cost, others), strict=True)))
            row(name, *times, times[0] / start_up, against(times[0] / start_up, 1))
        every = [view for some in zip(*kinds.values(), strict=True) for view in some]
        with ThreadPoolExecutor(CLIENTS) as pool:
            answers = list(pool.map(together.view, every))
        same = sum(
            [part.replace(together.token.encode(), alone.token.encode()) for part in answer]
            == alone.view(view)
            for view, answer in zip(every, answers, strict=True)
        )
        print(
            f"\n{CLIENTS} clients at once: {same} of {len(every)} views are as one client got them."
        )
    finally:
        alone.process.terminate()
        together.process.terminate()


if __name__ == "__main__":
    main(sys.argv[1])
