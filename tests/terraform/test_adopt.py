"""`tf adopt`, on states that plain OpenTofu wrote."""

import json

import pytest

from gitstate_aws.terraform.table import TYPES
from tests.support.terraform.tofu import provider_block
from tests.terraform.estate import CONFIG, OWNER, apply, plan, problems, resource, topic

NETWORK = """
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_subnet" "all" {
  count      = 2
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.0.${count.index}.0/24"
  tags       = { Name = "alike" }
}
resource "aws_security_group" "web" {
  name_prefix = "web-"
  vpc_id      = aws_vpc.main.id
}
"""
LOANED = resource("aws_iam_role_policy", "loaned", "policy = local.policy", name="ours", role="theirs")
POLICY = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}]}
TRUST = json.dumps({"Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": "*"}}]})
FILES = {
    ".gitignore": ".terraform*\n*.tfstate*\n",
    "providers.tf": provider_block(None) + f"locals {{\n  policy = {json.dumps(json.dumps(POLICY))}\n}}\n",
}


def plainly(project, tofu, code):
    project.commit_files(FILES | {"main.tf": code})
    if not (project.path / ".terraform").exists():
        tofu.run(project.path, "init")
    tofu.run(project.path, "apply", "-auto-approve")
    state = json.loads((project.path / "terraform.tfstate").read_text())
    return {each["name"]: [it["attributes"]["id"] for it in each["instances"]] for each in state["resources"]}


def adopt(project, *arguments, **options):
    return project.run("tf", "adopt", *arguments, "--format", "json", **options)


def marks(aws):
    """The names of gitstate's tags, by the id of each object of EC2 that has any."""
    found = {}
    for tag in aws.client("ec2").describe_tags()["Tags"]:
        if tag["Key"].startswith("gitstate:"):
            found.setdefault(tag["ResourceId"], set()).add(tag["Key"].removeprefix("gitstate:"))
    return found


def test_a_state_is_taken_over_in_one_step(project, remote, warm, aws, tmp_path):
    ec2, iam = aws.client("ec2"), aws.client("iam")
    iam.create_role(RoleName="theirs", AssumeRolePolicyDocument=TRUST)
    stranger = ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
    ids = plainly(project, warm, NETWORK + LOANED + topic("alerts"))
    project.git("push", "--quiet", "origin", "main")
    state = (project.path / "terraform.tfstate").read_bytes()

    aws.fail("sns:TagResource")
    assert problems(adopt(project, "--project", "shop", status=1)) == [("provider", "aws_sns_topic.alerts")]
    assert remote.git("for-each-ref", "refs/gitstate/runs") == ""
    aws.heal()
    adopted = adopt(project)
    assert (adopted.changes, adopted.document["files"], adopted.codes("warning")) == ([], ["gitstate.yaml"], [])
    assert set(aws.writes[aws.writes.index("CreateTags") :]) >= {"CreateTags", "TagResource"}
    assert marks(aws) == {id: {"owner", "address"} for name in ("main", "all", "web") for id in ids[name]}
    assert (project.path / "terraform.tfstate").read_bytes() == state

    # The commit that brings gitstate.yaml already drops blocks, one of them for an object that can have no mark.
    project.commit_files({"main.tf": NETWORK.replace("count      = 2", "count = 1")})
    project.git("push", "--quiet", "origin", "main")
    deleted = ["aws_iam_role_policy.loaned", "aws_sns_topic.alerts", "aws_subnet.all[1]"]
    assert sorted(apply(remote.clone(tmp_path / "clone")).changes) == [f"delete {address}" for address in deleted]
    assert iam.list_role_policies(RoleName="theirs")["PolicyNames"] == []
    subnets = ec2.describe_subnets(Filters=[{"Name": "vpc-id", "Values": ids["main"]}])["Subnets"]
    assert [each["SubnetId"] for each in subnets] == ids["all"][:1]
    assert ec2.describe_vpcs(VpcIds=[stranger])["Vpcs"]


