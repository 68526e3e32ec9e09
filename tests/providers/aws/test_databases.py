"""RDS: nothing is lost unasked, and what AWS does by itself is not drift."""

import json
from dataclasses import replace

import boto3
import pytest
from botocore.exceptions import ClientError

from gitstate_aws.resources.databases import db_settings
from gitstate_aws.resources.databases.db_instance import DbInstance
from tests.providers.aws.scenario import OURS, assert_settled, named, ref
from tests.support.aws.services.databases import database

BASE = {"engine": "postgres", "instance_class": "db.t4g.micro", "allocated_storage": 20, "username": "shop"}


def config(deletion="if_empty", **properties):
    return {"it": named("db_instance", "Shop", **BASE | {"engine_version": 17} | properties) | {"deletion": deletion}}


def described(aws):
    return aws.client("rds").describe_db_instances(DBInstanceIdentifier="shop")["DBInstances"][0]


def snapshots(aws):
    listed = aws.client("rds").describe_db_snapshots(SnapshotType="manual")["DBSnapshots"]
    return sorted(snapshot["DBSnapshotIdentifier"] for snapshot in listed)


def sent(aws, operation):
    return [call.params for call in aws.calls if call.operation == operation]


def test_dependents_get_the_endpoint_and_the_secret_of_a_database_that_is_up(aws, project):
    facts = " ".join(ref(f"it.{name}") for name in ("address", "port", "endpoint", "master_user_secret_arn"))
    user = {"user": named("ssm_parameter", "database", type="String", value=facts)}
    aws.drop_reply("CreateDBInstance")
    project.apply(config() | user)
    assert project.apply(config(port=6432) | user).changes == ["update it", "update user"]
    item = described(aws)
    host, secret = item["Endpoint"]["Address"], item["MasterUserSecret"]["SecretArn"]
    value = aws.client("ssm").get_parameter(Name="database")["Parameter"]["Value"]
    assert value == f"{host} 6432 {host}:6432 {secret}"
    assert (len(sent(aws, "CreateDBInstance")), item["StorageEncrypted"], item["PubliclyAccessible"]) == (
        1,
        True,
        False,
    )
    assert aws.refusals == []


def test_what_aws_protects_is_refused_in_the_plan(aws, project):
    guarded = {"deletion_protection_enabled": True}
    table = named("dynamodb_table", "shop", hash_key="id", attributes={"id": "S"}, **guarded)
    logs = named("cloudwatch_log_group", "shop", **guarded)
    project.apply(config(deletion_protection=True) | {"table": table, "logs": logs})
    aws.clear()
    refused = project.apply(config("force", username="other"), "removed: {table: force, logs: force}", status=1)
    assert (refused.codes(), aws.writes) == (["undeletable"] * 3, [])


def test_data_goes_only_by_force_and_each_time_leaves_a_snapshot(aws, project):
    project.apply(config(skip_final_snapshot=True))  # which the commit that replaces it takes back
    assert project.apply(config(username="other"), status=1).codes() == ["holds_data"]
    assert project.apply(config("force", username="other")).changes == ["replace it"]
    assert snapshots(aws) == ["shop-final"]
    assert project.run("diff", "HEAD~2..HEAD", "--format", "json").changes == ["replace it"]

    def lose_the_reply(call):
        if call.params.get("FinalDBSnapshotIdentifier", "").startswith("shop-final-"):
            aws.drop_reply("DeleteDBInstance")

    aws.before = lose_the_reply
    project.apply({})
    assert ([len(name) for name in snapshots(aws)], aws.inventory()) == ([10, 19], [])
    assert aws.refusals == []


def test_the_final_snapshot_is_named_or_skipped_as_last_applied(aws, project):
    unsaved = {"unsaved": named("db_instance", "unsaved", **BASE, skip_final_snapshot=True) | {"deletion": "force"}}
    more = {"apply_immediately": True, "allow_major_version_upgrade": True}
    more |= {"password_wo": "hunter-one", "password_wo_version": 3}
    project.apply(config("force", final_snapshot_identifier="farewell", **more) | unsaved)
    assert {name: value for *_, tags in aws.objects() for name, value in tags.items()} == {  # a stored format
        "gitstate:owner": OURS,
        "gitstate:apply-immediately": "true",
        "gitstate:allow-major-version-upgrade": "true",
        "gitstate:skip-final-snapshot": "true",
        "gitstate:final-snapshot-identifier": "farewell",
        "gitstate:value-version": "3",
    }
    project.run("destroy", "--yes")
    assert (snapshots(aws), aws.inventory(), aws.refusals) == (["farewell"], [], [])


