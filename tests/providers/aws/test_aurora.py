"""Aurora and its groups: nothing is lost unasked, and one object is one type."""

import pytest
import yaml

from gitstate.sdk import Runtime
from gitstate.sdk.testing.metadata import example_of
from gitstate_aws import AwsProvider
from gitstate_aws.client import Client
from gitstate_aws.resources.databases.db_proxy import DbProxy
from gitstate_aws.terraform.table import TYPES
from tests.providers.aws.scenario import NETWORK, assert_settled, group, named, ref, subnet, tagged
from tests.providers.aws.test_terraform_types import look_up
from tests.support.aws.services.aurora import cluster

pytestmark = pytest.mark.slow

ALL = "removed: {'*': force}"
ENGINE = {"engine": "aurora-postgresql"}
PASSWORD = {"master_password_wo": "hunter-one", "master_password_wo_version": 1}


def config(deletion="if_empty", **properties):
    return {
        "it": named("rds_cluster", "Shop", **ENGINE | {"master_username": "shop"} | properties) | {"deletion": deletion}
    }


def instance(name="writer", within="it", **properties):
    key = {"cluster_identifier": ref(f"{within}.id"), "name": name}
    properties = ENGINE | {"instance_class": "db.t4g.medium"} | properties
    return {name: {"type": "aws.rds_cluster_instance", "key": key, "properties": properties}}


def described(aws, name="shop"):
    return aws.client("rds").describe_db_clusters(DBClusterIdentifier=name)["DBClusters"][0]


def snapshots(aws):
    listed = aws.client("rds").describe_db_cluster_snapshots(SnapshotType="manual")["DBClusterSnapshots"]
    return sorted(each["DBClusterSnapshotIdentifier"] for each in listed if each["SnapshotType"] == "manual")


def sent(aws, operation):
    return [call.params for call in aws.calls if call.operation == operation]


def test_data_goes_only_by_force_and_each_time_leaves_a_snapshot(aws, project):
    project.apply(config(skip_final_snapshot=True) | instance())  # which the commit that replaces it takes back
    assert project.apply(config(master_username="other") | instance(), status=1).codes()[0] == "holds_data"
    replaced = project.apply(config("force", master_username="other") | instance(), ALL)
    assert (replaced.changes, snapshots(aws)) == (["replace it", "replace writer"], ["shop-final"])
    project.apply({}, ALL)
    assert ([len(name) for name in snapshots(aws)], aws.refusals) == ([10, 19], [])


def test_the_plan_says_that_the_snapshot_is_skipped(aws, project):
    project.apply(config("force", skip_final_snapshot=True))
    assert '"final_snapshot": false' in project.apply({}).stdout
    assert (snapshots(aws), aws.refusals) == ([], [])


def test_what_aws_would_refuse_is_refused_before_the_instances_go(aws, project):
    project.apply(config("force", deletion_protection=True) | instance())
    aws.clear()
    assert (project.apply({}, ALL, status=1).codes(), aws.writes) == (["undeletable"], [])
    project.apply(config("force") | instance())
    aws.client("rds").create_db_instance(
        DBInstanceIdentifier="theirs",
        DBClusterIdentifier="shop",
        Engine="aurora-postgresql",
        DBInstanceClass="db.r7g.large",
    )
    aws.clear()
    refused = project.apply({}, ALL, status=1)
    assert ("aws.rds_cluster_instance theirs" in refused.stderr, aws.writes) == (True, [])


def test_a_stopped_cluster_is_neither_changed_nor_deleted(aws, project):
    project.apply(config("force"))
    cluster(aws.memory, "shop")["Status"] = "stopped"
    aws.clear()
    assert "start-db-cluster" in project.apply(config("force", port=6432), status=1).stderr
    assert (project.apply({}, status=1).codes(), aws.writes) == (["undeletable"], [])


def test_a_failed_cluster_holds_back_its_instance(aws, project):
    cluster(aws.memory, "shop")["Status"] = "inaccessible-encryption-credentials"
    for _ in range(2):
        assert "inaccessible-encryption" in project.apply(config() | instance(), status=1).stderr
    assert sent(aws, "CreateDBInstance") == []


