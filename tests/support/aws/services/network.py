"""Gateways, addresses, routes and standalone rules.

A NAT gateway stays pending, or deleting, for one read. `memory["nat_failure"]` makes the next one fail with that code.
"""

from tests.support.aws.conduct import Answer, Refused, edit, lister, rule, stand_in
from tests.support.aws.inventory import tagged, tags_of
from tests.support.aws.services.basics import filters_are_limited

DESTINATIONS = ("DestinationCidrBlock", "DestinationIpv6CidrBlock", "DestinationPrefixListId")

rule("ec2:DescribeRouteTables", "ec2:DescribeInternetGateways", "ec2:DescribeSecurityGroupRules")(filters_are_limited)


@lister("ec2")
def gateways_and_routes(client):
    """A route is named `TABLE DESTINATION`, an association as its subnet, and a rule with tags `GROUP TYPE PORT`."""
    ec2 = client("ec2")
    yield from (tagged("aws.internet_gateway", each) for each in ec2.describe_internet_gateways()["InternetGateways"])
    yield from (tagged("aws.eip", each) for each in ec2.describe_addresses()["Addresses"])
    yield from (tagged("aws.nat_gateway", each) for each in _nat_gateways(ec2))
    for table in ec2.describe_route_tables()["RouteTables"]:
        _, name, _ = row = tagged("aws.route_table", table)
        if not any(each["Main"] for each in table["Associations"]):
            yield row
        for route in table["Routes"]:
            if route.get("GatewayId") != "local":
                yield "aws.route", f"{name} {_destination(route)}", {}
        if ids := [each["SubnetId"] for each in table["Associations"] if "SubnetId" in each]:
            subnets = ec2.describe_subnets(Filters=[{"Name": "subnet-id", "Values": ids}])["Subnets"]
            yield from (("aws.route_table_association", tagged("", subnet)[1], {}) for subnet in subnets)
    rules = [each for each in ec2.describe_security_group_rules()["SecurityGroupRules"] if each.get("Tags")]
    groups = {g["GroupId"]: g["GroupName"] for g in ec2.describe_security_groups()["SecurityGroups"]} if rules else {}
    for each in rules:
        name = f"{groups[each['GroupId']]} {'egress' if each['IsEgress'] else 'ingress'} {each['FromPort']}"
        yield "aws.security_group_rule", name, tags_of(each["Tags"])


def _nat_gateways(ec2):
    return [each for each in ec2.describe_nat_gateways()["NatGateways"] if each["State"] != "deleted"]


def _standing(view):
    """The NAT gateways that still have their addresses."""
    states = view.memory.get("nat_states", {})
    return [each for each in view.ec2("nat_gateways") if each["State"] != "deleted" or each["NatGatewayId"] in states]


def _destination(route):
    return next((route[name] for name in DESTINATIONS if name in route), None)


def _gateways_of(view, vpc):
    return [each["InternetGatewayId"] for each in view.ec2("internet_gateways", **{"attachment.vpc-id": vpc})]


def _address(view, allocation):
    return next(iter(view.ec2("addresses", allocation_id=allocation)), {})


@rule("ec2:AttachInternetGateway")
def vpc_takes_one_gateway(params, view):
    if set(_gateways_of(view, params["VpcId"])) - {params["InternetGatewayId"]}:
        raise Refused("InvalidParameterValue", f"Network {params['VpcId']} already has an internet gateway attached")


@rule("ec2:DetachInternetGateway")
def vpc_must_have_no_public_addresses(params, view):
    vpc, mapped = params["VpcId"], {each.get("InstanceId") for each in view.ec2("addresses")}
    nat = any(each["VpcId"] == vpc and each.get("ConnectivityType") != "private" for each in _standing(view))
    if nat or any(each.get("VpcId") == vpc and each["InstanceId"] in mapped for each in view.instances()):
        raise Refused("DependencyViolation", f"Network {vpc} has some mapped public address(es).")


@rule("ec2:AssociateAddress")
def address_needs_a_gateway(params, view):
    defaults = [each["VpcId"] for each in view.ec2("vpcs", is_default="true")]
    for instance in view.instances():
        vpc = instance.get("VpcId")
        if instance["InstanceId"] == params.get("InstanceId") and vpc not in defaults and not _gateways_of(view, vpc):
            raise Refused("Gateway.NotAttached", f"Network {vpc} is not attached to any internet gateway")


@rule("ec2:ReleaseAddress")
def address_must_be_unused(params, view):
    if _address(view, params["AllocationId"]).get("AssociationId"):
        raise Refused("InvalidIPAddress.InUse", "Address is in use.")


@stand_in("ec2:ReleaseAddress")
def a_deleted_gateway_lets_go_late(params, view):
    if view.memory.pop(("just freed", params["AllocationId"]), False):
        raise Answer("InvalidNetworkInterfaceID.NotFound", "The networkInterface ID does not exist")


@rule("ec2:CreateNatGateway")
def public_nat_gateway_needs_a_way_out(params, view):
    """AWS accepts these calls, and fails the gateway later."""
    for subnet in view.ec2("subnets", subnet_id=params["SubnetId"]) if "AllocationId" in params else ():
        if not _gateways_of(view, subnet["VpcId"]):
            raise Refused("Gateway.NotAttached", f"Network {subnet['VpcId']} has no Internet gateway attached")
        if _address(view, params["AllocationId"]).get("AssociationId"):
            raise Refused("Resource.AlreadyAssociated", "Elastic IP address is already associated")


@rule("ec2:DeleteSubnet")
def subnet_must_have_no_nat_gateway(params, view):
    if any(each["SubnetId"] == params["SubnetId"] for each in _standing(view)):
        raise Refused("DependencyViolation", f"The subnet '{params['SubnetId']}' has dependencies.")