@pytest.mark.parametrize("lost", [{"on_delete": {}}, {"properties": {"final_snapshot_identifier": None}}])
def test_the_final_snapshot_is_taken_unless_both_the_plan_and_the_tag_waive_it(aws, project, monkeypatch, lost):
    project.apply(config("force", skip_final_snapshot=True))
    delete, planned = DbInstance.delete, []

    def forgetful(self, live, force):
        planned.append(live.on_delete)
        delete(self, replace(live, **lost), force)

    monkeypatch.setattr(DbInstance, "delete", forgetful)
    project.apply({})
    assert (planned, snapshots(aws)) == ([{"final_snapshot": False}], ["shop-final"])


def test_upgrades_growth_and_changes_that_wait_are_not_drift_and_a_stopped_one_stays_so(aws, project):
    project.apply(config(storage_type="gp3", max_allocated_storage=100))
    aws.client("rds").modify_db_instance(DBInstanceIdentifier="shop", EngineVersion="17.10", AllocatedStorage=30)
    larger = {"engine_version": "17.9", "storage_type": "gp3", "instance_class": "db.m7g.large"}
    diff = project.apply(config(**larger)).change("update", "it")["diff"]
    assert diff.keys() == {"instance_class", "max_allocated_storage"}
    assert [(p["MaxAllocatedStorage"], p["ApplyImmediately"]) for p in sent(aws, "ModifyDBInstance")] == [(30, False)]
    assert database(aws.memory, "shop").before == {"DBInstanceClass": "db.t4g.micro"}
    assert_settled(aws, project)

    project.apply(config(**larger, apply_immediately=True))
    assert database(aws.memory, "shop").before == {}  # it waited through the moment that still reads as available

    database(aws.memory, "shop").status = "stopped"
    assert (
        "aws rds start-db-instance" in project.apply(config(**larger, multi_az=True, tags={"a": "b"}), status=1).stdout
    )
    assert ({"Key": "a", "Value": "b"} in described(aws)["TagList"], aws.refusals) == (True, [])


def test_lowering_a_size_or_a_version_is_refused_but_catching_up_is_not(aws, project):
    project.apply(config(engine_version="17.4", allocated_storage=30))
    aws.client("rds").modify_db_instance(DBInstanceIdentifier="shop", EngineVersion="17.10", AllocatedStorage=50)
    assert project.apply(config(engine_version="17.2"), status=1).codes() == ["cannot_lower"] * 2
    assert project.apply(config(engine_version="17", allocated_storage=40)).changes == []


