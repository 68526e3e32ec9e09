from __future__ import annotations

from gitstate_aws.declared import Call, Create, DeclaredType, Nothing, Read, Status, ec2_tags, keyed


class EgressOnlyGateway(DeclaredType):
    name = "aws.egress_only_internet_gateway"
    doc = "Lets a VPC reach the internet over IPv6, and nobody reach in."
    given = "aws.vpc"
    example = """\
way_out:
  type: aws.egress_only_internet_gateway
  key:
    vpc_id: ${{ resources.network.id }}
"""
    notes = "A VPC has one at most. An `aws.route` names it as `egress_only_gateway_id`."
    key = {"vpc_id": keyed("VpcId", "The VPC.", read="Attachments[0].VpcId", parent="aws.vpc", holds=True)}
    unique = False  # so that the next run's reads show it

    service = "ec2"
    id = "{EgressOnlyInternetGatewayId}"
    finds = Read("DescribeEgressOnlyInternetGateways", "EgressOnlyInternetGateways")
    status = Status("Attachments[0].State", gone="detached", going="detaching", busy="attaching")
    creates = Create("CreateEgressOnlyInternetGateway", "EgressOnlyInternetGateway", ClientToken="{token}")
    deletes = Call("DeleteEgressOnlyInternetGateway", EgressOnlyInternetGatewayId="{id}")
    tag_calls = ec2_tags("egress-only-internet-gateway")
    data = [Nothing()]
    absent = ("InvalidGatewayID.NotFound", "InvalidEgressOnlyInternetGatewayId.NotFound")
    passing = {"InvalidVpcID.NotFound": 1}
