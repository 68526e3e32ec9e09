"""Replication groups and search domains. The emulators change little of them, so many tests check the requests."""

import pytest

from gitstate_aws.client import Client
from gitstate_aws.resources.databases.elasticache_replication_group import ReplicationGroup
from tests.providers.aws.scenario import DISPOSABLE, OURS, assert_settled, named, ref, tagged

pytestmark = pytest.mark.slow

TLS = {"transit_encryption_enabled": True}
BUSY = {"code": "InvalidReplicationGroupState", "status": 400}


def cache(**properties):
    return {"it": named("elasticache_replication_group", "shop", node_type="cache.t4g.micro", **properties)}


def token(version, **more):
    return cache(**TLS, auth_token_wo=f"hunter-hunter-hunter-{version}", auth_token_wo_version=version, **more)


def domain(**properties):
    return {"it": named("opensearch_domain", "shop", **properties)}


def sent(aws, operation, *names):
    return [tuple(map(call.params.get, names)) for call in aws.calls if call.operation == operation]


@pytest.fixture
def shown(monkeypatch):
    """Members to lay over each group or domain that a read gives."""
    members, read = {}, Client.read

    def overlaid(self, operation, **parameters):
        reply = read(self, operation, **parameters)
        for item in reply.get("ReplicationGroups", reply.get("DomainStatusList", ())):
            item |= members
        return reply

    monkeypatch.setattr(Client, "read", overlaid)
    return members


@pytest.fixture
def answered(monkeypatch):
    """By operation, a function that takes a write in the emulator's place."""
    answers, write = {}, Client.write

    def answer(self, operation, unless=(), taken=(), **parameters):
        if operation not in answers:
            return write(self, operation, unless=unless, taken=taken, **parameters)
        answers[operation](parameters)
        return {"answered": True}

    monkeypatch.setattr(Client, "write", answer)
    return answers


def test_a_cache_goes_only_by_force_and_spares_an_earlier_snapshot(ministack, project):
    project.apply(cache(final_snapshot_identifier="last"))
    assert project.apply({}, status=1).codes() == ["holds_data"]
    ministack.fail("DeleteReplicationGroup", "SnapshotAlreadyExistsFault", 400, times=1)
    project.apply({}, "removed: {it: force}")
    names = [name for (name,) in sent(ministack, "DeleteReplicationGroup", "FinalSnapshotIdentifier")]
    assert [(name[:4], len(name)) for name in names] == [("last", 4), ("last", 13)]


def test_a_new_token_becomes_the_only_one_and_is_never_shown(ministack, project):
    def strategies():
        requests = sent(ministack, "ModifyReplicationGroup", "AuthTokenUpdateStrategy", "AuthToken", "ApplyImmediately")
        ministack.clear()
        return [(how, value[-1]) for how, value, at_once in requests if at_once]

    runs = [project.apply(token(1))]
    ministack.fail("ModifyReplicationGroup", "InvalidParameterValue", 400, times=1)  # as AWS refuses a SET out of turn
    ministack.fail("AddTagsToResource", **BUSY, times=2)
    runs.append(project.apply(token(2)))
    assert strategies() == [("SET", "2"), ("ROTATE", "2"), ("SET", "2")]
    runs.append(project.apply(token(3, auth_token_update_strategy="ROTATE")))
    assert strategies() == [("ROTATE", "3")]
    runs.append(project.apply(token(3)))
    assert strategies() == [("SET", "3")]
    assert not any("hunter" in run.stdout + run.stderr for run in runs)
    assert_settled(ministack, project)
    assert project.apply(cache(**TLS), status=1).codes() == ["dropped_but_stays"]


def test_users_take_the_tokens_place(ministack, project, answered):
    project.apply(token(1))
    requests = []
    answered["ModifyReplicationGroup"] = requests.append
    project.apply(cache(**TLS, user_group_ids=["staff"]))
    assert [(each["UserGroupIdsToAdd"], each["AuthTokenUpdateStrategy"]) for each in requests] == [
        (["staff"], "DELETE")
    ]


def test_the_mark_of_a_busy_cache_comes_from_the_tag_index(ministack, project, shown):
    project.apply(cache())
    shown["Status"] = "snapshotting"
    ministack.fail("ListTagsForResource", **BUSY)
    assert project.run("plan", "--format", "json").changes == []
    assert sent(ministack, "GetResources") != []


def test_nothing_is_written_until_a_cache_shows_its_own_tags(ministack, project):
    project.apply(cache())
    ministack.clear()
    ministack.fail("ListTagsForResource", **BUSY, times=4)
    project.apply(cache(description="Other"))
    before = [call.operation for call in ministack.calls]
    assert before[: before.index("ModifyReplicationGroup")].count("ListTagsForResource") > 4


