"""Each folder of fixtures/ with an expected.json: its versions are committed in turn, and give those plans."""

import json
from pathlib import Path

import pytest

STORIES = sorted(file.parent for file in (Path(__file__).parents[1] / "fixtures").glob("*/expected.json"))


@pytest.mark.parametrize("story", STORIES, ids=lambda story: story.name)
def test_story(project, aws, tmp_path, story):
    for version, changes in json.loads((story / "expected.json").read_text()).items():
        project.commit_files({"gitstate.yaml": (story / f"{version}.yaml").read_bytes()})
        assert project.clone(tmp_path / version, "--depth=1").reconcile("HEAD~1..HEAD").changes == changes
        assert project.plan().changes == []
    project.run("destroy", "--yes")
    assert (aws.inventory(), aws.refusals) == ([], [])
