import json

import pytest

from tests.support.resources import queue, queues

SHOP = """
version: 1
project: shop
variables: {delay: 0}
environments:
  dev:
  prod: {variables: {delay: 1}}
  pr-*:
modules:
  jobs: {source: ../../shared}
resources:
  orders:
    type: aws.sqs_queue
    key: {name: "orders-${{ environment }}"}
    properties: {delay_seconds: "${{ vars.delay }}", tags: {note: "${{ file('note.txt') }}"}}
"""
DATA = "version: 1\nproject: data\nmodules: {jobs: {source: ../shared}}\n"
ALL = ["data/default", "shop/dev", "shop/prod"]


@pytest.fixture
def estate(project):
    project.commit_files(
        {
            "apps/shop/gitstate.yaml": SHOP,
            "apps/shop/note.txt": "one",
            "data/gitstate.yaml": DATA,
            "shared/module.yaml": {"resources": {"jobs": queue("${{ project }}-${{ environment }}")}},
            "examples/gitstate.yaml": "never loaded: [",
        }
    )
    return project


def listed(project, *arguments, **options):
    jobs = project.run("affected", *arguments, **options).document["include"]
    return sorted(f"{job['project']}/{job['environment']}" for job in jobs)


def after(project, files, *arguments):
    project.commit_files(files)
    return listed(project, "HEAD~1..HEAD", *arguments)


def test_only_what_a_change_reaches_is_listed(estate):
    commented = "# a comment\n" + SHOP.replace("variables: {delay: 0}", "variables: {unused: 1, delay: 0}")
    assert after(estate, {"README": "text", "apps/shop/gitstate.yaml": commented.replace("\n", "\r\n")}) == []
    assert estate.run("affected", "HEAD~1..HEAD").stdout == '{"include": []}\n'
    assert after(estate, {"apps/shop/gitstate.yaml": SHOP.replace("delay: 1", "delay: 2")}) == ["shop/prod"]
    assert after(estate, {"apps/shop/note.txt": "two"}) == ["shop/dev", "shop/prod"]
    assert after(estate, {"shared/module.yaml": {"resources": queues("other")}}) == ALL
    assert listed(estate, "HEAD~1..HEAD", folder="data") == ALL
    assert listed(estate, "HEAD~1..HEAD", "--env", "pr-7") == ["shop/pr-7"]
    assert estate.run("affected", "HEAD~1..HEAD", "-C", "apps", "--env", "dev").document == {
        "include": [{"project": "shop", "environment": "dev", "directory": "apps/shop", "stage": 0}]
    }
    assert estate.run("affected", "HEAD~1..HEAD", "-C", "data", "--format", "text").stdout == "data/default  data\n"
    assert "Did you mean `prod`" in estate.run("affected", "HEAD~1..HEAD", "--env", "prd", status=1).stderr


def test_projects_that_come_move_break_and_go(estate):
    assert after(estate, {"data/gitstate.yaml": None, "store/gitstate.yaml": DATA}) == []
    estate.commit_files({"gitstate.yaml": "version: 1\nproject: top\n"})
    assert estate.run("affected", "HEAD~1..HEAD").document["include"][0]["directory"] == "."
    for broken in (DATA + "resources: {a: {type: nothing}}", "["):
        assert after(estate, {"store/gitstate.yaml": broken}) == ["data/default"]
        assert "doesn't load" in estate.run("affected", "HEAD~1..HEAD").stderr
    assert after(estate, {"store/gitstate.yaml": DATA}) == ["data/default"]
    estate.commit_files({"store/gitstate.yaml": None, "apps/shop/gitstate.yaml": SHOP.replace("  dev:\n", "")})
    result = estate.run("affected", "HEAD~1..HEAD")
    assert result.document == {"include": []}
    assert "data/default has left" in result.stderr and "destroy --env dev" in result.stderr
    estate.commit_files({"gitstate.yaml": "version: 1\nproject: root\ntakes_over: [top/default]\n"})
    assert estate.run("affected", "HEAD~1..HEAD").stderr == ""
    estate.commit_files({"new/gitstate.yaml": "["})
    assert "new/gitstate.yaml" in estate.run("affected", "HEAD~1..HEAD", status=1).stderr


def test_an_unknown_base_lists_all_and_a_pull_request_only_its_own(estate):
    estate.commit_files({"examples/gitstate.yaml": None})
    assert listed(estate, f"{'0' * 40}..HEAD") == ALL
    estate.git("switch", "--quiet", "--create", "branch")
    estate.commit_files({"data/gitstate.yaml": DATA + f"resources: {json.dumps(queues('a'))}"})
    estate.git("switch", "--quiet", "main")
    estate.commit_files({"apps/shop/note.txt": "two"})
    assert listed(estate, "main...branch") == ["data/default"]


def test_pending_adds_what_a_skipped_or_failed_job_left(estate):
    for owner in ("shop/dev", "shop/prod"):
        estate.git("update-ref", f"refs/gitstate/applied/{owner}", "HEAD")
    assert after(estate, {"README": "text"}, "--pending") == ["data/default"]  # never applied
    estate.git("update-ref", "refs/gitstate/applied/data/default", "HEAD")
    estate.commit_files({"apps/shop/gitstate.yaml": SHOP.replace("delay: 1", "delay: 2")})
    assert after(estate, {"README": "more"}) == []
    assert listed(estate, "HEAD~1..HEAD", "--pending") == ["shop/prod"]
    estate.commit_files({"apps/shop/gitstate.yaml": SHOP})
    assert listed(estate, "HEAD..HEAD", "--pending") == ["shop/prod"]  # part of the reverted change may have run
