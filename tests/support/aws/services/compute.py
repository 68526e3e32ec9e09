"""EKS's updates, and what else moto forgets of EKS and scaling. It is kept beside moto's objects, and laid over them.

An update takes effect at the second look at it, and the object reads as ACTIVE meanwhile. One to the release `broken`
fails.
"""

from tests.support.aws.conduct import Refused, edit, rule, stand_in

_NETWORK = {"endpointPublicAccess": True, "endpointPrivateAccess": False, "publicAccessCidrs": ["0.0.0.0/0"]}
_NAMING = {"name", "clusterName", "nodegroupName", "clientRequestToken", "force"}
_AUTO_MODE = {"computeConfig", "storageConfig", "kubernetesNetworkConfig"}


def _kept(view, *name):
    return view.memory.setdefault("compute", {}).setdefault(name, {})


def _name(params):
    return params.get("clusterName") or params["name"], params.get("nodegroupName")


def _settings(params):
    return {name: value for name, value in params.items() if name not in _NAMING}


@edit("eks:CreateCluster")
def a_cluster_keeps_its_settings(params, reply, view):
    kept = _kept(view, *_name(params))
    kept.clear()
    kept |= {name: value for name, value in _settings(params).items() if name != "tags"}
    kept["accessConfig"] = {
        "authenticationMode": params.get("accessConfig", {}).get("authenticationMode", "CONFIG_MAP")
    }
    kept["resourcesVpcConfig"] = {
        "vpcId": "vpc-1",
        "clusterSecurityGroupId": "sg-1",
        **_NETWORK,
        **params["resourcesVpcConfig"],
    }
    reply["cluster"] |= kept | {"status": "CREATING"}


@edit("eks:CreateNodegroup")
def a_node_group_keeps_its_tags(params, reply, view):
    kept = _kept(view, *_name(params))
    kept.clear()
    kept |= {"tags": params.get("tags", {}), "remoteAccess": params.get("remoteAccess")}
    reply["nodegroup"] |= kept | {"status": "CREATING"}


@edit("eks:DescribeCluster", "eks:DescribeNodegroup")
def with_what_is_kept(params, reply, view):
    (document,) = reply.values()
    document |= _kept(view, *_name(params))


@edit("eks:CreateCluster", "eks:DescribeCluster")
def an_issuer_has_tls(params, reply, view):
    """ministack names itself, with the scheme that it serves."""
    oidc = reply["cluster"].get("identity", {}).get("oidc", {})
    if oidc.get("issuer", "").startswith("http://"):
        oidc["issuer"] = f"https://oidc.eks.us-east-1.amazonaws.com/id/{oidc['issuer'].rpartition('/')[2]}"


@rule("eks:UpdateClusterConfig")
def one_kind_of_update_a_call(params, view):
    kinds = _settings(params).keys()
    network = params.get("resourcesVpcConfig", {}).keys()
    if (kinds != _AUTO_MODE if kinds & _AUTO_MODE else len(kinds) != 1) or (
        network & _NETWORK and network - _NETWORK.keys()
    ):
        raise Refused("InvalidParameterException", "Only one type of update can be allowed.")


@stand_in(
    "eks:UpdateClusterConfig", "eks:UpdateClusterVersion", "eks:AssociateEncryptionConfig", "eks:UpdateNodegroupVersion"
)
def an_update_begins(params, view):
    update = _kept(view, "update", *_name(params))
    if update:
        raise Refused("ResourceInUseException", "An update is in progress.", 409)
    update |= {"settings": _settings(params), "looks": 0}
    return {"update": {"id": "update-1", "status": "InProgress"}}


@stand_in("eks:DescribeUpdate")
def an_update_ends(params, view):
    update, kept = _kept(view, "update", *_name(params)), _kept(view, *_name(params))
    update["looks"] += 1
    if update["looks"] < 2:
        return {"update": {"status": "InProgress"}}
    settings = update["settings"]
    update.clear()
    if settings.get("releaseVersion") == "broken":
        errors = [{"errorCode": "PodEvictionFailure", "errorMessage": "Reached max retries"}]
        return {"update": {"status": "Failed", "type": "VersionUpdate", "errors": errors}}
    for name, value in settings.items():
        kept[name] = kept.get(name, {}) | value if isinstance(value, dict) else value
    return {"update": {"status": "Successful"}}


@stand_in("eks:TagResource", "eks:UntagResource")
def a_node_group_is_tagged(params, view):
    kind, *name = params["resourceArn"].rpartition(":")[2].split("/")
    return (
        _retag(_kept(view, *name[:2])["tags"], params.get("tags"), params.get("tagKeys"))
        if kind == "nodegroup"
        else None
    )


def _retag(tags, added, removed):
    tags |= added or {}
    for name in removed or ():
        tags.pop(name, None)
    return {}


