"""`adopt` overrules a stated `deletion` only for what it adopted."""

import pytest

from tests.support.memory.resources import HEADER, bin_, box
from tests.support.resources import OURS, ref

ADOPTING = HEADER + "adopt: true\ndeletion: force\n"


def test_a_destroy_deletes_what_we_created_and_releases_the_rest(project, cloud):
    cloud.plant("memory.box", {"name": "adopted"}, {})
    cloud.plant("memory.box", {"name": "unsigned"}, {}, OURS)  # as the first release left both kinds
    pin = {"type": "memory.pin", "key": {"name": "pin", "parent": ref("made")}}
    resources = {name: box(name) for name in ("adopted", "unsigned", "made")}
    project.apply(resources | {"bin": bin_("bin"), "pin": pin, "kept": box("kept", deletion="keep")}, header=ADOPTING)
    cloud.named("made").data = 1
    project.run("destroy", "--yes")
    assert cloud.owners() == {"adopted": None, "unsigned": None, "kept": None}


def test_one_that_was_created_before_adopt_was_set_is_replaced_and_deleted(project, cloud):
    project.apply({"a": box("a"), "b": box("b")}, header=HEADER + "deletion: force\n")
    assert project.apply({"a": box("a", size=1), "b": box("b")}, header=ADOPTING).changes == ["replace a"]
    assert project.apply({"b": box("b")}, header=ADOPTING).changes == ["delete a"]


def test_one_that_was_released_counts_as_adopted_when_it_comes_back(project, cloud):
    project.apply({"a": box("a", deletion="keep")}, header=ADOPTING)
    for resources, change in (({}, "release a"), ({"a": box("a")}, "adopt a"), ({}, "release a")):
        assert project.apply(resources, header=ADOPTING).changes == [change]


@pytest.mark.parametrize(("header", "left"), [(ADOPTING, set()), (HEADER + "adopt: true\n", {"made"})])
def test_a_rollback_undoes_a_create_only_under_a_stated_deletion(project, cloud, header, left):
    cloud.plant("memory.box", {"name": "adopted"}, {})
    project.apply({}, header=header)
    project.commit(
        {"adopted": box("adopted"), "made": box("made"), "bad": box("bad", uses=[ref("made")])}, header=header
    )
    cloud.fail("create", "bad")
    project.reconcile("--rollback", status=1)
    assert set(cloud.owners()) == {"adopted", *left}
