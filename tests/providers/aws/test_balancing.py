"""What the sweep can't show of load balancers."""

import boto3
import pytest
from botocore.exceptions import ClientError

from gitstate.sdk import ProviderError
from gitstate_aws.resources.balancing import actions
from gitstate_aws.resources.balancing.lb import LoadBalancer
from gitstate_aws.resources.balancing.lb_listener import Listener
from gitstate_aws.resources.balancing.lb_target_group import TargetGroup
from tests.providers.aws.scenario import NETWORK, assert_settled, named, ref, tagged
from tests.providers.aws.test_containers import service, service_stack
from tests.support.aws.conduct import EDITS

ZONES = NETWORK | {
    zone: tagged(
        "subnet", zone, vpc_id=ref("network.id"), cidr_block=f"10.0.{n}.0/24", availability_zone=f"us-east-1{zone}"
    )
    for n, zone in enumerate("ab")
}
NOT_FOUND = [{"type": "fixed-response", "fixed_response": {"status_code": 404}}]
REDIRECT = [{"type": "redirect", "redirect": {"protocol": "HTTPS", "port": "443", "status_code": "HTTP_301"}}]
FORWARD = [{"type": "forward", "target_group_arn": ref("web.arn")}]


def balancer(name="front", **properties):
    return named("lb", name, internal=True, subnets=[ref("a.id"), ref("b.id")], **properties)


def listener(port, action=NOT_FOUND):
    key = {"load_balancer_arn": ref("front.arn"), "port": port}
    return {"type": "aws.lb_listener", "key": key, "properties": {"protocol": "HTTP", "default_action": action}}


def targets(name="web", port=80):
    return named("lb_target_group", name, target_type="ip", vpc_id=ref("network.id"), port=port, protocol="HTTP")


def rule(name, priority, on="http"):
    properties = {"priority": priority, "condition": [{"path_pattern": {"values": [f"/{name}"]}}], "action": NOT_FOUND}
    key = {"listener_arn": ref(f"{on}.arn"), "tags": {"Name": name}}
    return {"type": "aws.lb_listener_rule", "key": key, "properties": properties}


def paths(aws, port):
    """By priority."""
    elb = aws.client("elbv2")
    (front,) = elb.describe_load_balancers()["LoadBalancers"]
    listeners = elb.describe_listeners(LoadBalancerArn=front["LoadBalancerArn"])["Listeners"]
    rules = elb.describe_rules(ListenerArn=next(each["ListenerArn"] for each in listeners if each["Port"] == port))
    return {
        int(each["Priority"]): each["Conditions"][0]["PathPatternConfig"]["Values"][0]
        for each in rules["Rules"]
        if not each["IsDefault"]
    }


def test_rules_shift_rotate_and_move_but_displace_nobody(aws, project):
    base = ZONES | {"front": balancer(), "http": listener(80), "other": listener(81), "twin": rule("x", 1, "other")}

    def rules(**priorities):
        return base | {name: rule(name, priority) for name, priority in priorities.items()}

    aws.drop_reply("CreateRule")
    project.apply(rules(x=1, y=2, z=3, w=4))
    project.commit(rules(new=1, x=2, y=3, z=4))
    shifted = project.reconcile("--parallelism", "1")
    assert shifted.changes == ["delete w", "update z", "update y", "update x", "create new"]

    aws.calls.clear()
    project.apply(rules(new=1, x=3, y=4, z=2))
    assert (aws.writes, paths(aws, 80)) == (["SetRulePriorities"], {1: "/new", 2: "/z", 3: "/x", 4: "/y"})

    clash = rules(new=1, x=3, y=4, z=1)
    clash["z"]["timeout"] = "1s"
    assert "the priority 1 is taken" in project.apply(clash, status=1).stderr

    moved = project.apply(rules(x=3, z=2) | {"new": rule("renamed", 1), "y": rule("y", 4, "other")})
    assert moved.changes == ["update new", "create y", "delete y"]
    assert (paths(aws, 80), paths(aws, 81)) == ({1: "/renamed", 2: "/z", 3: "/x"}, {1: "/x", 4: "/y"})
    assert_settled(aws, project)

    elb = aws.client("elbv2")
    front = {"LoadBalancerArn": elb.describe_load_balancers()["LoadBalancers"][0]["LoadBalancerArn"]}
    ours, answer = elb.describe_listeners(**front)["Listeners"][0]["ListenerArn"], actions.render(REDIRECT)
    elb.create_listener(**front, Protocol="HTTP", Port=82, DefaultActions=answer)
    elb.create_rule(
        ListenerArn=ours, Priority=9, Conditions=[{"Field": "path-pattern", "Values": ["/"]}], Actions=answer
    )
    refused = project.run("destroy", "--yes", status=1).stderr
    assert ("holds 1 rule without" in refused, "holds 1 listener without" in refused, aws.writes) == (True, True, [])