def test_the_password_changes_hands_and_is_never_shown(aws, project):
    key = {"key": tagged("kms_key", "secrets")}
    runs = [project.apply(key | config(**PASSWORD))]
    runs.append(
        project.apply(key | config(manage_master_user_password=True, master_user_secret_kms_key_id=ref("key.arn")))
    )
    assert "MasterUserSecret" in described(aws)
    runs.append(project.apply(key | config(master_password_wo="hunter-two", master_password_wo_version=2)))
    assert "MasterUserSecret" not in described(aws)
    requests = [
        (each.get("ManageMasterUserPassword"), each.get("MasterUserPassword")) for each in sent(aws, "ModifyDBCluster")
    ]
    assert requests == [(True, None), (False, "hunter-two")]
    assert not any("hunter" in run.stdout + run.stderr for run in runs)
    assert_settled(aws, project)


def test_a_version_waits_for_the_window_until_told_otherwise(aws, project):
    def versioned(version, **more):
        more |= {"allow_major_version_upgrade": True, "db_instance_parameter_group_name": "next"}
        return config(engine_version=version, **more) | instance(engine_version=ref("it.engine_version"))

    project.apply(versioned("16.8", apply_immediately=True))
    project.apply(versioned("17.4"))
    (request,) = sent(aws, "ModifyDBCluster")
    assert [
        request[name] for name in ("ApplyImmediately", "AllowMajorVersionUpgrade", "DBInstanceParameterGroupName")
    ] == [False, True, "next"]
    assert_settled(aws, project)
    project.apply(versioned("17.4", apply_immediately=True))
    assert sent(aws, "ModifyDBCluster") == [{"DBClusterIdentifier": "shop", "ApplyImmediately": True}]


def test_a_rename_that_waits_for_the_window_misleads_no_write(aws, project):
    project.apply(config())
    cluster(aws.memory, "shop")["PendingModifiedValues"] = {"DBClusterIdentifier": "next"}
    project.apply(config(deletion_protection=True))
    assert described(aws)["DeletionProtection"] is True


def test_storage_changes_its_kind_and_back(aws, project):
    for properties in ({}, {"storage_type": "aurora-iopt1"}, {}):
        project.apply(config(**properties))
    assert [each["StorageType"] for each in sent(aws, "ModifyDBCluster")] == ["aurora-iopt1", "aurora"]


def test_a_restored_cluster_gets_the_declared_password(aws, project):
    project.apply(config("force", **PASSWORD))
    project.apply({})
    project.apply({"back": named("rds_cluster", "back", **ENGINE, snapshot_identifier="shop-final", **PASSWORD)})
    assert [each["MasterUserPassword"] for each in sent(aws, "ModifyDBCluster")] == ["hunter-one"]
    assert described(aws, "back")["MasterUsername"] == "shop"
    assert_settled(aws, project)


def test_a_clusters_instance_is_never_a_db_instance(aws, project):
    alone = named(
        "db_instance", "writer", engine="postgres", instance_class="db.t4g.micro", allocated_storage=20, username="a"
    )
    project.apply({"alone": alone | {"deletion": "force"}})
    project.apply({})
    project.apply(config() | instance())
    assert project.reconcile().changes == []  # history's `alone` has its name, and would find our mark
    assert_settled(aws, project)
    project.apply({}, "removed: {'*': keep}")
    aws.client("rds").create_db_cluster(DBClusterIdentifier="graph", Engine="neptune")
    types = (f"--type=aws.{name}" for name in ("db_instance", "rds_cluster", "rds_cluster_instance"))
    found = yaml.safe_load(project.run("discover", *types).stdout)["resources"]
    assert sorted(each["type"] for each in found.values()) == ["aws.rds_cluster", "aws.rds_cluster_instance"]


