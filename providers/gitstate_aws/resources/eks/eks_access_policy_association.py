from __future__ import annotations

from collections.abc import Iterable

from gitstate.sdk import Links, Permissions, Values
from gitstate_aws.declared import (
    Call,
    Create,
    DeclaredType,
    InTerraform,
    Nested,
    Nothing,
    Put,
    Read,
    composed,
    keyed,
    member,
)
from gitstate_aws.resource import Problems
from gitstate_aws.resources.eks.eks import CLUSTER, NO_ENTRIES, PRINCIPAL, entry_link
from gitstate_aws.resources.eks.eks_access_entry import AccessEntry


class AccessPolicyAssociation(DeclaredType):
    name = "aws.eks_access_policy_association"
    doc = "Gives an access entry one of EKS's sets of Kubernetes permissions."
    given = "aws.eks_access_entry"
    example = """\
deployer_may_edit:
  type: aws.eks_access_policy_association
  key:
    cluster_name: ${{ resources.cluster.name }}
    principal_arn: ${{ resources.deployer_entry.principal_arn }}
    policy_arn: arn:aws:eks::aws:cluster-access-policy/AmazonEKSEditPolicy
  properties:
    access_scope: {type: namespace, namespaces: [shop]}
"""
    notes = "Take `principal_arn` from the access entry, so that the entry is made first."
    key = {
        "cluster_name": CLUSTER,
        "principal_arn": PRINCIPAL,
        "policy_arn": keyed("policyArn", "The access policy.", pattern="^arn:.+:cluster-access-policy/"),
    }
    properties = {"access_scope": member("accessScope", "The whole cluster, or some namespaces.", required=True)}
    nested = {"type": Nested(required=True), "namespaces": Nested(default=[])}
    outputs = {"access_entry_id": composed(AccessEntry.id, "The `id` of its access entry.")}
    parent_fields = dict.fromkeys(("principal_arn", "access_entry_id"), AccessEntry.name)
    plain = "access_scope"
    permissions = Permissions(scan=("eks:ListAccessEntries",))

    service = "eks"
    id = "{cluster_name}:{principal_arn}:{policy_arn}"
    finds = Read("ListAssociatedAccessPolicies", "associatedAccessPolicies", unless=NO_ENTRIES)
    creates = Create("AssociateAccessPolicy")
    updates = [Put("AssociateAccessPolicy")]
    deletes = Call("DisassociateAccessPolicy")
    data = [Nothing()]
    terraform = InTerraform(id="{cluster_name}#{principal_arn}#{policy_arn}")
    absent = ("ResourceNotFoundException",)

    def places_to_scan(self, read: Read) -> Iterable[Values]:
        return [query.key for query in AccessEntry(self.connection).scan()]

    @classmethod
    def links(cls, key: Values, properties: Values) -> Links:
        return Links(needs=entry_link(key))

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        scope = properties.get("access_scope")
        if isinstance(scope, dict) and scope.get("type") == ("cluster" if scope.get("namespaces") else "namespace"):
            yield "access_scope", "the type `namespace` needs `namespaces`, and `cluster` takes none"
