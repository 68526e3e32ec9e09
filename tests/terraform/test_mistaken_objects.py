"""Where an object that is found by its address could be missed, or taken for another."""

import json

import pytest

from tests.support import estate
from tests.support.estate import output
from tests.terraform.estate import CONFIG, apply, plan, problems, resource
from tests.terraform.test_addresses import FIRST, actions, commit, ours, subnets, tags_of
from tests.terraform.test_made_up_names import inline
from tests.terraform.test_other_projects import native, setting
from tests.terraform.test_outputs import publish

pytestmark = pytest.mark.long

VPC = resource("aws_vpc", "main", cidr_block="10.0.0.0/16")
IN_VPC = "vpc_id = aws_vpc.main.id"


def queues(aws):
    return sorted(url.rpartition("/")[2][:4] for url in aws.client("sqs").list_queues().get("QueueUrls", ()))


def test_odd_tags_are_kept_and_a_sensitive_name_is_not_shown(project, warm, aws, monkeypatch):
    monkeypatch.setenv("TF_VAR_name", "hunter2-hunter2")
    code = 'variable "name" { sensitive = true }\nvariable "none" {\n  type = map(string)\n  default = null\n}\n'
    tags = {
        "secret": "{ Name = var.name }",
        "none": "var.none",
        "heredoc": 'jsondecode(<<-END\n  {"Team": "$${web}", "Size": 1}\n  END\n) # why',
        "overridden": '{ Team = "first" }',
    }
    for n, (label, text) in enumerate(tags.items()):
        code += resource("aws_vpc", label, f"tags = {text}", cidr_block=f"10.{n}.0.0/16")
    project.write({"override.tf": resource("aws_vpc", "overridden", 'tags = { Team = "last" }')})
    commit(project, code)
    first = apply(project)
    ids = [id for _, id in ours(aws, "vpc", "CidrBlock")]
    found = [tags_of(aws.client("ec2").describe_vpcs(VpcIds=[id])["Vpcs"][0]) for id in ids]
    assert [{name: text for name, text in each.items() if ":" not in name} for each in found] == [
        {"Name": "hunter2-hunter2"},
        {},
        {"Team": "${web}", "Size": "1"},
        {"Team": "last"},
    ]
    commit(project, code.replace('"secret"', '"renamed"'))
    second = apply(project)
    assert second.changes == ["update aws_vpc.renamed"]
    assert "hunter2" not in json.dumps([first.document, second.document])


def test_an_earlier_prefix_or_policy_is_found_with_no_record(project, warm, aws, monkeypatch):
    def code(prefix, *policies):
        handed = 'variable "prefix" { default = "new-" }\n' + resource("aws_sqs_queue", "a", "name_prefix = var.prefix")
        user = resource("aws_iam_user", "ci", name="ci") + "".join(inline("it", each, "user") for each in policies)
        return handed + resource("aws_sns_topic", "b", name_prefix=prefix) + user

    monkeypatch.setenv("TF_VAR_prefix", "old-")
    commit(project, code("one-", "s3:Get*"))
    apply(project)
    monkeypatch.delenv("TF_VAR_prefix")
    commit(project, code("two-", "s3:Put*"))
    commit(project, code("two-"))
    project.lose_refs()
    apply(project, "--allow-mass-delete")
    topics = [each["TopicArn"].rpartition(":")[2][:4] for each in aws.client("sns").list_topics()["Topics"]]
    assert (queues(aws), topics) == (["new-"], ["two-"])
    assert aws.client("iam").list_user_policies(UserName="ci")["PolicyNames"] == []


def test_a_copy_that_was_made_with_the_tags_is_not_taken_for_a_crash(project, warm, aws):
    commit(project, resource("aws_vpc", "main", FIRST, cidr_block="10.0.0.0/16"))
    apply(project)
    ec2 = aws.client("ec2")
    ((_, id),) = ours(aws, "vpc", "CidrBlock")
    tags = [{"ResourceType": "vpc", "Tags": ec2.describe_vpcs(VpcIds=[id])["Vpcs"][0]["Tags"]}]
    copy = ec2.create_vpc(CidrBlock="10.1.0.0/16", TagSpecifications=tags)["Vpc"]["VpcId"]
    assert problems(apply(project, status=1)) == [("ambiguous_key", "aws_vpc.main")]
    ec2.delete_vpc(VpcId=copy)
    ec2.create_vpc(CidrBlock="10.0.0.0/16", TagSpecifications=tags)
    project.lose_refs()
    assert problems(apply(project, status=1)) == [("ambiguous_key", "aws_vpc.main")]


