"""Endpoints, prefix lists and peering, where moto accepts a call and ignores part of it."""

import json

from tests.support.aws.conduct import Refused, edit, rule, stand_in

OPEN = {"Version": "2008-10-17", "Statement": [{"Effect": "Allow", "Principal": "*", "Action": "*", "Resource": "*"}]}


@edit("ec2:ModifyVpcEndpoint")
def endpoint_policy_is_reset(params, reply, view):
    if params.get("ResetPolicy"):
        view.client("ec2").modify_vpc_endpoint(VpcEndpointId=params["VpcEndpointId"], PolicyDocument=json.dumps(OPEN))
