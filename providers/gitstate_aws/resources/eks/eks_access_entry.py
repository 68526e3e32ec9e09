from __future__ import annotations

from gitstate.sdk import Links, Values
from gitstate_aws.declared import Call, Create, DeclaredType, Parts, Patch, Read, arn, member
from gitstate_aws.fields import one_of
from gitstate_aws.resources.eks.eks import CLUSTER, NO_ENTRIES, PRINCIPAL, entry_link, tag_calls


class AccessEntry(DeclaredType):
    name = "aws.eks_access_entry"
    doc = "Lets an IAM role or user sign in to a cluster."
    given = "aws.eks_cluster"
    example = """\
deployer:
  type: aws.iam_role
  key: {name: shop-deployer}
  properties:
    assume_role_policy:
      Version: 2012-10-17
      Statement: [{Effect: Allow, Principal: {Service: codebuild.amazonaws.com}, Action: "sts:AssumeRole"}]
deployer_entry:
  type: aws.eks_access_entry
  key:
    cluster_name: ${{ resources.cluster.name }}
    principal_arn: ${{ resources.deployer.arn }}
  properties: {kubernetes_groups: [deployers]}
"""
    notes = """\
The cluster's `authentication_mode` must be `API` or `API_AND_CONFIG_MAP`. EKS makes entries by itself for the cluster's
creator and for the role of a node group: adopt those, or leave them out. An entry doesn't pass to a new role of the
same name, so after replacing the role, run `reconcile --replace` on the entry.
"""
    key = {"cluster_name": CLUSTER, "principal_arn": PRINCIPAL}
    properties = {
        "kubernetes_groups": member("kubernetesGroups", "The groups that RBAC sees it in.", default=[]),
        "user_name": member("username", "The name that RBAC sees. Without it, EKS makes one.", open_ended=True),
        "type": member(
            "type",
            "Whether it is for people and programs, or for a kind of node.",
            schema=one_of(
                "STANDARD", "EC2", "EC2_LINUX", "EC2_WINDOWS", "FARGATE_LINUX", "HYBRID_LINUX", "HYPERPOD_LINUX"
            ),
            default="STANDARD",
            immutable=True,
        ),
    }
    outputs = {"access_entry_arn": arn("accessEntryArn")}
    plain = "kubernetes_groups"

    service = "eks"
    id = "{cluster_name}:{principal_arn}"
    finds = Read("DescribeAccessEntry", "accessEntry", unless=NO_ENTRIES)
    scans = Read("ListAccessEntries", "accessEntries[].{principalArn: @}", unless=NO_ENTRIES)
    built_in = "contains(principalArn, ':role/aws-service-role/')"
    creates = Create("CreateAccessEntry", "accessEntry", taken="ResourceInUseException")
    updates = [Patch("UpdateAccessEntry", also="kubernetes_groups user_name")]
    deletes = Call("DeleteAccessEntry")
    tag_calls = tag_calls("{access_entry_arn}")
    data = [
        Parts(
            "its access policies",
            Read("ListAssociatedAccessPolicies", "associatedAccessPolicies[].policyArn"),
            "the access policy {item}",
            id="{id}:{item}",
        )
    ]
    absent = ("ResourceNotFoundException",)
    passing = {"InvalidParameterException:invalid principal": 2}

    @classmethod
    def links(cls, key: Values, properties: Values) -> Links:
        return Links(provides=entry_link(key))

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        """A node's name and groups are EKS's to give."""
        is_node = properties["type"] != "STANDARD"
        return {**properties, **({"kubernetes_groups": [], "user_name": None} if is_node else {})}
