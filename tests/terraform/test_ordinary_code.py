"""What real root modules have around their resources."""

import pytest

from tests.support.terraform.tofu import provider_block
from tests.terraform.estate import CONFIG, apply, names, resource

CHECKED = """
check "there" {
  data "aws_sns_topic" "first" { name = "a" }
  assert {
    condition     = data.aws_sns_topic.first.name == "a"
    error_message = "It is gone."
  }
}
"""


@pytest.mark.long
def test_links_imports_in_a_loop_a_check_and_a_backend_that_init_would_complete(project, warm, aws):
    arns = [aws.client("sns").create_topic(Name=name)["TopicArn"] for name in "ab"]
    loop = 'for_each = toset(["a", "b"])'
    entries = 'for_each = { a = { name = "a" }, b = { name = "b" } }'
    imports = (
        f'import {{\n{entries}\nto = aws_sns_topic.it[each.value["name"]]\nid = "{arns[0][:-1]}${{each.key}}"\n}}\n'
    )
    project.write(
        {
            "shared/setup.tf": 'terraform {\nbackend "s3" {}\n}\n' + provider_block(None),
            "shared/lock.hcl": "",
            "prod/override.tf": 'terraform {\ncloud {\norganization = "acme"\n}\n}\n',
            "prod/gitstate.yaml": CONFIG,
            "prod/main.tf": imports + CHECKED + resource("aws_sns_topic", "it", loop, "name = each.key"),
        }
    )
    (project.path / "prod/setup.tf").symlink_to("../shared/setup.tf")
    (project.path / "prod/.terraform.lock.hcl").symlink_to("../shared/lock.hcl")
    project.commit_files({})
    assert sorted(apply(project, folder="prod").changes) == [f'adopt aws_sns_topic.it["{name}"]' for name in "ab"]
    assert (names(aws), apply(project, folder="prod").changes) == (["a", "b"], [])
    assert project.git("status", "--porcelain") == ""
