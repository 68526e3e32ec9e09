"""Orders that AWS insists on, and objects that are known only by their tags."""

import pytest

from tests.providers.aws.scenario import NETWORK, OURS, assert_settled, group, instances, ref, server, subnet, tagged

PLACE = NETWORK | {"web": subnet("web")}


def group_names(aws):
    (instance,) = instances(aws)
    return sorted(each["GroupName"] for each in instance["SecurityGroups"])


def test_detach_first(aws, project):
    project.apply(PLACE | {"a": group("a"), "b": group("b"), "server": server("a", "b")})
    aws.clear()
    assert project.apply(PLACE | {"a": group("a"), "server": server("a")}).changes == ["update server", "delete b"]
    assert aws.writes == ["ModifyInstanceAttribute", "DeleteSecurityGroup"]
    assert group_names(aws) == ["a"]
    assert_settled(aws, project)


def test_renamed_group(aws, project):
    rest = PLACE | {
        "server": server("a"),
        "db": group("db", ingress=[{"protocol": "tcp", "from_port": 5432, "security_groups": [ref("a.id")]}]),
    }
    project.apply(rest | {"a": group("old")})
    changes = project.apply(rest | {"a": group("new")}).changes
    assert [changes[0], *sorted(changes[1:3]), *changes[3:]] == ["create a", "update db", "update server", "delete a"]
    assert group_names(aws) == ["new"]
    assert [name for kind, name, _ in aws.inventory() if kind == "aws.security_group"] == ["db", "new"]
    assert_settled(aws, project)


def test_reused_range(aws, project):
    project.apply(NETWORK | {"old": subnet("old", "10.0.1.0/24")})
    assert project.apply(NETWORK | {"new": subnet("new", "10.0.1.128/25")}).changes == ["delete old", "create new"]
    assert aws.inventory() == [("aws.subnet", "new", OURS), ("aws.vpc", "shop", OURS)]
    assert_settled(aws, project)


def test_a_whole_network_comes_down_in_order(aws, project):
    rule = {"protocol": "all", "self": True, "security_groups": [ref("a.id")]}
    project.apply(PLACE | {"a": group("a"), "b": group("b", egress=[rule]), "server": server("a", "b")})
    assert len(project.apply({}, top='removed: {"*": if_empty, server: force}').changes) == 5
    assert aws.inventory() == []
    assert_settled(aws, project)


def test_a_new_range_replaces_everything_in_the_vpc(aws, project):
    rest = {"a": group("a"), "server": server("a")}
    project.apply(PLACE | rest)
    moved = {"network": tagged("vpc", "shop", cidr_block="10.1.0.0/16"), "web": subnet("web", "10.1.1.0/24")}
    project.commit(moved | rest)
    project.reconcile("--allow-mass-delete")
    assert [each["PrivateIpAddress"][:7] for each in instances(aws) if each["State"]["Name"] == "running"] == [
        "10.1.1."
    ]
    assert len(aws.inventory()) == 4
    assert_settled(aws, project)


def test_old_token(aws, project):
    for resources in ({"server": server()}, {}, {"server": server()}):
        project.apply(resources)
    assert sorted(each["State"]["Name"] for each in instances(aws)) == ["running", "terminated"]
    assert_settled(aws, project)


def test_a_changed_tag_key_keeps_the_object(aws, project):
    project.apply(NETWORK)
    aws.clear()
    rekeyed = {"network": NETWORK["network"] | {"key": {"tags": {"App": "shop", "Tier": "net"}}}}
    assert project.apply(rekeyed).changes == ["update network"]
    assert aws.writes == ["CreateTags", "DeleteTags"]
    assert aws.objects() == [("aws.vpc", None, {"App": "shop", "Tier": "net", "gitstate:owner": OURS})]
    assert_settled(aws, project)


def test_adopt_id_puts_the_key_on_an_untagged_object(aws, project):
    id = aws.client("ec2").create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
    assert project.apply({"network": NETWORK["network"] | {"adopt": True, "adopt_id": id}}).changes == ["adopt network"]
    assert aws.inventory() == [("aws.vpc", "shop", OURS)]
    assert_settled(aws, project)


def test_keys_match_exactly(aws, project):
    ec2 = aws.client("ec2")
    for tags in ({"Name": "shop-x"}, {"Name": "shop-xyz"}, {"A": "1", "B": "4"}):
        marks = [{"ResourceType": "vpc", "Tags": [{"Key": key, "Value": value} for key, value in tags.items()]}]
        ec2.create_vpc(CidrBlock="10.9.0.0/16", TagSpecifications=marks)
    keys = [{"Name": "shop-*"}, {"Name": "shop-?"}, {"Name": "[a]\\"}, {"Name": "n" * 256}]
    keys += [{"A": "1", "B": "2"}, {"A": "3", "B": "4"}]
    resources = {f"v{n}": NETWORK["network"] | {"key": {"tags": tags}} for n, tags in enumerate(keys)}
    assert len(project.apply(resources).changes) == len(keys)
    assert_settled(aws, project)


def test_drift_in_rules_is_repaired_without_a_gap(aws, project):
    https = {"protocol": "tcp", "from_port": 443, "cidr_blocks": ["0.0.0.0/0"]}
    project.apply(NETWORK | {"a": group("a", ingress=[https])})
    ec2 = aws.client("ec2")
    (found,) = ec2.describe_security_groups(Filters=[{"Name": "group-name", "Values": ["a"]}])["SecurityGroups"]
    ec2.revoke_security_group_ingress(GroupId=found["GroupId"], IpPermissions=found["IpPermissions"])
    ec2.authorize_security_group_ingress(
        GroupId=found["GroupId"], IpProtocol="tcp", FromPort=22, ToPort=22, CidrIp="0.0.0.0/0"
    )
    aws.clear()
    project.reconcile()
    assert aws.writes == ["AuthorizeSecurityGroupIngress", "RevokeSecurityGroupIngress"]
    assert ec2.describe_security_groups(GroupIds=[found["GroupId"]])["SecurityGroups"] == [found]


@pytest.mark.parametrize("cut", ["StopInstances", "ModifyInstanceAttribute", "StartInstances", "DeleteTags"])
def test_a_resize_that_is_cut_short_is_finished_by_the_next_run(aws, project, cut):
    project.apply({"server": server()})
    aws.fail(cut)
    project.apply({"server": server(instance_type="t3.large")}, status=1)
    aws.heal()
    assert project.reconcile().changes == ["update server"]
    (instance,) = instances(aws)
    assert (instance["InstanceType"], instance["State"]["Name"]) == ("t3.large", "running")
    assert sorted(tag["Key"] for tag in instance["Tags"]) == ["Name", "gitstate:owner"]
    assert_settled(aws, project)


def test_a_stopped_instance_stays_stopped(aws, project):
    project.apply({"server": server()})
    aws.client("ec2").stop_instances(InstanceIds=[instances(aws)[0]["InstanceId"]])
    project.apply({"server": server(instance_type="t3.large")})
    assert [(each["InstanceType"], each["State"]["Name"]) for each in instances(aws)] == [("t3.large", "stopped")]


def test_an_instances_setting_that_has_no_default_is_not_dropped_in_silence(aws, project):
    project.apply(
        {"server": server(metadata_options={"http_tokens": "required"}, root_block_device={"volume_size": 20})}
    )
    assert project.apply({"server": server()}, status=1).codes() == ["dropped_but_stays"] * 2
    ignoring = server() | {"ignore": ["metadata_options.http_tokens", "root_block_device"]}
    assert project.apply({"server": ignoring}).changes == []
