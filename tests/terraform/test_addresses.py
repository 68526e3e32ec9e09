"""Code with no mark and no keys: its objects are found by their addresses."""

import json

import pytest

from tests.support.terraform.tofu import provider_block
from tests.terraform.estate import CONFIG, OWNER, apply, plan, problems, resource

NETWORK = """
    variable "ranges" {}
    resource "aws_vpc" "this" { cidr_block = "10.0.0.0/16" }
    resource "aws_subnet" "this" {
      count      = length(var.ranges)
      vpc_id     = aws_vpc.this.id
      cidr_block = "10.0.${var.ranges[count.index]}.0/24"
      tags       = { Name = "all alike" }
    }
    resource "aws_route_table" "this" {
      vpc_id = aws_vpc.this.id
      lifecycle { ignore_changes = [tags] }
    }
    resource "aws_route_table_association" "this" {
      count          = length(var.ranges)
      subnet_id      = aws_subnet.this[count.index].id
      route_table_id = aws_route_table.this.id
    }
"""
FIRST = "lifecycle { create_before_destroy = true }"


def commit(project, code, top=""):
    files = {"gitstate.yaml": CONFIG + top, "providers.tf": provider_block(None), "network/main.tf": NETWORK}
    return project.commit_files(files | {"main.tf": code})


def network(name, *ranges):
    loop = r'toset(["a \"b\" $${c}"])'
    return f'module "{name}" {{\n  source = "./network"\n  for_each = {loop}\n  ranges = {list(ranges)}\n}}\n'


def tags_of(item):
    return {tag["Key"]: tag["Value"] for tag in item.get("Tags", ())}


def ours(aws, kind, label):
    items = getattr(aws.client("ec2"), f"describe_{kind}s")()[kind.title().replace("_", "") + "s"]
    found = [item for item in items if tags_of(item).get("gitstate:owner") == OWNER]
    return sorted((item[label], item[f"{'Group' if 'group' in kind else kind.title()}Id"]) for item in found)


def subnets(aws):
    return ours(aws, "subnet", "CidrBlock")


def actions(result):
    return sorted(change.split()[0] for change in result.changes)


def test_a_module_is_renamed_and_its_count_shifts(project, warm, aws):
    commit(project, network("old", 1, 2, 3), "lock: none\n")
    assert actions(apply(project)) == ["create"] * 8
    before = subnets(aws)

    commit(project, network("new", 1, 2, 3), "lock: none\n")
    made = len(aws.writes)
    assert actions(apply(project)) == ["update"] * 5
    assert (subnets(aws), set(aws.writes[made:])) == (before, {"CreateTags"})

    # As a run leaves it that was killed when it had retagged one subnet, so that two have the first address.
    ec2 = aws.client("ec2")
    first = tags_of(ec2.describe_subnets(SubnetIds=[before[0][1]])["Subnets"][0])["gitstate:address"]
    ec2.create_tags(Resources=[before[1][1]], Tags=[{"Key": "gitstate:address", "Value": first}])
    commit(project, network("new", 2, 3), "lock: none\n")
    assert actions(apply(project)) == ["delete", "delete", "update"]
    assert subnets(aws) == before[1:]
    assert plan(project, "HEAD~1..HEAD").changes == []


@pytest.mark.long
def test_a_shift_is_told_from_edits_or_refused(project, warm, aws):
    commit(project, network("net", 1, 2, 3))
    apply(project)
    before = subnets(aws)
    commit(project, network("net", 2, 3, 4))
    assert [code for code, _ in problems(apply(project, status=1))] == ["ambiguous_rename"]
    commit(project, network("net", 0, 2, 1, 3))
    assert actions(apply(project)) == ["create", "create", "update", "update"]
    assert subnets(aws)[1:] == before
    assert plan(project, "HEAD~1..HEAD").changes == []
    project.run("tf", "destroy", "--yes")
    assert aws.inventory() == []


def test_a_crash_between_the_halves_of_a_replace_heals(project, warm, aws):
    def group(description):
        return resource("aws_security_group", "web", FIRST, name_prefix="web-", description=description)

    commit(project, group("old"))
    apply(project)
    commit(project, group("new"))
    aws.fail("DeleteSecurityGroup")
    apply(project, status=1)
    old, new = sorted(ours(aws, "security_group", "Description"), reverse=True)
    aws.heal()
    assert apply(project).changes == ["delete aws_security_group.web"]
    assert (old[0], ours(aws, "security_group", "Description")) == ("old", [new])


