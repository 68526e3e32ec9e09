"""What the sweep can't show of EKS, scaling, volumes and EFS."""

import base64
import json

import pytest
from botocore.stub import Stubber

from gitstate.sdk import Desired, Query, Runtime
from gitstate_aws import AwsProvider
from gitstate_aws.resources.eks.eks_addon import Addon
from gitstate_aws.resources.scaling.appautoscaling_policy import ScalingPolicy
from tests.providers.aws.scenario import (
    DISPOSABLE,
    NETWORK,
    OURS,
    assert_settled,
    instances,
    named,
    ref,
    subnet,
    tagged,
)
from tests.support.aws.conduct import EDITS

pytestmark = pytest.mark.slow

ROLE = "arn:aws:iam::123456789012:role/eks"
READS = {
    "service_namespace": "dynamodb",
    "resource_id": "table/orders",
    "scalable_dimension": "dynamodb:table:ReadCapacityUnits",
}
TARGET = {name.title().replace("_", ""): value for name, value in READS.items()}
STEPS = {"step_scaling_policy_configuration": {"step_adjustment": [{"scaling_adjustment": 1}]}}


def eks(**properties):
    return {"cluster": named("eks_cluster", "shop", role_arn=ROLE, vpc_config={"subnet_ids": ["a", "b"]}, **properties)}


def nodes(ignore=(), **properties):
    properties = {
        "node_role_arn": ROLE,
        "subnet_ids": ["a"],
        "scaling_config": {"min_size": 1, "max_size": 9},
    } | properties
    key = {"cluster_name": ref("cluster.name"), "name": "web"}
    return eks() | {
        "nodes": {"type": "aws.eks_node_group", "key": key, "properties": properties, "ignore": list(ignore)}
    }


def sent(aws, operation):
    return [call.params for call in aws.calls if call.operation == operation]


def refusal(project, resources, **options):
    result = project.apply(resources, status=1, **options)
    return " ".join(f"{each['message']} {each['remedy']}" for each in result.document["diagnostics"])


@pytest.mark.parametrize(("first", "ignore"), [({}, []), ({"desired_size": 3}, ["scaling_config.desired_size"])])
def test_a_size_that_an_autoscaler_moved_stays(aws, project, first, ignore):
    client, it = aws.client("eks"), {"clusterName": "shop", "nodegroupName": "web"}

    def size_after(**bounds):
        project.apply(nodes(ignore, scaling_config={"min_size": 1, **first, **bounds}))
        return client.describe_nodegroup(**it)["nodegroup"]["scalingConfig"]["desiredSize"]

    assert size_after(max_size=9) == first.get("desired_size", 1)
    client.update_nodegroup_config(**it, scalingConfig={"desiredSize": 7})
    assert_settled(aws, project)
    assert size_after(max_size=20) == 7
    assert [each["scalingConfig"] for each in sent(aws, "UpdateNodegroupConfig")] == [{"minSize": 1, "maxSize": 20}]
    assert size_after(max_size=5) == 5
    assert_settled(aws, project)


def test_a_failed_update_fails_the_run_though_the_group_is_active(aws, project):
    project.apply(nodes())
    assert "PodEvictionFailure: Reached max retries" in refusal(project, nodes(release_version="broken"))
    assert project.apply(nodes(release_version="1.33.0-20260101")).changes == ["update nodes"]
    assert_settled(aws, project)


def test_a_templates_new_version_reaches_the_nodes_without_upgrading_them(aws, project):
    def config(size):
        template = {"id": ref("template.id"), "version": ref("template.default_version")}
        settings = {"instance_type": size, "update_default_version": True}
        return nodes(launch_template=template, version="1.31") | {
            "template": named("launch_template", "web", **settings)
        }

    project.apply(config("t3.small"))
    assert project.apply(config("t3.large")).changes == ["update template", "update nodes"]
    assert [(each["version"], each["launchTemplate"]["version"]) for each in sent(aws, "UpdateNodegroupVersion")] == [
        ("1.31", "2")
    ]
    assert_settled(aws, project)


def test_a_cluster_and_its_nodes_are_not_deleted_lightly(aws, project):
    project.apply(nodes())
    said = refusal(project, {})
    assert ("stored in the cluster" in said, "running nodes" in said) == (True, True)

    aws.client("eks").create_nodegroup(clusterName="shop", nodegroupName="theirs", subnets=["a"], nodeRole=ROLE)
    assert "aws.eks_node_group shop:theirs" in refusal(project, {}, top="removed: {'*': force}")
    assert sent(aws, "DeleteNodegroup") == []


