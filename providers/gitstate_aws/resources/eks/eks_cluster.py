from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from gitstate.sdk import Desired, Live, Permissions, ProviderError, Values, is_known
from gitstate_aws import emulator
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Always,
    Call,
    Converted,
    Create,
    Items,
    Nested,
    Read,
    Record,
    Scalar,
    Sighting,
    Slot,
    Status,
    arn,
    described,
    keyed,
    member,
    output,
)
from gitstate_aws.declared.shapes import OnlyItem
from gitstate_aws.fields import allow, ipv4_range, list_of, matching, one_of, unordered
from gitstate_aws.resource import Problems
from gitstate_aws.resources.eks.eks import FORCE, VERSION, Step, Updating, numbers
from gitstate_aws.unshown import unless_shown

_LOGS = ("api", "audit", "authenticator", "controllerManager", "scheduler")
_CREATOR, _NO_CREATOR_TAG = "bootstrap_cluster_creator_admin_permissions", "gitstate:creator-is-no-admin"
_OFF = {"enabled": False}
_ENDPOINT = {"endpoint_public_access": True, "endpoint_private_access": False, "public_access_cidrs": ["0.0.0.0/0"]}
_AUTO_MODE = {  # EKS takes these only together
    "compute_config": {**_OFF, "node_pools": []},
    "storage_config": {"block_storage": _OFF},
    "kubernetes_network_config": {"elastic_load_balancing": _OFF, "ip_family": "ipv4"},
}
_ALONE = (
    "access_config",
    "enabled_cluster_log_types",
    "upgrade_policy",
    "zonal_shift_config",
    "control_plane_scaling_config",
    "deletion_protection",
)
_ENCRYPTION = Record(
    {
        "provider": Slot("provider", Record({"key_arn": Slot("keyArn", Scalar(matching("^arn:.+:key/")), True)}), True),
        # EKS now encrypts everything, and need not repeat this.
        "resources": Slot("resources", Items(Scalar(one_of("secrets"))), default=["secrets"], read="['secrets']"),
    }
)


def _to_logging(types: list[str]) -> Values:
    """A type that a call doesn't name stays as it is."""
    sides = {True: unordered(types), False: [name for name in _LOGS if name not in types]}
    return {"clusterLogging": [{"types": names, "enabled": is_on} for is_on, names in sides.items() if names]}


def _from_logging(logging: Values) -> list[str]:
    enabled = (each for each in logging.get("clusterLogging", ()) if each.get("enabled"))
    return unordered(name for each in enabled for name in each.get("types", ()))


def _network(given: Values) -> Values:
    """The ranges of an endpoint that isn't public mean nothing, and EKS neither keeps nor changes them."""
    value: dict[str, Any] = {"security_group_ids": [], **_ENDPOINT, **{n: v for n, v in given.items() if v != []}}
    ranges = value.pop("public_access_cidrs")
    if value["endpoint_public_access"]:
        value["public_access_cidrs"] = [each if ":" in each else ipv4_range(each) for each in ranges]
    return {name: unordered(item) if isinstance(item, list) else item for name, item in value.items()}


def _has_other_addresses(before: Values, after: Values) -> bool:
    return any(after.get(name, before[name]) != before[name] for name in before.keys() - {"elastic_load_balancing"})


