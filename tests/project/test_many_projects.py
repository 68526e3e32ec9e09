"""The commands that read every project do a fixed amount of work for each."""

from collections import Counter

import pytest

from benchmarks.many_projects import COMMANDS, SHAPES, build
from gitstate.config import estate, series
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore
from gitstate.live.key_index import KeyIndex
from gitstate.plan.read.lineage import Lineage
from tests.support.project import Project

COUNTED = {
    "loads": [(estate, "load_among"), (series, "load_among"), (series, "attempt_load")],
    "headers": [(estate, "read_header")],
    "files": [(CommitStore, "content")],
    "git commands": [(Repository, "run")],
    "keys compared": [(KeyIndex, "to")],
    "lineages": [(Lineage, "__init__")],
}


@pytest.fixture
def counts(monkeypatch):
    counts = Counter()

    def counting(what, function):
        return lambda *arguments, **options: counts.update([what]) or function(*arguments, **options)

    for what, places in COUNTED.items():
        for owner, name in places:
            monkeypatch.setattr(owner, name, counting(what, getattr(owner, name)))
    return counts


@pytest.mark.parametrize(
    ("shape", "commit"), list(zip(SHAPES, ["renames", "edits", "deletes", "renames"], strict=True))
)
def test_each_further_project_costs_the_same(tmp_path, counts, shape, commit):
    totals = []
    for size in (4, 6, 8):
        build(tmp_path / str(size), size, shape, commit)
        counts.clear()
        for arguments in COMMANDS.values():
            Project(tmp_path / str(size)).run(*arguments)
        totals.append(counts.copy())
    assert totals[2] - totals[1] == totals[1] - totals[0]
    assert totals[1]["loads"] > totals[0]["loads"]
