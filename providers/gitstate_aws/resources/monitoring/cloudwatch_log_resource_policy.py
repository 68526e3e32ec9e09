from __future__ import annotations

from gitstate_aws.declared import POLICY, Call, Create, DeclaredType, InTerraform, Nothing, Patch, Read, keyed, member


class LogResourcePolicy(DeclaredType):
    name = "aws.cloudwatch_log_resource_policy"
    doc = "A policy that lets AWS's services write to the region's log groups."
    example = """\
events_may_log:
  type: aws.cloudwatch_log_resource_policy
  key: {name: shop-events}
  properties:
    policy_document:
      Version: 2012-10-17
      Statement:
        - Effect: Allow
          Principal: {Service: events.amazonaws.com}
          Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
          Resource: arn:aws:logs:us-east-1:123456789012:log-group:/aws/events/*
"""
    notes = "It has no mark, so one that exists when it is first declared is a conflict. A region has at most ten."
    key = {"name": keyed("policyName", "The policy's name.")}
    properties = {"policy_document": member("policyDocument", "The policy.", shape=POLICY, required=True)}

    service = "logs"
    finds = Read("DescribeResourcePolicies", "resourcePolicies[?policyName]")
    creates = Create("PutResourcePolicy")
    updates = [Patch("PutResourcePolicy")]
    deletes = Call("DeleteResourcePolicy")
    built_in = "starts_with(policyName, 'AWSLogDeliveryWrite')"
    data = [Nothing()]
    terraform = InTerraform(key={"name": "policy_name"})
    absent = ("ResourceNotFoundException",)
    passing = {"OperationAbortedException": 1}
