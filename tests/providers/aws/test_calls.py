"""How many calls a read takes, and how many are in flight."""

import threading
from collections import Counter

import pytest

from benchmarks.configs import gitstate_yaml
from benchmarks.floor import SERVICES, Floor
from benchmarks.mix import mix
from gitstate.sdk import Query, Runtime, Stopped
from gitstate_aws import AwsProvider
from gitstate_aws.errors import Failure, Fault
from gitstate_aws.resources.messaging.sns_topic import Topic
from gitstate_aws.resources.messaging.sqs_queue import Queue
from gitstate_aws.resources.network.vpc import Vpc
from gitstate_aws.resources.secrets.ssm_parameter import Parameter
from gitstate_aws.window import Window
from tests.providers.aws.scenario import NETWORK, OURS, TRUST, assert_settled, group, named, subnet

MARK = [{"Key": "gitstate:owner", "Value": OURS}]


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


def test_a_plan_of_the_benchmarks_mix(aws, project):
    aws.page_size = None
    Floor(mix(200), {name: aws.client(name) for name in SERVICES}).apply()
    project.commit_files({"gitstate.yaml": gitstate_yaml(mix(200))})
    assert project.plan().document["changes"] == []
    services = Counter(call.service for call in aws.calls)
    assert services == {"sts": 1, "ec2": 4, "sns": 31, "iam": 30, "ssm": 13, "logs": 21, "s3": 36}
    assert services.total() <= 140

    project.reconcile()
    project.commit_files({"gitstate.yaml": gitstate_yaml(mix(200, revision=1))})
    aws.clear()
    assert project.reconcile("--changed").changes == ["update bench_ssm_parameter_0"]
    assert len(aws.calls) == 10


@pytest.mark.parametrize("others", [[], mix(30, prefix="other")], ids=["empty", "crowded"])
def test_other_peoples_objects_add_no_calls_to_a_life_cycle(aws, project, others):
    Floor(others, {name: aws.client(name) for name in SERVICES}).apply()
    project.commit_files({"gitstate.yaml": gitstate_yaml(mix(10))})
    counts = []
    for command in ("reconcile", "reconcile", "destroy"):
        aws.clear()
        project.run(command, "--yes")
        counts.append(len(aws.calls))
    assert counts == [32, 17, 81]


@pytest.mark.parametrize("meddling", ["takes", "deletes"])
def test_a_read_of_the_mark_alone_still_guards_a_delete(aws, project, meddling):
    sns, ssm, logs, s3, iam = map(aws.client, ("sns", "ssm", "logs", "s3", "iam"))
    topic, logged = "arn:aws:sns:us-east-1:123456789012:old", "arn:aws:logs:us-east-1:123456789012:log-group:old"
    theirs = [{"Key": "gitstate:owner", "Value": "other/prod"}]

    def takes():
        sns.tag_resource(ResourceArn=topic, Tags=theirs)
        ssm.add_tags_to_resource(ResourceType="Parameter", ResourceId="old", Tags=theirs)
        logs.untag_resource(resourceArn=logged, tagKeys=["gitstate:owner"])
        s3.delete_bucket_tagging(Bucket="old")
        iam.tag_role(RoleName="old", Tags=theirs)

    def deletes():
        sns.delete_topic(TopicArn=topic)
        ssm.delete_parameter(Name="old")
        logs.delete_log_group(logGroupName="old")
        s3.delete_bucket(Bucket="old")
        iam.delete_role(RoleName="old")

    needs = {"ssm_parameter": {"type": "String", "value": "x"}, "iam_role": {"assume_role_policy": TRUST}}
    kinds = ("sns_topic", "cloudwatch_log_group", "s3_bucket", *needs)
    project.apply({kind: named(kind, "old", **needs.get(kind, {})) for kind in kinds})
    aws.clear()
    aws.after = lambda call: call.operation == "CreateQueue" and (takes if meddling == "takes" else deletes)()
    result = project.apply({"new": named("sqs_queue", "new")}, "removed: {'*': if_empty}", status=meddling == "takes")
    statuses = {result.change("delete", kind)["status"] for kind in kinds}
    assert (statuses, len(aws.inventory())) == (({"failed"}, 6) if meddling == "takes" else ({"done"}, 1))


