"""What the two sides of a peering connection share."""

from __future__ import annotations

from gitstate.sdk import Field
from gitstate_aws.client import Reply
from gitstate_aws.declared import DeclaredType, Record, Scalar, Slot, Status, ec2_tags, member
from gitstate_aws.fields import BOOLEAN

CONNECTIONS = ("DescribeVpcPeeringConnections", "VpcPeeringConnections")
ACCEPTED = "contains(['provisioning', 'active'], Status.Code)"

_RESOLVES = "allow_remote_vpc_dns_resolution"
_OPTIONS = Record({_RESOLVES: Slot("AllowDnsResolutionFromRemoteVpc", Scalar(BOOLEAN), default=False)})


def options(side: str, doc: str) -> Field:
    path, read = f"{side}PeeringConnectionOptions", f"{side}VpcInfo.PeeringOptions"
    return member(path, doc, read=read, shape=_OPTIONS, default={_RESOLVES: False}, exact=True)


class PeeringSide(DeclaredType):
    service = "ec2"
    id = "{VpcPeeringConnectionId}"
    target = {"VpcPeeringConnectionId": "{id}"}
    status = Status(
        "Status.Code", gone="deleted rejected expired failed", going="deleting", busy="initiating-request provisioning"
    )
    tag_calls = ec2_tags("vpc-peering-connection")
    absent = ("InvalidVpcPeeringConnectionID.NotFound", "InvalidVpcPeeringConnectionId.NotFound")
    passing = {"InvalidVpcID.NotFound": 1, "InvalidStateTransition": 1, "OperationNotPermitted:not active": 1}

    def is_here(self, document: Reply, side: str) -> bool:
        """Whether that side's VPC is in our account and region."""
        vpc, here = document.get(f"{side}VpcInfo", {}), (self.connection.account_id, self.connection.region)
        return (vpc.get("OwnerId", here[0]), vpc.get("Region", here[1])) == here