def test_a_balancer_and_its_group_get_new_names_under_a_service_and_go(aws, project):
    joins = [{"target_group_arn": ref("web.arn"), "container_name": "web", "container_port": 80}]
    stack = ZONES | service_stack("web:1", load_balancer=joins)
    stack["service"] = stack.pop("web") | {"depends_on": ["http"]}
    stack |= {"front": balancer(enable_deletion_protection=True), "web": targets(), "http": listener(80, FORWARD)}
    project.apply(stack)
    aws.calls.clear()
    refused = project.apply(stack | {"front": balancer("next"), "web": targets(port=81)}, "deletion: force", status=1)
    assert (set(refused.codes()), aws.writes) == ({"in_use", "undeletable"}, [])

    stack |= {"front": balancer(), "web": targets("web-81", 81)}
    moved = project.apply(stack).changes
    assert moved == ["create web", "update front", "update http", "update service", "delete web"]
    assert ["/web-81/" in each["targetGroupArn"] for each in service(aws)["loadBalancers"]] == [True]
    renamed = project.apply(stack | {"front": balancer("next")})
    assert renamed.changes == ["create front", "delete http", "create http", "delete front"]
    assert renamed.change("create", "front")["id"] in renamed.change("delete", "http")["after"]

    project.run("destroy", "--yes")
    assert (aws.inventory(), aws.refusals) == ([], [])


def test_a_strangers_balancer_is_not_taken_for_ours_and_the_layer_refuses(aws, project):
    elb, subnets = aws.client("elbv2"), []

    def stranger_is_first(call):
        if call.operation == "CreateSubnet":
            ours = aws.client("ec2").describe_subnets(Filters=[{"Name": "tag:Name", "Values": ["a", "b"]}])["Subnets"]
            subnets[:] = [each["SubnetId"] for each in ours]
            if len(subnets) == 2:
                elb.create_load_balancer(Name="front", Subnets=subnets, Scheme="internal")

    aws.after = stranger_is_first
    project.commit(ZONES | {"front": balancer()})
    assert "adopt" in project.reconcile("--parallelism", "1", status=1).stderr
    assert ("aws.lb", "front", None) in aws.inventory()

    strict = boto3.client("elbv2", "us-east-1")
    with pytest.raises(ClientError, match="no internet gateway"):
        strict.create_load_balancer(Name="open", Subnets=subnets, Type="application", Scheme="internet-facing")
    group = elb.create_target_group(Name="web", TargetType="lambda")["TargetGroups"][0]["TargetGroupArn"]
    request = {"Protocol": "HTTP", "Port": 80, "DefaultActions": [{"Type": "forward", "TargetGroupArn": group}]}
    strict.create_load_balancer(Name="second", Subnets=subnets, Type="application", Scheme="internal")
    first, second = (each["LoadBalancerArn"] for each in elb.describe_load_balancers()["LoadBalancers"])
    strict.create_listener(LoadBalancerArn=first, **request)
    with pytest.raises(ClientError, match="TargetGroupAssociationLimit"):
        strict.create_listener(LoadBalancerArn=second, **request)
    with pytest.raises(ClientError, match="balancer's network interface"):
        boto3.client("ec2", "us-east-1").delete_subnet(SubnetId=subnets[0])