def test_encryption_comes_and_goes_by_way_of_preferred(ministack, project, shown, answered):
    project.apply(cache())
    steps = []

    def modify(request):
        step = {name: value for name, value in request.items() if name.startswith("Transit")}
        steps.append(list(step.values()))
        shown.update(step)

    answered["ModifyReplicationGroup"] = modify
    project.apply(cache(**TLS, transit_encryption_mode="required"))
    project.apply(cache())
    assert steps == [[True, "preferred"], ["required"], ["preferred"], [False]]


def test_replicas_come_before_failover_and_go_after_it(ministack, project):
    project.apply(cache(num_cache_clusters=1))
    ministack.clear()
    project.apply(cache(num_cache_clusters=2, automatic_failover_enabled=True))
    project.apply(cache(num_cache_clusters=1))
    assert ministack.writes == ["IncreaseReplicaCount", *["ModifyReplicationGroup"] * 2, "DecreaseReplicaCount"]


def test_what_no_emulator_changes_is_sent_as_the_api_wants(ministack, project, answered):
    log = {"log_type": "slow-log", "log_format": "json", "destination_type": "cloudwatch-logs", "destination": "slow"}
    fixed = {"engine": "redis", "cluster_mode": "enabled", "automatic_failover_enabled": True}
    project.apply(cache(**fixed, engine_version="7.0", num_node_groups=4, log_delivery_configuration=[log]))
    requests = []
    answered |= dict.fromkeys(["ModifyReplicationGroup", "ModifyReplicationGroupShardConfiguration"], requests.append)
    project.apply(
        cache(**fixed, engine_version="7.1", num_node_groups=3, notification_topic_arn="arn:aws:sns:::events")
    )
    assert [{name: each[name] for name in each.keys() - {"ReplicationGroupId"}} for each in requests] == [
        {
            "ApplyImmediately": False,
            "Engine": "redis",
            "EngineVersion": "7.1",
            "LogDeliveryConfigurations": [{"LogType": "slow-log", "Enabled": False}],
            "NotificationTopicArn": "arn:aws:sns:::events",
            "NotificationTopicStatus": "active",
        },
        {"ApplyImmediately": True, "NodeGroupCount": 3, "NodeGroupsToRemove": ["0004"]},
    ]


def test_what_only_a_create_takes_is_sent_with_it(ministack, project, shown):
    subnets = ministack.client("ec2").describe_subnets()["Subnets"]
    ministack.client("elasticache").create_cache_subnet_group(
        CacheSubnetGroupName="caches", CacheSubnetGroupDescription="Caches", SubnetIds=[subnets[0]["SubnetId"]]
    )
    shown |= {
        "KmsKeyId": "arn:aws:kms:us-east-1:123456789012:key/k",
        "DataTiering": "enabled",
        "ConfigurationEndpoint": {"Port": 7000},
    }
    given = {"port": 7000, "kms_key_id": "k", "data_tiering_enabled": True, "snapshot_name": "old"}
    project.apply(cache(**given, subnet_group_name="Caches", security_group_ids=["sg-1"]))
    names = "Port", "KmsKeyId", "DataTieringEnabled", "SnapshotName", "CacheSubnetGroupName", "SecurityGroupIds"
    assert sent(ministack, "CreateReplicationGroup", *names) == [(7000, "k", True, "old", "caches", ["sg-1"])]
    assert_settled(ministack, project)


def test_a_dropped_topic_is_turned_off(ministack, project, monkeypatch):
    project.apply(cache(notification_topic_arn="arn:aws:sns:::events"))
    topic = {"TopicArn": "arn:aws:sns:::events", "TopicStatus": "active"}
    monkeypatch.setattr(ReplicationGroup, "_node", lambda self, name: {"NotificationConfiguration": topic})
    assert_settled(ministack, project)
    project.apply(cache())
    assert sent(ministack, "ModifyReplicationGroup", "NotificationTopicArn", "NotificationTopicStatus") == [
        (None, "inactive")
    ]


def test_a_domain_is_upgraded_in_place_and_a_failed_upgrade_fails_the_run(aws, project, shown, answered):
    project.apply(domain(engine_version="7.10"))
    answered["UpgradeDomain"] = lambda request: shown.update(EngineVersion=request["TargetVersion"])
    assert project.apply(domain(engine_version="OpenSearch_1.3")).changes == ["update it"]
    answered["UpgradeDomain"] = lambda request: None
    assert "get-upgrade-history" in project.apply(domain(engine_version="OpenSearch_2.19"), status=1).stderr


