from __future__ import annotations

from gitstate.sdk import Live
from gitstate_aws.declared import Call, Create, Data, DeclaredType, InTerraform, Read, Status, keyed, output
from gitstate_aws.fields import allow


class NetworkAssociation(DeclaredType):
    name = "aws.ec2_client_vpn_network_association"
    doc = "A subnet through which a Client VPN endpoint's users enter a VPC."
    given = "aws.subnet aws.ec2_client_vpn_endpoint"
    example = """\
way_in:
  type: aws.ec2_client_vpn_network_association
  key:
    client_vpn_endpoint_id: ${{ resources.vpn.id }}
    subnet_id: ${{ resources.web.id }}
"""
    notes = """\
An endpoint has one subnet in each zone at most. To move within a zone, remove the old one in a commit of its own.
"""
    key = {
        "client_vpn_endpoint_id": keyed(
            "ClientVpnEndpointId", "The endpoint.", parent="aws.ec2_client_vpn_endpoint", holds=True
        ),
        "subnet_id": keyed("SubnetId", "The subnet.", read="TargetNetworkId", holds=True),
    }
    outputs = {
        "association_id": output("AssociationId", "AWS's id for it."),
        "vpc_id": output("VpcId", "The subnet's VPC."),
    }
    permissions = allow("ec2", read="DescribeClientVpnRoutes")
    timeout = 1800

    service = "ec2"
    finds = Read("DescribeClientVpnTargetNetworks", "ClientVpnTargetNetworks")
    status = Status(
        "Status.Code",
        gone="disassociated",
        going="disassociating",
        failed="association-failed",
        busy="associating",
        reason="Status.Message",
    )
    creates = Create(
        "AssociateClientVpnTargetNetwork",
        "{AssociationId: AssociationId}",
        taken="InvalidClientVpnDuplicateAssociationException",
    )
    deletes = Call("DisassociateClientVpnTargetNetwork", AssociationId="{association_id}")
    data = [Data("the routes that were added through its subnet")]
    terraform = InTerraform(id="{association_id}")
    absent = (
        "InvalidClientVpnEndpointId.NotFound",
        "InvalidClientVpnActiveAssociationNotFound",
        "InvalidClientVpnAssociationIdNotFound",
    )
    passing = {"ConcurrentMutationLimitExceeded": 3, "InvalidSubnetID.NotFound": 1}

    def parts(self, live: Live) -> dict[str, str]:
        facts = self.facts(live)
        return {
            f"{live.id} {route.get('DestinationCidr')}": f"the route to {route.get('DestinationCidr')}"
            for route in self.items(Read("DescribeClientVpnRoutes", "Routes[?Origin == 'add-route']"), facts)
            if route.get("TargetSubnet") == facts["subnet_id"]
        }