def test_a_version_is_a_least_one_and_rises_by_one(aws, project):
    def config(version):
        return json.dumps(eks(version="X")).replace('"X"', version)  # as a number

    project.apply(config("1.30"))
    assert sent(aws, "CreateCluster")[0]["version"] == "1.30"
    assert "`version: 1.31`" in refusal(project, config("1.32"))
    assert "version" in refusal(project, config("1.29"))
    project.apply(config("1.30"))
    aws.memory["compute"]["shop", None]["version"] = "1.31"
    assert_settled(aws, project)


def test_an_edit_to_the_creators_access_is_refused(aws, project):
    def config(is_admin):
        return eks(access_config={"bootstrap_cluster_creator_admin_permissions": is_admin})

    project.apply(config(False))
    assert sent(aws, "CreateCluster")[0]["accessConfig"] == {"bootstrapClusterCreatorAdminPermissions": False}
    assert_settled(aws, project)
    assert "only when a cluster is made" in refusal(project, config(True))


def test_auto_mode_is_turned_off_in_one_call(aws, project):
    on = {"enabled": True}
    network = {"elastic_load_balancing": on}
    project.apply(eks(compute_config=on, storage_config={"block_storage": on}, kubernetes_network_config=network))
    project.apply(eks())
    (call,) = sent(aws, "UpdateClusterConfig")
    parts = (
        call["computeConfig"],
        call["storageConfig"]["blockStorage"],
        call["kubernetesNetworkConfig"]["elasticLoadBalancing"],
    )
    assert [each["enabled"] for each in parts] == [False] * 3
    assert_settled(aws, project)


def test_a_new_cluster_gives_a_kubernetes_provider_its_settings(aws, cluster, project, monkeypatch):
    def served_here(params, reply, view):
        authority = base64.b64encode(cluster.servers.authority.read_bytes()).decode()
        reply["cluster"] |= {"endpoint": cluster.url, "certificateAuthority": {"data": authority}}

    for call in ("eks:CreateCluster", "eks:DescribeCluster"):
        monkeypatch.setitem(EDITS, call, [*EDITS[call], served_here])
    monkeypatch.setenv("KUBECONFIG", str(project.path / "none"))
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", cluster.token)
    header = f"""{project.header}  kubernetes:
    host: {ref("cluster.endpoint")}
    cluster_ca_certificate: {ref("cluster.certificate_authority.data")}
    token: ${{{{ secrets.TOKEN }}}}
    manifests: [k8s]
"""
    project.write({"k8s/space.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: on-eks}}"})
    assert len(project.apply(eks(), header=header).changes) == 2
    project.run("diff")
    assert cluster.get("/api/v1/namespaces/on-eks")["metadata"]["name"] == "on-eks"
    assert_settled(aws, project)


def test_others_scaling_policies_are_neither_overwritten_nor_lost(aws, project):
    client = aws.client("application-autoscaling")
    theirs = {"PolicyName": "up", "PolicyType": "StepScaling", "StepScalingPolicyConfiguration": {"Cooldown": 5}}
    target = {"type": "aws.appautoscaling_target", "key": READS, "properties": {"min_capacity": 1, "max_capacity": 2}}
    policy = {"type": "aws.appautoscaling_policy", "key": READS | {"name": "up"}, "properties": STEPS}
    client.register_scalable_target(**TARGET, MinCapacity=5, MaxCapacity=9)
    client.put_scaling_policy(**TARGET, **theirs)
    assert project.apply({"target": target}, status=1).codes() == ["conflict"]
    assert project.apply({"up": policy}, status=1).codes() == ["conflict"]
    assert aws.writes == []

    project.apply({"target": target | {"adopt": True, "deletion": "if_empty"}})
    assert "the policy up" in refusal(project, {})


def test_a_target_and_its_policy_need_no_reference(aws, project):
    target = {"type": "aws.appautoscaling_target", "key": READS, "properties": {"min_capacity": 1, "max_capacity": 2}}
    policy = {"type": "aws.appautoscaling_policy", "key": READS | {"name": "up"}, "properties": STEPS}
    assert project.apply({"a": policy, "z": target}).changes == ["create z", "create a"]
    assert_settled(aws, project)
    assert project.apply(NETWORK, "removed: {a: if_empty, z: if_empty}").changes[-2:] == ["delete a", "delete z"]


def fleet(**properties):
    properties = {"min_size": 1, "max_size": 5, "availability_zones": ["us-east-1a"]} | properties
    if "launch_configuration" not in properties:
        properties["launch_template"] = {"id": ref("template.id")}
    template = named("launch_template", "web", image_id="ami-12c6146b", instance_type="t3.micro")
    return {"template": template, "group": named("autoscaling_group", "web", **properties)}


