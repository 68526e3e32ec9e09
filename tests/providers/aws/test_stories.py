"""Each folder of fixtures/ with an expected.json: its versions are committed in turn, and give those plans.

A version is a gitstate.yaml, or a folder with a whole tree.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.aws.conduct import actions
from tests.support.project import HEADER, Project

STORIES = sorted(file.parent for file in (Path(__file__).parents[3] / "fixtures").glob("*/expected.json"))


def commit_version(project, source):
    project.git("rm", "-r", "--quiet", "--ignore-unmatch", ".")
    if source.is_dir():
        shutil.copytree(source, project.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copy(source.with_name(f"{source.name}.yaml"), project.path / "gitstate.yaml")
    project.commit_files({})


def within_policy(project, aws, use, run):
    """Every call of a run is one that the printed policy allows."""
    (statement,) = project.run("types", "--policy", "--for", use).document["Statement"]
    aws.calls.clear()
    result = run()
    assert aws.calls
    assert actions(aws.calls) - set(statement["Action"]) == set()
    return result


@pytest.mark.parametrize("story", STORIES, ids=lambda story: story.name)
def test_story(project, aws, tmp_path, story):
    for version, changes in json.loads((story / "expected.json").read_text()).items():
        commit_version(project, story / version)
        clone = project.clone(tmp_path / version, "--depth=1")
        assert within_policy(project, aws, "apply", clone.reconcile).changes == changes, version
        assert within_policy(project, aws, "plan", project.plan).changes == []
    assert within_policy(project, aws, "discover", lambda: project.run("orphans", "--detailed-exitcode")).stderr == ""
    is_found_again(project, aws, tmp_path)
    within_policy(project, aws, "apply", lambda: project.run("destroy", "--yes"))
    assert (aws.inventory(), aws.refusals) == ([], [])


def is_found_again(project, aws, tmp_path):
    """Let go of everything, discover it from a new project, and take it back."""
    config, owned = (project.path / "gitstate.yaml").read_text(), aws.inventory()
    header = config[: config.index("\n", config.index("\nproject:") + 1) + 1]
    leaver = project.clone(tmp_path / "leaver")
    addresses = [record["address"] for record in project.run("graph", "--format", "json").document["resources"]]
    leaver.commit({}, f"lock: none\nremoved: {json.dumps(dict.fromkeys(addresses, 'keep'))}", header=header)
    released = leaver.reconcile().document["changes"]
    assert {owner for _, _, owner in aws.inventory()} == {None}

    finder = Project.init(tmp_path / "finder")
    finder.commit(header=HEADER.replace("shop", "finder"))
    found = within_policy(finder, aws, "discover", lambda: finder.run("discover")).stdout
    finder.write({"found.yaml": found.encode()})
    finder.commit(top="include: [found.yaml]", header=HEADER.replace("shop", "finder"))
    adopted = finder.plan().document["changes"]
    assert {change["action"] for change in adopted} == {"adopt"}
    assert [change["address"] for change in adopted if change["diff"]] == []
    # A group's rules are discovered as its properties.
    expected = [change["object_id"] for change in released if change["type"] != "aws.security_group_rule"]
    assert set(expected) <= {change["object_id"] for change in adopted}

    project.commit_files({"gitstate.yaml": f"{config}\nadopt: true\n"})
    project.reconcile()
    project.commit_files({"gitstate.yaml": config})
    assert aws.inventory() == owned