def test_an_instance_leaves_one_cluster_before_it_joins_another(aws, project):
    both = config() | {"other": named("rds_cluster", "other", **ENGINE, master_username="shop")}
    project.apply(both | instance())
    project.apply(both | instance(within="other"))
    assert [len(described(aws, name)["DBClusterMembers"]) for name in ("shop", "other")] == [0, 1]
    assert_settled(aws, project)


def test_a_cluster_goes_before_what_it_holds(aws, project):
    zones = {
        z: tagged("subnet", z, vpc_id=ref("network.id"), cidr_block=f"10.0.{n}.0/24", availability_zone=f"us-east-1{z}")
        for n, z in enumerate("ab")
    }
    around = NETWORK | zones | {"firewall": group("data")}
    around |= {"subnets": named("db_subnet_group", "shop", subnet_ids=[ref("a.id"), ref("b.id")])}
    around |= {"tuning": named("rds_cluster_parameter_group", "shop", family="aurora-postgresql16")}
    placed = {"db_subnet_group_name": ref("subnets.id")}
    held = placed | {
        "vpc_security_group_ids": [ref("firewall.id")],
        "db_cluster_parameter_group_name": ref("tuning.id"),
    }
    database = config("force", **held) | instance(**placed)
    project.apply(around | database)
    assert_settled(aws, project)
    retuned = {"tuning": named("rds_cluster_parameter_group", "shop", family="aurora-postgresql17")}
    assert project.apply(around | retuned | database, status=1).codes() == ["in_use"]
    project.apply(around | database)
    aws.clear()
    project.apply({}, ALL)
    assert aws.writes[:2] == ["DeleteDBInstance", "DeleteDBCluster"]


def test_parameters_go_twenty_at_a_time_and_a_strangers_count_as_data(ministack, project):
    def tuning(*parameters):
        return {"it": named("db_parameter_group", "shop", family="mysql8.0", parameter=list(parameters))}

    many = [{"name": f"a_{n}", "value": n} for n in range(20)]
    project.apply(
        tuning(
            *many,
            {"name": "collation_server", "value": "utf8mb4_bin"},
            {"name": "character_set_server", "value": "utf8"},
        )
    )
    first, second = (
        [each["ParameterName"] for each in call["Parameters"]] for call in sent(ministack, "ModifyDBParameterGroup")
    )
    assert (first[:2], len(first), len(second)) == (["character_set_server", "collation_server"], 20, 2)
    by_hand = {"ParameterName": "wait_timeout", "ParameterValue": "5", "ApplyMethod": "immediate"}
    ministack.client("rds").modify_db_parameter_group(DBParameterGroupName="shop", Parameters=[by_hand])
    assert "the parameter wait_timeout" in project.apply({}, status=1).stderr


def test_a_parameter_that_is_declared_as_its_default_is_no_drift(ministack, project):
    project.apply({"it": named("db_parameter_group", "shop", family="mysql8.0")})
    default = ministack.client("rds").describe_db_parameters(DBParameterGroupName="shop")["Parameters"][0]
    parameter = {
        "name": default["ParameterName"].upper(),
        "value": default["ParameterValue"],
        "apply_method": "immediate",
    }
    assert (
        project.apply({"it": named("db_parameter_group", "shop", family="mysql8.0", parameter=[parameter])}).changes
        == []
    )


def test_terraforms_attributes_find_each_object_and_give_its_id(ministack, project):
    kinds = [AwsProvider.type_named(f"aws.{name}") for name in ("db_proxy_target", "opensearch_domain")]
    project.apply({address: each for kind in kinds for address, each in example_of(kind).items()})
    connection = AwsProvider.connect({"region": "us-east-1"}, Runtime(4))
    target = {"db_proxy_name": "shop", "target_group_name": "default", "db_cluster_identifier": "orders"}
    search = {"domain_name": "catalog"}, "arn:aws:es:us-east-1:123456789012:domain/catalog"
    for type, (attributes, id) in {
        "aws_rds_cluster": ({"cluster_identifier": "orders"}, "orders"),
        "aws_rds_cluster_instance": ({"cluster_identifier": "orders", "identifier": "orders-1"}, "orders-1"),
        "aws_db_proxy_default_target_group": ({"db_proxy_name": "shop"}, "shop"),
        "aws_db_proxy_target": (target, "shop/default/TRACKED_CLUSTER/orders"),
        "aws_opensearch_domain": search,
        "aws_elasticsearch_domain": search,
    }.items():
        assert [TYPES[type].seed(attributes, live)["id"] for live in look_up(connection, type, attributes)] == [id]


