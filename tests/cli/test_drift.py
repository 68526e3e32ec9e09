from tests.support.resources import queue, queue_url, queues, ref, topic


def change_by_hand(aws, name, seconds):
    aws.client("sqs").set_queue_attributes(QueueUrl=queue_url(aws, name), Attributes={"DelaySeconds": str(seconds)})


def drift(project, *arguments, **options):
    return project.run("drift", "--format", "json", *arguments, **options)


def test_it_compares_with_the_applied_commit_and_never_writes(project, aws, remote, tmp_path):
    applied = project.commit({"jobs": queue("jobs", delay_seconds=5), "mail": queue("mail")})
    project.reconcile()
    project.commit({"jobs": queue("jobs", delay_seconds=6), "pending": queue("pending")})
    project.git("push", "--quiet", "origin", "main")
    clone = remote.clone(tmp_path / "clone", "--depth=1")
    assert "No drift." in clone.run("drift", "--detailed-exitcode").stdout

    change_by_hand(aws, "jobs", 9)
    aws.client("sqs").delete_queue(QueueUrl=queue_url(aws, "mail"))
    refs = remote.git("for-each-ref")
    aws.clear()
    result = drift(clone, "--detailed-exitcode", status=2)
    assert (result.changes, result.document["head"]) == (["update jobs", "create mail"], applied)
    assert result.change("update", "jobs")["diff"] == {"delay_seconds": {"before": 9, "after": 5}}
    assert {change["reason"] for change in result.document["changes"]} == {"drift"}
    assert (result.document["diagnostics"], aws.writes, remote.git("for-each-ref")) == ([], [], refs)
    assert f"Drift for shop/default in 123456789012/us-east-1, against {applied[:7]}" in clone.run("drift").stdout
    assert "### Drift for `shop/default`" in clone.run("drift", "--format", "markdown").stdout


def test_without_a_bookmark_it_compares_with_head_and_says_so(project, aws):
    project.commit(queues("jobs"))
    result = drift(project)
    assert (result.changes, result.codes("warning")) == (["create jobs"], ["no_bookmark"])


def test_it_follows_a_folder_that_moved_after_the_applied_commit(project, aws):
    project.apply({"jobs": queue("jobs", delay_seconds=5)})
    (project.path / "infra").mkdir()
    project.git("mv", "gitstate.yaml", "infra")
    project.commit_files({})
    change_by_hand(aws, "jobs", 9)
    assert drift(project, "-C", "infra").changes == ["update jobs"]


def test_a_secret_or_parameter_that_the_job_lacks_is_no_drift(project, aws, monkeypatch):
    secret = {"type": "aws.secretsmanager_secret", "key": {"name": "token"}}
    resources = {
        "token": secret | {"properties": {"secret_string": "${{ secrets.TOKEN }}"}},
        "alerts": topic("alerts", display_name="${{ parameters.title }}", tags={"token": ref("token", "arn")}),
    }
    project.commit(resources, "parameters: [title]")
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", "first-value")
    project.reconcile("--set", "title=Shop")
    monkeypatch.delenv("GITSTATE_SECRET_TOKEN")
    result = drift(project, "--detailed-exitcode")
    assert (result.changes, result.codes("warning")) == ([], ["secret_missing"])

    aws.client("secretsmanager").put_secret_value(SecretId="token", SecretString="changed-by-hand")
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", "first-value")
    result = drift(project)
    assert result.changes == ["update token"]
    assert "first-value" not in result.stdout
    assert "by-hand" not in result.stdout


def test_a_failed_read_is_an_error_and_not_a_clean_bill(project, aws):
    project.apply(queues("jobs"))
    aws.fail("ListQueueTags")
    result = project.run("drift", status=1)
    assert "No drift" not in result.stdout
    assert "sqs:ListQueueTags" in result.stderr
