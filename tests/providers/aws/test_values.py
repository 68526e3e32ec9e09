"""Parameters, secrets, lookups and `ignore`, where they meet how AWS spells and returns values."""

import json

import pytest

from tests.providers.aws.shorthand import (
    firewall,
    lookup,
    make_network,
    network,
    only_with,
    open_ports,
    parameter,
    parameter_value,
    policy,
    queue,
    queue_statements,
)
from tests.support.resources import expression, ref, topic

TOP = "parameters: [it]"
IT, TOKEN = expression("parameters.it"), expression("secrets.TOKEN")
WORLD, OFFICE = "0.0.0.0/0", "203.0.113.0/24"


def start(project, resources, value):
    project.commit(resources, TOP)
    project.reconcile("--set", f"it={value}")


@pytest.mark.parametrize(
    "rules",
    [
        [(443, WORLD), (22, IT)],
        [(22, IT, "10.0.0.0/8"), (443, WORLD)],
        [(22, IT), (22, "10.0.0.0/8")],
        [(443, IT), (80, WORLD), (22, IT)],
    ],
)
def test_a_parameter_in_a_list_that_the_api_reorders(aws, project, rules):
    start(project, {"web": firewall(*rules)}, OFFICE)
    before = open_ports(aws)
    assert (22, OFFICE) in before
    assert project.reconcile().changes == []
    project.apply({"web": firewall((21, WORLD), *rules)}, TOP)
    assert open_ports(aws) == [(21, WORLD), *before]


@pytest.mark.parametrize(
    ("before", "after"), [([(443, WORLD)], [(22, IT)]), ([(22, WORLD, IT)], [(22, IT)]), ([], [(22, IT)])]
)
def test_a_rule_never_gets_another_rules_value(aws, project, before, after):
    start(project, {"web": firewall(*before)}, OFFICE)
    assert project.apply({"web": firewall(*after)}, TOP, status=1).codes() == ["parameter_unset"]


def test_a_condition_is_never_left_out(aws, project):
    start(project, {"q": queue(policy=policy({"Sid": "a"} | only_with(IT)))}, "partner")
    edited = {"Sid": "a", "Action": "sqs:*"} | only_with(IT)
    project.apply({"q": queue(policy=policy({"Sid": "first"}, edited))}, TOP)
    assert queue_statements(aws)[1] == policy(edited | only_with("partner"))["Statement"][0]
    added = policy({"Sid": "first"} | only_with(IT), edited)
    assert project.apply({"q": queue(policy=added)}, TOP, status=1).codes() == ["parameter_unset"]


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


def test_an_adoption_that_is_cut_short_is_finished(aws, project):
    vpc_id = make_network(aws)
    aws.after = lambda call: call.write and aws.fail("CreateTags")
    project.apply({"n": network() | {"adopt_id": vpc_id}}, status=1)
    aws.heal()
    project.reconcile()
    assert aws.inventory() == [("aws.vpc", "shop", "shop/default")]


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


def under_a_new_network(name):
    return {
        "network": network(),
        "group": lookup("security_group", name=name, vpc_id=expression("resources.network.id")),
        "p": parameter("p", expression("resources.group.description")),
    }


def test_a_lookup_under_a_parent_that_this_run_creates(aws, project):
    diff = project.apply(under_a_new_network("default")).change("create", "p")["diff"]
    assert diff["value"] == {"before": None, "after": None, "unknown": True}
    assert parameter_value(aws, "p") == "default VPC security group"
    assert project.reconcile().changes == []
    project.run("destroy", "--yes")
    assert aws.inventory() == []


def test_a_property_that_only_a_read_gives_reaches_a_dependent_made_in_the_same_run(aws, project):
    made = {"type": "aws.ssm_parameter", "key": {"name": "made"}}
    made["properties"] = {"type": "SecureString", "generate": {"length": 20}}
    copy = {"type": "aws.ssm_parameter", "key": {"name": "copy"}}
    copy["properties"] = {
        "type": "SecureString",
        "value": "${{ resources.made.value }}",
        "description": "${{ resources.made.tier }}",
    }
    project.apply({"made": made, "copy": copy})
    values = aws.client("ssm").get_parameters(Names=["made", "copy"], WithDecryption=True)["Parameters"]
    assert len(values) == 2 and values[0]["Value"] == values[1]["Value"]
    assert project.reconcile().changes == []


def drift(project, *arguments, **options):
    return project.run("drift", "--format", "json", *arguments, **options)


def test_a_secret_or_parameter_that_the_job_lacks_is_not_compared(project, aws, monkeypatch):
    secret = {"type": "aws.secretsmanager_secret", "key": {"name": "token"}}
    resources = {
        "token": secret | {"properties": {"secret_string": "${{ secrets.TOKEN }}"}},
        "alerts": topic("alerts", display_name="${{ parameters.title }}", tags={"token": ref("token", "arn")}),
    }
    project.commit(resources, "parameters: [title]")
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", "first-value")
    project.reconcile("--set", "title=Shop")
    monkeypatch.delenv("GITSTATE_SECRET_TOKEN")
    result = drift(project, "--detailed-exitcode", status=1)
    assert (result.changes, result.codes("warning")) == ([], ["secret_missing", "parameter_unset"])

    aws.client("secretsmanager").put_secret_value(SecretId="token", SecretString="changed-by-hand")
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", "first-value")
    result = drift(project)
    assert result.changes == ["update token"]
    assert "first-value" not in result.stdout
    assert "by-hand" not in result.stdout


def test_only_a_secure_parameter_that_is_looked_up_is_hidden(aws, project):
    aws.client("ssm").put_parameter(Name="secure", Type="SecureString", Value="hunter-two")
    aws.client("ssm").put_parameter(Name="plain", Type="String", Value="hello")
    resources = {name: lookup("ssm_parameter", name=name) for name in ("secure", "plain")}
    project.commit(resources, "outputs: " + json.dumps({name: ref(name, "value") for name in resources}))
    assert project.run("outputs").stdout == 'secure: (sensitive)\nplain: "hello"\n'


def test_an_api_error_that_echoes_a_secret(aws, project, monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", "hunter-one")
    aws.fail("PutParameter", "ValidationException", 400, message="Refused [hunter-one].")
    (problem,) = project.apply({"p": parameter("p", TOKEN)}, status=1).document["diagnostics"]
    assert (
        problem["message"] == "p: create failed: ssm:PutParameter failed: ValidationException: Refused [(sensitive)]."
    )


def test_a_secret_that_is_no_policy_is_not_repeated(aws, project, monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", "hunter-one")
    result = project.apply({"q": queue(policy=TOKEN)}, status=1)
    assert (len(result.codes()), aws.writes) == (1, [])
    assert "hunter" not in (result.stdout + result.stderr).lower()
