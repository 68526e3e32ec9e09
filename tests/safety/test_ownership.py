import pytest

from tests.support.memory.resources import header, net, part, queue, queue_names, queues
from tests.support.resources import OURS


def plant(cloud, name, owner=None):
    cloud.plant("memory.queue", {"name": name}, {"tags": {"made": "by hand"}}, owner)


@pytest.mark.parametrize(("owner", "line"), [(None, "adopt: true"), ("other/prod", "adopt: other/prod")])
def test_an_existing_object_is_a_conflict_until_it_is_adopted(project, cloud, owner, line):
    plant(cloud, "jobs", owner)
    result = project.apply(queues("jobs", "new"), status=1)
    assert (result.codes(), cloud.sent) == (["conflict"], [])
    assert line in result.stderr
    result = project.apply({"jobs": queue("jobs", delay_seconds=4, adopt=owner or True)})
    assert result.change("adopt", "jobs")["owner"] == {"before": owner, "after": OURS}
    assert (cloud.named("jobs").owner, cloud.value("jobs", "delay_seconds")) == (OURS, 4)


def test_adopt_true_does_not_take_another_owners_object(project, cloud):
    plant(cloud, "jobs", "other/prod")
    assert project.apply({"jobs": queue("jobs", adopt=True)}, status=1).codes() == ["conflict"]
    assert cloud.named("jobs").owner == "other/prod"


def test_reverting_an_adoption_destroys_nothing(project, cloud):
    plant(cloud, "jobs")
    project.apply({"jobs": queue("jobs", adopt=True)})
    assert project.apply({}).changes == ["release jobs"]
    assert (cloud.named("jobs").owner, project.reconcile().changes) == (None, [])


def test_an_adoption_that_would_replace_is_refused(project, cloud):
    cloud.plant("memory.net", {}, {"tags": {"Name": "shop"}, "size": 4096})
    result = project.apply({"net": net("shop", size=1, adopt=True, deletion="force")}, status=1)
    assert (result.codes(), cloud.sent) == (["adopt_would_replace"], [])
    assert "4096" in result.stderr


def test_a_conflict_under_a_new_parent_is_found_once_its_key_is_known(project, cloud):
    def squat(call):
        if str(call) == "create shop":
            cloud.plant("memory.part", {"name": "firewall", "parent": cloud.named("shop").id}, {}, stranger=True)

    cloud.after = squat
    result = project.apply({"net": net("shop"), "firewall": part("firewall")}, status=1)
    assert (result.codes(), cloud.sent) == (["conflict"], ["create shop"])


def test_a_delete_needs_both_a_declaration_and_our_mark(project, cloud):
    project.apply(queues("taken", "stays"))
    plant(cloud, "copied-mark", OURS)
    cloud.named("taken").owner = "other/prod"
    result = project.apply(queues("stays"))
    assert (result.changes, result.codes("warning")) == ([], ["left_alone"])
    assert queue_names(cloud) == ["copied-mark", "stays", "taken"]


def test_the_mark_is_checked_again_just_before_a_delete(project, cloud):
    def take(call):
        if call.verb == "create":
            cloud.named("old").owner = "other/prod"

    project.apply(queues("old"))
    cloud.after = take
    assert project.apply(queues("new"), status=1).change("delete", "old")["status"] == "failed"
    assert queue_names(cloud) == ["new", "old"]


def test_a_copied_repository_with_a_new_name_leaves_the_original_alone(project, cloud, tmp_path):
    project.apply(queues("jobs", "mail"))
    copy = project.clone(tmp_path / "copy")
    copy.git("remote", "remove", "origin")
    fork = header("fork")
    assert copy.apply(queues("jobs"), header=fork, status=1).codes() == ["conflict"]
    assert copy.apply(queues("forked"), header=fork).changes == ["create forked"]
    assert [cloud.named(name).owner for name in ("jobs", "mail")] == [OURS, OURS]


def test_takes_over_brings_a_former_owners_objects_and_history(project, cloud):
    project.apply(queues("jobs", "mail", "old"))
    project.commit(queues("jobs", "mail"))
    result = project.apply(queues("jobs"), "takes_over: [shop/default]", header=header("store"))
    assert sorted(result.changes) == ["adopt jobs", "delete mail", "delete old"]
    assert [change["reason"] for change in result.document["changes"] if change["action"] == "adopt"] == ["config"]
    assert cloud.inventory() == [("memory.queue", "jobs", "store/default")]
    assert project.reconcile().changes == []


def test_a_rename_that_was_never_applied_is_unfinished_work(project, cloud):
    project.apply(queues("jobs"))
    for names in (["jobs"], ["jobs", "mail"]):
        project.commit(queues(*names), "takes_over: [shop/default]", header=header("store"))
    reasons = {change["address"]: change["reason"] for change in project.reconcile().document["changes"]}
    assert reasons == {"jobs": "history", "mail": "config"}


def test_takes_over_is_refused_while_the_former_owner_is_declared(project, cloud):
    project.apply(queues("jobs"))
    project.commit({}, "takes_over: [shop/default]", header=header("store"), path="store/gitstate.yaml")
    assert project.reconcile("-C", "store", status=1).codes() == ["owner_still_declared"]
    assert cloud.named("jobs").owner == OURS


def test_two_projects_with_one_name_are_refused(project, cloud):
    project.apply(queues("jobs"))
    project.commit({}, path="copy/gitstate.yaml")
    assert project.reconcile("-C", "copy", status=1).codes() == ["duplicate_project"]
    assert queue_names(cloud) == ["jobs"]


def test_a_conflict_repeats_no_secret(project, cloud, monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_USER", "billing-admin")
    cloud.plant("memory.box", {"name": "billing-admin"}, {}, "billing-admin/prod")
    refused = project.apply({"a": {"type": "memory.box", "key": {"name": "billing-admin"}}}, status=1)
    assert refused.codes() == ["conflict"] and "billing-admin" not in refused.stdout + refused.stderr
