from tests.support.resources import queue, queue_attribute, queue_names, queue_owner, queues, stack, table, topic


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
