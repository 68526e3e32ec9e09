import pytest

from tests.support.memory.resources import (
    bin_,
    box,
    header,
    queue,
    queue_names,
    queues,
    stack,
)


def rolled_back(result):
    return sorted(
        f"{c['action']} {c['address']}" for c in result.document["rollback"]["changes"] if c["status"] == "done"
    )


def test_it_converges_back_to_the_base(project, cloud):
    project.apply({"jobs": queue("jobs", delay_seconds=1), "kept": queue("kept", deletion="keep"), **queues("old")})
    base, before = project.git("rev-parse", "HEAD"), cloud.inventory()
    project.commit({"jobs": queue("jobs", delay_seconds=2), "new": queue("new"), "mail": box("mail")})
    cloud.fail("create", "mail")
    result = project.reconcile("--rollback", status=1)
    assert rolled_back(result) == ["adopt kept", "delete new", "update jobs"]
    assert (cloud.inventory(), cloud.value("jobs", "delay_seconds")) == (before, 1)
    assert project.git("rev-parse", "refs/gitstate/applied/shop/default") == base


def test_a_first_commit_rolls_back_to_nothing(project, cloud):
    project.commit(stack())
    cloud.fail("create", "server")
    result = project.run("reconcile", "--yes", "--rollback", status=1)
    assert (cloud.inventory(), cloud.breaches) == ([], [])
    assert "Applied in part: 4 done, 1 failed, 0 skipped." in result.stdout
    assert "Rolled back: 4 changes done." in result.stdout


def test_it_says_what_it_could_not_restore(project, cloud):
    project.apply({"data": box("data", size=0), **queues("stays")})
    guarded = queue("guarded", deletion="protect")
    project.commit({"data": box("data", size=1), "guarded": guarded, "mail": box("mail"), **queues("stays", "new")})
    cloud.fail("create", "mail")
    result = project.reconcile("--rollback", status=1)
    assert rolled_back(result) == ["delete new", "replace data"]
    unrestored = [d["address"] for d in result.document["diagnostics"] if d["code"] == "not_restored"]
    assert (sorted(unrestored), queue_names(cloud)) == (["data", "guarded"], ["guarded", "stays"])


def test_an_object_that_moved_here_goes_back_to_its_project(project, cloud):
    other = header("other")
    project.commit(queues("jobs"), header=other, path="other/gitstate.yaml")
    project.commit({})
    project.reconcile("-C", "other")
    project.write({"other/gitstate.yaml": other})
    project.commit({"mail": box("mail"), **queues("jobs")})
    cloud.fail("create", "mail")
    assert rolled_back(project.reconcile("--rollback", status=1)) == ["release jobs"]
    assert cloud.named("jobs").owner == "other/default"


def test_it_is_refused_before_any_write_if_the_base_cannot_be_applied(project, cloud):
    project.commit_files({"gitstate.yaml": "resources: ["})
    project.commit(queues("jobs"))
    assert (project.reconcile("--rollback", status=1).codes(), cloud.sent) == (["no_rollback"], [])


@pytest.mark.parametrize("owner", [None, "other/prod"])
def test_what_the_run_adopted_goes_back_to_its_owner_whatever_its_deletion(project, cloud, owner):
    cloud.plant("memory.queue", {"name": "theirs"}, {}, owner)
    project.apply(queues("taken"))
    project.apply({}, "removed: {taken: force}")
    project.commit({"taken": queue("theirs", adopt=owner or True, deletion="force"), "mail": box("mail")})
    cloud.fail("create", "mail")
    assert rolled_back(project.reconcile("--rollback", status=1)) == ["release taken"]
    assert cloud.named("theirs").owner == owner


def test_a_commit_that_was_applied_in_full_is_not_rolled_back_when_a_repair_fails(project, cloud):
    project.apply(queues("stays"))
    project.apply(queues("stays", "jobs"))
    cloud.remove("stays")
    cloud.fail("create", "memory.queue")
    assert project.reconcile("--rollback", status=1).codes("warning") == ["not_rolled_back"]
    assert queue_names(cloud) == ["jobs"]


def test_it_names_an_object_that_was_never_marked(project, cloud):
    project.commit({"files": bin_("files")})
    cloud.fail("mark", "files")
    result = project.reconcile("--rollback", status=1)
    assert result.codes("warning") == ["not_restored"] and "files is not deleted" in result.stderr


def test_a_new_object_that_is_to_be_kept_stays_ours_so_that_the_commit_can_be_tried_again(project, cloud):
    project.commit({"jobs": queue("jobs", deletion="keep"), "mail": box("mail")})
    cloud.fail("create", "mail")
    assert project.reconcile("--rollback", status=1).codes("warning") == ["not_restored"]
    cloud.heal()
    assert project.reconcile().changes == ["create mail"]


def test_what_an_earlier_complete_run_made_is_not_deleted_for_a_base_that_never_ran(project, cloud):
    project.apply(queues("jobs"))
    project.commit({})
    project.commit({"mail": box("mail"), **queues("jobs", "new")})
    cloud.fail("create", "mail")
    result = project.reconcile("--rollback", status=1)
    assert (result.codes("warning"), queue_names(cloud)) == (["not_restored"], ["jobs"])