def test_a_group_keeps_its_size_its_mark_and_its_instances(aws, project):
    client = aws.client("autoscaling")
    project.apply(fleet(tag=[{"key": "Name", "value": "web"}], tags={"team": "shop"}))
    (instance,) = instances(aws)
    assert [tag["Key"] for tag in instance["Tags"] if not tag["Key"].startswith("aws:")] == ["Name"]

    client.set_desired_capacity(AutoScalingGroupName="web", DesiredCapacity=3)
    project.apply(fleet(max_size=6, tags={"Name": "web"}))
    (group,) = client.describe_auto_scaling_groups()["AutoScalingGroups"]
    assert group["DesiredCapacity"] == 3
    assert {tag["Key"]: tag["PropagateAtLaunch"] for tag in group["Tags"]} == {"gitstate:owner": False, "Name": False}
    assert_settled(aws, project)
    assert "its instances" in refusal(project, {})


def test_a_group_leaves_spot_when_its_distribution_is_dropped(aws, project):
    def mixed(**more):
        resources = fleet(min_size=0)
        source = {"launch_template_id": resources["group"]["properties"].pop("launch_template")["id"]}
        policy = {"launch_template": {"launch_template_specification": source}, **more}
        resources["group"]["properties"]["mixed_instances_policy"] = policy
        return resources

    project.apply(mixed(instances_distribution={"on_demand_percentage_above_base_capacity": 0}))
    project.apply(mixed())
    (request,) = sent(aws, "UpdateAutoScalingGroup")
    assert "'OnDemandPercentageAboveBaseCapacity': 100" in str(request)


def test_a_tag_can_begin_to_propagate(aws, project):
    client, tag = aws.client("autoscaling"), [{"key": "team", "value": "shop"}]
    client.create_launch_configuration(LaunchConfigurationName="old", ImageId="ami-12c6146b", InstanceType="t3.micro")
    for tagging in ({"tags": {"team": "shop"}}, {"tag": tag}, {"tag": tag, "tags": {"team": "shop"}}, {"tag": tag}):
        project.apply(fleet(min_size=0, launch_configuration="old", **tagging))
        (group,) = client.describe_auto_scaling_groups()["AutoScalingGroups"]
        assert [each["PropagateAtLaunch"] for each in group["Tags"] if each["Key"] == "team"] == ["tag" in tagging]
    assert_settled(aws, project)


def test_an_oidc_provider_is_keyed_by_a_new_clusters_issuer(aws, project):
    key, properties = {"url": ref("cluster.oidc_issuer")}, {"client_id_list": ["sts.amazonaws.com"]}
    oidc = {"type": "aws.iam_openid_connect_provider", "key": key, "properties": properties}
    project.apply(eks() | {"oidc": oidc})
    issuer = aws.client("eks").describe_cluster(name="shop")["cluster"]["identity"]["oidc"]["issuer"]
    (made,) = aws.client("iam").list_open_id_connect_providers()["OpenIDConnectProviderList"]
    assert made["Arn"].endswith(issuer.removeprefix("https://"))
    assert_settled(aws, project)


def test_a_group_is_not_done_until_its_instances_serve(aws, project, monkeypatch):
    def pending(params, reply, view):
        for group in reply["AutoScalingGroups"]:
            group["Instances"] = [each | {"LifecycleState": "Pending"} for each in group["Instances"]]

    call = "autoscaling:DescribeAutoScalingGroups"
    monkeypatch.setitem(EDITS, call, [*EDITS[call], pending])
    config = fleet()
    config["group"]["timeout"] = "1s"
    assert "0 of 1 are in service" in refusal(project, config)
    assert "0 of 1 are in service" in project.reconcile(status=1).stdout
    assert project.apply(fleet(wait_for_capacity_timeout=0)).changes == []


def disk(**properties):
    return {"disk": tagged("ebs_volume", "disk", availability_zone="us-east-1a", **properties)}


def test_a_volume_never_shrinks_or_goes_lightly(aws, project):
    ec2 = aws.client("ec2")
    source = ec2.create_volume(AvailabilityZone="us-east-1a", Size=8)["VolumeId"]
    snapshot = ec2.create_snapshot(VolumeId=source)["SnapshotId"]
    project.apply(disk(snapshot_id=snapshot, size=8, type="gp3", iops=4000))
    (made,) = (each for each in ec2.describe_volumes()["Volumes"] if each.get("SnapshotId") == snapshot)
    ec2.modify_volume(VolumeId=made["VolumeId"], Size=10)
    assert_settled(aws, project)

    project.apply(disk(size=8, type="gp3"))
    assert sent(aws, "ModifyVolume") == [{"VolumeId": made["VolumeId"], "Iops": 3000}]
    assert "size" in refusal(project, disk(size=4, type="gp3"))
    assert "the files on it" in refusal(project, {})


