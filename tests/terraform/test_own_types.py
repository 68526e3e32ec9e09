"""A type under `keys`, of a provider that gitstate knows nothing of. The AWS provider plays it, under another name."""

import pytest

from tests.support.terraform.tofu import provider_block
from tests.terraform.estate import CONFIG, apply, plan, problems, resource

SOURCE = "registry.opentofu.org/example/cloud"
TOP = """
terraform:
  keys: {aws_iot_thing: "{name}"}
deletion: force
"""


def commit(project, *names, more=""):
    code = f'terraform {{\n  required_providers {{\n    cloud = {{ source = "{SOURCE}" }}\n  }}\n}}\n'
    code += provider_block(None, more).replace('"aws"', '"cloud"')
    code += "".join(resource("aws_iot_thing", name, "provider = cloud", name=name) for name in names)
    project.commit_files({"gitstate.yaml": CONFIG + TOP, "main.tf": provider_block() + code})


@pytest.mark.long
def test_only_a_delete_that_its_provider_no_longer_reaches_is_refused(
    project, warm, aws, installed_plugins, monkeypatch
):
    monkeypatch.setitem(installed_plugins, SOURCE, installed_plugins["registry.opentofu.org/hashicorp/aws"])
    commit(project, "gone", "old", "kept")
    apply(project)
    aws.client("iot").delete_thing(thingName="gone")
    commit(project, "kept")
    assert plan(project, "HEAD~1..HEAD").changes == ["delete aws_iot_thing.old"]
    commit(project, "kept", more='assume_role { role_arn = "arn:aws:iam::222222222222:role/ci" }')
    refused = problems(plan(project, "HEAD~2..HEAD", status=1))
    assert refused == [("provider_gone", f"aws_iot_thing.{name}") for name in ("kept", "old")]
