"""Client VPN, which no emulator has."""

from tests.support.aws.conduct import Answer, Refused, stand_in

_DEFAULTS = {"TransportProtocol": "udp", "VpnPort": 443, "SessionTimeoutHours": 24, "DisconnectOnSessionTimeout": True}


def _all(view):
    return view.memory.setdefault("client_vpn", {})


def _endpoint(params, view):
    if params["ClientVpnEndpointId"] not in _all(view):
        raise Answer("InvalidClientVpnEndpointId.NotFound", "The endpoint does not exist.")
    return _all(view)[params["ClientVpnEndpointId"]]


def _set(endpoint, params):
    if "SecurityGroupIds" in params and "VpcId" not in params:
        raise Refused("InvalidParameterValue", "Security groups need their VPC.")
    endpoint |= params
    endpoint["SelfServicePortalUrl"] = "https://portal.example" if endpoint["SelfServicePortal"] == "enabled" else ""
    if endpoint["ConnectionLogOptions"]["Enabled"]:
        endpoint["ConnectionLogOptions"].setdefault("CloudwatchLogStream", "made-up")


@stand_in("ec2:CreateClientVpnEndpoint")
def create_endpoint(params, view):
    view.memory["client_vpn_count"] = count = view.memory.get("client_vpn_count", 0) + 1
    id = f"cvpn-endpoint-{count:017x}"
    endpoint = {"ClientVpnEndpointId": id, "DnsName": f"*.{id}.example", "Status": {"Code": "pending-associate"}}
    endpoint |= _DEFAULTS | {"Tags": params["TagSpecifications"][0]["Tags"], "rules": [], "networks": []}
    _set(endpoint, params)
    for way in (
        each["MutualAuthentication"] for each in params["AuthenticationOptions"] if "MutualAuthentication" in each
    ):
        way["ClientRootCertificateChain"] = way["ClientRootCertificateChainArn"]
    _all(view)[id] = endpoint
    return {"ClientVpnEndpointId": id}


@stand_in("ec2:ModifyClientVpnEndpoint")
def modify_endpoint(params, view):
    servers = {"DnsServers": params["DnsServers"].get("CustomDnsServers", [])} if "DnsServers" in params else {}
    _set(_endpoint(params, view), params | servers)
    return {"Return": True}


@stand_in("ec2:DescribeClientVpnEndpoints")
def describe_endpoints(params, view):
    return {"ClientVpnEndpoints": list(_all(view).values())}


@stand_in("ec2:DeleteClientVpnEndpoint")
def delete_endpoint(params, view):
    if _endpoint(params, view)["networks"]:
        raise Refused("InvalidParameterValue", "The endpoint still has target networks.")
    del _all(view)[params["ClientVpnEndpointId"]]
    return {"Status": {"Code": "deleting"}}


@stand_in("ec2:CreateTags")
def tag(params, view):
    return _retag(params, view, params["Tags"])


@stand_in("ec2:DeleteTags")
def untag(params, view):
    return _retag(params, view, [])


def _retag(params, view, added):
    if endpoint := _all(view).get(params["Resources"][0]):
        names = {each["Key"] for each in params["Tags"]}
        endpoint["Tags"] = [each for each in endpoint["Tags"] if each["Key"] not in names] + added
        return {}
    return None


def _rule(params):
    return {"DestinationCidr": params["TargetNetworkCidr"], "GroupId": params.get("AccessGroupId", "")}


@stand_in("ec2:AuthorizeClientVpnIngress")
def authorize(params, view):
    rules = _endpoint(params, view)["rules"]
    if ("AccessGroupId" in params) == ("AuthorizeAllGroups" in params):
        raise Refused("InvalidParameterCombination", "Give either a group or all groups.")
    more = {"AccessAll": "AuthorizeAllGroups" in params, "Description": params.get("Description", "")}
    more["ClientVpnEndpointId"] = params["ClientVpnEndpointId"]
    rules.append(_rule(params) | more | {"Status": {"Code": "active"}})
    return {"Status": {"Code": "authorizing"}}


@stand_in("ec2:RevokeClientVpnIngress")
def revoke(params, view):
    rules = _endpoint(params, view)["rules"]
    rules[:] = [each for each in rules if not _rule(params).items() <= each.items()]
    return {"Status": {"Code": "revoking"}}


@stand_in("ec2:DescribeClientVpnAuthorizationRules")
def describe_rules(params, view):
    rules, members = _endpoint(params, view)["rules"], {"destination-cidr": "DestinationCidr", "group-id": "GroupId"}
    for each in params.get("Filters", ()):
        rules = [rule for rule in rules if rule[members[each["Name"]]] in each["Values"]]
    return {"AuthorizationRules": rules}


@stand_in("ec2:AssociateClientVpnTargetNetwork")
def associate(params, view):
    id = params["SubnetId"].replace("subnet", "cvpn-assoc")
    (subnet,) = view.ec2("subnets", subnet_id=params["SubnetId"])
    network = {"AssociationId": id, "TargetNetworkId": subnet["SubnetId"], "VpcId": subnet["VpcId"]}
    network["ClientVpnEndpointId"] = params["ClientVpnEndpointId"]
    _endpoint(params, view)["networks"].append(network | {"Status": {"Code": "associated"}})
    return {"AssociationId": id, "Status": {"Code": "associating"}}


@stand_in("ec2:DisassociateClientVpnTargetNetwork")
def disassociate(params, view):
    networks = _endpoint(params, view)["networks"]
    networks[:] = [each for each in networks if each["AssociationId"] != params["AssociationId"]]
    return {"Status": {"Code": "disassociating"}}


@stand_in("ec2:DescribeClientVpnTargetNetworks")
def describe_networks(params, view):
    return {"ClientVpnTargetNetworks": _endpoint(params, view)["networks"]}


@stand_in("ec2:DescribeClientVpnRoutes")
def describe_routes(params, view):
    return {"Routes": _endpoint(params, view).get("routes", [])}