def test_a_deleted_object_is_not_taken_to_live_on_in_one_that_was_always_alike(project, warm, aws):
    stays = VPC + resource("aws_route_table", "stays", IN_VPC) + resource("aws_internet_gateway", "out", IN_VPC)
    route = ["route_table_id = aws_route_table.goes.id", "gateway_id = aws_internet_gateway.out.id"]
    goes = resource("aws_route_table", "goes", IN_VPC)
    commit(project, stays + goes + resource("aws_route", "out", *route, destination_cidr_block="0.0.0.0/0"))
    project.commit_files({"gitstate.yaml": CONFIG + "lock: none\n"})
    apply(project)
    commit(project, stays, "lock: none\n")
    apply(project)
    ec2, marked = aws.client("ec2"), [{"Name": "tag-key", "Values": ["gitstate:address"]}]
    (table,) = ec2.describe_route_tables(Filters=marked)["RouteTables"]
    (gateway,) = ec2.describe_internet_gateways(Filters=marked)["InternetGateways"]
    ec2.create_route(
        RouteTableId=table["RouteTableId"], DestinationCidrBlock="0.0.0.0/0", GatewayId=gateway["InternetGatewayId"]
    )
    assert plan(project, "HEAD~1..HEAD").changes == []


def test_an_import_or_a_name_outranks_an_address(project, warm, aws):
    queue = resource("aws_sqs_queue", "a", name_prefix="one-")
    commit(project, VPC + queue)
    apply(project)
    other = aws.client("ec2").create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
    code = VPC.replace("main", "other") + f'import {{\n  to = aws_vpc.other\n  id = "{other}"\n}}\n' + queue
    commit(project, code)
    apply(project)
    assert ours(aws, "vpc", "CidrBlock") == [("10.0.0.0/16", other)]
    (url,) = aws.client("sqs").list_queues()["QueueUrls"]
    commit(project, code + resource("aws_sqs_queue", "b", name=url.rpartition("/")[2]))
    assert [code for code, _ in problems(plan(project, status=1))] == ["duplicate_key"]


def test_a_shift_is_seen_beside_an_edit_and_with_no_record(project, warm, aws):
    def code(team, *ranges):
        block = f'cidr_block = "10.0.${{{list(ranges)}[count.index]}}.0/24"'
        lines = [f"count = {len(ranges)}", IN_VPC, block, f'tags = {{ Team = "{team}" }}']
        return VPC + resource("aws_subnet", "it", *lines)

    commit(project, code("web", 1, 2))
    apply(project)
    before = subnets(aws)
    commit(project, code("api", 2))
    project.commit_files({"README": "A later commit, so that the range no longer has the shift."})
    project.lose_refs()
    assert actions(apply(project)) == ["delete", "update"]
    assert subnets(aws) == before[1:]


def test_parameters_that_are_read_in_bulk_keep_their_addresses(project, warm, aws):
    lines = ["count = 11", "lifecycle { ignore_changes = [name] }"]
    commit(project, resource("aws_ssm_parameter", "it", *lines, name="/it/${uuid()}", type="String", value="x"))
    assert actions(apply(project)) == ["create"] * 11
    assert plan(project).changes == []


def test_an_alias_with_a_made_up_name_is_found_by_its_key(project, warm, aws):
    def aliases():
        found = aws.client("kms").list_aliases()["Aliases"]
        return {each["AliasName"]: each["TargetKeyId"] for each in found if "/aws/" not in each["AliasName"]}

    def code(key):
        keys = resource("aws_kms_key", "a") + resource("aws_kms_key", "b")
        prefixed = resource("aws_kms_alias", "it", f"target_key_id = aws_kms_key.{key}.arn", name_prefix="alias/data-")
        return keys + prefixed + resource("aws_kms_alias", "bare", "target_key_id = aws_kms_key.a.id")

    top = "environments: {prod: {}, test: {}}\n"
    commit(project, code("a"), top)
    apply(project, "--env", "prod")
    before = aliases()
    commit(project, code("b"), top)
    assert apply(project, "--env", "prod").changes == ["update aws_kms_alias.it"]
    assert (aliases().keys(), len(set(aliases().values()))) == (before.keys(), 2)
    assert actions(plan(project, "--env", "test")) == ["create"] * 4


def test_another_project_follows_a_renamed_object_through_an_old_output(project, warm, aws):
    def reader(**resources):
        estate.commit(project, native("worker", resources))

    publish(project, "aws_vpc.main.id", VPC)
    reader(it=setting(output("network", "it"), "x"), stays=setting("stays", "x"))
    project.reconcile("--all")
    publish(project, "aws_vpc.renamed.id", VPC.replace("main", "renamed"))
    reader(stays=setting("stays", "x"))
    assert apply(project, folder="network").changes == ["update aws_vpc.renamed"]
    assert project.reconcile(folder="worker").changes == ["delete it"]