@pytest.mark.parametrize(
    ("kind", "now_in", "lingers"), [("manual", None, True), ("automated", "new", True), ("automated", "audit", False)]
)
def test_an_option_group_outlasts_the_snapshots_that_use_it(aws, project, monkeypatch, kind, now_in, lingers):
    snapshot = {"DBSnapshotIdentifier": "monday", "SnapshotType": kind, "OptionGroupName": "audit"}
    database = {"DBInstanceIdentifier": "shop", "OptionGroupMemberships": [{"OptionGroupName": now_in}]}
    listed = {"DBSnapshots": [snapshot | {"DBInstanceIdentifier": "shop"}], "DBInstances": [database] if now_in else []}
    project.apply(NETWORK | {"it": named("db_option_group", "Audit", engine_name="mysql", major_engine_version="8.0")})
    items = Client.items
    monkeypatch.setattr(Client, "items", lambda *given, **more: listed.get(given[2]) or items(*given, **more))
    run = project.apply(NETWORK)
    assert (run.changes, "the snapshot monday" in run.stdout) == ([] if lingers else ["delete it"], lingers)


def test_a_subnet_that_rds_leaves_out_of_a_proxy_never_replaces_it(ministack, project, monkeypatch):
    def proxy(names):
        subnets = {name: subnet(name, f"10.0.{index}.0/24") for index, name in enumerate("abcd")}
        ids, role = [ref(f"{name}.id") for name in names], "arn:aws:iam::123456789012:role/proxy"
        auth = [{"secret_arn": "arn:aws:secretsmanager:us-east-1:123456789012:secret:shop-AbCdEf"}]
        it = named("db_proxy", "shop", engine_family="MYSQL", role_arn=role, auth=auth, vpc_subnet_ids=ids)
        return NETWORK | subnets | {"it": it}

    def without_the_first(self, operation, request, facts):
        return request | ({"VpcSubnetIds": request["VpcSubnetIds"][1:]} if operation == "CreateDBProxy" else {})

    monkeypatch.setattr(DbProxy, "adjusted", without_the_first)
    project.apply(proxy("abc"))
    assert_settled(ministack, project)
    assert list(project.apply(proxy("abcd")).change("replace", "it")["diff"]) == ["vpc_subnet_ids"]
    assert_settled(ministack, project)
    assert project.apply(proxy("bcd")).changes == []


def test_an_options_password_is_write_only(aws, project):
    def agent(*settings, **more):
        option = {"option_name": "OEM_AGENT", "option_settings": list(settings)}
        engine = {"engine_name": "oracle-ee", "major_engine_version": "19"}
        return {"it": named("db_option_group", "agent", **engine, option=[option], **more)}

    def password(version):
        masked = {"OEM_AGENT": {"AGENT_REGISTRATION_PASSWORD": f"hunter-{version}"}}
        return agent(option_settings_wo=masked, option_settings_wo_version=version)

    refused = project.apply(agent({"name": "AGENT_REGISTRATION_PASSWORD", "value": "x"}), status=1)
    assert "belongs in `option_settings_wo`" in refused.stderr
    for version in (1, 2):
        aws.clear()
        run = project.apply(password(version))
        (sent,) = (call.params["OptionsToInclude"] for call in aws.calls if call.operation == "ModifyOptionGroup")
        assert sent[0]["OptionSettings"] == [{"Name": "AGENT_REGISTRATION_PASSWORD", "Value": f"hunter-{version}"}]
        assert "hunter" not in run.stdout + run.stderr
        assert_settled(aws, project)
