"""`ignore`, `adopt_id` and `timeout`, and references to a resource's own ARN and to its account."""

import pytest

from tests.support.shorthand import (
    expression,
    firewall,
    make_network,
    network,
    network_tags,
    open_ports,
    parameter,
    parameter_value,
    policy,
    queue,
    queue_attributes,
    queue_statements,
    queue_tags,
    queue_url,
)

MARK = {"gitstate:owner": "shop/default"}


def test_ignored_paths_are_set_at_creation_and_then_left_alone(aws, project):
    ignore = {"ignore": ["delay_seconds", "tags.Owner", 'tags["a.b"]']}
    project.apply({"q": queue(delay_seconds=5, tags={"Owner": "ann", "a.b": "1", "Team": "web"}) | ignore})
    assert queue_tags(aws) == {"Owner": "ann", "a.b": "1", "Team": "web"}
    aws.client("sqs").tag_queue(QueueUrl=queue_url(aws), Tags={"Owner": "bob", "Team": "other"})
    project.apply({"q": queue(delay_seconds=9, tags={"Owner": "cy", "Team": "web"}) | ignore})
    assert queue_tags(aws) == {"Owner": "bob", "a.b": "1", "Team": "web"}
    assert project.apply({"q": queue(tags={"Team": "web"}) | ignore}).changes == []
    assert queue_attributes(aws)["DelaySeconds"] == "5"


def test_an_ignored_value_survives_an_update_and_is_what_others_see(aws, project):
    project.apply({"p": parameter("p", "placeholder") | {"ignore": ["value"]}})
    aws.client("ssm").put_parameter(Name="p", Value="by hand", Overwrite=True)
    described = parameter("p", "placeholder", description="Set by hand") | {"ignore": ["value"]}
    project.apply({"p": described, "copy": parameter("copy", expression("resources.p.value"))})
    assert parameter_value(aws, "p") == parameter_value(aws, "copy") == "by hand"


def test_an_ignored_position_is_the_one_in_config(aws, project):
    def web(office, *more):
        return {"web": firewall((443, "0.0.0.0/0"), (22, office), *more) | {"ignore": ["ingress[1].cidr_blocks"]}}

    project.apply(web("203.0.113.0/24"))
    assert project.reconcile().changes == []
    project.apply(web("198.51.100.0/24", (21, "10.0.0.0/8")))
    assert open_ports(aws) == [(21, "10.0.0.0/8"), (22, "203.0.113.0/24"), (443, "0.0.0.0/0")]


def test_a_new_item_is_created_with_its_ignored_part(aws, project):
    project.apply({"web": firewall((443, "0.0.0.0/0"))})
    project.apply({"web": firewall((22, "10.0.0.0/8")) | {"ignore": ["ingress[0].cidr_blocks"]}})
    assert open_ports(aws) == [(22, "10.0.0.0/8")]


@pytest.mark.parametrize("path", ["tags", "tags.Name"])
def test_a_key_is_never_ignored(aws, project, path):
    vpc_id = make_network(aws, Team="web")
    project.apply({"n": network() | {"adopt_id": vpc_id, "ignore": [path]}})
    assert network_tags(aws, vpc_id) == {"Name": "shop", "Team": "web"} | MARK
    project.apply({"n": network("store") | {"ignore": [path]}})
    assert network_tags(aws, vpc_id) == {"Name": "store", "Team": "web"} | MARK


def test_adopt_id_puts_the_key_on_and_is_then_not_needed(aws, project):
    other, vpc_id = make_network(aws), make_network(aws)
    assert project.apply({"n": network() | {"adopt_id": vpc_id}}).changes == ["adopt n"]
    assert (network_tags(aws, vpc_id), network_tags(aws, other)) == ({"Name": "shop"} | MARK, {})
    assert project.reconcile().changes == []
    assert project.apply({}).changes == ["release n"]
    assert network_tags(aws, vpc_id) == {"Name": "shop"}


def test_an_adoption_that_is_cut_short_is_finished(aws, project):
    vpc_id = make_network(aws)
    aws.after = lambda call: call.write and aws.fail("CreateTags")
    project.apply({"n": network() | {"adopt_id": vpc_id}}, status=1)
    aws.heal()
    project.reconcile()
    assert aws.inventory() == [("aws.vpc", "shop", "shop/default")]


def test_adopt_id_refusals(aws, project):
    def codes(vpc_id, **properties):
        return project.apply({"n": network(**properties) | {"adopt_id": vpc_id}}, status=1).codes()

    assert codes("vpc-0123456789abcdef0") == ["adopt_id_not_found"]
    assert codes(make_network(aws, **{"gitstate:owner": "bank/prod"})) == ["conflict"]
    assert codes(make_network(aws), cidr_block="10.9.0.0/16") == ["adopt_would_replace"]
    assert aws.writes == []


def test_timeout_ends_a_wait(aws, project):
    table = {"type": "aws.dynamodb_table", "key": {"name": "orders"}, "timeout": "1s"}
    aws.before = lambda call: aws._transitions.states.update(orders="CREATING")
    result = project.apply({"t": table | {"properties": {"hash_key": "id", "attributes": {"id": "S"}}}}, status=1)
    assert "timed out after 1 s" in result.stderr
    aws.heal()
    project.reconcile()
    assert aws.inventory() == [("aws.dynamodb_table", "orders", "shop/default")]


def test_timeout_outlasts_the_usual_patience(aws, project, monkeypatch):
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "0")
    aws.fail("CreateQueue", "QueueDeletedRecently", 400, times=3)
    project.apply({"q": queue()}, status=1)
    assert project.apply({"q": queue() | {"timeout": "1m"}}).changes == ["create q"]


def test_its_own_arn_with_the_account_in_its_key(aws, project):
    own = policy({"Resource": expression("resources.q.arn")})
    arn = "arn:aws:sqs:us-east-1:123456789012:"
    project.apply({"q": queue(policy=own)})
    assert queue_statements(aws)[0]["Resource"] == f"{arn}orders"

    result = project.apply({"q": queue("orders-" + expression("providers.aws.account_id"), policy=own)})
    assert result.changes == ["create q", "delete q"]
    planned = result.change("create", "q")["diff"]["policy"]["after"]
    assert planned["Statement"][0]["Resource"] == f"{arn}orders-123456789012"
    assert project.apply({"q": queue("orders-123456789012", policy=own)}).changes == []
