"""VPCs, and what routes and filters their traffic."""

from gitstate_aws.resources.network.security_group import SecurityGroup
from gitstate_aws.resources.network.subnet import Subnet
from gitstate_aws.resources.network.vpc import Vpc

TYPES = (Vpc, Subnet, SecurityGroup)
