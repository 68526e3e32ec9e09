"""Objects that can carry no mark, on the in-memory provider."""

import json

import pytest

from tests.support.memory.resources import box
from tests.support.resources import OURS, ref

HEADER = "version: 1\nproject: shop\n"
PREVIEWS = HEADER + "providers: {memory: {account: memory}}\nenvironments: {prod: null, staging: null, 'pr-*': null}\n"
OUR_BOX = {"type": "memory.box", "key": {"name": "zone"}}
THEIR_BOX = OUR_BOX | {"lookup": True}


def pin(note, **options):
    return {"type": "memory.pin", "key": {"name": "www", "parent": ref("zone")}, "properties": {"note": note}} | options


def lose_refs(project):
    for name in project.git("for-each-ref", "--format=%(refname)", "refs/gitstate").split():
        project.git("update-ref", "-d", name)


def by_hand(cloud, zone, note="a", **more):
    return cloud.plant("memory.pin", {"name": "www", "parent": zone.id}, {"note": note}, **more)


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
    lose_refs(project)
    assert project.reconcile().changes == ["delete www"]
    assert cloud.owners() == {"zone": OURS}


def test_under_a_strangers_parent_one_that_we_made_is_updated_and_repaired(project, cloud, apply, their_zone):
    apply(THEIR_BOX, www=pin("a"))
    assert apply(THEIR_BOX, www=pin("b")).changes == ["update www"]
    cloud.edit("www", note="by hand")
    assert project.reconcile().changes == ["update www"]
    assert cloud.value("www", "note") == "b"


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


@pytest.mark.parametrize("note", ["a", "another"])
def test_one_that_exists_when_it_is_first_declared_is_a_conflict(project, cloud, apply, their_zone, note):
    by_hand(cloud, their_zone, note, stranger=True)
    apply(THEIR_BOX)
    assert project.apply({"zone": THEIR_BOX, "www": pin("a")}, header=HEADER, status=1).codes() == ["conflict"]
    assert project.apply({"zone": THEIR_BOX, "www": pin("b")}, header=HEADER, status=1).codes() == ["conflict"]
    assert (apply(THEIR_BOX).changes, cloud.writes) == ([], [])


def test_adopt_takes_one_for_good(cloud, apply, their_zone):
    by_hand(cloud, their_zone)
    assert apply(THEIR_BOX, www=pin("b", adopt=True)).changes == ["update www"]
    assert apply(THEIR_BOX, www=pin("c")).changes == ["update www"]
    assert apply(THEIR_BOX).changes == ["delete www"]


def test_a_previews_first_run_refuses_productions(project, cloud, their_zone):
    resources = {"zone": THEIR_BOX, "www": pin("a"), "own": box("${{ environment }}")}
    project.commit(resources | {"more": box("more-${{ environment }}")}, header=PREVIEWS)
    project.commit(resources, header=PREVIEWS)
    project.reconcile("--env=prod")
    assert project.reconcile("--env=pr-1", status=1).codes() == ["conflict"]
    project.run("destroy", "--env=pr-1", "--yes")
    assert set(cloud.owners()) == {"zone", "www", "prod"}


def test_after_lost_refs_an_equal_one_is_left_and_later_runs_prove_nothing(project, cloud, apply, their_zone):
    own = {"own": box("own")}
    apply(THEIR_BOX, **own)
    by_hand(cloud, their_zone, stranger=True)
    lose_refs(project)
    assert apply(THEIR_BOX, www=pin("a"), **own).codes("warning") == ["not_ours"]
    stored = json.loads(project.git("log", "-1", "--format=%B", "refs/gitstate/runs/shop/default"))
    assert stored["unproven"] == [stored["applied"]]
    assert apply(THEIR_BOX, www=pin("a"), more=box("more"), **own).codes("warning") == ["not_ours"]
    assert project.apply({"zone": THEIR_BOX, "www": pin("b")} | own, header=HEADER, status=1).codes() == ["conflict"]
    assert apply(THEIR_BOX, **own).changes == ["delete more"]
    assert project.reconcile().changes == []


def test_excluding_a_conflict_proves_nothing(project, cloud, apply, their_zone):
    by_hand(cloud, their_zone, stranger=True)
    project.commit({"zone": THEIR_BOX, "www": pin("a"), "own": box("own")}, header=HEADER)
    assert project.reconcile("--exclude=www").changes == ["create own"]
    assert apply(THEIR_BOX, own=box("own")).changes == []