def test_a_balancer_that_fails_is_an_error_and_can_be_deleted(aws, project, monkeypatch):
    def fail(params, reply, view):
        for each in reply["LoadBalancers"]:
            each["State"] = {"Code": "failed", "Reason": "No addresses are left."}

    monkeypatch.setitem(EDITS, "elasticloadbalancing:DescribeLoadBalancers", [fail])
    assert "No addresses are left" in project.apply(ZONES | {"front": balancer()}, status=1).stderr
    assert project.apply(ZONES).changes == ["delete front"]


def test_authentication_is_kept_as_it_is():
    oidc = {"Type": "authenticate-oidc", "Order": 5, "AuthenticateOidcConfig": {"ClientId": "shop"}}
    live = [{"Type": "forward", "Order": 9, "TargetGroupArn": "arn:old"}, oidc]
    gate, forward = actions.parse(live)
    declared = [gate, forward | {"target_group_arn": "arn:new"}]
    assert actions.render(declared, lambda: live) == [
        oidc | {"Order": 1, "AuthenticateOidcConfig": {"ClientId": "shop", "UseExistingClientSecret": True}},
        {"Type": "forward", "Order": 2, "TargetGroupArn": "arn:new"},
    ]
    with pytest.raises(ProviderError, match="no authenticate-oidc action"):
        actions.render(declared)


@pytest.mark.parametrize(
    ("kind", "properties", "field"),
    [
        (LoadBalancer, {"subnets": ["one"]}, "subnets"),
        (LoadBalancer, {"load_balancer_type": "network", "idle_timeout": 5}, "idle_timeout"),
        (LoadBalancer, {"enable_cross_zone_load_balancing": True}, "enable_cross_zone_load_balancing"),
        (LoadBalancer, {"security_groups": []}, "security_groups"),
        (TargetGroup, {"vpc_id": "vpc-1", "protocol": "HTTP"}, "port"),
        (TargetGroup, {"target_type": "lambda", "port": 80}, "port"),
        (Listener, {"protocol": "HTTPS"}, "protocol"),
        (Listener, {"protocol": "HTTP", "ssl_policy": "any"}, "ssl_policy"),
    ],
)
def test_what_aws_would_refuse_is_refused_first(kind, properties, field):
    assert [name for name, _ in kind.check({}, properties)] == [field]


def target(address, **key):
    key = {"target_group_arn": ref("web.arn"), "target_id": address, **key}
    return {"type": "aws.lb_target_group_attachment", "key": key}


@pytest.mark.slow
def test_declared_targets_go_with_their_group_and_anothers_stop_it(aws, project):
    project.apply(NETWORK | {"web": targets(), "one": target("10.0.0.5"), "two": target("10.0.0.6", port=8080)})
    spelled_out = NETWORK | {"web": targets(), "one": target("10.0.0.5", port=80), "two": target("10.0.0.6", port=8080)}
    assert project.apply(spelled_out).changes == []
    elb = aws.client("elbv2")
    group = elb.describe_target_groups()["TargetGroups"][0]["TargetGroupArn"]
    theirs = {"TargetGroupArn": group, "Targets": [{"Id": "10.0.0.7", "Port": 80}]}
    elb.register_targets(**theirs)
    project.commit(NETWORK, "removed: {'*': if_empty}")
    assert project.reconcile(status=1).codes() == ["holds_data"]
    elb.deregister_targets(**theirs)
    assert sorted(project.reconcile().changes) == ["delete one", "delete two", "delete web"]
    assert elb.describe_target_groups()["TargetGroups"] == []


@pytest.mark.slow
def test_a_further_certificate_goes_with_its_listener(aws, project):
    names = {name: tagged("acm_certificate", name, domain_name=f"{name}.example.com") for name in ("shop", "blog")}
    stays, https = ZONES | names | {"front": balancer()}, listener(443)
    https["properties"] |= {"protocol": "HTTPS", "certificate_arn": ref("shop.arn")}
    key = {"listener_arn": ref("https.arn"), "certificate_arn": ref("blog.arn")}
    project.apply(stays | {"https": https, "further": {"type": "aws.lb_listener_certificate", "key": key}})
    assert sorted(project.apply(stays).changes) == ["delete further", "delete https"]
    assert_settled(aws, project)
