"""What holds the project together: the direction of imports, and the format on disk."""

import ast
import hashlib
import re
import tomllib
from importlib.util import resolve_name
from pathlib import Path

import pytest

from themafit.schema.catalog import load_sql_definitions, stored_columns
from themafit.schema.manifest import FORMAT_VERSION, VERSION, Manifest, Segment

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
MAY_IMPORT = {
    "schema": set(),
    "ingest": {"schema"},
    "queries": {"schema"},
    "stimuli": {"ingest", "schema"},
    "scoring": {"stimuli", "queries", "schema"},
    "outputs": {"scoring", "queries", "schema"},
    "studies": {"outputs", "scoring", "stimuli", "queries", "schema"},
}
MAY_IMPORT["interfaces"] = set(MAY_IMPORT)


def imported_folders(path):
    package = ".".join(["themafit", *path.parent.relative_to(ROOT).parts])
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level:
            name = resolve_name("." * node.level + (node.module or ""), package)
            yield [*name.split("."), "the root"][1]
        elif isinstance(node, ast.ImportFrom):
            assert not node.module.startswith("themafit"), f"{path}: editors need a relative import"


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_run_one_way(folder):
    files = list((ROOT / folder).rglob("*.py"))
    assert files
    for path in files:
        assert set(imported_folders(path)) <= MAY_IMPORT[folder] | {folder}, path


def test_every_folder_ships_and_the_version_is_one():
    found = {
        ".".join(["themafit", *path.parent.relative_to(ROOT).parts])
        for folder in MAY_IMPORT
        for path in (ROOT / folder).rglob("*.py")
    }
    assert set(PROJECT["tool"]["setuptools"]["packages"]) == found | {"themafit"}
    assert PROJECT["project"]["version"] == VERSION


def test_scoring_holds_no_sql_and_only_the_command_line_prints():
    for folder in MAY_IMPORT:
        for path in (ROOT / folder).rglob("*.py"):
            assert path.parent.name == "cli" or not re.search(
                r"\bprint\(|\bclick\.", path.read_text()
            ), path
            if folder == "scoring" or path.parent.name == "api":
                assert "SELECT " not in path.read_text(), path


def test_a_change_to_the_format_is_declared():
    """If this fails: raise FORMAT_VERSION, migrate older indexes, and add the new digest here."""
    tables = {table: stored_columns(table, False) for table in load_sql_definitions("tables.sql")}
    layout = repr((tables, list(Manifest.__annotations__), list(Segment.__annotations__)))
    digests = {1: "e6754a9e3fc3", 2: "78cbc222c3c5"}
    assert hashlib.sha256(layout.encode()).hexdigest()[:12] == digests[FORMAT_VERSION]
