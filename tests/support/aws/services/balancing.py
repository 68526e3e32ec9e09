"""Load balancers, target groups, listeners and rules."""

from contextlib import suppress

from botocore.exceptions import ClientError

from tests.support.aws.conduct import MOTO_REFUSALS, Answer, Refused, edit, lister, rule, stand_in
from tests.support.aws.inventory import every, tags_of

ELB = "elasticloadbalancing"
MOTO_REFUSALS += ["PriorityInUse", "ResourceInUse"]

_UNCHANGED = {"Protocol": "#{protocol}", "Host": "#{host}", "Port": "#{port}", "Path": "/#{path}", "Query": "#{query}"}
_ACTING = [f"{ELB}:{verb}{noun}" for verb in ("Create", "Modify") for noun in ("Listener", "Rule")]


def _balancers(elb):
    return elb.describe_load_balancers()["LoadBalancers"]


def _listeners(elb, balancer):
    return elb.describe_listeners(LoadBalancerArn=balancer)["Listeners"]


def _rules(elb, listener):
    return every(elb, "describe_rules", "Rules", ListenerArn=listener)


def _groups(actions):
    weighted = (group for action in actions for group in action.get("ForwardConfig", {}).get("TargetGroups", ()))
    return {each["TargetGroupArn"] for each in (*actions, *weighted) if "TargetGroupArn" in each}


def _balancer_of(arn):
    """The name and id that the ARNs of a balancer, its listeners and its rules share."""
    return arn.split("/")[2:4] if arn.split("/")[1] in ("app", "net") else arn.split("/")[1:3]


def attached(view):
    """Each target group that is forwarded to, with its balancer's ARN."""
    elb = view.client("elbv2")
    return {
        group: balancer["LoadBalancerArn"]
        for balancer in _balancers(elb)
        for listener in _listeners(elb, balancer["LoadBalancerArn"])
        for each in _rules(elb, listener["ListenerArn"])
        for group in _groups(each["Actions"])
    }


@lister(ELB)
def balancing(client):
    elb = client("elbv2")

    def tags(arn):
        return tags_of(elb.describe_tags(ResourceArns=[arn])["TagDescriptions"][0].get("Tags"))

    for group in elb.describe_target_groups()["TargetGroups"]:
        yield "aws.lb_target_group", group["TargetGroupName"], tags(group["TargetGroupArn"])
    for balancer in _balancers(elb):
        name = balancer["LoadBalancerName"]
        yield "aws.lb", name, tags(balancer["LoadBalancerArn"])
        for listener in _listeners(elb, balancer["LoadBalancerArn"]):
            yield "aws.lb_listener", f"{name}:{listener['Port']}", tags(listener["ListenerArn"])
            for tagged in (tags(r["RuleArn"]) for r in _rules(elb, listener["ListenerArn"]) if not r["IsDefault"]):
                yield "aws.lb_listener_rule", tagged.get("Name"), tagged


@rule(f"{ELB}:DescribeTags")
def tags_come_twenty_at_a_time(params, view):
    if len(params["ResourceArns"]) > 20:
        raise Refused("ValidationError", "You cannot specify more than '20' resources")


@rule(f"{ELB}:CreateLoadBalancer")
def balancer_needs_its_network(params, view):
    subnets = [subnet for subnet in view.ec2("subnets") if subnet["SubnetId"] in params["Subnets"]]
    if params["Type"] == "application" and len({subnet["AvailabilityZone"] for subnet in subnets}) < 2:
        raise Refused("ValidationError", "At least two subnets in two different Availability Zones must be specified")
    vpcs = {each["VpcId"] for gateway in view.ec2("internet_gateways") for each in gateway["Attachments"]}
    if params.get("Scheme") != "internal" and subnets[0]["VpcId"] not in vpcs:
        raise Refused("InvalidSubnet", f"VPC {subnets[0]['VpcId']} has no internet gateway")


@stand_in(f"{ELB}:CreateLoadBalancer")
def an_equal_balancer_is_returned_whoever_made_it(params, view):
    same = [each for each in _balancers(view.client("elbv2")) if each["LoadBalancerName"] == params["Name"]]
    if same and {zone["SubnetId"] for zone in same[0]["AvailabilityZones"]} != set(params["Subnets"]):
        raise Answer("DuplicateLoadBalancerName", "A load balancer with the same name exists, with different settings")
    return {"LoadBalancers": same} if same else None


@stand_in(f"{ELB}:CreateListener")
def a_port_has_one_listener(params, view):
    listeners = _listeners(view.client("elbv2"), params["LoadBalancerArn"])
    same = [each for each in listeners if each["Port"] == params["Port"]]
    return {"Listeners": same} if same else None