def test_a_password_that_is_only_resent_waits_while_the_database_is_stopped(aws, project, monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_DB", "hunter-one")
    secret = "${{ secrets.DB }}"
    copy = named("ssm_parameter", "copy", type="SecureString", value=secret)
    project.apply(config(password_wo=secret, password_wo_version=1) | {"copy": copy}, "lock: none")
    database(aws.memory, "shop").status = "stopped"
    assert (project.reconcile().codes("warning"), sent(aws, "ModifyDBInstance")) == (["cannot_send"], [])


@pytest.mark.parametrize(
    ("running", "declared", "met"),
    [
        ("16.4", "16", True),
        ("16.4", "16.5", False),
        ("17.1", "16.4", False),
        ("11.22-rds.20240418", "11.21", True),
        ("8.0.39", "8.0", True),
        ("8.4.3", "8.0.35", False),
        ("15.00.4355.3.v1", "15.00.4345.5.v1", True),
        ("16.4", "latest", False),
    ],
)
def test_which_versions_meet_a_declared_one(running, declared, met):
    assert db_settings.FIELDS["engine_version"].satisfies(running, declared) is met


@pytest.mark.parametrize(
    ("engine", "volume", "changes", "rates"),
    [
        ("postgres", ("io2", 100, 1000, 0), {"allocated_storage": 200}, (1000, None)),
        ("postgres", ("io2", 100, 1000, 0), {"storage_type": "gp3"}, (None, None)),
        ("postgres", ("io2", 100, 1000, 0), {"storage_type": "io1"}, (1000, None)),
        ("postgres", ("io2", 500, 20000, 0), {"storage_type": "gp3"}, (20000, 500)),
        ("postgres", ("gp2", 100, None, 0), {"storage_type": "gp3", "iops": 3000}, (None, None)),
        ("postgres", ("gp3", 100, 3000, 125), {"allocated_storage": 200}, (None, None)),
        ("postgres", ("gp3", 100, 3000, 125), {"allocated_storage": 400}, (12000, 500)),
        ("postgres", ("gp3", 500, 12000, 500), {"storage_type": "gp2"}, (None, None)),
        ("oracle-ee", ("gp3", 100, 3000, 125), {"allocated_storage": 200}, (12000, 500)),
        ("sqlserver-se", ("gp3", 100, 3000, 125), {"allocated_storage": 500}, (3000, 125)),
    ],
)
def test_a_volume_changes_with_the_rates_that_rds_wants(engine, volume, changes, rates):
    current = dict(zip(("storage_type", "allocated_storage", "iops", "storage_throughput"), volume, strict=True))
    request = db_settings.modification(current | {"engine": engine}, changes, changes)
    assert (request.get("Iops"), request.get("StorageThroughput")) == rates
    assert request["AllocatedStorage"] == (current | changes)["allocated_storage"]


def test_a_small_volumes_baseline_is_neither_sent_nor_discovered():
    small = BASE | {"storage_type": "gp3", "iops": 3000, "storage_throughput": 125}
    assert not db_settings.creation(small).keys() & {"Iops", "StorageThroughput"}
    assert not db_settings.declarable(small).keys() & {"iops", "storage_throughput"}


def test_a_write_only_password_takes_the_place_of_the_managed_one(aws, project):
    project.apply(config())
    aws.fail("ModifyDBInstance", "InvalidParameterValue", 400, times=1, message="hunter-one is too weak")
    failed, done = project.apply(config(password_wo="hunter-one", password_wo_version=1), status=1), project.reconcile()
    assert "hunter" not in failed.stdout + failed.stderr + done.stdout + done.stderr
    assert "MasterUserSecret" not in described(aws)
    project.apply(config(password_wo="hunter-two", password_wo_version=2))
    project.apply(config(password_wo="hunter-three", password_wo_version=2))
    passwords = [each["MasterUserPassword"] for each in sent(aws, "ModifyDBInstance")[1:]]
    assert passwords == ["hunter-one", "hunter-two", "hunter-three"]
    assert aws.refusals == []


def test_a_database_that_never_started_fails_and_needs_its_snapshot_waived(aws, project):
    database(aws.memory, "shop").status = "incompatible-network"
    assert "never started" in project.apply(config("force"), status=1).stdout
    assert project.apply({}, status=1).codes() == ["undeletable"]
    project.apply(config("force", skip_final_snapshot=True), status=1)
    assert project.apply({}).changes == ["delete it"]
    assert (aws.inventory(), aws.refusals) == ([], [])


def test_a_database_holds_its_subnet_group_but_not_a_namesake(aws, project):
    subnets = [each["SubnetId"] for each in aws.client("ec2").describe_subnets()["Subnets"]][:2]
    group = {"group": named("db_subnet_group", "shop", subnet_ids=subnets)}
    table = {"table": named("dynamodb_table", "shop", hash_key="id", attributes={"id": "S"})}
    placed = config(db_subnet_group_name=ref("group.id"))
    project.apply(placed | group | table)
    firewall = aws.client("ec2").create_security_group(GroupName="data", Description="Data")["GroupId"]
    placed["it"]["properties"]["vpc_security_group_ids"] = [firewall]
    assert project.apply(placed | group).changes == ["update it", "delete table"]
    item = described(aws)
    assert item["DBSubnetGroup"]["DBSubnetGroupName"] == "shop"
    assert [each["VpcSecurityGroupId"] for each in item["VpcSecurityGroups"]] == [firewall]
    assert project.apply(config(db_subnet_group_name="shop", vpc_security_group_ids=[firewall]), status=1).codes() == [
        "in_use"
    ]

    strict = boto3.client("rds", "us-east-1", endpoint_url=aws.url)
    for call, params in [
        (strict.delete_db_subnet_group, {"DBSubnetGroupName": "shop"}),
        (strict.modify_db_subnet_group, {"DBSubnetGroupName": "shop", "SubnetIds": subnets[:1]}),
        (strict.delete_db_instance, {"DBInstanceIdentifier": "shop"}),
        (strict.modify_db_instance, {"DBInstanceIdentifier": "shop", "AllocatedStorage": 10}),
        (strict.modify_db_instance, {"DBInstanceIdentifier": "shop", "EngineVersion": "18.1"}),
        (strict.modify_db_instance, {"DBInstanceIdentifier": "shop", "MasterUserPassword": "hunter-one"}),
    ]:
        with pytest.raises(ClientError):
            call(**params)
    assert len(aws.refusals) == 6


def test_settings_that_contradict_each_other(project):
    cases = {
        "must be true without `password_wo`": {"manage_master_user_password": False},
        "there is no secret": {
            "password_wo": "hunter-one",
            "password_wo_version": 1,
            "master_user_secret_kms_key_id": "k",
        },
        "needs `storage_encrypted: true`": {"storage_encrypted": False, "kms_key_id": "k"},
        "not an alias": {"kms_key_id": "alias/shop"},
        "needs `monitoring_role_arn`": {"monitoring_interval": 60},
        "above `allocated_storage`": {"max_allocated_storage": 20},
        "RDS chooses the zones": {"multi_az": True, "availability_zone": "us-east-1a"},
        "for Aurora, declare an `aws.rds_cluster`": {"engine": "aurora-mysql"},
    }
    project.commit({f"d{n}": named("db_instance", f"d{n}", **BASE | case) for n, case in enumerate(cases.values())})
    found = json.loads(project.run("validate", "--format", "json", status=1).stdout)["diagnostics"]
    assert [words for words in cases if not any(words in each["message"] for each in found)] == []
