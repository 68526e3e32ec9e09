"""Values that are spelled differently and mean the same, and those that only look alike."""

import json

import pytest

from gitstate.sdk import UNKNOWN
from gitstate_aws import policy
from gitstate_aws.resources.network import group_rules
from gitstate_aws.resources.network.subnet import Subnet
from tests.providers.aws.scenario import assert_settled

ALLOW = {"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}


def document(*statements):
    return {"Version": "2012-10-17", "Statement": list(statements)}


def test_policy_spelling(aws, project):
    project.apply("""
        files:
          type: aws.s3_bucket
          key: {name: shop-files}
          properties:
            policy:
              Version: 2012-10-17
              Statement:
                - Effect: Allow
                  Principal: {AWS: [210987654321, 012345670123]}
                  Action: [s3:GetObject]
                  Resource: [arn:aws:s3:::shop-files/a/*, arn:aws:s3:::shop-files/b/*]
                - Effect: Deny
                  Principal: "*"
                  Action: s3:*
                  Resource: arn:aws:s3:::shop-files/*
                  Condition:
                    Bool: {aws:SecureTransport: false}
                    NumericLessThan: {s3:TlsVersion: 1.2}
    """)
    s3 = aws.client("s3")
    sent = json.loads(s3.get_bucket_policy(Bucket="shop-files")["Policy"])
    assert sent["Version"] == "2012-10-17"
    allow, deny = sent["Statement"]
    assert allow["Principal"] == {"AWS": ["210987654321", "012345670123"]}
    allow |= {
        "Sid": "",
        "Principal": {"AWS": ["arn:aws:iam::012345670123:root", "arn:aws:iam::210987654321:root"]},
        "Action": "s3:GetObject",
        "Resource": allow["Resource"][::-1],
    }
    deny["Condition"] = {"NumericLessThan": {"s3:TlsVersion": "1.2"}, "Bool": {"aws:SecureTransport": ["false"]}}
    s3.put_bucket_policy(Bucket="shop-files", Policy=json.dumps(document(deny, allow)))
    assert_settled(aws, project)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (json.dumps(document(ALLOW), indent=2), document(ALLOW)),
        ({"Statement": ALLOW}, {"Version": "2008-10-17", "Statement": [ALLOW, ALLOW]}),
        (document(ALLOW | {"Principal": {"AWS": ["*"]}}), document(ALLOW | {"Principal": "*"})),
        (document(ALLOW | {"Action": "S3:GetObject"}), document(ALLOW)),
        (
            document(ALLOW | {"Principal": {"AWS": "arn:aws-cn:iam::210987654321:root"}}),
            document(ALLOW | {"Principal": {"AWS": 210987654321}}),
        ),
    ],
)
def test_equal_policies(one, other):
    assert policy.normalize(one) == policy.normalize(other) == policy.normalize(policy.normalize(one))


@pytest.mark.parametrize(
    "other",
    [
        {"Statement": [ALLOW]},  # without a version, variables are plain text
        document(ALLOW | {"Effect": "Deny"}),
        document(ALLOW | {"Resource": "arn:aws:s3:::a"}),
        document({"Effect": "Allow", "NotAction": "s3:GetObject", "Resource": "*"}),
        document(ALLOW | {"Condition": {"Bool": {"aws:SecureTransport": True}}}),
    ],
)
def test_different_policies(other):
    assert policy.normalize(other) != policy.normalize(document(ALLOW))


def test_rules_are_equal_however_they_are_grouped():
    apart = [
        {"protocol": "6", "from_port": 80, "to_port": 80, "cidr_blocks": ["10.1.2.3/16"]},
        {"protocol": "all", "from_port": 0, "to_port": 65535, "self": True},
        {"protocol": "TCP", "from_port": 80, "cidr_blocks": ["10.0.0.0/16"], "ipv6_cidr_blocks": ["2001:DB8:0::/32"]},
        {"protocol": "udp", "from_port": 53, "cidr_blocks": []},
    ]
    together = [
        {"protocol": "all", "self": True},
        {
            "protocol": "tcp",
            "from_port": 80,
            "to_port": 80,
            "cidr_blocks": ["10.0.0.0/16", "10.1.0.0/16"],
            "ipv6_cidr_blocks": ["2001:db8::/32"],
        },
    ]
    assert group_rules.normalize(apart) == together == group_rules.normalize(together)


def test_rules_survive_the_round_trip_through_the_api():
    rules = [{"protocol": "50", "security_groups": ["210987654321/sg-far", "sg-near"], "self": True}]
    sent = group_rules.render(group_rules.grants(rules), "sg-own")
    assert {"GroupId": "sg-far", "UserId": "210987654321"} in sent[0]["UserIdGroupPairs"]
    assert group_rules.parse(sent, "sg-own", "123456789012") == rules


def test_a_subnet_in_a_vpc_that_is_still_unknown_occupies_nothing():
    assert list(Subnet.occupies({"vpc_id": UNKNOWN, "cidr_block": "10.0.1.0/24"})) == []