def test_only_undoing_encryption_or_the_network_replaces_a_domain(aws, project, shown):
    network = {"subnet_ids": ["subnet-1"], "security_group_ids": ["sg-1"]}
    project.apply(domain(encrypt_at_rest={"enabled": False}))
    shown["IPAddressType"] = "ipv4"
    assert project.apply(domain(encrypt_at_rest={"enabled": True}, ip_address_type="dualstack")).changes == [
        "update it"
    ]
    assert sent(aws, "UpdateDomainConfig", "IPAddressType") == [("dualstack",)]
    for undone in (
        domain(encrypt_at_rest={"enabled": False}),
        domain(encrypt_at_rest={"enabled": True}, vpc_options=network),
    ):
        assert "holds_data" in project.apply(undone, status=1).codes()
    assert project.apply({"it": undone["it"] | DISPOSABLE}).changes == ["replace it"]


def test_a_domains_master_user_is_never_shown_and_a_rejected_change_fails(aws, project, shown):
    master = {"master_user_name": "admin", "master_user_password": "hunter-One1"}
    secured = domain(
        advanced_security_options={"enabled": True}, master_user_options_wo=master, master_user_options_wo_version=1
    )
    run = project.apply(secured)
    assert "hunter" not in run.stdout + run.stderr
    assert (
        sent(aws, "CreateDomain", "AdvancedSecurityOptions")[0][0]["MasterUserOptions"]["MasterUserPassword"]
        == "hunter-One1"
    )
    assert OURS in str(sent(aws, "CreateDomain", "TagList"))
    secured["it"]["properties"]["ebs_options"] = {"volume_size": 1}
    rejected = {
        "Processing": True,
        "ChangeProgressDetails": {"ConfigChangeStatus": "ValidationFailed", "Message": "Too small"},
    }
    aws.after = lambda call: call.operation == "UpdateDomainConfig" and shown.update(rejected)
    assert "ValidationFailed: Too small" in project.apply(secured, status=1).stderr


def test_a_new_cache_says_whether_it_speaks_tls(ministack, project):
    project.apply(cache(engine="valkey"))
    assert sent(ministack, "CreateReplicationGroup", "TransitEncryptionEnabled")[0][0] in (False, "false")


def test_anonymous_access_ends_when_it_is_dropped_and_a_new_password_comes_with_its_switches(aws, project):
    def secured(version, **more):
        master = {"master_user_name": "admin", "master_user_password": f"hunter-One{version}"}
        options = {"enabled": True, "internal_user_database_enabled": True, **more}
        return domain(
            advanced_security_options=options, master_user_options_wo=master, master_user_options_wo_version=version
        )

    for each in (secured(1, anonymous_auth_enabled=True), secured(1), secured(2)):
        project.apply(each)
    switches = {"Enabled": True, "InternalUserDatabaseEnabled": True, "AnonymousAuthEnabled": False}
    master = {"MasterUserOptions": {"MasterUserName": "admin", "MasterUserPassword": "hunter-One2"}}
    assert sent(aws, "UpdateDomainConfig", "AdvancedSecurityOptions") == [(switches,), (switches | master,)]


def test_a_member_that_a_domain_would_keep_is_reset_or_cannot_be_dropped(aws, project):
    def given(nodes, volume, **endpoint):
        cluster = {"instance_type": "m5.large.search", **nodes}
        return domain(cluster_config=cluster, ebs_options=volume, domain_endpoint_options=endpoint)

    masters = {"dedicated_master_enabled": True, "dedicated_master_count": 3}
    project.apply(given({"instance_count": 2, **masters}, {"volume_type": "gp3", "iops": 4000}, enforce_https=False))
    after = given({}, {"volume_type": "gp2"})
    (refusal,) = project.apply(after, status=1).document["diagnostics"]
    assert "`cluster_config.instance_count` is no longer declared" in refusal["message"]
    project.apply({"it": after["it"] | {"ignore": ["cluster_config.instance_count"]}})
    ((cluster, endpoint),) = sent(aws, "UpdateDomainConfig", "ClusterConfig", "DomainEndpointOptions")
    assert (cluster["InstanceCount"], cluster["DedicatedMasterEnabled"], endpoint["EnforceHTTPS"]) == (2, False, True)

    certificate = {"certificate": tagged("acm_certificate", "shop", domain_name="shop.example")}
    custom = {"custom_endpoint": "shop.example", "custom_endpoint_certificate_arn": ref("certificate.arn")}
    after = given({"instance_count": 2}, {"volume_type": "gp2"}, custom_endpoint_enabled=True, **custom)
    assert project.apply(certificate | after).changes == ["create certificate", "update it"]
