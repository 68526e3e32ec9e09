import shutil

import pytest
from filelock import FileLock

from tests.support.memory.resources import box, queue, queue_names, queues

NAMED = {"jobs": queue("${{ project }}-${{ environment }}")}


def commit_as(project, name, resources=NAMED, top="", folder="."):
    return project.commit(resources, top, project.header.replace("shop", name), f"{folder}/gitstate.yaml")


@pytest.mark.parametrize("way", ["destroy", "forget", "takes_over"])
def test_an_environment_that_left_fails_each_run_after_its_work(project, cloud, remote, way):
    project.commit(NAMED, "environments: {dev: {}, prod: {}, pr-*: {}}")
    for name in ("dev", "pr-7"):
        project.reconcile("--env", name)
    project.commit(NAMED, "environments: {prod: {}, pr-*: {}}")
    project.commit_files({"README": "unrelated"})
    assert project.plan("--env", "prod").codes("warning") == ["owner_gone"]
    assert project.reconcile("--env", "prod", status=1).codes() == ["owner_gone"]
    assert queue_names(cloud) == ["shop-dev", "shop-pr-7", "shop-prod"]
    listed = project.run("affected", "HEAD..HEAD", "--pending", status=1)
    assert (listed.document, "shop/dev has left" in listed.stderr) == ({"include": []}, True)
    if way == "takes_over":
        project.commit(NAMED, "environments: {prod: {takes_over: [shop/dev]}, pr-*: {}}")
    else:
        project.run(*(["forget", "shop/dev"] if way == "forget" else ["destroy", "--env", "dev", "--yes"]))
    project.reconcile("--env", "prod")
    assert ("shop-dev" in queue_names(cloud), "shop/dev" in remote.git("for-each-ref")) == (way == "forget", False)


@pytest.mark.parametrize("choice", [["-C", "apps/billing"], ["--project", "billing"]])
def test_a_project_whose_folder_is_gone_can_be_destroyed(project, cloud, choice):
    commit_as(project, "billing", NAMED | queues("moves"), folder="apps/billing")
    project.reconcile(folder="apps/billing")
    project.apply(queues("stays"))
    shutil.rmtree(project.path / "apps")
    project.commit(queues("stays", "moves"))
    assert "destroy --project billing" in project.run("affected", "HEAD..HEAD", "--pending", status=1).stderr
    project.run("destroy", *choice, "--yes")
    project.reconcile()
    assert queue_names(cloud) == ["moves", "stays"]


def test_destroy_does_not_follow_a_folder_that_only_moved(project, cloud):
    commit_as(project, "shop", folder="old")
    project.reconcile(folder="old")
    project.git("mv", "old", "new")
    project.commit_files({})
    assert "has moved to new" in project.run("destroy", "-C", "old", "--yes", status=1).stderr
    project.reconcile(folder="new")
    assert queue_names(cloud) == ["shop-default"]


@pytest.mark.parametrize("how", ["commit", "amend", "move"])
def test_a_rename_needs_takes_over(project, cloud, how):
    project.commit_files({"README": "first"})
    project.apply(NAMED)
    folder = "moved" if how == "move" else "."
    if how == "amend":
        project.git("reset", "--quiet", "--soft", "HEAD~1")
    project.write({"gitstate.yaml": None})
    commit_as(project, "store", folder=folder)
    assert project.reconcile(status=1, folder=folder).codes() == ["project_renamed"]
    assert queue_names(cloud) == ["shop-default"]
    commit_as(project, "store", top="takes_over: [shop/default]", folder=folder)
    project.reconcile(folder=folder)
    assert queue_names(cloud) == ["store-default"]


def test_a_takeover_waits_for_a_run_under_the_old_name(project, cloud):
    project.apply(NAMED)
    commit_as(project, "store", top="takes_over: [shop/default]")
    with FileLock(project.path / ".git/gitstate/shop/default.lock"):
        assert project.reconcile(status=1).codes() == ["locked"]
    assert queue_names(cloud) == ["shop-default"]
    project.reconcile()
    assert queue_names(cloud) == ["store-default"]


def test_a_copy_without_the_refs_may_take_a_new_name(project, cloud, tmp_path):
    project.apply(NAMED)
    copy = project.clone(tmp_path / "copy")
    copy.git("remote", "remove", "origin")
    commit_as(copy, "store")
    copy.reconcile()
    assert queue_names(cloud) == ["shop-default", "store-default"]


def test_what_another_branch_added_or_a_broken_config_hides_has_not_left(project, cloud):
    commit_as(project, "billing", folder="billing")
    project.reconcile(folder="billing")
    project.commit(NAMED, "environments: {prod: {}}")
    project.git("switch", "--quiet", "--create", "feature")
    project.commit(NAMED, "environments: {prod: {}, trial: {}}")
    project.reconcile("--env", "trial")
    project.git("switch", "--quiet", "main")
    project.commit_files({"billing/gitstate.yaml": "project: ["})
    assert project.reconcile("--env", "prod").changes == ["create jobs"]


def test_forgetting_a_misspelled_owner_is_an_error(project, cloud):
    project.apply(NAMED)
    assert "shop/default" in project.run("forget", "shpo/default", status=1).stderr


def test_one_that_was_destroyed_by_a_client_that_keeps_no_record_is_not_reported(project, cloud):
    project.commit(NAMED, "environments: {dev: {}, prod: {}}")
    project.reconcile("--env", "dev")
    project.git("update-ref", "-d", "refs/gitstate/applied/shop/dev")
    project.commit(NAMED, "environments: {prod: {}}")
    assert project.reconcile("--env", "prod").changes == ["create jobs"]


def test_a_takeover_that_is_rolled_back_leaves_the_old_record(project, cloud):
    project.commit(NAMED, "environments: {dev: {}, prod: {}}")
    for name in ("dev", "prod"):
        project.reconcile("--env", name)
    project.commit(NAMED | {"late": box("late")}, "environments: {prod: {takes_over: [shop/dev]}}")
    cloud.fail("create", "memory.box")
    project.reconcile("--env", "prod", "--rollback", status=1)
    assert project.git("for-each-ref", "refs/gitstate/runs/shop/dev") != ""


@pytest.mark.parametrize("has_run", [True, False])
def test_a_bookmark_that_outlived_its_takeover_is_not_reported(project, cloud, has_run):
    environments = "environments: {prod: {%s}, pr-*: {}}"
    old = project.commit(NAMED)
    commit_as(project, "store", top=environments % "takes_over: [shop/default]")
    commit_as(project, "store", top=environments % "")
    if has_run:
        project.reconcile("--env", "prod")
        project.git("update-ref", "-d", "refs/gitstate/runs/store/prod")
    project.git("update-ref", "refs/gitstate/applied/shop/default", old)
    for name in ("pr-1", "prod"):
        result = project.reconcile("--env", name, status=None)
        assert (result.codes(), result.codes("warning")) == ([] if has_run else ["project_renamed"], [])
