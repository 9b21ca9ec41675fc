"""What holds the project together: the direction of imports, and the format on disk."""

import ast
import hashlib
import re
import tomllib
from pathlib import Path

import pytest

from themafit.schema.catalog import stored_columns, written
from themafit.schema.manifest import FORMAT_VERSION, VERSION, Manifest, Segment

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
MAY_IMPORT = {
    "schema": set(),
    "ingest": {"schema"},
    "queries": {"schema"},
    "datasets": {"schema"},
    "reports": {"scoring", "schema"},
    "demo": set(),
    "scoring": {"queries", "datasets", "schema"},
    "exports": {"scoring", "queries", "schema"},
    "papers": {"scoring", "queries", "datasets", "reports", "schema"},
    "study": {"scoring", "queries", "datasets", "reports", "schema"},
}
MAY_IMPORT["api"] = set(MAY_IMPORT)
MAY_IMPORT["cli"] = set(MAY_IMPORT) - {"queries"}


def imported_folders(path):
    for node in ast.walk(ast.parse(path.read_text())):
        modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        modules += [node.module] if isinstance(node, ast.ImportFrom) else []
        for package, _, rest in (module.partition(".") for module in modules):
            if package == "themafit":
                yield folder if (folder := rest.partition(".")[0]) in MAY_IMPORT else "api"


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_run_one_way(folder):
    files = [path for path in (ROOT / folder).rglob("*.py") if path.name != "__main__.py"]
    assert files
    for path in files:
        assert set(imported_folders(path)) <= MAY_IMPORT[folder] | {folder}, path


def test_every_folder_ships_and_the_version_is_one():
    shipped = {
        name.removeprefix("themafit").lstrip(".") or "api"
        for name in PROJECT["tool"]["setuptools"]["packages"]
    }
    found = {
        p.parent.relative_to(ROOT)
        for folder in MAY_IMPORT
        for p in (ROOT / folder).rglob("__init__.py")
    }
    assert shipped == {".".join(folder.parts) for folder in found}
    assert PROJECT["project"]["version"] == VERSION


def test_scoring_holds_no_sql_and_only_the_command_line_prints():
    for folder in MAY_IMPORT.keys() - {"cli"}:
        for path in (ROOT / folder).rglob("*.py"):
            assert not re.search(r"\bprint\(|click\.", path.read_text()), path
            assert folder not in ("scoring", "api") or "SELECT " not in path.read_text(), path


def test_a_change_to_the_format_is_declared():
    """If this fails: raise FORMAT_VERSION, migrate older indexes, and add the new digest here."""
    tables = {table: stored_columns(table, False) for table in written("tables.sql")}
    layout = repr((tables, list(Manifest.__annotations__), list(Segment.__annotations__)))
    assert hashlib.sha256(layout.encode()).hexdigest()[:12] == {1: "e6754a9e3fc3"}[FORMAT_VERSION]
