"""Take docs/explorer.png: the explorer's example, scored on the built-in index.

python tools/screenshot.py

It needs the extra `test`, the parser, and Chromium on PATH.
"""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from themafit.interfaces.api.index import Index
from themafit.schema.builtin import ENGLISH

PICTURE = Path(__file__).parents[1] / "docs" / "explorer.png"
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def main() -> None:
    """Write the picture."""
    with Index(ENGLISH).serve(port=0, browser=False) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=[*OFFLINE, "--disable-gpu", "--disable-quic", "--no-first-run"],
        )
        page = browser.new_page(viewport={"width": 1280, "height": 995}, color_scheme="light")
        page.goto(server.url)
        page.get_by_role("button", name="Try an example").click()
        page.locator("#results[aria-busy=false] .stimuli").wait_for(timeout=300_000)
        page.screenshot(path=PICTURE, animations="disabled")


if __name__ == "__main__":
    main()
