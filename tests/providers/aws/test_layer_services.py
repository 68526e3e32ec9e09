"""The layer knows every service that a type calls, whatever name its requests are signed with."""

import boto3
import pytest
from botocore import xform_name
from botocore.exceptions import ClientError

from gitstate_aws.loopback import keep_host
from tests.support.aws.conduct import STAND_INS, actions
from tests.support.aws.reads import Reads, tags_from

ACCOUNT = {"AccountId": "123456789012"}
READS = [  # botocore's name, the action, the parameters
    ("application-autoscaling", "application-autoscaling:DescribeScalableTargets", {"ServiceNamespace": "ecs"}),
    ("athena", "athena:ListWorkGroups", {}),
    ("autoscaling", "autoscaling:DescribeAutoScalingGroups", {}),
    ("backup", "backup:ListBackupVaults", {}),
    ("budgets", "budgets:DescribeBudgets", ACCOUNT),
    ("cloudformation", "cloudformation:DescribeStacks", {}),
    ("cloudtrail", "cloudtrail:DescribeTrails", {}),
    ("cloudwatch", "cloudwatch:ListDashboards", {}),
    ("codebuild", "codebuild:BatchGetProjects", {"names": ["a"]}),
    ("codepipeline", "codepipeline:ListPipelines", {}),
    ("cognito-idp", "cognito-idp:ListUserPools", {"MaxResults": 9}),
    ("efs", "elasticfilesystem:DescribeFileSystems", {}),
    ("eks", "eks:ListClusters", {}),
    ("elasticache", "elasticache:DescribeCacheSubnetGroups", {}),
    ("es", "es:ListDomainNames", {}),
    ("firehose", "firehose:ListDeliveryStreams", {}),
    ("glue", "glue:GetDatabases", {}),
    ("guardduty", "guardduty:ListDetectors", {}),
    ("kinesis", "kinesis:ListStreams", {}),
    ("opensearch", "es:ListDomainNames", {}),
    ("route53resolver", "route53resolver:ListResolverQueryLogConfigs", {}),
    ("s3control", "s3:ListAccessPoints", ACCOUNT),
    ("scheduler", "scheduler:ListSchedules", {}),
    ("servicediscovery", "servicediscovery:ListNamespaces", {}),
    ("ses", "ses:ListIdentities", {}),
    ("sesv2", "ses:ListEmailIdentities", {}),
    ("shield", "shield:ListProtections", {}),
    ("stepfunctions", "states:ListStateMachines", {}),
    ("wafv2", "wafv2:ListIPSets", {"Scope": "REGIONAL"}),
]


@pytest.fixture(scope="module")
def client():
    session = boto3.Session(region_name="us-east-1")
    return session.client


@pytest.mark.parametrize(("service", "action", "params"), READS, ids=[row[0] for row in READS])
def test_a_read_is_answered_and_can_be_made_to_fail(aws, client, service, action, params):
    operation = action.partition(":")[2]
    keep_host(boto := client(service))
    read = getattr(boto, xform_name(operation))
    read(**params)
    assert [(call.operation, call.write) for call in aws.calls] == [(operation, False)]
    assert params.items() <= aws.calls[0].params.items()
    assert len(actions(aws.calls)) == 1
    assert actions(aws.calls).pop().partition(":")[0] == action.partition(":")[0]
    aws.fail(operation)
    with pytest.raises(ClientError, match=r"\(AccessDenied\)"):
        read(**params)


def test_a_list_with_no_paginator_comes_in_pages(aws, client):
    waf = client("wafv2")
    for name in "abcd":
        waf.create_ip_set(Name=name, Scope="REGIONAL", IPAddressVersion="IPV4", Addresses=[])
    first = waf.list_ip_sets(Scope="REGIONAL")
    second = waf.list_ip_sets(Scope="REGIONAL", NextMarker=first["NextMarker"])
    assert [[each["Name"] for each in page["IPSets"]] for page in (first, second)] == [["a", "b", "c"], ["d"]]


@pytest.mark.parametrize(("service", "method"), [("shield", "list_attacks"), ("backup", "list_legal_holds")])
def test_a_call_that_moto_lacks_fails_at_once(aws, client, service, method):
    for each in (client(service), aws.client(service)):
        with pytest.raises(ClientError, match=f"moto lacks {service}:List"):
            getattr(each, method)()
    assert len(aws.calls) == len(aws.crashes) == 1
    aws.crashes.clear()


def test_a_read_that_needs_a_missing_object_is_skipped(aws):
    reads = {"all": ["list_topics", {}], "it": ["list_tags_for_resource", {"ResourceArn": "=all.Topics[0].TopicArn"}]}
    assert Reads(reads, aws.client, "sns").search("it") is None
    aws.client("sns").create_topic(Name="a", Tags=[{"Key": "team", "Value": "shop"}])
    assert tags_from(Reads(reads, aws.client, "sns").search("it.Tags")) == {"team": "shop"}


def test_only_a_read_through_the_layer_sees_a_stand_in(aws, monkeypatch):
    monkeypatch.setitem(STAND_INS, "sns:ListTopics", [lambda params, view: {"Topics": [{"TopicArn": "a"}]}])
    reads = Reads({"plain": ["list_topics", {}], "it": ["list_topics", {}, "sns", "layer"]}, aws.client, "sns")
    assert reads.search("[plain.Topics, it.Topics]") == [[], [{"TopicArn": "a"}]]
    assert aws.calls == []


@pytest.mark.parametrize(
    "tags",
    [
        {"a": "1", "b": ""},
        [{"Key": "a", "Value": "1", "PropagateAtLaunch": True}, {"Key": "b"}],
        [[{"key": "a", "value": "1"}, {"key": "b", "value": ""}]],
        [{"TagKey": "a", "TagValue": "1"}, {"TagKey": "b", "TagValue": ""}],
    ],
)
def test_tags_are_read_in_every_shape(tags):
    assert tags_from(tags) == {"a": "1", "b": ""}
