"""The table of Terraform types, and our own types' names, against the schema of the real provider."""

import difflib
import json
import os
import subprocess

import pytest

from gitstate.terraform.rebuild.keys import KeyRule
from gitstate_aws import AwsProvider
from gitstate_aws.terraform.table import TYPES
from gitstate_aws.terraform.templates import TEMPLATES

DEEPEST = 6  # a firewall's statements repeat themselves from there on

# Each is close to a name of Terraform's, and either means something else or is in users' history.
OWN_NAMES = {
    "aws.dynamodb_table.attributes",
    "aws.iam_role.inline_policies",
    "aws.s3_bucket.lifecycle_rule.abort_incomplete_multipart_upload",
    "aws.security_group_rule.cidr_block",
    "aws.security_group_rule.ipv6_cidr_block",
    "aws.security_group_rule.prefix_list_id",
}


@pytest.fixture(scope="module")
def schema(tofu_bench, tmp_path_factory):
    """Each resource type's members. No provider is configured, so nothing is called."""
    folder = tmp_path_factory.mktemp("schema")
    (folder / "main.tf").write_text('provider "aws" {}\n')
    run = {"cwd": folder, "env": os.environ | tofu_bench.environment, "check": True, "capture_output": True}
    subprocess.run([tofu_bench.program, "init"], **run)
    printed = subprocess.run([tofu_bench.program, "providers", "schema", "-json"], **run).stdout
    (provider,) = json.loads(printed)["provider_schemas"].values()
    return {name: each["block"] for name, each in provider["resource_schemas"].items()}


def members(block):
    """Attributes and nested blocks alike, each as a block."""
    found = {name: each["block"] for name, each in block.get("block_types", {}).items()}
    for name, attribute in block.get("attributes", {}).items():
        kind = attribute.get("type")
        while isinstance(kind, list):
            kind = kind[1]
        inner = {each: {"type": type} for each, type in kind.items()} if isinstance(kind, dict) else {}
        found[name] = {"attributes": attribute.get("nested_type", {}).get("attributes", inner)}
    return found


def has(block, path):
    for name in path.split("."):
        if name == "tags":  # what follows is the user's
            return name in members(block)
        if not name.isdigit() and (block := members(block).get(name)) is None:
            return False
    return True


def named_by(entry):
    """What a seed names needn't be there: the state gets only the attributes that a plan has shown."""
    yield from (*KeyRule(entry).names, *entry.write_only, *filter(None, [entry.force]), *(entry.parent or ())[:1])


def test_each_entry_names_what_its_type_has(schema):
    assert [name for name in TYPES if name not in schema] == []
    lacking = [(n, path) for n, entry in TYPES.items() for path in named_by(entry) if not has(schema[n], path)]
    assert lacking == []


def test_each_template_names_what_its_type_has(schema):
    def named(template):
        return *KeyRule(None, template).names, *(template.blank or ()), *filter(None, [template.parent])

    lacking = [(n, path) for n, each in TEMPLATES.items() for path in named(each) if not has(schema[n], path)]
    assert lacking == [("aws_backup_global_settings", "global_settings.isCrossAccountBackupEnabled")]  # in a mapping
    assert [name for name in TEMPLATES if has(schema[name], "tags_all")] == []


def test_an_entry_has_a_mark_if_default_tags_reach_its_type(schema):
    wholes = {name: entry for name, entry in TYPES.items() if not entry.part}
    del wholes[
        "aws_cloudformation_stack"
    ]  # its tags spread to its resources, so gitstate's own stacks have no such mark
    assert [name for name, entry in wholes.items() if entry.marked != has(schema[name], "tags_all")] == []


def inner_schemas(schema):
    for each in schema.get("anyOf", ()):
        yield from inner_schemas(each)
    yield from inner_schemas(schema["items"]) if "items" in schema else schema.get("properties", {}).items()


def near_misses(path, ours, block):
    theirs = members(block)
    for name, schema in ours.items():
        if name in theirs and path.count(".") <= DEEPEST:
            yield from near_misses(f"{path}.{name}", dict(inner_schemas(schema)), theirs[name])
        elif name not in theirs and "_wo" not in name:
            close = difflib.get_close_matches(name, theirs.keys() - ours.keys(), 1, 0.8)
            yield from ((f"{path}.{name}", each) for each in close if f"{path}.{name}" not in OWN_NAMES)


def test_no_name_of_ours_is_nearly_terraforms(schema):
    missed = []
    for kind in AwsProvider.types:
        ours = {name: spec.schema for name, spec in {**kind.key, **kind.properties}.items()}
        missed += near_misses(kind.name, ours, schema.get(kind.name.replace(".", "_"), {}))
    assert missed == []
