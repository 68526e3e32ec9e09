from __future__ import annotations

from collections.abc import Iterable

from gitstate.sdk import Live, Permissions, Values, is_known
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    InTerraform,
    Nested,
    Read,
    Scalar,
    Sometimes,
    Status,
    TagCalls,
    arn,
    keyed,
    member,
    output,
)
from gitstate_aws.fields import allow, matching, present
from gitstate_aws.resource import Problems
from gitstate_aws.resources.eks.eks import CLUSTER, FORCE, VERSION, Step, Updating

_SIZES = ("min_size", "desired_size", "max_size")
_IMAGE = ("version", "release_version", "launch_template")


def _is_another_template(before: Values | None, after: Values | None) -> bool:
    if before is None or after is None:
        return before != after
    return any(after[name] != before[name] for name in ("id", "name") if name in before and name in after)


def _within(sizes: Values, size: int) -> int:
    return int(min(max(size, sizes["min_size"]), sizes["max_size"]))


class NodeGroup(Updating):
    name = "aws.eks_node_group"
    doc = "EC2 instances that EKS runs as a cluster's nodes."
    given = "aws.eks_cluster"
    example = """\
node_role:
  type: aws.iam_role
  key: {name: shop-nodes}
  properties:
    assume_role_policy:
      Version: 2012-10-17
      Statement: [{Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: "sts:AssumeRole"}]
    managed_policy_arns:
      - arn:aws:iam::aws:policy/AmazonEKSWorkerNodePolicy
      - arn:aws:iam::aws:policy/AmazonEKS_CNI_Policy
      - arn:aws:iam::aws:policy/AmazonEC2ContainerRegistryReadOnly
nodes:
  type: aws.eks_node_group
  key: {cluster_name: "${{ resources.cluster.name }}", name: general}
  properties:
    node_role_arn: ${{ resources.node_role.arn }}
    subnet_ids: ["${{ resources.nodes_a.id }}", "${{ resources.nodes_b.id }}"]
    instance_types: [t3.medium]
    scaling_config: {min_size: 2, max_size: 6}
"""
    notes = """\
Where an autoscaler moves the size, leave `desired_size` out. The group then starts at `min_size`, and a run changes its
size only to bring it within new bounds. To start at another size, give it with `ignore: [scaling_config.desired_size]`.
A `desired_size` that isn't ignored is kept to, like any other value.

A new `version`, `release_version` or version of the launch template replaces the nodes a few at a time. The template's
`version` is a number, such as its `latest_version`: EKS doesn't follow `$Latest`. To change what needs a new group,
give it a new name too, so that the new nodes are ready before the old ones go.

Neither emulator has version updates or tags for node groups, so the tests' layer stands in for them.
"""
    key = {
        "cluster_name": CLUSTER,
        "name": keyed("nodegroupName", "The group's name.", pattern=r"^[0-9A-Za-z][\w-]{0,62}$"),
    }
    properties = {
        "node_role_arn": member("nodeRole", "The nodes' role.", required=True, immutable=True, holds=True),
        "subnet_ids": member("subnets", "The nodes' subnets.", required=True, immutable=True, holds=True),
        "scaling_config": member(
            "scalingConfig",
            "How many nodes it has.",
            required=True,
            satisfies=lambda live, declared: declared.items() <= live.items(),
        ),
        "instance_types": member(
            "instanceTypes", "The sizes, in order of preference.", ordered=True, immutable=True, open_ended=True
        ),
        "capacity_type": member("capacityType", "How the nodes are bought.", default="ON_DEMAND", immutable=True),
        "ami_type": member("amiType", "The family of images.", immutable=True, open_ended=True),
        "disk_size": member("diskSize", "The root disk in GiB, without a template.", immutable=True, open_ended=True),
        "remote_access": member("remoteAccess", "SSH, without a template.", default=None, immutable=True, holds=True),
        "launch_template": member(
            "launchTemplate",
            "A launch template's `id` or `name`, and its `version`.",
            default=None,
            immutable=_is_another_template,
            holds=True,
        ),
        "version": VERSION,
        "release_version": member("releaseVersion", "The image's release. Without it, the newest.", open_ended=True),
        "force_update_version": FORCE,
        "labels": member("labels", "The nodes' Kubernetes labels.", default={}, entries=True),
        "taint": member("taints", "The nodes' Kubernetes taints.", default=[], exact=True),
        "update_config": member("updateConfig", "How many nodes are replaced at once.", default={"max_unavailable": 1}),
        "node_repair_config": member("nodeRepairConfig", "Whether EKS repairs nodes.", default={"enabled": False}),
    }
    nested = {
        "minSize": Nested(required=True),
        "maxSize": Nested(required=True),
        "sourceSecurityGroups": Nested(name="source_security_group_ids"),
        "LaunchTemplateSpecification.version": Nested(shape=Scalar(matching(r"^\d+$")), required=True),
        "Taint.key": Nested(required=True),
        "Taint.effect": Nested(required=True),
        "Taint.value": Nested(default=""),
        "updateStrategy": Nested(default="DEFAULT"),
        "enabled": Nested(default=False),
    }
    outputs = {
        "arn": arn("nodegroupArn"),
        "autoscaling_group_name": output("resources.autoScalingGroups[0].name", "The group that EKS made for it."),
    }
    for_keys = ("autoscaling_group_name",)
    plain = "version release_version launch_template labels taint remote_access node_repair_config"
    permissions = allow(
        "eks",
        write="UpdateNodegroupConfig UpdateNodegroupVersion DescribeUpdate",
        also=allow(
            "ec2",
            write="DescribeSubnets DescribeLaunchTemplateVersions RunInstances CreateTags",
            also=Permissions(
                write=("iam:PassRole", "iam:GetRole", "iam:ListAttachedRolePolicies", "iam:CreateServiceLinkedRole")
            ),
        ),
    )
    timeout = 3600

    id = "{cluster_name}:{name}"
    finds = Read("DescribeNodegroup", "nodegroup")
    scans = Read("ListNodegroups", "nodegroups[].{nodegroupName: @}")
    status = Status(
        "status", going="deleting", failed="*_failed degraded", ready="active", reason="health.issues[0].message"
    )
    creates = Create("CreateNodegroup", "nodegroup", taken="ResourceInUseException:already exists")
    deletes = Call("DeleteNodegroup")
    tag_calls = TagCalls("TagResource", "UntagResource", resourceArn="{arn}")
    data = [Sometimes("running nodes, with what pods keep on their disks", "scalingConfig.desiredSize > `0`")]
    terraform = InTerraform(key={"name": "node_group_name"})
    passing = {
        "ResourceInUseException": 20,
        "InvalidRequestException:not in ACTIVE": 20,
        "InvalidParameterException:role": 2,
    }

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if operation == "CreateNodegroup":
            sizes = facts["scaling_config"]
            request["scalingConfig"]["desiredSize"] = _within(sizes, sizes.get("desired_size", 0))
        return request

    def steps(self, live: Live, wanted: Values, changes: Values) -> Iterable[Step]:
        before = live.properties
        request = self.in_api(changes, "update_config", "node_repair_config")
        if sizes := changes.get("scaling_config"):
            size = before["scaling_config"]["desired_size"]
            aim = _within(sizes, sizes.get("desired_size", size))
            sizes = {**sizes, "desired_size": None if aim == size else aim}  # an autoscaler may have moved it since
            request |= self.in_api({"scaling_config": sizes}, "scaling_config")
        if "labels" in changes:
            added = dict(changes["labels"].items() - before["labels"].items())
            removed = sorted(before["labels"].keys() - changes["labels"].keys())
            request["labels"] = present({"addOrUpdateLabels": added, "removeLabels": removed})
        if "taint" in changes:
            new, old = ({(t["key"], t["effect"]): present(t) for t in each["taint"]} for each in (changes, before))
            written = [taint for name, taint in new.items() if taint != old.get(name)]
            dropped = [taint for name, taint in old.items() if name not in new]
            request["taints"] = present({"addOrUpdateTaints": written, "removeTaints": dropped})
        if request := present(request):  # first, since it says how the nodes are replaced
            yield "UpdateNodegroupConfig", request
        if changes.keys() & _IMAGE:
            yield "UpdateNodegroupVersion", self._image(before, wanted, changes)

    def _image(self, before: Values, wanted: Values, changes: Values) -> Values:
        """Told nothing, EKS would also take the nodes to the cluster's version and the newest release."""
        kept = {}
        if before["ami_type"] != "CUSTOM":
            kept["release_version"] = wanted.get("release_version")
            kept["version"] = None if "release_version" in changes else before["version"]
        request = self.in_api({**kept, **changes}, *_IMAGE)
        if "id" in request.get("launchTemplate", {}):
            request["launchTemplate"].pop("name", None)
        return request | {"force": wanted.get("force_update_version")}

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        """Without what an autoscaler or an upgrade moves, and what a template implies."""
        sizes = {name: size for name, size in (properties["scaling_config"] or {}).items() if name != "desired_size"}
        found = {**properties, "scaling_config": sizes, "version": None, "release_version": None}
        if template := properties["launch_template"]:
            template = {name: value for name, value in template.items() if name != "name" or "id" not in template}
            found |= {"launch_template": template, "disk_size": None}
        return super().declarable(key, found | ({"ami_type": None} if found["ami_type"] == "CUSTOM" else {}))

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        sizes, template = properties.get("scaling_config"), properties.get("launch_template")
        order = [sizes[name] for name in _SIZES if name in sizes] if isinstance(sizes, dict) else []
        if is_known(order) and order != sorted(order):
            yield "scaling_config", "`min_size`, `desired_size` and `max_size` must be in that order"
        if isinstance(template, dict) and ("id" in template) == ("name" in template):
            yield "launch_template", "give its `id` or its `name`"
        for name in ("disk_size", "remote_access"):
            if template and name in properties:
                yield name, "with a `launch_template`, it belongs in the template"