@pytest.mark.long
def test_what_disagrees_with_the_state_is_refused_before_any_write(project, warm, aws):
    ids = plainly(project, warm, code := NETWORK + topic("alerts", 'display_name = "old"'))
    aws.clear()

    project.commit_files({"gitstate.yaml": CONFIG})
    assert apply(project, status=1).codes() == ["conflict"]
    project.commit_files({"main.tf": NETWORK})
    assert apply(project, status=1).codes() == ["not_adopted"]

    project.write({"main.tf": code})
    assert adopt(project, status=1).codes() == ["uncommitted_changes"]

    aws.client("ec2").create_tags(Resources=ids["web"], Tags=[{"Key": "gitstate:owner", "Value": "other/prod"}])
    project.commit_files({"main.tf": NETWORK + topic("extra"), "gitstate.yaml": None})
    assert problems(adopt(project, status=1)) == [
        ("new", "aws_sns_topic.extra"),
        ("not_in_code", "aws_sns_topic.alerts"),
        ("other_owner", "aws_security_group.web"),
    ]
    aws.client("ec2").delete_tags(Resources=ids["web"], Tags=[{"Key": "gitstate:owner"}])

    project.commit_files({"main.tf": code.replace("old", "new")})
    assert problems(adopt(project, status=1)) == [("not_applied", "aws_sns_topic.alerts")]
    checked = project.run("tf", "check", "--format", "json")
    assert {row["verdict"] for row in checked.document["instances"]} == {"needs_adoption"}
    assert problems(checked, "warning") == [("not_applied", "aws_sns_topic.alerts")]
    assert (
        aws.writes == [] and project.git("status", "--porcelain") == project.git("for-each-ref", "refs/gitstate") == ""
    )

    # Drift is no disagreement, and it is left as it is.
    project.commit_files({"main.tf": code})
    aws.client("sns").set_topic_attributes(TopicArn=ids["alerts"][0], AttributeName="DisplayName", AttributeValue="x")
    adopted = adopt(project, "--project", "shop")
    assert (adopted.changes, adopted.codes("warning")) == (["update aws_sns_topic.alerts"], ["plan_not_empty"])
    assert set(aws.writes) == {"CreateTags", "TagResource"}
    assert ("aws.sns_topic", "alerts", OWNER) in aws.inventory()
    assert plan(project).changes == ["update aws_sns_topic.alerts"]


ONE_SHOT = """
resource "random_pet" "name" {}
resource "null_resource" "once" {
  triggers = { name = random_pet.name.id, version = 1 }
  provisioner "local-exec" { command = "echo ${self.triggers.name} >> '%s'" }
}
output "name" { value = random_pet.name.id }
"""


def test_random_values_stay_and_one_shots_do_not_run_again(project, tofu, tmp_path):
    code, ran = ONE_SHOT % (tmp_path / "ran"), (tmp_path / "ran").read_text
    project.commit_files({"gitstate.yaml": CONFIG, "main.tf": "this was never valid"})
    project.commit_files({"main.tf": 'module "gone" { source = "./gone" }'})
    project.commit_files({".gitignore": FILES[".gitignore"], "main.tf": code})
    tofu.run(project.path, "init")
    tofu.run(project.path, "apply", "-auto-approve")
    name = ran().strip()
    assert apply(project, status=1).codes() == ["not_adopted"]

    # Windows PowerShell saves `state pull > FILE` like this.
    (file := tmp_path / "pulled").write_text((project.path / "terraform.tfstate").read_text(), encoding="utf-16")
    adopted = adopt(project, file)
    assert (adopted.changes, adopted.document["diagnostics"]) == ([], [])
    assert adopted.document["files"] == ["gitstate.values.json"]
    assert apply(project, status=1).codes() == ["adoption_uncommitted"]
    project.commit_files({})
    assert apply(project).changes == []

    project.run("tf", "state", "--out", back := tmp_path / "back.tfstate")
    tofu.run(project.path, "plan", "-detailed-exitcode", f"-state={back}")
    assert json.loads(back.read_text())["outputs"]["name"]["value"] == name

    project.commit_files({"main.tf": code.replace("version = 1", "version = 2")})
    assert apply(project).changes == ["replace null_resource.once"]
    assert ran().split() == [name, name]