def test_with_no_lock_it_is_left_as_it_is_until_removed_names_it(project, cloud, their_zone):
    header, zone = HEADER + "lock: none\n", {"zone": THEIR_BOX}
    assert project.apply(zone | {"www": pin("a")}, header=header).changes == ["create www"]
    assert project.reconcile().codes("warning") == []
    assert project.apply(zone | {"www": pin("b")}, header=header, status=1).codes() == ["conflict"]
    result = project.apply(zone, header=header)
    assert (result.changes, result.codes("warning")) == ([], ["left_alone"])
    assert project.apply(zone, "removed: {www: if_empty}", header=header).changes == ["delete www"]


def test_a_failed_run_vouches_only_for_what_it_could_have_made(project, cloud, apply, their_zone):
    cloud.fail("create", "www")
    project.apply({"zone": THEIR_BOX, "www": pin("a")}, header=HEADER, status=1)
    cloud.heal()
    theirs = by_hand(cloud, their_zone, "another")
    assert project.reconcile(status=1).codes() == ["conflict"]
    theirs.properties["note"] = "a"  # as if the create had worked after all
    assert apply(THEIR_BOX).changes == ["delete www"]


def test_one_with_a_value_from_a_parameter_is_deleted(project, cloud, their_zone):
    project.commit({"zone": THEIR_BOX, "www": pin("${{ parameters.note }}")}, header=HEADER + "parameters: [note]\n")
    project.reconcile("--set=note=blue")
    assert project.reconcile("--set=note=green").changes == ["update www"]
    project.run("destroy", "--yes")
    assert set(cloud.owners()) == {"zone"}


def test_a_parent_is_ours_when_its_id_is_written_out(project, cloud):
    header = HEADER + "lock: none\n"
    project.apply({"zone": OUR_BOX}, header=header)
    by_hand(cloud, zone := cloud.named("zone"))
    www = pin("b", key={"name": "www", "parent": zone.id})
    assert project.apply({"zone": OUR_BOX, "www": www}, header=header).changes == ["update www"]
    assert project.apply({"zone": OUR_BOX}, header=header).changes == ["delete www"]


def test_of_environments_whose_bookmarks_share_one_only_the_last_deletes_it(project, cloud, their_zone):
    by_hand(cloud, their_zone)
    project.commit({"zone": THEIR_BOX, "www": pin("a")}, header=PREVIEWS)
    for name in ("prod", "staging", "pr-1"):
        project.git("update-ref", f"refs/gitstate/applied/shop/{name}", "HEAD")
    assert project.reconcile("--env=pr-1").changes == []
    project.commit({"zone": THEIR_BOX, "www": pin("b")}, header=PREVIEWS)
    assert project.reconcile("--env=pr-1", status=1).codes() == ["conflict"]
    for name in ("pr-1", "staging"):
        project.run("destroy", f"--env={name}", "--yes")
    assert cloud.writes == []
    assert project.reconcile("--env=prod").changes == ["update www"]
    project.run("destroy", "--env=prod", "--yes")
    assert set(cloud.owners()) == {"zone"}


def test_one_moves_to_a_sibling_project(project, cloud, apply, their_zone):
    apply(THEIR_BOX, www=pin("a"))
    other = {"version": 1, "project": "other", "resources": {"zone": THEIR_BOX, "www": pin("b")}}
    project.commit_files({"gitstate.yaml": HEADER + "resources: {}\n", "other/gitstate.yaml": json.dumps(other)})
    assert project.reconcile().changes == []
    assert project.reconcile("-C", "other").changes == ["update www"]


def test_a_move_does_not_make_a_refused_one_ours(project, cloud, their_zone):
    by_hand(cloud, their_zone)
    project.commit({"zone": THEIR_BOX, "www": pin("b")}, header=HEADER)
    assert project.reconcile(status=1).codes() == ["conflict"]
    other = {"version": 1, "project": "other", "resources": {"zone": THEIR_BOX, "www": pin("b")}}
    project.commit_files({"gitstate.yaml": HEADER + "resources: {}\n", "other/gitstate.yaml": json.dumps(other)})
    assert project.reconcile().changes == []
    assert project.reconcile("-C", "other", status=1).codes() == ["conflict"]
    assert cloud.named("www").properties["note"] == "a"
