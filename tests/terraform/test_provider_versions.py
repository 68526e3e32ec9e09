"""Older versions of the AWS provider, and lock files from elsewhere.

OLDER_AWS_PROVIDERS lists folders, as PATH does, in which conda-forge's terraform-provider-aws 4 and 5 are installed.
"""

import os
from pathlib import Path

import pytest

from tests.support.terraform.tofu import provider_block
from tests.terraform.estate import CONFIG, OWNER, apply, plan, problems, resource, topic

BROAD = (Path(__file__).parent / "any_version/main.tf").read_text()
SERVICES = "sts iam ec2 s3 s3control sns logs events dynamodb ssm ecr"


@pytest.fixture
def older(tofu, tmp_path, monkeypatch):
    """Adds a major version to the mirror, and gives the whole of its number."""

    def add(major):
        folders = filter(None, os.environ.get("OLDER_AWS_PROVIDERS", "").split(os.pathsep))
        found = [each for folder in folders for each in Path(folder).glob(f"plugins/*/hashicorp/aws/{major}.*")]
        if not found:
            pytest.skip(f"OLDER_AWS_PROVIDERS has no version {major}")
        for binary in found[0].glob("*/*"):
            link = tmp_path.joinpath("mirror/registry.opentofu.org", *binary.parts[-5:])
            link.parent.mkdir(parents=True)
            link.symlink_to(binary)
        more = f'provider_installation {{\nfilesystem_mirror {{ path = "{tmp_path}/mirror" }}\n'
        settings = Path(tofu.environment["TF_CLI_CONFIG_FILE"]).read_text().replace("provider_installation {\n", more)
        (tmp_path / "tofurc").write_text(settings)
        monkeypatch.setenv("TF_CLI_CONFIG_FILE", str(tmp_path / "tofurc"))
        return found[0].name

    return add


def requiring(constraint):
    return (
        f'terraform {{\nrequired_providers {{\naws = {{ source = "hashicorp/aws", version = "{constraint}" }}\n}}\n}}\n'
    )


def lock(version, host="registry.terraform.io"):
    return f'provider "{host}/hashicorp/aws" {{\nversion = "{version}"\nhashes = ["h1:{"A" * 43}="]\n}}\n'


def with_endpoints(aws, more=""):
    """Version 4 doesn't read AWS_ENDPOINT_URL."""
    lines = "".join(f'{name} = "{aws.url}"\n' for name in SERVICES.split())
    return provider_block(None, f"endpoints {{\n{lines}}}\n{more}")


def ours(aws):
    return [each for each in aws.inventory("us-east-1") if each[2] == OWNER]


@pytest.mark.long
@pytest.mark.parametrize("major", [5, 4])
def test_the_life_of_a_root(project, older, aws, major):
    older(major)
    own = 'ignore_tags {\nkeys = ["theirs"]\n}'
    files = {"gitstate.yaml": CONFIG + "deletion: force", "providers.tf": with_endpoints(aws, own)}
    project.commit_files(
        {**files, "versions.tf": requiring(f"~> {major}.0"), "main.tf": BROAD, "more.tf": topic("news")}
    )
    made = apply(project).changes
    sns = aws.client("sns")
    arn = sns.list_topics()["Topics"][0]["TopicArn"]
    sns.tag_resource(ResourceArn=arn, Tags=[{"Key": "theirs", "Value": "x"}])
    assert "gitstate:created-by" in [each["Key"] for each in sns.list_tags_for_resource(ResourceArn=arn)["Tags"]]
    again = plan(project)
    assert (again.changes, problems(again, "warning")) == ([], [])
    renamed = BROAD.replace('"aws_iam_role" "it"', '"aws_iam_role" "new"').replace(
        "aws_iam_role.it", "aws_iam_role.new"
    )
    project.commit_files({"main.tf": renamed, "more.tf": None})
    assert apply(project).changes == ["delete aws_sns_topic.news"]
    assert len(project.run("tf", "destroy", "--yes", "--format", "json").changes) == len(made) - 1
    assert ours(aws) == []


@pytest.mark.long
def test_an_upgrade_from_5_to_6_with_terraforms_own_lock_file(project, older, aws):
    files = {"gitstate.yaml": CONFIG + "deletion: force", "providers.tf": provider_block(None)}
    files["versions.tf"] = requiring(">= 5.0")
    gone = topic("news") + resource("aws_eip", "old", "vpc = true", 'tags = { Name = "old" }')
    project.commit_files({**files, ".terraform.lock.hcl": lock(older(5)), "main.tf": BROAD, "more.tf": gone})
    apply(project)
    project.commit_files({".terraform.lock.hcl": None, "more.tf": None, "versions.tf": requiring("~> 6.0")})
    assert sorted(apply(project).changes) == ["delete aws_eip.old", "delete aws_sns_topic.news"]


@pytest.mark.parametrize(
    ("constraint", "locked", "is_refused"),
    [
        ("~> 3.0", "", True),
        ("< 4", "", True),
        (">= 3.0", "3.74.1", True),
        (">= 3.0", "", False),
        ("> 4.1, < 4.2", "", False),
    ],
)
def test_a_version_that_is_too_old_is_refused_from_the_files_alone(project, constraint, locked, is_refused):
    code = requiring(constraint) + provider_block(None) + topic("news")
    project.commit_files({"gitstate.yaml": CONFIG, "main.tf": code, ".terraform.lock.hcl": locked and lock(locked)})
    result = project.run("tf", "assess", "--format", "json", status=None)
    assert result.codes() == (["provider_version"] if is_refused else [])