@edit(f"{ELB}:CreateLoadBalancer")
def balancer_is_remembered(params, reply, view):
    view.memory.setdefault("balancers", {})[reply["LoadBalancers"][0]["LoadBalancerArn"]] = dict(params)


@edit(f"{ELB}:SetSubnets", f"{ELB}:SetSecurityGroups")
def balancer_moves(params, reply, view):
    view.memory.get("balancers", {}).get(params["LoadBalancerArn"], {}).update(params)


@rule(f"{ELB}:DeleteLoadBalancer")
def balancer_must_be_unprotected(params, view):
    elbv2 = view.client("elbv2")
    with suppress(elbv2.exceptions.LoadBalancerNotFoundException):
        attributes = elbv2.describe_load_balancer_attributes(**params)["Attributes"]
        if tags_of(attributes)["deletion_protection.enabled"] == "true":
            raise Refused("OperationNotPermitted", "The load balancer has deletion protection enabled")


@stand_in("ec2:DescribeNetworkInterfaces")
def interfaces_outlast_their_balancer_by_one_look(params, view):
    named = {value for each in params.get("Filters", ()) if each["Name"] == "description" for value in each["Values"]}
    for arn in view.memory.get("balancers", ()):
        if f"ELB {arn.partition('/')[2]}" in named and _is_deleted(view, arn):
            del view.memory["balancers"][arn]
            return {"NetworkInterfaces": [{"NetworkInterfaceId": "eni-1", "Status": "in-use"}]}
    return None


def _is_deleted(view, arn):
    try:
        return not view.client("elbv2").describe_load_balancers(LoadBalancerArns=[arn])
    except ClientError:
        return True


@rule("ec2:DeleteSubnet", "ec2:DeleteSecurityGroup")
def balancers_hold_their_network(params, view):
    id = params.get("SubnetId") or params.get("GroupId")
    if any(
        id in each["Subnets"] + each.get("SecurityGroups", []) for each in view.memory.get("balancers", {}).values()
    ):
        raise Refused("DependencyViolation", f"{id} has a balancer's network interface")


@rule(*_ACTING)
def a_target_group_serves_one_balancer(params, view):
    groups = _groups(params.get("DefaultActions") or params.get("Actions", []))
    ours = _balancer_of(params.get("LoadBalancerArn") or params.get("ListenerArn") or params["RuleArn"])
    if groups and any(group in groups and _balancer_of(arn) != ours for group, arn in attached(view).items()):
        raise Refused("TargetGroupAssociationLimit", "A target group cannot be associated with more than one balancer")


@edit(f"{ELB}:DescribeListeners", f"{ELB}:DescribeRules")
def actions_and_conditions_are_spelled_out(params, reply, view):
    for item in reply.get("Listeners") or reply.get("Rules", ()):
        for action in item.get("DefaultActions") or item["Actions"]:
            if "RedirectConfig" in action:
                action["RedirectConfig"] = _UNCHANGED | action["RedirectConfig"]
            if "TargetGroupArn" in action:
                only = {"TargetGroupArn": action["TargetGroupArn"], "Weight": 1}
                sticky = {"Enabled": False, "DurationSeconds": 3600}
                action["ForwardConfig"] = {"TargetGroups": [only], "TargetGroupStickinessConfig": sticky}
            action.get("ForwardConfig", {}).get("TargetGroups", []).reverse()
        item.get("Conditions", []).reverse()
        for condition in item.get("Conditions", ()):
            if patterns := condition.get("PathPatternConfig") or condition.get("HostHeaderConfig"):
                condition["Values"] = patterns["Values"]


@stand_in(f"{ELB}:SetRulePriorities")
def rules_move_together(params, view):
    """moto refuses a priority that another rule gives up in the same call."""
    elb, moves = view.client("elbv2"), {each["RuleArn"]: each["Priority"] for each in params["RulePriorities"]}
    listener = next(iter(moves)).replace(":listener-rule/", ":listener/").rpartition("/")[0]
    if {each["Priority"] for each in _rules(elb, listener) if each["RuleArn"] not in moves} & {
        *map(str, moves.values())
    }:
        raise Refused("PriorityInUse", "One or more priorities are in use")
    elb.set_rule_priorities(RulePriorities=[{"RuleArn": arn, "Priority": 50000 - n} for n, arn in enumerate(moves)])
    return {"Rules": elb.set_rule_priorities(**params)["Rules"]}
