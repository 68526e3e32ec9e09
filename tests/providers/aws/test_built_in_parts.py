"""A VPC's default group, ACL and route table: whose they are, and what their removal leaves."""

import pytest

from tests.providers.aws.scenario import NETWORK, OURS, assert_settled, group, ref, subnet, tagged

pytestmark = pytest.mark.slow

EVERYTHING = 'removed: {"*": if_empty}'
KINDS = ("security_group", "network_acl", "route_table")
NO_SSH = [{"rule_no": 90, "action": "deny", "protocol": "tcp", "from_port": 22, "cidr_block": "0.0.0.0/0"}]


def part(kind, vpc=None, **properties):
    return {"type": f"aws.default_{kind}", "key": {"vpc_id": vpc or ref("network.id")}, "properties": properties}


def from_group(name):
    return [{"protocol": "tcp", "from_port": 22, "security_groups": [ref(f"{name}.id")]}]


def parts_of(aws):
    """The group, the ACL and the table of the one VPC that is not the region's own."""
    ec2 = aws.client("ec2")
    (vpc,) = [each["VpcId"] for each in ec2.describe_vpcs()["Vpcs"] if not each["IsDefault"]]
    within = {"Filters": [{"Name": "vpc-id", "Values": [vpc]}]}
    groups = [
        each for each in ec2.describe_security_groups(**within)["SecurityGroups"] if each["GroupName"] == "default"
    ]
    return [
        *groups,
        *ec2.describe_network_acls(**within)["NetworkAcls"],
        *ec2.describe_route_tables(**within)["RouteTables"],
    ]


def owners(aws):
    return [
        next((tag["Value"] for tag in each.get("Tags", ()) if tag["Key"] == "gitstate:owner"), None)
        for each in parts_of(aws)
    ]


@pytest.mark.parametrize("is_vpc_older", [False, True])
def test_ours_are_taken_and_left_closed(aws, project, is_vpc_older):
    if is_vpc_older:
        project.apply(NETWORK)
    parts = {
        "group": part("security_group", egress=[]),
        "acl": part("network_acl", ingress=NO_SSH),
        "table": part("route_table"),
    }
    action = "adopt" if is_vpc_older else "create"
    assert {f"{action} {name}" for name in parts} <= set(project.apply(NETWORK | parts).changes)
    assert owners(aws) == [OURS] * 3
    assert_settled(aws, project)

    before = parts_of(aws)
    project.apply(NETWORK, top=EVERYTHING)
    assert (aws.writes, owners(aws)) == (["DeleteTags"] * 3, [None] * 3)
    assert [each | {"Tags": []} for each in parts_of(aws)] == [each | {"Tags": []} for each in before]
    assert before[0]["IpPermissionsEgress"] == []
    assert_settled(aws, project)


@pytest.mark.parametrize("kind", KINDS)
def test_a_strangers_is_a_conflict(aws, project, kind):
    ec2 = aws.client("ec2")
    theirs = {"it": part(kind, ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"])}
    assert (project.apply(theirs, status=1).codes(), aws.writes) == (["conflict"], [])
    assert project.apply({"it": theirs["it"] | {"adopt": True}}).changes == ["adopt it"]


def test_a_diff_says_that_a_removed_one_stays(project):
    project.commit(NETWORK | {"table": part("route_table")})
    project.commit(NETWORK)
    assert "stays_with_its_parent: true" in project.run("diff", "HEAD~1..HEAD").stdout


def test_a_scan_doesnt_take_the_main_table_for_a_stray(aws, project):
    project.apply(NETWORK | {"table": part("route_table")})
    assert "no longer declares" not in project.run("discover", "--type=aws.route_table").stderr
    assert project.run("orphans", "--format", "json").document["undeclared"] == []
    aws.crashes.clear()  # at the listings of other types that moto lacks


def test_anothers_mark_in_our_vpc_is_a_conflict(aws, project):
    project.apply(NETWORK)
    mark = [{"Key": "gitstate:owner", "Value": "other/default"}]
    aws.client("ec2").create_tags(Resources=[parts_of(aws)[0]["GroupId"]], Tags=mark)
    aws.clear()
    refused = project.apply(NETWORK | {"it": part("security_group", egress=[])}, status=1)
    assert (refused.codes(), aws.writes) == (["conflict"], [])


def test_the_vpc_is_replaced_and_comes_down_with_all_of_them(aws, project):
    resources = NETWORK | {
        "web": group("web"),
        "door": tagged("internet_gateway", "door", vpc_id=ref("network.id")),
        "group": part("security_group", ingress=from_group("web")),
        "acl": part("network_acl", ingress=NO_SSH),
        "table": part("route_table"),
        "out": {
            "type": "aws.route",
            "key": {"route_table_id": ref("table.id"), "destination_cidr_block": "0.0.0.0/0"},
            "properties": {"gateway_id": ref("door.id")},
        },
    }
    project.apply(resources)
    project.apply(resources | {"network": tagged("vpc", "shop", cidr_block="10.0.0.0/17")}, top=EVERYTHING)
    assert (owners(aws), len(parts_of(aws)[0]["IpPermissions"])) == ([OURS] * 3, 1)
    assert_settled(aws, project)
    project.apply({}, top=EVERYTHING)
    assert (aws.inventory(), aws.refusals) == ([], [])


def test_removal_spares_a_rule_that_carries_traffic(aws, project):
    ec2 = aws.client("ec2")
    rest = NETWORK | {"a": subnet("a"), "web": group("web")}
    project.apply(rest | {"group": part("security_group", ingress=from_group("web"))})
    default = parts_of(aws)[0]
    (place,) = ec2.describe_subnets(Filters=[{"Name": "tag:Name", "Values": ["a"]}])["Subnets"]
    for id in (default["GroupId"], default["IpPermissions"][0]["UserIdGroupPairs"][0]["GroupId"]):
        ec2.create_network_interface(SubnetId=place["SubnetId"], Groups=[id])
    assert project.apply(rest).changes == ["delete group"]
    assert parts_of(aws)[0]["IpPermissions"] == default["IpPermissions"]


def test_its_members_dont_stop_its_removal(aws, project):
    def member(id):
        key = {
            "vpc_id": ref("network.id"),
            "service_name": "com.amazonaws.us-east-1.sqs",
            "vpc_endpoint_type": "Interface",
        }
        return NETWORK | {
            "queues": {"type": "aws.vpc_endpoint", "key": key, "properties": {"security_group_ids": [id]}}
        }

    project.apply(member(ref("group.id")) | {"group": part("security_group")})
    assert project.apply(member(parts_of(aws)[0]["GroupId"])).changes == ["delete group"]


def test_one_object_is_one_type_and_can_become_the_other(aws, project):
    ordinary = {"old": group("default") | {"adopt": True}}
    project.apply(NETWORK)
    project.apply(NETWORK | ordinary)
    aws.clear()
    both = project.apply(NETWORK | ordinary | {"new": part("security_group")}, status=1)
    assert (both.codes(), aws.writes) == (["duplicate_identity"], [])

    looked_up = {"seen": {"type": "aws.security_group", "key": ordinary["old"]["key"], "lookup": True}}
    for more in ({}, looked_up):
        assert project.apply(NETWORK | more | {"new": part("security_group")}).changes == []
        assert owners(aws)[0] == OURS
