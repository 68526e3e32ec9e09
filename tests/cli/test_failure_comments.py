"""The comment about a config that doesn't load has the marker of the comment about its fix."""

import pytest

BROKEN = {
    "error below": "version: 1\nproject: shop\nresources: [\n",
    "error above": "version: [1\nlock: : :\nproject: shop # ours\n",
    "tab on the next line": "version: 1\nproject: shop\n\tlock: none\n",
    "next line indented": "version: 1\nproject: shop\n  lock: none\n",
    "nested name first": "a: ]\nvariables:\n  project: other\nproject: shop\n",
    "conflict above": "<<<<<<< ours\nlock: git\n=======\nlock: none\n>>>>>>> theirs\nproject: shop\n",
    "unclosed quote": 'version: 1\nproject: "shop\nlock: none\n',
    "given twice": "project: shop\nproject: other\n",
    "one line of JSON": '{"variables": {"project": "other"}, "project": "shop", "version": ]',
    "lines of JSON": '{\n  "version": ],\n  "project": "shop",\n}',
    "on the next line": "project:\n  shop\nresources: [\n",
    "not text": b"# \xff\x00\nproject: shop\n",
}


def marker(project, text):
    project.commit_files({"app/gitstate.yaml": text})
    return project.run("-C", "app", "plan", "--format", "markdown", status=1).stdout.split("\n")[0]


@pytest.mark.parametrize("text", BROKEN.values(), ids=BROKEN)
def test_the_name_is_found(project, text):
    assert marker(project, text) == "<!-- gitstate: shop/default -->"


@pytest.mark.parametrize("name", ["2024", "true"])
def test_a_name_that_yaml_types_is_text(project, name):
    assert marker(project, f"project: {name}\nresources: [\n") == f"<!-- gitstate: {name}/default -->"


@pytest.mark.parametrize("text", ["", "- project\n", "project: [a]\n", "project: '--> @team'\n"])
def test_without_a_name_the_folder_gives_one(project, text):
    assert marker(project, text) == "<!-- gitstate: app/default -->"
