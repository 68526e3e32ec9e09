"""The whole life of fixtures/estate, in the order of docs/estates.md."""

import json
import shutil
from pathlib import Path

import pytest

from tests.providers.aws.shorthand import queue_url
from tests.support.estate import stages
from tests.support.project import Project

ESTATE = Path(__file__).parents[3] / "fixtures" / "estate"
MODULES = "https://example.com/shared-modules.git"
NAMED = ["dns/default", "network/dev", "network/prod", "orders/dev", "orders/prod", "billing/dev", "billing/prod"]
PLACED = "            - ${{ projects.orders.placed.arn }}\n"
REFUNDED = PLACED.replace("placed", "refunded")


@pytest.fixture
def modules(tmp_path, monkeypatch):
    """The repository that the network's module comes from, with a newer version of it."""
    other = Project.init(tmp_path / "shared-modules")
    shutil.copytree(ESTATE / "network/vendor/network", other.path / "network")
    block = "      cidr_block: ${{ inputs.cidr_block }}\n"
    edit(other, "network/module.yaml", block, f"{block}      enable_dns_hostnames: true\n")
    other.commit_files({})
    other.git("tag", "v1.1.0")
    for name, value in {"COUNT": "2", "KEY_1": f"url.{other.path.as_uri()}.insteadOf", "VALUE_1": MODULES}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)


def edit(project, path, old, new):
    text = (project.path / path).read_text()
    assert old in text
    (project.path / path).write_text(text.replace(old, new))


def changes(result):
    """By owner, for those that have any. A plan lists the deletes that wait for consumers apart."""
    found = {}
    waiting = [
        each | delete | {"action": "delete"}
        for each in result.document.get("projects", ())
        for delete in each.get("waiting_deletes", ())
    ]
    for each in (*result.document["changes"], *waiting):
        found.setdefault(f"{each['project']}/{each['environment']}", []).append(f"{each['action']} {each['address']}")
    return {owner: set(listed) for owner, listed in found.items()}


def in_both(**by_project):
    return {f"{project}/{name}": set(listed) for project, listed in by_project.items() for name in ("dev", "prod")}


@pytest.mark.long
def test_its_whole_life(aws, project, modules):
    def every(command, *arguments):
        result = project.run(command, "--all", "--format", "json", *arguments)
        assert aws.refusals == []
        return result

    def merge(expected):
        """What a reviewer is shown, with credentials and without, is what the merge then does."""
        project.commit_files({})
        project.run("validate", "--all")
        assert changes(every("diff", "HEAD~1..HEAD")) == changes(every("plan", "HEAD~1..HEAD")) == expected
        assert changes(every("reconcile", "--yes")) == expected
        assert stages(project, "HEAD..HEAD", "--pending") == []

    def owners():
        return {owner for _, _, owner in aws.inventory() if owner}

    def hosts():
        (zone,) = aws.client("route53").list_hosted_zones()["HostedZones"]
        records = aws.client("route53").list_resource_record_sets(HostedZoneId=zone["Id"])["ResourceRecordSets"]
        return {each["Name"].removesuffix(".shop.example.") for each in records if each["Type"] == "A"}

    def vpc_of(name):
        return aws.client("elbv2").describe_load_balancers(Names=[name])["LoadBalancers"][0]["VpcId"]

    def may_read(role):
        policy = aws.client("iam").get_role_policy(RoleName=role, PolicyName="work")["PolicyDocument"]
        return sorted(arn.rpartition(":")[2] for arn in policy["Statement"][0]["Resource"])

    project.commit_files({"README.md": ""})
    shutil.copytree(ESTATE, project.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    project.commit_files({})
    project.run("render", "--check", folder="services/orders")
    assert dict(stages(project)) == dict(zip(NAMED, [0, 0, 0, 1, 1, 2, 2], strict=True))
    assert set(project.reconcile("--env", "dev", folder="services/orders", status=1).codes()) == {"not_produced"}
    assert changes(every("plan", "HEAD~1..HEAD")) == changes(every("reconcile", "--yes"))
    assert owners() == set(NAMED)
    assert hosts() == {"orders", "orders-dev", "billing", "billing-dev"}
    assert vpc_of("orders-dev") == vpc_of("billing-dev") != vpc_of("orders-prod") == vpc_of("billing-prod")
    task = aws.client("ecs").describe_task_definition(taskDefinition="billing-prod")["taskDefinition"]
    assert task["containerDefinitions"][0]["environment"] == [
        {"name": "PLACED_URL", "value": queue_url(aws, "orders-prod-placed")}
    ]

    # A request adds a queue and its consumer, and gets a preview.
    project.git("checkout", "--quiet", "-b", "refunds")
    edit(project, "services/orders/queues.py", '{"placed": 5}', '{"placed": 5, "refunded": 3}')
    edit(project, "services/billing/gitstate.yaml", PLACED, PLACED + REFUNDED)
    assert "gitstate render" in project.run("validate", "--all", status=1).stderr
    project.run("render", folder="services/orders")
    project.commit_files({})
    every("reconcile", "--yes", "--env", "pr-7")
    assert (vpc_of("billing-pr-7"), "billing-pr-7" in hosts()) == (vpc_of("billing-dev"), True)
    assert may_read("billing-pr-7") == ["orders-pr-7-placed", "orders-pr-7-refunded"]
    assert may_read("billing-dev") == ["orders-dev-placed"]
    refused = project.run("destroy", "--yes", "--format", "json", "--env", "pr-7", folder="services/orders", status=1)
    assert set(refused.codes()) == {"used_by_project"}
    every("destroy", "--yes", "--env", "pr-7")
    assert (owners(), len(hosts())) == (set(NAMED), 4)
    project.git("checkout", "--quiet", "main")
    project.git("merge", "--squash", "refunds")
    merge(in_both(orders=["create refunded_failed", "create refunded"], billing=["update web.role"]))
    assert may_read("billing-prod") == ["orders-prod-placed", "orders-prod-refunded"]

    # The network gets other tags and a newer module, and the services stay as they are.
    edit(project, "network/gitstate.yaml", "name: main", "name: core")
    edit(project, "network/gitstate.yaml", "v1.0.0", "v1.1.0")
    project.run("render", folder="network")
    retagged = ["vpc", "internet", "subnet[first]", "subnet[second]", "table"]
    merge(in_both(network=[f"update net.{address}" for address in retagged]))
    hostnames = aws.client("ec2").describe_vpc_attribute(VpcId=vpc_of("orders-prod"), Attribute="enableDnsHostnames")
    assert hostnames["EnableDnsHostnames"]["Value"]

    # The queue can't go while billing reads it. When both go, billing lets go first.
    edit(project, "services/orders/queues.py", ', "refunded": 3', "")
    project.run("render", folder="services/orders")
    assert set(project.run("validate", "--all", "--format", "json", status=1).codes()) == {"unknown_output"}
    edit(project, "services/billing/gitstate.yaml", REFUNDED, "")
    aws.calls.clear()
    merge(in_both(orders=["delete refunded", "delete refunded_failed"], billing=["update web.role"]))
    for name in ("dev", "prod"):
        writes = [call for call in aws.calls if call.operation in ("PutRolePolicy", "DeleteQueue")]
        order = [call.operation for call in writes if f"-{name}" in json.dumps(call.params)]
        assert order == ["PutRolePolicy", "DeleteQueue", "DeleteQueue"]

    assert changes(every("drift", "--detailed-exitcode")) == {}
    for name in ("dev", "prod", "default"):
        every("destroy", "--yes", "--env", name)
    assert aws.inventory() == []
