"""Each type that has ids of AWS's choosing, found by its id and in a list."""

from operator import attrgetter

import pytest
import yaml

from gitstate.config.lookup_types import can_find_by_id
from gitstate_aws import AwsProvider
from tests.support.resources import expression, ref

KINDS = [kind for kind in AwsProvider.types if can_find_by_id(kind) and not kind.lookup_only]
READER = "version: 1\nproject: reader\nproviders:\n  aws: {region: us-east-1}\n"


@pytest.mark.parametrize("kind", KINDS, ids=attrgetter("name"))
def test_the_examples_object_is_found(project, aws, kind):
    address = next(name for name, each in yaml.safe_load(kind.example).items() if each["type"] == kind.name)
    project.apply(kind.example, f"outputs:\n  id: {ref(address)}")
    id = project.run("outputs", "--format", "json").document["outputs"]["id"]["value"]
    key = project.run("destroy", "--dry-run", "--format", "json", status=None).change("delete", address)["key"]
    lookups = {
        "one": {"type": kind.name, "lookup": True, "key": {"id": id}},
        "every": {"type": kind.name, "lookup": "all", "key": key},
    }
    top = f"outputs:\n  one: {ref('one')}\n  every: {expression('resources.every | map(item.id)')}"
    project.commit(lookups, top, READER, "reader/gitstate.yaml")
    shown = project.run("outputs", "--format", "json", folder="reader").document["outputs"]
    assert (shown["one"]["value"], shown["every"]["value"]) == (id, [id])
