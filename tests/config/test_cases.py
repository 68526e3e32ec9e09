"""Each folder in cases/ pins what a config means. Users can't edit their history, so a result never changes.

A folder that loads has `expected.yaml`: environment -> tree, as `shown_tree` gives it, with resources in order. The
name `ENVIRONMENT (past)` loads it as an old commit. In a folder that does not load, each line that is reported ends
with `# error: CODE: part of the message or remedy`, and no other line may be reported.
"""

import re
import shutil
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from gitstate.config import editor_schema
from gitstate.config.yaml import document
from gitstate.diagnostics import Failure
from tests.config.loading import load_commit, shown_tree, typed
from tests.support.project import Project

CASES = Path(__file__).parent / "cases"
FIXTURES = Path(__file__).parents[2] / "fixtures"


def marked_errors(name):
    return {
        (file.relative_to(CASES).as_posix(), number, found[1]): found[2]
        for file in sorted((CASES / name).rglob("*"))
        if file.is_file()
        for number, line in enumerate(file.read_text().splitlines(), 1)
        for found in re.finditer(r"# error: (\w+): (.*?)(?= +# error:|$)", line)
    }


def expected_trees():
    for file in sorted(CASES.glob("*/expected.yaml")):
        for label, tree in yaml.safe_load(file.read_text()).items():
            yield pytest.param(file.parent.name, label, tree, id=f"{file.parent.name}-{label}")


NAMES = sorted(folder.name for folder in CASES.iterdir())
REFUSED = [name for name in NAMES if marked_errors(name) or not (CASES / name / "expected.yaml").exists()]


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    project = Project.init(tmp_path_factory.mktemp("cases"))
    shutil.copytree(CASES, project.path, dirs_exist_ok=True)
    return project, project.commit_files({})


@pytest.mark.parametrize(("name", "label", "expected"), list(expected_trees()))
def test_tree(committed, name, label, expected):
    environment, _, past = label.partition(" ")
    for old in (True,) if past else (False, True):
        tree = shown_tree(load_commit(*committed, environment, name, past=old))
        assert typed(tree) == typed(expected)
        assert list(tree.get("resources", ())) == list(expected.get("resources", ()))


@pytest.mark.parametrize("name", REFUSED)
def test_errors(committed, name):
    with pytest.raises(Failure) as failure:
        load_commit(*committed, folder=name)
    found = {}
    for problem in failure.value.diagnostics:
        assert problem.remedy, problem
        assert problem.location.commit == committed[1]
        place = (problem.location.file, problem.location.line, problem.code)
        found[place] = f"{found.get(place, '')}{problem.message} {problem.remedy} "
    expected = marked_errors(name)
    assert {place: text for place, text in found.items() if place not in expected} == {}
    for place, part in expected.items():
        assert part in found.get(place, "nothing was reported"), place


@pytest.fixture(scope="module")
def editor():
    Draft202012Validator.check_schema(schema := editor_schema())
    return Draft202012Validator(schema)


def test_the_editor_schema_accepts_what_loads(editor):
    files = [file for name in NAMES if name not in REFUSED for file in (CASES / name).rglob("*.yaml")]
    files = [file for file in files if file.name not in ("expected.yaml", "module.yaml")]
    for file in [*files, *FIXTURES.rglob("gitstate.yaml")]:
        data = document.parse(file.read_bytes(), file.name, None)[0].value
        assert [f"{file} {error.json_path}: {error.message}" for error in editor.iter_errors(data)] == []


@pytest.mark.parametrize(
    "text",
    [
        "resources: {a: {type: aws.sqs_queue, key: {name: a}, properties: {delay_secnds: 1}}}",
        "resources: {a: {type: aws.sqs_queue, key: {name: a}, properties: {delay_seconds: soon}}}",
        "resources: {a: {type: aws.sqs_queue, key: {nme: a}}}",
        "resources: {a: {type: aws.sqs_queue, deletion: never}}",
        "resources: {a: {type: aws.security_group, properties: {ingress: [{protocl: tcp}]}}}",
        "resources: {a: {type: aws.queue}}",
        "providers: {aws: {regin: us-east-1}}",
        "providers: {west: {type: aws, regin: us-west-2}}",
        "resource: {}",
    ],
)
def test_the_editor_schema_rejects_mistakes(editor, text):
    assert not editor.is_valid(yaml.safe_load(text))
