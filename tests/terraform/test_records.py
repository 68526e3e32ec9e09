"""What the shared run keeps on record, through real OpenTofu."""

import shutil

from tests.support.terraform.tofu import provider_block
from tests.terraform.estate import apply, commit, names, plan, topic

RECORD = "refs/gitstate/runs/shop/default"


def test_an_attempt_is_undone_a_scope_holds_and_a_gone_folder_is_destroyed(project, warm, aws):
    project.commit_files({"README": "first"})
    commit(project, topic("stays") + topic("tpyo"), folder="infra")
    apply(project, "-C", "infra")
    text, tree = project.git("log", "--format=%B", RECORD), project.git("rev-parse", f"{RECORD}^{{tree}}")

    def store(record):
        project.lose_refs()
        project.git("update-ref", RECORD, project.git("commit-tree", "-m", record, tree))

    head = project.git("rev-parse", "HEAD")
    unfinished = text.replace(f'"{head}"', "null").replace("[]", f'["{head}"]')
    project.git("reset", "--quiet", "--soft", "HEAD~1")
    commit(project, topic("stays"), folder="infra")
    store(unfinished.replace("123456789012", "210987654321"))
    refused = apply(project, "-C", "infra", status=1)
    assert (refused.codes(), refused.changes) == (["scope_changed"], ["delete aws_sns_topic.tpyo"])
    store(unfinished)
    shutil.rmtree(project.path / "infra")
    project.commit_files({})
    assert "tf destroy --project shop" in project.run("affected", "HEAD..HEAD", "--pending", status=1).stderr
    project.run("tf", "destroy", "-C", "infra", "--yes")
    assert (names(aws), project.git("for-each-ref", "refs/gitstate")) == ([], "")


def test_a_commit_may_move_a_provider_block_once_each_resource_says_where_it_goes(project, warm, aws):
    commit(project, topic("moves"))
    apply(project)
    project.commit_files({"providers.tf": provider_block(region="us-west-2")})
    refused = plan(project, "HEAD~1..HEAD", status=1)
    assert refused.codes() == ["key_ignored"] and "Write the `region`" in refused.stderr


def test_credentials_for_another_account_build_no_copy(project, warm, aws, monkeypatch):
    commit(project, topic("stays"))
    apply(project)
    commit(project, topic("stays") + topic("more"))
    monkeypatch.setenv("MOTO_ACCOUNT_ID", "210987654321")
    assert apply(project, status=1).codes() == ["scope_changed"]
    assert names(aws) == []


def test_the_drift_job_compares_the_applied_commit_after_a_move_that_failed(project, warm, aws, monkeypatch, tmp_path):
    commit(project, topic("moves"))
    apply(project)
    moved = topic("moves", 'region = "us-west-2"')
    head = project.commit_files({"providers.tf": provider_block(region="us-west-2"), "main.tf": moved})
    aws.fail("CreateTopic")
    aws.fail("DeleteTopic")
    assert "terraform" in apply(project, status=1).codes()
    for name in ("GITHUB_ACTIONS", "CI_COMMIT_BRANCH", "CI_MERGE_REQUEST_IID"):
        monkeypatch.delenv(name, raising=False)
    for name, value in {"GITLAB_CI": "true", "CI_PROJECT_DIR": str(tmp_path), "CI_COMMIT_SHA": head}.items():
        monkeypatch.setenv(name, value)
    assert "didn't finish" in project.run("ci", "drift").stderr
