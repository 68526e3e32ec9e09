"""`init`, `schema`, `types` and `validate`."""

import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from gitstate.config import resource_types
from tests.support.memory import resources as memory
from tests.support.project import HEADER
from tests.support.resources import expression, queue

PLATFORM = sorted((Path(__file__).parents[2] / "fixtures" / "platform").iterdir())


def test_init_writes_a_project_that_plans_and_never_overwrites_one(cloud, project):
    project.run("init", "--provider", "memory", "--set", "region=west")
    text = (project.path / "gitstate.yaml").read_text()
    assert yaml.safe_load(text)["providers"] == {"memory": {"region": "west", "account": "memory"}}
    assert "No changes." in project.run("plan").stdout
    assert project.run("init", "--provider", "memory", "--format", "json", status=1).codes() == ["exists"]


def test_init_outside_a_repository_says_what_is_missing(cloud, project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare")
    assert "git init" in project.run("init", "-C", str(folder), "--provider", "memory").stderr
    assert (folder / "gitstate.yaml").exists()
    assert project.run("init", "--provider", "memory").stderr == ""


def test_init_in_a_new_folder_with_an_environment(cloud, project):
    project.run("init", "-C", "My Infra", "--env", "prod", "--provider", "memory")
    assert project.run("validate", "-C", "My Infra").stdout == "my-infra/prod is valid: 0 resources.\n"


def test_the_schema_tells_good_config_from_bad(project):
    schema = project.run("schema").document
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for folder in PLATFORM:
        validator.validate(yaml.safe_load((folder / "gitstate.yaml").read_text()))
    assert validator.is_valid({"resources": {"q": queue("orders", delay_seconds=5)}})
    assert not validator.is_valid({"resources": {"q": queue("orders", delay_second=5)}})


def test_types(project):
    lines = project.run("types").stdout.splitlines()[1:]
    assert [line.split()[0] for line in lines] == sorted(resource_types()) and max(map(len, lines)) <= 100
    text = project.run("types", "aws.vpc").stdout
    assert re.findall(r"(?m)^\w+$", text)[:4] == ["Key", "Properties", "Outputs", "Permissions"]
    assert re.search(r"cidr_block \(.*forces replacement", text) and "ec2:CreateVpc" in text
    (record,) = project.run("types", "aws.vpc", "--format", "json").document["types"]
    assert record["properties"]["cidr_block"]["forces_replace"] is True
    project.write({"gitstate.yaml": HEADER + record["example"]})
    assert "is valid" in project.run("validate").stdout
    assert "Did you mean `aws.sqs_queue`" in project.run("types", "aws_sqs_queue", status=1).stderr


def test_the_json_of_a_type_has_what_its_text_has(project):
    (record,) = project.run("types", "aws.secretsmanager_secret", "--format", "json").document["types"]
    properties = record["properties"]
    assert properties["secret_string"]["sensitive"] and properties["generate"]["create_only"]
    assert properties["secret_string_wo"]["sent_with"] == "secret_string_wo_version"
    assert "30 days" in record["notes"]


def commit_delays(project, environments):
    resources = {"q": memory.queue(delay_seconds=expression("vars.delay"))}
    project.commit(resources, f"environments: {environments}", memory.HEADER)


GOOD, BAD = "{variables: {delay: 1}}", "{variables: {delay: 901}}"


def test_validate_covers_every_environment(cloud, project):
    commit_delays(project, f"{{dev: {GOOD}, pr-*: {GOOD}}}")
    assert project.run("validate", "--format", "json").document["environments"] == ["dev", "pr-1"]
    commit_delays(project, f"{{dev: {GOOD}, prod: {BAD}, qa: {{}}}}")
    problems = project.run("validate", "--format", "json", status=1).document["diagnostics"]
    assert [problem["message"].rpartition(" (")[2] for problem in problems] == ["in prod)", "in qa)"]
    project.run("validate", "--env", "dev")
    assert cloud.calls == []


@pytest.mark.parametrize("other", ["pr-1", "'*-1'"])
def test_a_glob_is_checked_under_a_name_that_only_it_matches(project, other):
    commit_delays(project, f"{{{other}: {GOOD}, pr-*: {BAD}}}")
    assert project.run("validate", "--format", "json", status=1).codes() == ["invalid_value"]


def test_staged_reads_the_index(project):
    good, bad = ({"m/module.yaml": {"resources": {"q": queue("orders", delay_seconds=delay)}}} for delay in (1, 901))
    project.write({"gitstate.yaml": HEADER + "modules: {m: {source: ./m}}"} | good)
    project.git("add", "gitstate.yaml")
    project.run("validate")
    assert project.run("validate", "--staged", "--format", "json", status=1).codes() == ["unreadable_file"]
    project.git("add", "m")
    project.write(bad)
    project.run("validate", "--staged")
    assert project.run("validate", "--format", "json", status=1).codes() == ["invalid_value"]