def test_a_volume_moves_to_the_instance_that_replaces_its_own(aws, project):
    def config(ami):
        server = tagged("instance", "server", ami=ami, instance_type="t3.micro", availability_zone="us-east-1a")
        key = {"volume_id": ref("disk.id"), "instance_id": ref("server.id")}
        attachment = {"type": "aws.volume_attachment", "key": key, "properties": {"device_name": "/dev/sdf"}}
        return disk(size=1) | {"server": server | DISPOSABLE, "attachment": attachment}

    project.apply(config("ami-12c6146b"))
    aws.clear()
    project.apply(config("ami-03cf127a"))
    steps = [name.rpartition(":")[2] for name in aws.writes]
    assert steps.index("DetachVolume") < min(steps.index("TerminateInstances"), steps.index("AttachVolume"))
    assert "DeleteVolume" not in steps
    assert_settled(aws, project)


def test_a_mount_target_moves_within_its_zone_and_the_files_stay(aws, project):
    def config(name):
        key = {"file_system_id": ref("files.id"), "subnet_id": ref(f"{name}.id")}
        subnets = {"a": subnet("a"), "b": subnet("b", "10.0.2.0/24")}
        for each in subnets.values():
            each["properties"]["availability_zone"] = "us-east-1a"
        return (
            NETWORK
            | subnets
            | {"files": tagged("efs_file_system", "files"), "mount": {"type": "aws.efs_mount_target", "key": key}}
        )

    project.apply(config("a"))
    aws.clear()
    project.apply(config("b"))
    assert [name.rpartition(":")[2] for name in aws.writes] == ["DeleteMountTarget", "CreateMountTarget"]
    assert "its files" in refusal(project, {})


def test_a_private_key_is_refused_and_not_repeated(aws, project):
    project.commit(
        {"key": named("key_pair", "admin", public_key="-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaA==\n")}
    )
    result = project.run("validate", status=1)
    assert ("one public key" in result.stderr, "b3BlbnNzaA" in result.stderr + result.stdout) == (True, False)


@pytest.fixture
def connection(aws):
    return AwsProvider.connect({"region": "us-east-1"}, Runtime(lag=0))


def test_an_addon_goes_from_a_role_to_pod_identity(connection):
    addons, key, it = (
        Addon(connection),
        {"cluster_name": "shop", "name": "vpc-cni"},
        {"clusterName": "shop", "addonName": "vpc-cni"},
    )
    identity = {"serviceAccount": "aws-node", "roleArn": ROLE}
    found = it | {"status": "ACTIVE", "addonArn": "arn:addon", "addonVersion": "v1", "serviceAccountRoleArn": ROLE}
    changes = {
        "service_account_role_arn": None,
        "pod_identity_association": [{"service_account": "aws-node", "role_arn": ROLE}],
    }
    with Stubber(addons.api.transport.boto) as stub:
        stub.add_response("describe_addon", {"addon": found})
        stub.add_response("list_tags_for_resource", {})
        stub.add_response("update_addon", {}, it | {"addonVersion": "v1", "podIdentityAssociations": [identity]})
        after = {"podIdentityAssociations": ["arn:association/shop/a-1"], "namespaceConfig": {"namespace": "net"}}
        stub.add_response("describe_addon", {"addon": found | after})
        stub.add_response(
            "describe_pod_identity_association",
            {"association": identity},
            {"clusterName": "shop", "associationId": "a-1"},
        )
        stub.add_response("list_tags_for_resource", {})

        ((before,),) = addons.find([Query(key)])
        addons.update(before, Desired(key, {}, OURS), changes)
        ((live,),) = addons.find([Query(key)])
    assert live.properties["pod_identity_association"] == changes["pod_identity_association"]
    assert live.properties["namespace_config"] == {"namespace": "net"}


def test_a_predictive_policy(connection):
    policies, key = ScalingPolicy(connection), READS | {"name": "ahead"}
    pair = {
        "target_value": 40,
        "predefined_metric_pair_specification": {"predefined_metric_type": "ECSServiceCPUUtilization"},
    }
    wanted = {
        "policy_type": "PredictiveScaling",
        "predictive_scaling_policy_configuration": {"metric_specification": [pair]},
    }
    metric = {
        "TargetValue": 40,
        "PredefinedMetricPairSpecification": {"PredefinedMetricType": "ECSServiceCPUUtilization"},
    }
    request = TARGET | {"PolicyName": "ahead", "PolicyType": "PredictiveScaling"}
    request["PredictiveScalingPolicyConfiguration"] = {"MetricSpecifications": [metric]}
    with Stubber(policies.api.transport.boto) as stub:
        stub.add_response("put_scaling_policy", {"PolicyARN": "arn:policy"}, request)
        stub.add_response(
            "describe_scaling_policies", {"ScalingPolicies": [request | {"PolicyARN": "arn:policy", "CreationTime": 0}]}
        )
        policies.create(Desired(key, wanted, OURS))
        ((live,),) = policies.find([Query(key)])
    assert {name: live.properties[name] for name in wanted} == wanted