@stand_in("application-autoscaling:PutScalingPolicy")
def a_policys_new_alarms_replace_its_old_ones(params, view):
    which = {name: params[name] for name in ("ServiceNamespace", "ResourceId", "ScalableDimension")}
    for policy in view.client("application-autoscaling").describe_scaling_policies(**which)["ScalingPolicies"]:
        if policy["PolicyName"] == params["PolicyName"] and policy.get("Alarms"):
            view.client("cloudwatch").delete_alarms(AlarmNames=[each["AlarmName"] for each in policy["Alarms"]])


@edit("application-autoscaling:RegisterScalableTarget")
def a_target_keeps_its_tags(params, reply, view):
    kept = _kept(view, reply["ScalableTargetARN"])
    if kept and "Tags" in params:
        raise Refused("ValidationException", "The scalable target that you tried to tag already exists.")
    kept.setdefault("Tags", params.get("Tags", {}))
    kept |= {name: params[name] for name in params.keys() & {"RoleARN"}}


@edit("application-autoscaling:DescribeScalableTargets")
def a_target_keeps_its_role(params, reply, view):
    for target in reply["ScalableTargets"]:
        target |= _kept(view, target["ScalableTargetARN"])


@stand_in("application-autoscaling:TagResource", "application-autoscaling:UntagResource")
def a_target_is_tagged(params, view):
    return _retag(_kept(view, params["ResourceARN"]).setdefault("Tags", {}), params.get("Tags"), params.get("TagKeys"))


@stand_in("application-autoscaling:ListTagsForResource")
def a_target_shows_its_tags(params, view):
    return {"Tags": _kept(view, params["ResourceARN"]).get("Tags", {})}


@stand_in("iam:AttachRolePolicy")
def the_policies_that_eks_needs_exist(params, view):
    """moto has AWS's own only if it loads them all, which takes seconds."""
    if ":aws:policy/AmazonE" not in params["PolicyArn"]:
        return None
    _kept(view, "policies of", params["RoleName"])[params["PolicyArn"]] = True
    return {}


@stand_in("iam:DetachRolePolicy")
def they_are_detached(params, view):
    return {} if _kept(view, "policies of", params["RoleName"]).pop(params["PolicyArn"], None) else None


@edit("iam:ListAttachedRolePolicies")
def they_are_listed(params, reply, view):
    arns = _kept(view, "policies of", params["RoleName"])
    reply["AttachedPolicies"] += [{"PolicyArn": arn, "PolicyName": arn.rpartition("/")[2]} for arn in arns]


_FORGOTTEN = {  # of a group, each with the value that clears it
    "CapacityRebalance": None,
    "DefaultCooldown": None,
    "DefaultInstanceWarmup": -1,
    "InstanceMaintenancePolicy": {"MinHealthyPercentage": -1, "MaxHealthyPercentage": -1},
    "MaxInstanceLifetime": 0,
    "PlacementGroup": "",
    "ServiceLinkedRoleARN": None,
    "TerminationPolicies": None,
}


@edit("autoscaling:CreateAutoScalingGroup", "autoscaling:UpdateAutoScalingGroup")
def a_group_keeps_its_settings(params, reply, view):
    kept = _kept(view, "group", params["AutoScalingGroupName"])
    kept |= {
        name: None if params[name] == none else params[name] for name, none in _FORGOTTEN.items() if name in params
    }


@stand_in("autoscaling:EnableMetricsCollection")
def metrics_are_turned_on(params, view):
    kept = _kept(view, "group", params["AutoScalingGroupName"])
    kept["EnabledMetrics"] = [*kept.get("EnabledMetrics", ()), *({"Metric": name} for name in params["Metrics"])]
    return {}


@stand_in("autoscaling:DisableMetricsCollection")
def metrics_are_turned_off(params, view):
    kept = _kept(view, "group", params["AutoScalingGroupName"])
    kept["EnabledMetrics"] = [each for each in kept["EnabledMetrics"] if each["Metric"] not in params["Metrics"]]
    return {}


@edit("autoscaling:DescribeAutoScalingGroups")
def a_group_shows_its_settings(params, reply, view):
    for group in reply["AutoScalingGroups"]:
        group |= _kept(view, "group", group["AutoScalingGroupName"])


@edit("autoscaling:PutScalingPolicy")
def a_policy_can_be_disabled(params, reply, view):
    _kept(view, "policy", params["AutoScalingGroupName"], params["PolicyName"])["Enabled"] = params.get("Enabled", True)


@edit("autoscaling:DescribePolicies")
def a_policy_shows_that(params, reply, view):
    for policy in reply["ScalingPolicies"]:
        policy |= _kept(view, "policy", policy["AutoScalingGroupName"], policy["PolicyName"])
