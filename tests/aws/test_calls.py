"""How many calls a read takes, and how many are in flight."""

import threading
from collections import Counter

import pytest

from gitstate.sdk import Query, Runtime, Stopped
from gitstate_aws import AwsProvider
from gitstate_aws.resources.messaging.sqs_queue import Queue
from gitstate_aws.resources.network.vpc import Vpc
from gitstate_aws.resources.secrets.ssm_parameter import Parameter
from tests.aws.scenario import NETWORK, assert_settled, group, named, subnet


def connect(runtime=None):
    return AwsProvider.connect({"region": "us-east-1"}, runtime or Runtime())


def counted(aws):
    return Counter(call.operation for call in aws.calls if call.service != "sts")


def test_a_plan_reads_in_bulk_and_only_what_is_declared(aws, project):
    resources = NETWORK | {"files": named("s3_bucket", "shop-files", versioning=True)}
    for n in range(7):
        resources |= {f"subnet{n}": subnet(f"s{n}", f"10.0.{n}.0/24"), f"group{n}": group(f"g{n}")}
        resources |= {f"value{n}": named("ssm_parameter", f"/shop/{n}", type="String", value="x")}
    project.apply(resources)
    assert_settled(aws, project)
    assert counted(aws)["DescribeSubnets"] == counted(aws)["DescribeSecurityGroups"] == 3  # pages
    aws.page_size = None
    assert_settled(aws, project)
    assert counted(aws) == {
        "DescribeVpcs": 1,
        "DescribeSubnets": 1,
        "DescribeSecurityGroups": 1,
        "GetParameters": 1,
        "ListTagsForResource": 7,
        "HeadBucket": 1,
        "GetBucketTagging": 1,
        "GetBucketVersioning": 1,
    }


def test_many_keys_stay_within_the_filter_limit(aws):
    tags = [{"Key": "Name", "Value": "v99"}, {"Key": "Tier", "Value": "t99"}]
    aws.client("ec2").create_vpc(CidrBlock="10.0.0.0/16", TagSpecifications=[{"ResourceType": "vpc", "Tags": tags}])
    found = Vpc(connect()).find([Query({"tags": {"Name": f"v{n}", "Tier": f"t{n}"}}) for n in range(250)])
    assert [n for n, lives in enumerate(found) if lives] == [99]
    assert counted(aws) == {"DescribeVpcs": 3}


def test_parameters_are_read_in_batches_and_pages(aws):
    names = [f"/shop/{n}" for n in range(12)]
    for name in names:
        aws.client("ssm").put_parameter(Name=name, Value="x", Type="String", Description=name)
    found = Parameter(connect()).find([Query({"name": name}, frozenset({"description"})) for name in names])
    assert [live.properties["description"] for (live,) in found] == names
    assert counted(aws) == {"GetParameters": 2, "DescribeParameters": 5, "ListTagsForResource": 12}


def test_calls_in_flight_are_bounded_across_connections(aws):
    runtime, lock, flying, seen = Runtime(parallelism=2), threading.Lock(), [], []
    queues = [Queue(connect(runtime)) for _ in range(2)]
    pair = threading.Barrier(2, timeout=30)

    def enter(call):
        with lock:
            flying.append(call)
            seen.append(len(flying))
        pair.wait()

    aws.before, aws.after = enter, lambda call: flying.pop()
    runtime.map(lambda queue: queue.find([Query({"name": f"q{n}"}) for n in range(6)]), queues)
    assert max(seen) == 2


def test_no_write_is_sent_once_the_lock_is_lost(aws):
    runtime = Runtime()
    client = connect(runtime).client("sqs")
    aws.fail("CreateQueue", "Throttling", 400, times=1)
    runtime.may_write = lambda: not aws.writes
    with pytest.raises(Stopped):
        client.write("CreateQueue", QueueName="orders")
    assert aws.inventory() == []