class Cluster(Updating):
    name = "aws.eks_cluster"
    doc = "A Kubernetes control plane. Its `id` is its name."
    example = """\
network:
  type: aws.vpc
  key: {tags: {Name: shop}}
  properties: {cidr_block: 10.0.0.0/16}
nodes_a:
  type: aws.subnet
  key: {tags: {Name: shop-nodes-a}}
  properties: {vpc_id: "${{ resources.network.id }}", cidr_block: 10.0.16.0/20, availability_zone: us-east-1a}
nodes_b:
  type: aws.subnet
  key: {tags: {Name: shop-nodes-b}}
  properties: {vpc_id: "${{ resources.network.id }}", cidr_block: 10.0.32.0/20, availability_zone: us-east-1b}
cluster_role:
  type: aws.iam_role
  key: {name: shop-cluster}
  properties:
    assume_role_policy:
      Version: 2012-10-17
      Statement: [{Effect: Allow, Principal: {Service: eks.amazonaws.com}, Action: "sts:AssumeRole"}]
    managed_policy_arns: ["arn:aws:iam::aws:policy/AmazonEKSClusterPolicy"]
cluster:
  type: aws.eks_cluster
  key: {name: shop}
  properties:
    role_arn: ${{ resources.cluster_role.arn }}
    vpc_config:
      subnet_ids: ["${{ resources.nodes_a.id }}", "${{ resources.nodes_b.id }}"]
    access_config: {authentication_mode: API}
"""
    notes = f"""\
To manage what is in the cluster, give a `kubernetes` provider its `endpoint` as `host` and its
`certificate_authority.data` as `cluster_ca_certificate`. The `token` is a secret, from `aws eks get-token`, and lasts
15 minutes. For pods' IAM roles, its `oidc_issuer` is the `url` of an `aws.iam_openid_connect_provider`.

EKS takes one kind of change at a time, so a run makes them in turn, and fails with EKS's reason if one fails. `version`
rises by one minor version a run. An upgrade that EKS makes by itself is not drift. `authentication_mode` only goes from
`CONFIG_MAP` through `API_AND_CONFIG_MAP` to `API`. A cluster can gain an `encryption_config`, but not change it.

No call shows `{_CREATOR}`. A cluster that is made with `false` gets the tag
`{_NO_CREATOR_TAG}`, and a later edit is refused. Leave the member out when you adopt a cluster.

Auto Mode is on when `compute_config`, `storage_config.block_storage` and
`kubernetes_network_config.elastic_load_balancing` are all `enabled`. Clusters on Outposts can't be made.

Neither emulator has EKS's updates, so the tests' layer stands in for them.
"""
    key = {"name": keyed("name", "The cluster's name.", pattern=r"^[0-9A-Za-z][\w-]*$")}
    properties = {
        "role_arn": member(
            "roleArn", "The role that the control plane uses.", required=True, immutable=True, holds=True
        ),
        "version": VERSION,
        "force_update_version": FORCE,
        "vpc_config": member(
            "resourcesVpcConfig",
            "Its subnets, in two zones or more, and who can reach its endpoint. By default that is public, to all.",
            required=True,
            holds=True,
            normalize=_network,
        ),
        "enabled_cluster_log_types": member(
            "logging",
            "The logs that go to CloudWatch.",
            shape=Converted(list_of(one_of(*_LOGS)), _to_logging, _from_logging),
            default=[],
        ),
        "access_config": member(
            "accessConfig",
            "Whether access entries count, and whether its creator starts as an administrator.",
            open_ended=True,
            normalize=lambda value: {name: item for name, item in value.items() if name != _CREATOR},
            satisfies=lambda live, declared: not declared,
        ),
        "encryption_config": member(
            "encryptionConfig",
            "A KMS key of your own for what the cluster stores.",
            shape=OnlyItem(_ENCRYPTION),
            default=None,
            immutable=True,
            set_once=True,
            holds=True,
        ),
        "kubernetes_network_config": member(
            "kubernetesNetworkConfig",
            "The addresses of services, which can't change, and Auto Mode's load balancing.",
            default=_AUTO_MODE["kubernetes_network_config"],
            immutable=_has_other_addresses,
        ),
        "compute_config": member("computeConfig", "Auto Mode's nodes.", default=_AUTO_MODE["compute_config"]),
        "storage_config": member("storageConfig", "Auto Mode's volumes.", default=_AUTO_MODE["storage_config"]),
        "remote_network_config": member("remoteNetworkConfig", "The ranges of hybrid nodes.", default={}, exact=True),
        "upgrade_policy": member(
            "upgradePolicy", "Whether an old version gets paid support.", default={"support_type": "EXTENDED"}
        ),
        "zonal_shift_config": member("zonalShiftConfig", "Whether traffic can leave an impaired zone.", default=_OFF),
        "control_plane_scaling_config": member(
            "controlPlaneScalingConfig", "The control plane's capacity.", default={"tier": "standard"}
        ),
        "deletion_protection": member("deletionProtection", "Whether AWS refuses to delete it.", default=False),
        "bootstrap_self_managed_addons": member(
            "bootstrapSelfManagedAddons",
            "With `false`, it starts with no CNI, kube-proxy or CoreDNS.",
            create_only=True,
        ),
    }
    nested = {
        "subnetIds": Nested(required=True),
        "controlPlaneEgressMode": Nested(omit=True),
        "gatewayApi": Nested(omit=True),
        "enabled": Nested(default=False),
        "nodePools": Nested(default=[]),
        "ipFamily": Nested(default="ipv4"),
        "elasticLoadBalancing": Nested(default=_OFF),
        "blockStorage": Nested(default=_OFF),
        "remoteNodeNetworks": Nested(single=True),
        "remotePodNetworks": Nested(single=True),
    }
    outputs = {
        "arn": arn("eks:cluster/{name}"),
        "endpoint": output("endpoint", "The URL of its API server.", recognizable=True),
        "certificate_authority": output("{data: certificateAuthority.data}", "`data` is its certificate, in base64."),
        "oidc_issuer": output("identity.oidc.issuer", "The URL that issues its pods' tokens.", recognizable=True),
        "identity": output("identity", "Has that URL as `oidc.issuer`, as in Terraform. A key can't use it."),
        "cluster_security_group_id": output(
            "resourcesVpcConfig.clusterSecurityGroupId", "The group that EKS made for it."
        ),
        "vpc_id": output("resourcesVpcConfig.vpcId", "The VPC of its subnets."),
        "platform_version": output("platformVersion", "EKS's own version.", changes_with=("version",)),
    }
    for_keys = ("oidc_issuer", "cluster_security_group_id", "vpc_id")
    for_endpoints = ("endpoint",)
    plain = "version vpc_config kubernetes_network_config compute_config remote_network_config"
    permissions = allow(
        "eks",
        read="ListNodegroups ListFargateProfiles",
        write="UpdateClusterConfig UpdateClusterVersion AssociateEncryptionConfig DescribeUpdate CreateAccessEntry",
        also=Permissions(
            write=(
                "iam:PassRole",
                "iam:CreateServiceLinkedRole",
                "iam:TagInstanceProfile",
                "kms:DescribeKey",
                "kms:CreateGrant",
            )
        ),
    )
    timeout = 3600

    finds = Read("DescribeCluster", "cluster")
    scans = Read("ListClusters", "clusters[].{name: @}")
    status = Status("status", going="deleting", failed="failed", ready="active", reason="health.issues[0].message")
    creates = Create("CreateCluster", "cluster", taken="ResourceInUseException")
    deletes = Call("DeleteCluster")
    data = [Always("all that is stored in the cluster, its endpoint and its OIDC issuer")]
    protection = "deletion_protection"
    passing = {
        "ResourceInUseException": 20,  # EKS's own updates, and node groups that are going
        "InvalidParameterException:does not exist": 2,
        "InvalidParameterException:role": 2,
    }

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        live = super().parse(sighting, wanted)
        return unless_shown(live, "access_config") if live and emulator.forgets_access_config(self.api) else live

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if operation != "CreateCluster":
            return request
        if facts.get("access_config", {}).get(_CREATOR) is False:
            request["tags"] = {**request["tags"], _NO_CREATOR_TAG: "true"}
        if not facts.get("compute_config", {}).get("enabled"):
            network = dict(request.get("kubernetesNetworkConfig", {}))
            network.pop("elasticLoadBalancing", None)
            request |= {"computeConfig": None, "storageConfig": None, "kubernetesNetworkConfig": network or None}
        return request

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> None:
        wanted = {name: value for name, value in desired.properties.items() if is_known(value)}
        if live is None or wanted.get("role_arn") != live.properties["role_arn"]:  # a new cluster takes any values
            return
        has_no_admin = _NO_CREATOR_TAG in described(live).document.get("tags", {})
        if wanted.get("access_config", {}).get(_CREATOR) is has_no_admin:
            raise ProviderError(
                f"`{_CREATOR}` counts only when a cluster is made, and gitstate didn't make this one with that value",
                "Leave it out, and give or take the creator's access with an `aws.eks_access_entry`.",
            )
        if "version" in wanted and (current := live.properties["version"]):
            major, minor = numbers(current)
            if numbers(wanted["version"]) > [major, minor + 1]:
                raise ProviderError(
                    f"EKS can't go from {current} to {wanted['version']} at once",
                    f"First apply a commit that gives it `version: {major}.{minor + 1}`.",
                )

    def steps(self, live: Live, wanted: Values, changes: Values) -> Iterable[Step]:
        config = "UpdateClusterConfig"
        if "version" in changes:
            yield "UpdateClusterVersion", {"version": wanted["version"], "force": wanted.get("force_update_version")}
        if changes.get("encryption_config"):
            yield "AssociateEncryptionConfig", {"clusterName": live.id, **self.in_api(wanted, "encryption_config")}
        for name in _ALONE:
            if name in changes:
                yield config, self.in_api(wanted, name)
        if "remote_network_config" in changes:
            given = self.in_api(wanted, "remote_network_config")["remoteNetworkConfig"]
            yield config, {"remoteNetworkConfig": {"remoteNodeNetworks": [], "remotePodNetworks": [], **given}}
        if "vpc_config" in changes:
            before, after = _network(live.properties["vpc_config"] or {}), wanted["vpc_config"]
            for names in (_ENDPOINT, ("subnet_ids", "security_group_ids")):
                if any(before.get(name) != after.get(name) for name in names):
                    yield config, self.in_api({"vpc_config": {name: after.get(name) for name in names}}, "vpc_config")
        if changes.keys() & _AUTO_MODE.keys():
            before = self.canonical({name: live.properties[name] for name in _AUTO_MODE})
            if (request := self._auto_mode({**before, **wanted})) != self._auto_mode(before):
                yield config, request

    def _auto_mode(self, values: Values) -> Values:
        request = self.in_api(values, *_AUTO_MODE)
        balancing = request["kubernetesNetworkConfig"]["elasticLoadBalancing"]
        return request | {"kubernetesNetworkConfig": {"elasticLoadBalancing": balancing}}

    def holders(self, live: Live, force: bool) -> Sequence[tuple[str, str]]:
        listings = {
            "aws.eks_node_group": Read("ListNodegroups", "nodegroups", clusterName="{name}"),
            "Fargate profile": Read("ListFargateProfiles", "fargateProfileNames", clusterName="{name}"),
        }
        names = {kind: emulator.held(self.items(read, self.facts(live))) for kind, read in listings.items()}
        return [(kind, f"{live.id}:{name}") for kind in names for name in names[kind]]

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        given = [properties.get(name, {}) for name in _AUTO_MODE]
        if is_known(given):
            parts = given[0], given[1].get("block_storage", {}), given[2].get("elastic_load_balancing", {})
            if len({part.get("enabled", False) for part in parts}) > 1:
                yield "compute_config", "it, `block_storage` and `elastic_load_balancing` must all be enabled, or none"
        network = properties.get("vpc_config")
        if isinstance(network, dict) and network.get("endpoint_public_access") is False:
            if not network.get("endpoint_private_access"):
                yield "vpc_config", "without a public endpoint, it needs `endpoint_private_access: true`"
        elif isinstance(network, dict) and network.get("public_access_cidrs") == []:
            yield (
                "vpc_config",
                "an empty `public_access_cidrs` would let everyone in: turn `endpoint_public_access` off",
            )
