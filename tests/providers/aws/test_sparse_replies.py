"""Objects that AWS describes with members missing. What is not shown must not read as a difference."""

import pytest

from gitstate.sdk import Live, State
from gitstate.values.compare import differences
from gitstate_aws.additions import in_policy
from gitstate_aws.catalog import type_named
from gitstate_aws.resources.balancing import targets
from tests.replay.account import Account, Sample, model
from tests.replay.reads import read

ARN = "arn:aws:elasticloadbalancing:us-east-1:123456789012:loadbalancer/app/shop/1"


def given(name, shape, value):
    kind = type_named(f"aws.{name}")
    outcome = read(kind, Sample(kind.service, model(kind.service).shape_for(shape), value, "a test"))
    assert [str(crash) for crash in outcome.crashes] == []
    ((_, live),) = outcome.found
    return kind, live


@pytest.mark.parametrize(
    ("name", "shape", "value", "declared"),
    [
        ("vpc", "Vpc", {"VpcId": "vpc-1", "State": "pending"}, {"cidr_block": "10.0.0.0/16"}),
        (
            "lb",
            "LoadBalancer",
            {"LoadBalancerName": "shop", "LoadBalancerArn": ARN, "State": {"Code": "provisioning"}},
            {"load_balancer_type": "network", "internal": True, "ip_address_type": "dualstack"},
        ),
        (
            "instance",
            "Instance",
            {"InstanceId": "i-1", "ImageId": "ami-1", "State": {"Name": "pending"}},
            {"instance_type": "t3.micro", "availability_zone": "us-east-1a"},
        ),
        (
            "lambda_function",
            "FunctionConfiguration",
            {"FunctionName": "shop", "State": "Pending"},
            {"image_uri": "example.invalid/shop:1"},
        ),
    ],
)
def test_an_object_that_is_coming_does_not_differ_in_what_it_has_yet_to_show(name, shape, value, declared):
    kind, live = given(name, shape, value)
    assert live.state is State.BUSY
    assert differences(kind, live, declared, {}) == {}


def test_a_member_that_is_shown_is_still_compared():
    kind, live = given("vpc", "Vpc", {"VpcId": "vpc-1", "State": "pending", "CidrBlock": "10.1.0.0/16"})
    assert differences(kind, live, {"cidr_block": "10.0.0.0/16"}, {}) == {"cidr_block": "10.0.0.0/16"}


@pytest.mark.parametrize(("state", "is_enabled"), [("Creating", False), ("Enabled", True)])
def test_a_key_with_no_flag_goes_by_its_state(state, is_enabled):
    key = {"KeyId": "1", "Arn": "arn:aws:kms:us-east-1:123456789012:key/1", "KeyManager": "CUSTOMER", "KeyState": state}
    assert given("kms_key", "KeyMetadata", key)[1].properties["is_enabled"] is is_enabled


@pytest.mark.parametrize(("volume_type", "rate"), [("gp2", {}), ("gp3", {"iops": 3000})])
def test_discover_writes_a_root_volumes_rate_only_where_it_can_be_set(volume_type, rate):
    properties = {"ebs_optimized": False, "root_block_device": {"volume_type": volume_type, "iops": 3000}}
    written = type_named("aws.instance").declarable({}, properties)
    assert written["root_block_device"] == {"volume_type": volume_type, **rate}


def test_a_target_with_no_health_report_counts_as_registered():
    kind = type_named("aws.lb_target_group")
    shape = model("elbv2").shape_for("TargetHealthDescription")
    resource = kind(Account().hold(Sample("elbv2", shape, {"Target": {"Id": "i-1"}}, "a test")))
    assert len(targets.registered(resource.api, ARN)) == 1


def test_a_policy_that_config_would_refuse_counts_as_anothers():
    document = {"Statement": [{"Effect": "Deny", "Principal": "123456789012", "Action": "s3:*", "Resource": "*"}]}
    assert in_policy(Live("shop", None), document) == {"shop policy": "a policy that no commit declared"}