@pytest.mark.parametrize(
    "state", ["", "[]", '{"resources": [{"mode": "managed"}]}', '{"values": {}}', '{"resources": []}']
)
def test_what_is_no_state_is_refused(project, state):
    project.commit_files({"main.tf": topic("alerts")})
    project.write({"state": state})
    assert adopt(project, "state", status=1).codes() == ["no_state"]
    assert project.git("status", "--porcelain") == "?? state"


BACKEND = """
terraform {
  backend "s3" {
    bucket                  = "states"
    key                     = "shop"
    region                  = "us-east-1"
    use_path_style          = true
    skip_metadata_api_check = true
  }
}
"""


@pytest.mark.long
def test_a_backend_is_read_from_any_clone_and_terraform_marks_what_only_it_can(
    project, warm, aws, tmp_path, monkeypatch
):
    known = type(TYPES).__getitem__

    def entry(types, name):
        return known(types, name.replace("aws_cloudwatch_log_group", "unknown"))

    monkeypatch.setattr(type(TYPES), "__getitem__", entry)
    aws.client("s3").create_bucket(Bucket="states")
    code = BACKEND + resource("aws_vpc", "main", cidr_block="10.0.0.0/16")
    code += resource("aws_cloudwatch_log_group", "own", name="own")
    config = CONFIG + 'terraform: {keys: {aws_cloudwatch_log_group: "{name}"}}\n'
    project.commit_files(FILES | {"main.tf": code, "gitstate.yaml": config})
    warm.run(project.path, "init")
    warm.run(project.path, "apply", "-auto-approve")

    clone = project.clone(tmp_path / "clone")
    clone.commit_files({"main.tf": code[: code.index('resource "aws_cloudwatch')]})
    assert plan(clone, status=1).codes() == ["not_adopted"]

    aws.clear()
    assert adopt(project).changes == [] and set(aws.writes) == {"CreateTags", "TagResource"}
    assert aws.client("logs").list_tags_log_group(logGroupName="own")["tags"] == {"gitstate:owner": OWNER}


@pytest.mark.long
def test_a_backend_that_cannot_be_read_stops_only_a_double(project, warm, aws):
    ec2, vpc = aws.client("ec2"), resource("aws_vpc", "main", cidr_block="10.0.0.0/16")
    partial = 'terraform {\n  backend "s3" {}\n}\n'
    project.commit_files(FILES | {"main.tf": partial + vpc, "gitstate.yaml": CONFIG})
    ec2.create_vpc(CidrBlock="10.9.0.0/16")
    assert plan(project).changes == ["create aws_vpc.main"]
    ec2.create_vpc(CidrBlock="10.0.0.0/16")
    assert plan(project, status=1).codes() == ["not_adopted"]


@pytest.mark.long
def test_the_way_back_changes_only_our_tags(project, warm, aws, monkeypatch):
    ec2 = aws.client("ec2")
    subnet = ec2.describe_subnets()["Subnets"][0]["SubnetId"]
    gateway = resource("aws_nat_gateway", "out", subnet_id=subnet, connectivity_type="private")
    project.commit_files(FILES | {"main.tf": gateway, "gitstate.yaml": CONFIG})
    apply(project)
    project.run("tf", "state", "--out", project.path / "terraform.tfstate")
    monkeypatch.setenv("TF_AWS_IGNORE_TAGS_KEY_PREFIXES", "gitstate:")
    warm.run(project.path, "init")
    warm.run(project.path, "plan", "-detailed-exitcode")
