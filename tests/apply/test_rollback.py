import pytest

from tests.support.resources import (
    bucket,
    queue,
    queue_attribute,
    queue_names,
    queue_owner,
    queue_url,
    queues,
    stack,
    table,
    topic,
)


def rolled_back(result):
    return sorted(
        f"{c['action']} {c['address']}" for c in result.document["rollback"]["changes"] if c["status"] == "done"
    )


def test_it_converges_back_to_the_base(project, aws):
    project.apply({"jobs": queue("jobs", delay_seconds=1), "kept": queue("kept", deletion="keep"), **queues("old")})
    base, before = project.git("rev-parse", "HEAD"), aws.inventory()
    project.commit({"jobs": queue("jobs", delay_seconds=2), "new": queue("new"), "mail": topic("mail")})
    aws.fail("CreateTopic")
    result = project.reconcile("--rollback", status=1)
    assert rolled_back(result) == ["adopt kept", "delete new", "update jobs"]
    assert (aws.inventory(), queue_attribute(aws, "jobs", "DelaySeconds")) == (before, "1")
    assert project.git("rev-parse", "refs/gitstate/applied/shop/default") == base


def test_a_first_commit_rolls_back_to_nothing(project, aws):
    project.commit(stack())
    aws.fail("RunInstances")
    result = project.run("reconcile", "--yes", "--rollback", status=1)
    assert (aws.inventory(), aws.refusals) == ([], [])
    assert "Applied in part: 4 done, 1 failed, 0 skipped." in result.stdout
    assert "Rolled back: 4 changes done." in result.stdout


def test_it_says_what_it_could_not_restore(project, aws):
    project.apply({"data": table("data"), **queues("stays")})
    guarded = queue("guarded", deletion="protect")
    project.commit(
        {"data": table("data", "other"), "guarded": guarded, "mail": topic("mail"), **queues("stays", "new")}
    )
    aws.fail("CreateTopic")
    result = project.reconcile("--rollback", status=1)
    assert rolled_back(result) == ["delete new", "replace data"]
    unrestored = [d["address"] for d in result.document["diagnostics"] if d["code"] == "not_restored"]
    assert (sorted(unrestored), queue_names(aws)) == (["data", "guarded"], ["guarded", "stays"])


def test_an_object_that_moved_here_goes_back_to_its_project(project, aws):
    other = "version: 1\nproject: other\nproviders: {aws: {region: us-east-1}}\n"
    project.commit(queues("jobs"), header=other, path="other/gitstate.yaml")
    project.commit({})
    project.reconcile("-C", "other")
    project.write({"other/gitstate.yaml": other})
    project.commit({"mail": topic("mail"), **queues("jobs")})
    aws.fail("CreateTopic")
    assert rolled_back(project.reconcile("--rollback", status=1)) == ["release jobs"]
    assert queue_owner(aws, "jobs") == "other/default"


def test_it_is_refused_before_any_write_if_the_base_cannot_be_applied(project, aws):
    project.commit_files({"gitstate.yaml": "resources: ["})
    project.commit(queues("jobs"))
    assert (project.reconcile("--rollback", status=1).codes(), aws.writes) == (["no_rollback"], [])


@pytest.mark.parametrize("owner", [None, "other/prod"])
def test_what_the_run_adopted_goes_back_to_its_owner_whatever_its_deletion(project, aws, owner):
    aws.client("sqs").create_queue(QueueName="theirs", tags={"gitstate:owner": owner} if owner else {"a": "b"})
    project.apply(queues("taken"))
    project.apply({}, "removed: {taken: force}")
    project.commit({"taken": queue("theirs", adopt=owner or True, deletion="force"), "mail": topic("mail")})
    aws.fail("CreateTopic")
    assert rolled_back(project.reconcile("--rollback", status=1)) == ["release taken"]
    assert queue_owner(aws, "theirs") == owner


def test_a_commit_that_was_applied_in_full_is_not_rolled_back_when_a_repair_fails(project, aws):
    project.apply(queues("stays"))
    project.apply(queues("stays", "jobs"))
    aws.client("sqs").delete_queue(QueueUrl=queue_url(aws, "stays"))
    aws.fail("CreateQueue")
    assert project.reconcile("--rollback", status=1).codes("warning") == ["not_rolled_back"]
    assert queue_names(aws) == ["jobs"]


def test_it_names_a_bucket_that_was_never_marked(project, aws):
    project.commit({"files": bucket("files")})
    aws.fail("PutBucketTagging")
    result = project.reconcile("--rollback", status=1)
    assert result.codes("warning") == ["not_restored"] and "files is not deleted" in result.stderr


def test_a_new_object_that_is_to_be_kept_stays_ours_so_that_the_commit_can_be_tried_again(project, aws):
    project.commit({"jobs": queue("jobs", deletion="keep"), "mail": topic("mail")})
    aws.fail("CreateTopic")
    assert project.reconcile("--rollback", status=1).codes("warning") == ["not_restored"]
    aws.heal()
    assert project.reconcile().changes == ["create mail"]


def test_what_an_earlier_complete_run_made_is_not_deleted_for_a_base_that_never_ran(project, aws):
    project.apply(queues("jobs"))
    project.commit({})
    project.commit({"mail": topic("mail"), **queues("jobs", "new")})
    aws.fail("CreateTopic")
    result = project.reconcile("--rollback", status=1)
    assert (result.codes("warning"), queue_names(aws)) == (["not_restored"], ["jobs"])