@edit("ec2:CreateNatGateway")
def nat_gateway_starts_pending(params, reply, view):
    gateway = reply["NatGateway"]
    view.memory.setdefault("nat_states", {})[gateway["NatGatewayId"]] = gateway["State"] = "pending"
    gateway["NatGatewayAddresses"] = [{"AllocationId": params["AllocationId"]}] if "AllocationId" in params else []
    if code := view.memory.pop("nat_failure", None):
        view.client("ec2").delete_nat_gateway(NatGatewayId=gateway["NatGatewayId"])
        view.memory.setdefault("nat_failed", {})[gateway["NatGatewayId"]] = code


@edit("ec2:DeleteNatGateway")
def nat_gateway_goes_slowly(params, reply, view):
    view.memory.setdefault("nat_states", {})[params["NatGatewayId"]] = "deleting"


@edit("ec2:DescribeNatGateways")
def nat_gateway_states(params, reply, view):
    for gateway in reply["NatGateways"]:
        id = gateway["NatGatewayId"]
        if gateway["State"] == "deleted":
            _free_addresses(view, gateway)
        if code := view.memory.get("nat_failed", {}).get(id):
            gateway |= {"State": "failed", "FailureCode": code, "FailureMessage": "A failure that the test asked for."}
        gateway["State"] = view.memory.get("nat_states", {}).pop(id, gateway["State"])


def _free_addresses(view, gateway):
    """moto leaves a deleted gateway its interface and its address."""
    ec2, freed = view.client("ec2"), view.memory.setdefault("nat_freed", set())
    for each in gateway["NatGatewayAddresses"] if gateway["NatGatewayId"] not in freed else ():
        if each.get("AssociationId"):
            ec2.disassociate_address(AssociationId=each["AssociationId"])
            view.memory["just freed", each["AllocationId"]] = True
        ec2.delete_network_interface(NetworkInterfaceId=each["NetworkInterfaceId"])
    freed.add(gateway["NatGatewayId"])


@rule("ec2:CreateRoute", "ec2:ReplaceRoute")
def route_needs_one_target_in_its_vpc(params, view):
    if len(params) != 3 or not _destination(params):
        raise Refused("InvalidParameterCombination", "A route takes one destination and one target")
    gateway, nat = params.get("GatewayId", ""), params.get("NatGatewayId")
    for table in view.ec2("route_tables", route_table_id=params["RouteTableId"]):
        if gateway.startswith("igw-") and gateway not in _gateways_of(view, table["VpcId"]):
            raise Refused("InvalidParameterValue", "route table and network gateway belong to different networks")
    if nat and nat not in [each["NatGatewayId"] for each in _nat_gateways(view.client("ec2"))]:
        raise Refused("InvalidNatGatewayID.NotFound", f"The nat gateway ID '{nat}' does not exist")


@stand_in("ec2:CreateRoute")
def route_is_not_overwritten(params, view):
    for table in view.ec2("route_tables", route_table_id=params["RouteTableId"]):
        if _destination(params) in map(_destination, table["Routes"]):
            raise Answer("RouteAlreadyExists", f"The route identified by {_destination(params)} already exists.")


@stand_in("ec2:AssociateRouteTable")
def subnet_has_one_table(params, view):
    if view.ec2("route_tables", **{"association.subnet-id": params["SubnetId"]}):
        raise Answer("Resource.AlreadyAssociated", "the specified association conflicts with an existing association")


@rule("ec2:AssociateRouteTable")
def table_must_be_of_the_subnets_vpc(params, view):
    both = view.ec2("subnets", subnet_id=params["SubnetId"])
    both += view.ec2("route_tables", route_table_id=params["RouteTableId"])
    if len({each["VpcId"] for each in both}) > 1:
        raise Refused("InvalidParameterValue", "Route table and subnet belong to different networks")


@rule("ec2:DeleteRouteTable")
def main_table_stays(params, view):
    for table in view.ec2("route_tables", route_table_id=params["RouteTableId"]):
        if any(each["Main"] for each in table["Associations"]):
            raise Refused("DependencyViolation", "The routeTable has dependencies and cannot be deleted.")


@edit("ec2:AuthorizeSecurityGroupIngress", "ec2:AuthorizeSecurityGroupEgress")
def rule_keeps_its_description(params, reply, view):
    """For a rule that names a group or a prefix list, moto shows none."""
    if "TagSpecifications" in params:
        (permission,), (made,) = params["IpPermissions"], reply["SecurityGroupRules"]
        for peer in permission.get("UserIdGroupPairs", []) + permission.get("PrefixListIds", []):
            _describe(view, made["SecurityGroupRuleId"], peer.get("Description"))


@stand_in("ec2:UpdateSecurityGroupRuleDescriptionsIngress", "ec2:UpdateSecurityGroupRuleDescriptionsEgress")
def rule_is_described_by_its_id(params, view):
    for each in params.get("SecurityGroupRuleDescriptions", ()):
        _describe(view, each["SecurityGroupRuleId"], each.get("Description"))
    return {"Return": True} if "SecurityGroupRuleDescriptions" in params else None


def _describe(view, id, description):
    (found,) = view.ec2("security_group_rules", security_group_rule_id=id)
    if found.get("Description") or description:
        same = {name: found[name] for name in ("IpProtocol", "FromPort", "ToPort")}
        # moto insists on a peer here, and ignores one of this kind.
        changed = same | {"PrefixListId": "pl-0", "Description": description or ""}
        rules = [{"SecurityGroupRuleId": id, "SecurityGroupRule": changed}]
        view.client("ec2").modify_security_group_rules(GroupId=found["GroupId"], SecurityGroupRules=rules)