def test_a_role_with_an_undeclared_policy_is_deleted_with_force(aws, project):
    project.apply({"it": named("iam_role", "shop", assume_role_policy=TRUST)})
    document = '{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:*", "Resource": "*"}]}'
    aws.client("iam").put_role_policy(RoleName="shop", PolicyName="by-hand", PolicyDocument=document)
    aws.clear()
    project.apply({}, "removed: {it: force}")
    assert (aws.writes, aws.inventory()) == (["DeleteRole", "DeleteRolePolicy", "DeleteRole"], [])


def test_a_search_by_mark_proves_only_what_it_shows(aws):
    owners = [OURS] * 18 + ["other/default", None]
    queries = [Query({"name": f"/shop/{n:02}"}) for n in range(21)]
    for query, owner in zip(queries, owners, strict=False):
        tags = [{"Key": "gitstate:owner" if owner else "Team", "Value": owner or "web"}]
        aws.client("ssm").put_parameter(Name=query.key["name"], Value="x", Type="String", Tags=tags)
    parameters = Parameter(connect())

    def reads(asked=queries):
        aws.clear()
        assert [[live.owner for live in lives] for lives in parameters.find(asked)] == [*([o] for o in owners), []]
        return counted(aws)["DescribeParameters"], counted(aws)["ListTagsForResource"]

    assert reads() == (2, 15)  # it gives up after two pages of three
    aws.page_size = None
    assert reads() == (2, 3)  # moto's own pages hold ten
    assert reads([Query(query.key, frozenset({"tags"})) for query in queries]) == (0, 20)
    aws.fail("DescribeParameters")
    assert reads() == (1, 21)


def test_a_list_of_topics_proves_only_what_it_shows(aws):
    sns, queries = aws.client("sns"), [Query({"name": f"t{n}"}) for n in range(12)]
    arns = [sns.create_topic(Name=f"t{n}", Tags=MARK if n else [])["TopicArn"] for n in range(11)]
    topics, owners = Topic(connect()), [[None], *[[OURS]] * 10, []]

    def reads(asked=queries):
        aws.clear()
        assert [[live.owner for live in lives] for lives in topics.find(asked)] == owners
        return counted(aws)["ListTopics"], counted(aws)["GetTopicAttributes"]

    assert reads() == (1, 10)  # other people's topics may fill any number of pages
    aws.page_size = None
    assert reads() == (1, 2)
    assert reads([Query(query.key, frozenset({"display_name"})) for query in queries]) == (0, 12)
    aws.after = lambda call: call.operation == "ListTopics" and sns.delete_topic(TopicArn=arns[5])
    owners[5] = []
    assert reads() == (1, 3)
    aws.fail("ListTopics", "AuthorizationError")
    assert reads() == (1, 12)


def test_a_service_that_throttles_gets_fewer_calls_at_once_until_it_recovers():
    window = Window(4)

    def meet(count, seconds=30, answer=None):
        """Whether that many calls can be in flight together."""
        together = threading.Barrier(count, timeout=seconds)
        try:
            Runtime().map(lambda _: window.through(lambda: (together.wait(), answer)[1]), range(count))
        except threading.BrokenBarrierError:
            return False
        return True

    assert meet(4, answer=Failure(Fault.THROTTLED, "Throttling", ""))
    assert meet(2)
    assert not meet(3, seconds=0.1)
    assert all(meet(1) for _ in range(10))
    assert meet(4)


def test_models_lose_their_documentation_and_nothing_else(aws):
    model = connect().client("ec2").transport.boto.meta.service_model
    assert model.operation_model("CreateVpc").documentation == ""
    assert "CidrBlock" in model.operation_model("CreateVpc").input_shape.members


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
    assert counted(aws) == {"GetParameters": 2, "DescribeParameters": 5, "ListTagsForResource": 13}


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
