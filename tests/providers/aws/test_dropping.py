"""Dropping a property has its effect, or is refused."""

import pytest

from tests.providers.aws.scenario import NETWORK, assert_settled, group, instances, named, ref, server, subnet, tagged
from tests.providers.aws.test_balancing import ZONES, balancer, targets
from tests.providers.aws.test_containers import service_stack
from tests.providers.aws.test_serverless import QUEUE, ROLE, mapping, permission

STRATEGY = [{"capacity_provider": "FARGATE", "weight": 1}]


@pytest.fixture
def functions(aws):
    aws.client("iam").create_role(RoleName="runner", AssumeRolePolicyDocument="{}")
    client = aws.client("lambda")
    client.create_function(FunctionName="api", Role=ROLE, PackageType="Image", Code={"ImageUri": "shop:1"})
    return client


def lacking(resource, *names):
    return resource | {"properties": {n: value for n, value in resource["properties"].items() if n not in names}}


def having(resource, **properties):
    return resource | {"properties": resource["properties"] | properties}


def spot_service():
    stack = service_stack("web:1")
    return stack | {"web": having(lacking(stack["web"], "launch_type"), capacity_provider_strategy=STRATEGY)}


@pytest.mark.parametrize(
    ("stack", "name"),
    [
        (
            ZONES | {"g": group("g"), "web": having(balancer(), security_groups=[ref("g.id")])},
            "security_groups",
        ),
        (
            {"web": tagged("acm_certificate", "web", domain_name="a.example", subject_alternative_names=["b.example"])},
            "subject_alternative_names",
        ),
        (spot_service(), "capacity_provider_strategy"),
        ({"web": having(permission("a", "api"), source_arn=QUEUE)}, "source_arn"),
    ],
)
def test_what_would_stay_is_refused(aws, project, functions, stack, name):
    project.apply(stack)
    aws.clear()
    dropped = lacking(stack["web"], name)
    assert (project.apply(stack | {"web": dropped}, status=1).codes(), aws.writes) == (["dropped_but_stays"], [])
    assert project.apply(stack | {"web": dropped | {"ignore": [name]}}).changes == []


def test_a_health_checks_setting_goes_only_with_its_protocol(aws, project):
    def checking(**check):
        return NETWORK | {"web": having(targets(), protocol="TCP", health_check=check)}

    project.apply(checking(protocol="HTTP", path="/up", interval=10))
    refused = project.apply(checking(protocol="HTTP", interval=20), status=1)
    assert "ignore: [health_check.path]" in refused.stderr
    assert project.apply(checking(protocol="TCP", interval=10)).changes == ["update web"]


def test_a_bucket_may_drop_the_region_that_it_would_have_anyway(aws, project):
    project.apply({"b": named("s3_bucket", "shop-b", region="us-east-1")})
    assert project.apply({"b": named("s3_bucket", "shop-b")}).changes == []


def test_a_batch_size_returns_to_its_sources_default(aws, project, functions):
    aws.client("sqs").create_queue(QueueName="a")
    project.apply({"takes": mapping(QUEUE, batch_size=1)})
    assert project.apply({"takes": mapping(QUEUE)}).changes == ["update takes"]
    assert [each["BatchSize"] for each in functions.list_event_source_mappings()["EventSourceMappings"]] == [10]
    assert_settled(aws, project)


def test_an_instance_returns_to_the_default_group_once(aws, project):
    stack = NETWORK | {"web": subnet("web", "10.0.1.0/24"), "ours": group("ours")}
    project.apply(stack)
    vpc = aws.client("ec2").describe_vpcs(Filters=[{"Name": "tag:Name", "Values": ["shop"]}])["Vpcs"][0]["VpcId"]
    filters = [{"Name": "vpc-id", "Values": [vpc]}, {"Name": "group-name", "Values": ["default"]}]
    usual = aws.client("ec2").describe_security_groups(Filters=filters)["SecurityGroups"][0]["GroupId"]
    placed = server(subnet_id=ref("web.id"))
    project.apply(stack | {"server": having(placed, vpc_security_group_ids=[usual, ref("ours.id")])})
    assert project.apply(stack | {"server": placed}).changes == ["update server"]
    assert [each["GroupId"] for each in instances(aws)[0]["SecurityGroups"]] == [usual]
    assert_settled(aws, project)
