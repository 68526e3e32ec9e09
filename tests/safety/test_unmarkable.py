"""Objects that can carry no mark, on the in-memory provider."""

import pytest

from tests.support.resources import OURS, ref

HEADER = "version: 1\nproject: shop\n"
OUR_BOX = {"type": "memory.box", "key": {"name": "zone"}}
THEIR_BOX = OUR_BOX | {"lookup": True}


def pin(note, **options):
    return {"type": "memory.pin", "key": {"name": "www", "parent": ref("zone")}, "properties": {"note": note}} | options


@pytest.fixture
def apply(project, cloud):
    return lambda zone, **more: project.apply({"zone": zone} | more, header=HEADER)


@pytest.fixture
def their_zone(cloud):
    return cloud.plant("memory.box", {"name": "zone"}, {"note": ""}, "other/prod", stranger=True)


def test_under_our_parent_it_is_repaired_and_the_look_back_deletes_it(project, cloud, apply):
    apply(OUR_BOX, www=pin("a"))
    cloud.named("www").properties["note"] = "by hand"
    assert project.reconcile().changes == ["update www"]
    project.commit({"zone": OUR_BOX}, header=HEADER)
    project.commit_files({"README": "unrelated"})
    project.git("update-ref", "-d", "refs/gitstate/applied/shop/default")
    assert project.reconcile().changes == ["delete www"]
    assert cloud.owners() == {"zone": OURS}


def test_under_a_strangers_parent_it_is_updated_only_from_a_declared_version(cloud, apply, their_zone):
    apply(THEIR_BOX, www=pin("a"))
    assert apply(THEIR_BOX, www=pin("b")).changes == ["update www"]
    cloud.named("www").properties["note"] = "by hand"
    result = apply(THEIR_BOX, www=pin("c"))
    assert (result.changes, result.codes("warning")) == ([], ["not_ours"])
    assert cloud.named("www").properties["note"] == "by hand"
    assert apply(THEIR_BOX, www=pin("c", adopt=True)).changes == ["update www"]


def test_it_is_not_deleted_once_it_differs_from_every_declared_version(cloud, apply):
    apply(OUR_BOX, www=pin("a"))
    cloud.named("www").properties["note"] = "by hand"
    result = apply(OUR_BOX)
    assert (result.changes, result.codes("warning"), set(cloud.owners())) == ([], ["left_alone"], {"zone", "www"})


def test_under_a_strangers_parent_only_its_own_commit_deletes_it(project, cloud, apply, their_zone):
    apply(THEIR_BOX, www=pin("a"))
    assert apply(THEIR_BOX).changes == ["delete www"]
    cloud.plant("memory.pin", {"name": "www", "parent": their_zone.id}, {"note": "a"}, stranger=True)
    project.commit_files({"README": "unrelated"})
    result = project.reconcile()
    assert (result.changes, result.codes("warning")) == ([], ["left_alone"])
