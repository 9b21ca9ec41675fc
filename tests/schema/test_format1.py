"""An index that themafit 0.1.0 wrote opens whole, and can still be changed."""

import json
import runpy
import shutil
from pathlib import Path

import pytest
from corpora import conllu, event, write

from themafit import Index, InputError
from themafit.ingest.store.records import read_records
from themafit.schema.manifest import read_manifest

FIXTURE = Path(__file__).with_name("format1")
EXPECTED = json.loads((FIXTURE / "answers.json").read_text())
answers = runpy.run_path(str(FIXTURE / "make.py"))["answers"]


@pytest.fixture
def old(tmp_path):
    return Index(shutil.copytree(FIXTURE / "index", tmp_path / "old" / "index"))


def assert_answers_as_before(index):
    assert answers(index) == EXPECTED | {"scores": pytest.approx(EXPECTED["scores"])}
    assert not len(index.verify())


def test_it_answers_as_it_did_and_reading_changes_nothing(old):
    before = (old.path / "manifest.json").read_bytes()
    assert_answers_as_before(old)
    assert (old.path / "manifest.json").read_bytes() == before


def test_the_first_write_upgrades_it_and_keeps_its_fingerprint(old, tmp_path):
    old.ingest(write(tmp_path / "new", conllu(event("dog", "see", "cat"))), corpus="new")
    assert json.loads((old.path / "manifest.json").read_text())["themafit_format"] == 2
    assert old.sql("FROM files").num_rows == 3
    old.remove("new")
    assert_answers_as_before(old)


def test_it_can_be_merged_and_still_knows_its_files(old, tmp_path):
    merged = Index(tmp_path / "merged")
    merged.merge(old)
    assert_answers_as_before(merged)
    assert merged.ingest(FIXTURE / "kitchen.conllu").skipped == 1
    with pytest.raises(InputError, match="already holds"):
        merged.ingest(FIXTURE / "kitchen.conllu", corpus="other")


def test_its_records_become_columns_that_give_the_same_fingerprint(old):
    segments = read_manifest(old.path).segments
    records = read_records(old.path, segments)
    assert [record.content for record in records] == [segment.content for segment in segments]
    assert [record.columns for record in records] == ["", "form,lemma,xpos,id,head,deprel"]
