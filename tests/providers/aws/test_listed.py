"""The look-ups of the types that only `gitstate tf` has, against moto. No Terraform runs."""

import subprocess
import sys
from dataclasses import replace

import pytest

from gitstate.sdk import ProviderError, Query, Runtime
from gitstate.terraform.rebuild.keys import KeyRule
from gitstate_aws import AwsProvider
from gitstate_aws.terraform.table import TYPES

MARKS = {"gitstate:owner": "shop/default", "gitstate:address": "1f"}
PAIRS = [{"Key": name, "Value": value} for name, value in MARKS.items()]


def lookup(type):
    return TYPES[type].native(AwsProvider.connect({"region": "us-east-1"}, Runtime(lag=0)))


def by_key(type, **attributes):
    rule = KeyRule(TYPES[type])
    return lookup(type).find([Query(rule.native_key(rule.naming(attributes)))])[0]


def by_address(type):
    api = lookup(type)
    return [live for lives in api.find(list(api.scan())) for live in lives if live.address == "1f"]


def test_a_name_finds_a_strangers_object_and_reads_no_other_ones_tags(aws):
    steps = aws.client("stepfunctions")
    arns = [steps.create_activity(name=f"job{number}")["activityArn"] for number in range(7)]
    (live,) = by_key("aws_sfn_activity", name="job6")
    assert (live.id, live.owner) == (arns[6], None)
    assert [call.params["resourceArn"] for call in aws.calls if "Tags" in call.operation] == [arns[6]]
    assert by_key("aws_sfn_activity", name="job") == []


def test_marks_are_read_and_taken_off(aws):
    ec2 = aws.client("ec2")
    ids = [ec2.create_vpn_gateway(Type="ipsec.1")["VpnGateway"]["VpnGatewayId"] for _ in range(3)]
    ec2.create_tags(Resources=ids[1:], Tags=[*PAIRS, {"Key": "team", "Value": "web"}])
    ec2.delete_vpn_gateway(VpnGatewayId=ids[2])
    (live,) = by_address("aws_vpn_gateway")
    assert (live.id, live.owner) == (ids[1], "shop/default")
    lookup("aws_vpn_gateway").mark(live, None)
    (gateway,) = ec2.describe_vpn_gateways(VpnGatewayIds=[ids[1]])["VpnGateways"]
    assert gateway["Tags"] == [{"Key": "team", "Value": "web"}]


@pytest.mark.parametrize(
    "call, code", [("ListActivities", "AccessDenied"), ("ListTagsForResource", "ResourceNotFound")]
)
def test_a_read_that_fails_is_never_taken_for_no_object(aws, call, code):
    aws.client("stepfunctions").create_activity(name="job")
    aws.fail(call, code, 400)
    with pytest.raises(ProviderError, match=call):
        by_key("aws_sfn_activity", name="job")


def test_units_are_found_at_any_depth_and_an_account_without_an_organization_has_none(aws):
    assert by_address("aws_organizations_organizational_unit") == []
    organizations = aws.client("organizations")
    organizations.create_organization()
    id = organizations.list_roots()["Roots"][0]["Id"]
    for tags in ([], [], PAIRS):
        id = organizations.create_organizational_unit(ParentId=id, Name="team", Tags=tags)["OrganizationalUnit"]["Id"]
    assert [live.id for live in by_address("aws_organizations_organizational_unit")] == [id]


def test_a_database_holds_its_tables_and_what_cannot_be_seen_counts_as_data(aws):
    glue = aws.client("glue")
    glue.create_database(DatabaseInput={"Name": "shop"})
    (live,) = by_key("aws_glue_catalog_database", name="Shop")
    assert (live.id, lookup("aws_glue_catalog_database").contents(live)) == ("123456789012:shop", None)
    glue.create_table(DatabaseName="shop", TableInput={"Name": "orders"})
    assert lookup("aws_glue_catalog_database").contents(live) == "orders"
    assert "can't see" in lookup("aws_redshift_cluster").contents(live)


def test_a_layer_is_its_newest_version_and_holds_code_that_no_commit_declared(aws):
    functions = aws.client("lambda")
    made = [functions.publish_layer_version(LayerName="shop", Content={"ZipFile": code}) for code in (b"1", b"2")]
    (live,) = by_key("aws_lambda_layer_version", layer_name="shop")
    assert live.id == made[1]["LayerVersionArn"]
    declared = [replace(live, declared=[{"source_code_hash": each["Content"]["CodeSha256"]}]) for each in made]
    assert [bool(lookup("aws_lambda_layer_version").contents(each)) for each in declared] == [True, False]
    assert by_key("aws_lambda_layer_version", layer_name="other") == []


def test_the_default_vpc_is_taken_only_while_nobody_has_tagged_it(aws):
    api, (live,) = lookup("aws_default_vpc"), by_key("aws_default_vpc")
    assert api.is_blank(live)
    aws.client("ec2").create_tags(Resources=[live.id], Tags=[{"Key": "team", "Value": "web"}])
    assert not api.is_blank(*by_key("aws_default_vpc"))


def test_a_native_type_lists_a_marked_object_that_config_could_not_declare(aws):
    ec2, balancing, rds = map(aws.client, ("ec2", "elbv2", "rds"))
    vpc = ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
    for name, tags in (("ours", PAIRS), ("theirs", PAIRS[1:])):
        balancing.create_target_group(Name=name, Protocol="GENEVE", Port=6081, VpcId=vpc, Tags=tags)
    rds.create_db_instance(DBInstanceIdentifier="main", DBInstanceClass="db.t3.micro", Engine="postgres")
    rds.create_db_instance_read_replica(DBInstanceIdentifier="copy", SourceDBInstanceIdentifier="main", Tags=PAIRS)
    aws.client("apigatewayv2").create_api(Name="chat", ProtocolType="WEBSOCKET", Tags=MARKS)
    types = ("aws_lb_target_group", "aws_db_instance", "aws_apigatewayv2_api")
    assert [len(by_address(type)) for type in types] == [1, 1, 1]


def test_one_type_loads_neither_the_other_lines_nor_every_native_type():
    code = (
        "from gitstate_aws.terraform import listed, table; table.TYPES['aws_eks_fargate_profile'];"
        "print(listed.kind_named.cache_info().currsize, table._all.cache_info().currsize)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "1 0\n"