@pytest.mark.long
def test_moved_blocks_say_what_equal_values_cannot(project, warm, aws):
    def vpcs(*names, more=""):
        return "".join(resource("aws_vpc", name, more, cidr_block="10.0.0.0/16") for name in names)

    commit(project, vpcs("a", "b"))
    apply(project)
    before = ours(aws, "vpc", "CidrBlock")
    commit(project, vpcs("c", "d"))
    assert problems(apply(project, status=1)) == [("ambiguous_rename", "aws_vpc.a")]
    edited = vpcs("c", more='tags = { Team = "web" }') + vpcs("d")
    commit(project, edited + "moved {\n  from = aws_vpc.a\n  to = aws_vpc.c\n}\n")
    commit(project, edited)
    assert sorted(apply(project).changes) == ["update aws_vpc.c", "update aws_vpc.d"]
    assert ours(aws, "vpc", "CidrBlock") == before

    commit(project, vpcs("c", more='tags = { Team = "web" }'), "removed: {aws_vpc.d: keep}\n")
    assert apply(project).changes == ["release aws_vpc.d"]
    assert sorted(len(tags_of(vpc)) for vpc in aws.client("ec2").describe_vpcs()["Vpcs"] if not vpc["IsDefault"]) == [
        0,
        3,
    ]


@pytest.mark.long
def test_a_key_that_a_second_instance_gets_stays_with_the_first(project, warm, aws):
    def named(label):
        return resource("aws_vpc", label, 'tags = { Name = "main" }', cidr_block="10.0.0.0/16")

    commit(project, named("z"))
    apply(project)
    (vpc,) = (each for each in aws.client("ec2").describe_vpcs()["Vpcs"] if not each["IsDefault"])
    assert tags_of(vpc) == {"Name": "main", "gitstate:owner": OWNER}
    commit(project, named("a") + named("z"))
    assert sorted(apply(project).changes) == ["create aws_vpc.a", "update aws_vpc.z"]
    commit(project, named("z"))
    assert apply(project).changes == ["delete aws_vpc.a"]
    assert ours(aws, "vpc", "CidrBlock") == [("10.0.0.0/16", vpc["VpcId"])]


@pytest.mark.long
def test_generated_names_are_found_again_in_each_environment(project, warm, aws):
    may = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}
    role = [
        f"assume_role_policy = jsonencode({json.dumps({'Statement': [may]})})",
        "name_prefix = substr(aws_sqs_queue.jobs.name, 0, 20)",
    ]
    copied_by_moto = "lifecycle { ignore_changes = [tag_specifications] }"
    group = [
        "min_size = 0",
        "max_size = 0",
        'availability_zones = ["us-east-1a"]',
        "launch_template { id = aws_launch_template.web.id }",
        'tag {\nkey = "Team"\nvalue = "web"\npropagate_at_launch = true\n}',
    ]
    code = [
        'variable "gitstate_environment" {}\n' + resource("aws_sns_topic", "nameless"),
        resource("aws_sqs_queue", "jobs", name_prefix="jobs-"),
        resource("aws_s3_bucket", "files", bucket_prefix="files-"),
        resource(
            "aws_s3_bucket_versioning",
            "files",
            "bucket = aws_s3_bucket.files.id",
            'versioning_configuration { status = "Enabled" }',
        ),
        resource("aws_iam_role", "worker", *role),
        resource("aws_kms_key", "data"),
        resource("aws_vpc", "main", cidr_block="10.0.0.0/16"),
        resource(
            "aws_subnet",
            "copy",
            "vpc_id = aws_vpc.main.id",
            "tags = merge(aws_vpc.main.tags, { Name = var.gitstate_environment })",
            cidr_block="10.0.0.0/24",
        ),
        resource("aws_internet_gateway", "late", 'tags = { Name = "of ${aws_vpc.main.id}" }'),
        resource(
            "aws_launch_template",
            "web",
            copied_by_moto,
            name_prefix="web-",
            image_id="ami-12c6146b",
            instance_type="t3.micro",
        ),
        resource("aws_autoscaling_group", "web", *group, name_prefix="web-"),
    ]
    commit(
        project,
        "".join(code),
        "environments: {prod: {}, test: {}}\n",
    )
    assert actions(apply(project, "--env", "prod")) == ["create"] * len(code)
    assert plan(project, "--env", "prod").changes == []
    assert actions(plan(project, "--env", "test")) == ["create"] * len(code)


@pytest.mark.long
def test_a_bucket_that_missed_its_tags_is_not_made_again(project, warm, aws):
    def buckets():
        return [each["Name"] for each in aws.client("s3").list_buckets()["Buckets"]]

    aws.memory.clear()  # so that buckets lose the tags of their create call
    commit(project, resource("aws_s3_bucket", "files", bucket_prefix="files-"))
    aws.fail("PutBucketTagging")
    apply(project, status=1)
    aws.heal()
    assert problems(apply(project, status=1)) == [("ambiguous_key", "aws_s3_bucket.files")]
    (bare,) = buckets()
    aws.client("s3").delete_bucket(Bucket=bare)
    apply(project)
    assert (plan(project).changes, len(buckets())) == ([], 1)
