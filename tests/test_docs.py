"""The manual's examples run, and print what it says. THEMAFIT_UPDATE_DOCS=1 rewrites them."""

import doctest
import os
import re
import shlex
import shutil
from pathlib import Path

import click
import pytest
from conftest import require
from corpora import run

from themafit.interfaces.cli.main import COMMANDS, cli
from themafit.schema.catalog import load_sql_definitions

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SESSION = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:[^\n\"']|\"[^\"]*\"|'[^']*')*)\n", re.MULTILINE)


def check(page, text):
    if os.environ.get("THEMAFIT_UPDATE_DOCS"):
        page.write_text(text)
    assert page.read_text() == text


def replay(session):
    parts = COMMAND.split(session[0])
    lines = []
    for command, shown in zip(parts[1::2], parts[2::2], strict=True):
        program, *arguments = shlex.split(command)
        if program == "cat":  # shows a file: one that an earlier command wrote, or one to make
            path = Path(arguments[0])
            output = path.read_text() if path.exists() else shown
            path.write_text(output)
        else:
            result = run(*arguments)
            lacks_parser = result.exit_code and "spacy download" in result.output
            require(not lacks_parser, "needs spaCy's model en_core_web_sm")
            assert result.exit_code == 0, result.output
            output = result.output
        lines.append(f"$ {command}\n{output}")
    return "".join(lines)


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if re.search("```(console|pycon)", p.read_text())],
    ids=lambda p: p.name,
)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    assert run("demo", ".").exit_code == 0
    shutil.copytree(ROOT / "examples", "examples")
    check(page, SESSION.sub(replay, page.read_text()))
    python = "\n".join(re.findall(r"```pycon\n(.*?)```", page.read_text(), re.DOTALL))
    test = doctest.DocTestParser().get_doctest(python, {}, page.name, None, 0)
    assert not doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test).failed


def test_the_command_reference_is_the_help():
    text = "# Commands\n\nWhat `themafit COMMAND --help` prints. Each command that takes an index "
    text += "has a [Python twin](python.md).\n"
    for name in COMMANDS:
        command = cli.get_command(None, name)
        help = command.get_help(
            click.Context(
                command, info_name=f"themafit {name}", terminal_width=96, **cli.context_settings
            )
        )
        text += f"\n## {name}\n\n```text\n{help}\n```\n"
    check(ROOT / "docs" / "commands.md", text)


def test_every_view_and_page_is_listed_and_links_lead_somewhere():
    for view in load_sql_definitions("views.sql"):
        assert f"`{view}`" in (ROOT / "docs" / "sql.md").read_text()
    for page in PAGES:
        assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text()
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
