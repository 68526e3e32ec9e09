"""Each folder of fixtures/ with an expected.json: its versions are committed in turn, and give those plans.

A version is a gitstate.yaml, or a folder with a whole tree.
"""

import json
import re
import shutil
from pathlib import Path

import jmespath
import pytest
from botocore.exceptions import ClientError

from tests.support.aws.conduct import actions
from tests.support.project import HEADER, Project

STORIES = sorted(file.parent for file in (Path(__file__).parents[3] / "fixtures").glob("*/expected.json"))
LONG = {"container-service", "serverless-api", "static-site", "aurora-service", "eks-cluster"}

# For the stories that need both emulators: a call, and what a separate client must find in its reply after the last
# version. The layer's inventory lacks most of these types, so each must also find nothing after `destroy`.
_SCALED, _WAF = {"ServiceNamespace": "ecs"}, {"Scope": "REGIONAL"}
SEEN = {
    "eks-cluster": [
        ("eks.list_clusters", {}, "clusters", ["apps"]),
        ("eks.list_nodegroups", {"clusterName": "apps"}, "nodegroups", ["general-2"]),
        ("eks.list_addons", {"clusterName": "apps"}, "sort(addons)", ["coredns", "vpc-cni"]),
        ("ec2.describe_vpc_endpoints", {}, "length(VpcEndpoints[?State == 'available'])", 5),
        ("iam.list_open_id_connect_providers", {}, "length(OpenIDConnectProviderList)", 1),
        (
            "iam.list_attached_role_policies",
            {"RoleName": "apps-reports-reporter"},
            "AttachedPolicies[].PolicyName",
            ["apps-reports-123456789012-read"],
        ),
    ],
    "aurora-service": [
        ("rds.describe_db_clusters", {}, "DBClusters[].length(DBClusterMembers)", [2]),
        ("elasticache.describe_replication_groups", {}, "ReplicationGroups[].CacheNodeType", ["cache.t4g.small"]),
        ("elasticache.describe_cache_subnet_groups", {}, "CacheSubnetGroups[].CacheSubnetGroupName", ["portal"]),
        ("cognito-idp.list_user_pools", {"MaxResults": 60}, "UserPools[].Name", ["portal"]),
        ("wafv2.list_web_acls", _WAF, "WebACLs[].Name", ["portal"]),
        ("wafv2.list_ip_sets", _WAF, "IPSets[].Name", ["office"]),
        ("application-autoscaling.describe_scalable_targets", _SCALED, "ScalableTargets[].MaxCapacity", [12]),
        ("application-autoscaling.describe_scaling_policies", _SCALED, "ScalingPolicies[].*.TargetValue[]", [50]),
    ],
}


def seen(aws, call, parameters, expression):
    service, method = call.split(".")
    try:
        return jmespath.search(expression, getattr(aws.client(service), method)(**parameters))
    except ClientError as error:
        assert error.response["Error"]["Code"] in ("NoSuchEntity", "ResourceNotFoundException")
        return None


def commit_version(project, source):
    project.git("rm", "-r", "--quiet", "--ignore-unmatch", ".")
    if source.is_dir():
        shutil.copytree(source, project.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copy(source.with_name(f"{source.name}.yaml"), project.path / "gitstate.yaml")
    project.commit_files({})


def within_policy(project, aws, use, run):
    """Every call of a run is one that the printed policy allows."""
    (statement,) = project.run("types", "--policy", "--for", use).document["Statement"]
    aws.calls.clear()
    result = run()
    assert aws.calls
    assert actions(aws.calls) - set(statement["Action"]) == set()
    return result


@pytest.mark.slow
@pytest.mark.parametrize(
    "story", [pytest.param(each, id=each.name, marks=[pytest.mark.long] * (each.name in LONG)) for each in STORIES]
)
def test_story(project, request, tmp_path, story):
    aws, checks = request.getfixturevalue("split" if story.name in SEEN else "aws"), SEEN.get(story.name, [])
    for version, changes in json.loads((story / "expected.json").read_text()).items():
        commit_version(project, story / version)
        clone = project.clone(tmp_path / version, "--depth=1")
        assert within_policy(project, aws, "apply", clone.reconcile).changes == changes, version
        assert within_policy(project, aws, "plan", project.plan).changes == []
    assert [seen(aws, *read) for *read, _ in checks] == [expected for *_, expected in checks]
    orphans = within_policy(project, aws, "discover", lambda: project.run("orphans", "--detailed-exitcode"))
    assert [line for line in orphans.stderr.splitlines() if "] scanning: " not in line] == []
    is_found_again(project, aws, tmp_path)
    within_policy(project, aws, "apply", lambda: project.run("destroy", "--yes"))
    assert (aws.inventory(), aws.refusals) == ([], [])
    assert [read for *read, _ in checks if seen(aws, *read)] == []


def made_up(aws, changes):
    ids = [change["object_id"] for change in changes if re.search(r"^arn:|^[a-z]+-[0-9a-f]{8}", change["object_id"])]
    vault = aws.client("secretsmanager")
    names = [each["Name"] for each in vault.list_secrets()["SecretList"] if each.get("SecretVersionsToStages")]
    return [*ids, *(vault.get_secret_value(SecretId=name)["SecretString"] for name in names)]


def is_found_again(project, aws, tmp_path):
    """Let go of everything, discover it from a new project, and take it back."""
    config, owned = (project.path / "gitstate.yaml").read_text(), aws.inventory()
    header = config[: config.index("\n", config.index("\nproject:") + 1) + 1]
    leaver = project.clone(tmp_path / "leaver")
    addresses = [record["address"] for record in project.run("graph", "--format", "json").document["resources"]]
    leaver.commit({}, f"lock: none\nremoved: {json.dumps(dict.fromkeys(addresses, 'keep'))}", header=header)
    released = leaver.reconcile().document["changes"]
    assert {owner for _, _, owner in aws.inventory()} == {None}

    finder = Project.init(tmp_path / "finder")
    finder.commit(header=HEADER.replace("shop", "finder"))
    found = within_policy(finder, aws, "discover", lambda: finder.run("discover")).stdout
    # Whatever names another object by what AWS made up is a reference, and no secret is written.
    assert [text for text in made_up(aws, released) if text in found] == []
    assert ("\n      - desired_count\n" in found) == any(
        each["type"] == "aws.appautoscaling_target" for each in released
    )
    finder.write({"found.yaml": found.encode()})
    finder.commit(top="include: [found.yaml]", header=HEADER.replace("shop", "finder"))
    adopted = finder.plan().document["changes"]
    assert {change["action"] for change in adopted} == {"adopt"}
    assert [change["address"] for change in adopted if change["diff"]] == []
    # A group's rules and a role's policies are discovered as its properties.
    inline = ("aws.security_group_rule", "aws.iam_role_policy_attachment")
    expected = [change["object_id"] for change in released if change["type"] not in inline]
    assert set(expected) <= {change["object_id"] for change in adopted}

    project.commit_files({"gitstate.yaml": f"{config}\nadopt: true\n"})
    project.reconcile()
    project.commit_files({"gitstate.yaml": config})
    assert aws.inventory() == owned
