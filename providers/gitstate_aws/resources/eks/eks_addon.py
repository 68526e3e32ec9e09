from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

import yaml

from gitstate.sdk import Field, Live, Permissions, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Converted, Create, InTerraform, Nothing, Read, Status, arn, keyed, member
from gitstate_aws.fields import allow, one_of
from gitstate_aws.resources.eks.eks import CLUSTER, Step, Updating

_SETTINGS = ("addon_version", "configuration_values", "service_account_role_arn")


def _parsed(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    for parse in (json.loads, yaml.safe_load):
        try:
            if isinstance(document := parse(value) or {}, dict):
                return json.loads(json.dumps(document, default=str))
        except (ValueError, TypeError, yaml.YAMLError):
            continue
    raise ValueError("expected a mapping, or one as JSON or YAML text")


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _resolution(doc: str, *choices: str) -> Field:
    return Field(one_of("NONE", "OVERWRITE", *choices), doc, create_only=True, procedural=True)


class Addon(Updating):
    name = "aws.eks_addon"
    doc = "Software that EKS installs in a cluster, such as CoreDNS."
    given = "aws.eks_cluster"
    example = """\
cni:
  type: aws.eks_addon
  key: {cluster_name: "${{ resources.cluster.name }}", name: vpc-cni}
  properties:
    resolve_conflicts_on_create: OVERWRITE
    configuration_values: {env: {ENABLE_PREFIX_DELEGATION: "true"}}
"""
    notes = """\
An add-on is `DEGRADED` until its pods run, and a run waits for that. So name the node group in the `depends_on` of one
that needs nodes, such as `coredns`. A delete takes its software out, and `deletion: keep` leaves it.

No emulator has `pod_identity_association` or `namespace_config`, or takes a role away, so these are tested only with
botocore's Stubber.
"""
    key = {"cluster_name": CLUSTER, "name": keyed("addonName", "The add-on, such as `coredns`.")}
    properties = {
        "addon_version": member("addonVersion", "Its version. Without it, EKS picks one.", open_ended=True),
        "configuration_values": member(
            "configurationValues",
            "Its settings: a mapping, or JSON or YAML text.",
            shape=Converted({"type": ["object", "string"]}, _text, _parsed, _parsed),
            default={},
            guarded=True,
        ),
        "service_account_role_arn": member("serviceAccountRoleArn", "A role for its pods, through OIDC.", default=None),
        "pod_identity_association": member(
            "podIdentityAssociations", "Roles for its pods, through Pod Identity.", read="identities", default=[]
        ),
        "namespace_config": member("namespaceConfig", "Where it is installed.", immutable=True, open_ended=True),
        "resolve_conflicts_on_create": _resolution("Whether it takes over what the cluster already has of it."),
        "resolve_conflicts_on_update": _resolution("What becomes of edits made in the cluster.", "PRESERVE"),
    }
    outputs = {"arn": arn("addonArn")}
    plain = "addon_version pod_identity_association namespace_config"
    permissions = allow(
        "eks",
        read="DescribePodIdentityAssociation",
        write="UpdateAddon DescribeUpdate CreatePodIdentityAssociation UpdatePodIdentityAssociation"
        " DeletePodIdentityAssociation",
        also=Permissions(write=("iam:PassRole", "iam:GetRole")),
    )
    timeout = 1200

    id = "{cluster_name}:{name}"
    finds = Read("DescribeAddon", "addon")
    scans = Read("ListAddons", "addons[].{addonName: @}")
    status = Status(
        "status",
        going="deleting",
        failed="*_failed",
        unsettled="degraded",
        ready="active",
        reason="health.issues[0].message",
    )
    creates = Create(
        "CreateAddon",
        "addon",
        taken="ResourceInUseException:already exists",
        resolveConflicts="{resolve_conflicts_on_create}",
    )
    deletes = Call("DeleteAddon")
    data = [Nothing()]
    terraform = InTerraform(key={"name": "addon_name"})
    passing = {"ResourceInUseException": 20, "InvalidParameterException:does not exist": 2}

    def tidied(self, document: Reply) -> Reply:
        def association(arn: str) -> Any:
            place = {"clusterName": document.get("clusterName"), "associationId": arn.rpartition("/")[2]}
            return self.api.get("DescribePodIdentityAssociation", **place).get("association")

        found = map(association, document.get("podIdentityAssociations", ()))
        return document | {"identities": list(filter(None, found))}

    def steps(self, live: Live, wanted: Values, changes: Values) -> Iterable[Step]:
        """An update that doesn't repeat the role takes it away."""
        kept = {name: live.properties[name] or None for name in _SETTINGS}
        request = self.in_api({**kept, **changes}, *_SETTINGS) | self.in_api(changes, "pod_identity_association")
        yield "UpdateAddon", request | {"resolveConflicts": wanted.get("resolve_conflicts_on_update")}
