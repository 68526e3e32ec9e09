"""Types' own examples on the servers that users start, which lack some of the calls around the main ones."""

import pytest

from gitstate.sdk.testing.metadata import example_of
from gitstate_aws import catalog
from tests.providers.aws.scenario import DISPOSABLE, named
from tests.providers.aws.test_scan_gaps import moto_server  # noqa: F401

pytestmark = pytest.mark.slow

EXAMPLES = {
    "moto_server": "appautoscaling_policy backup_plan cognito_user_pool_client elasticache_replication_group iam_user"
    " sesv2_email_identity sfn_state_machine wafv2_rule_group",
    "ministack": "budgets_budget cognito_user_pool_client default_network_acl ec2_managed_prefix_list eks_cluster"
    " lb_listener",
}
TARGET = {
    "service_namespace": "dynamodb",
    "resource_id": "table/orders",
    "scalable_dimension": "dynamodb:table:ReadCapacityUnits",
}


def examples(names):
    return {
        address: resource | {"timeout": "30s"}
        for name in names.split()
        for address, resource in example_of(catalog.known(f"aws.{name}")).items()
    }


def remove_all(project, **options):
    project.commit({})
    return project.reconcile("--allow-mass-delete", **options)


@pytest.mark.parametrize("server", EXAMPLES)
def test_examples_are_made_kept_and_removed(project, request, server):
    request.getfixturevalue(server)
    resources = examples(EXAMPLES[server])
    creates = sorted(f"create {address}" for address in resources)
    assert sorted(project.apply(resources).changes) == creates
    assert project.plan().changes == []
    assert set(remove_all(project, status=1).codes()) == {"holds_data"}
    project.apply({address: resource | DISPOSABLE for address, resource in resources.items()})
    remove_all(project)
    project.commit(resources)
    assert sorted(project.plan().changes) == creates


def test_a_target_that_no_run_has_made_is_not_assumed_to_be_ours(project, moto_server):  # noqa: F811
    theirs = {name.title().replace("_", ""): value for name, value in TARGET.items()}
    moto_server.client("application-autoscaling").register_scalable_target(**theirs, MinCapacity=1, MaxCapacity=3)
    target = {"type": "aws.appautoscaling_target", "key": TARGET, "properties": {"min_capacity": 1, "max_capacity": 2}}
    assert project.apply({"reads": target}, status=1).codes() == ["conflict"]


def test_a_missing_listing_is_an_error_anywhere_else(project, moto_server, monkeypatch):  # noqa: F811
    project.apply(examples("sfn_state_machine"))
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "0")
    monkeypatch.setattr("gitstate_aws.loopback.is_loopback", lambda url: False)
    assert "ListStateMachineVersions failed: 500" in remove_all(project, status=1).stdout
    assert len(moto_server.client("stepfunctions").list_state_machines()["stateMachines"]) == 1


def test_a_lost_reply_is_no_missing_call(project, aws, monkeypatch):
    project.apply({"robot": named("iam_user", "robot")})
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "0")
    aws.drop_reply("ListServiceSpecificCredentials", times=None)
    assert "ListServiceSpecificCredentials failed" in remove_all(project, status=1).stdout


def test_a_write_that_is_missing_is_named_as_such(project, moto_server):  # noqa: F811
    project.apply({"analysts": named("athena_workgroup", "analysts")})
    changed = named("athena_workgroup", "analysts", description="Ad hoc.") | {"timeout": "60s"}
    assert "doesn't implement the API" in project.apply({"analysts": changed}, status=1).stdout
