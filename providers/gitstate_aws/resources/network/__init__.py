"""VPCs, and what routes and filters their traffic."""

from gitstate_aws.resources.network.eip import ElasticIp
from gitstate_aws.resources.network.internet_gateway import InternetGateway
from gitstate_aws.resources.network.nat_gateway import NatGateway
from gitstate_aws.resources.network.route import Route
from gitstate_aws.resources.network.route_table import RouteTable
from gitstate_aws.resources.network.route_table_association import RouteTableAssociation
from gitstate_aws.resources.network.security_group import SecurityGroup
from gitstate_aws.resources.network.security_group_rule import SecurityGroupRule
from gitstate_aws.resources.network.subnet import Subnet
from gitstate_aws.resources.network.vpc import Vpc

TYPES = (
    Vpc,
    Subnet,
    SecurityGroup,
    SecurityGroupRule,
    InternetGateway,
    ElasticIp,
    NatGateway,
    RouteTable,
    Route,
    RouteTableAssociation,
)
