"""What git alone shows of how root modules and other projects depend on each other. No Terraform runs."""

import json
from functools import partial

import pytest

from tests.support import estate
from tests.support.estate import config, output, stages
from tests.support.memory.resources import net, parameter
from tests.support.resources import expression, ref, topic, vpc
from tests.terraform.estate import commit, resource

VPC = resource("aws_vpc", "main", 'tags = { Name = "main" }', cidr_block="10.0.0.0/16")
NETWORK = VPC + 'output "vpc_id" { value = aws_vpc.main.id }\noutput "ids" { value = [aws_vpc.main.id] }\n'
IN_ORDER = [("network/default", 0), ("service/default", 1)]


@pytest.fixture(autouse=True)
def no_terraform(monkeypatch):
    monkeypatch.setattr("gitstate.terraform.process.program._find", lambda *_: pytest.fail("It looked for Terraform."))


def root_module(project, name, code, **section):
    return commit(project, code, "terraform: " + json.dumps(section), folder=name, name=name)


def service(what="vpc_id"):
    return config(
        "service", {"web": {"type": "memory.part", "key": {"name": "web", "parent": output("network", what)}}}
    )


def codes(project, status=1):
    return project.run("validate", "--all", "--format", "json", status=status).codes()


@pytest.mark.parametrize("what", ["vpc_id", "ids[0]"])
def test_diff_takes_an_output_to_be_the_same_and_says_so(project, cloud, what):
    root_module(project, "network", NETWORK)
    estate.commit(project, service(what))
    assert project.run("diff", "HEAD~1..HEAD", "--format", "json", folder="service").changes == ["create web"]
    root_module(project, "network", NETWORK.replace('Name = "main"', 'Name = "core"'))
    result = project.run("diff", "HEAD~1..HEAD", "--format", "json", folder="service")
    assert (result.changes, result.codes("warning")) == ([], ["terraform_project"])
    assert stages(project) == IN_ORDER


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        (VPC, "unknown_output"),
        ('output "vpc_id" {\n  value = "x"\n  sensitive = true\n}', "not_static"),
        ('variable "id" {}\noutput "vpc_id" { value = var.id }', "not_static"),
    ],
)
def test_a_commit_that_breaks_an_output_fails_validation(project, cloud, code, problem):
    root_module(project, "network", NETWORK)
    estate.commit(project, service())
    assert codes(project, 0) == []
    root_module(project, "network", code)
    assert codes(project) == [problem]


@pytest.mark.parametrize(
    ("variables", "problem"),
    [
        ({"vpc": 1}, "unknown_variable"),
        ({"gitstate_owner": "x"}, "invalid_name"),
        ({"size": 1}, "duplicate_key"),
        ({"vpc_id": expression("secrets.TOKEN")}, "not_sensitive"),
        ({"vpc_id": output("network", "nothing")}, "unknown_output"),
    ],
)
def test_a_variable_that_cannot_be_given_is_refused(project, cloud, variables, problem):
    estate.commit(project, config("network", {"net": net()}, outputs={"id": ref("net")}))
    project.write({"service/terraform.tfvars": "size = 2\n"})
    root_module(project, "service", 'variable "vpc_id" {}\nvariable "size" {}\n', variables=variables)
    assert codes(project) == [problem]


def test_a_cycle_through_a_root_module_is_printed_as_a_path(project, cloud):
    root_module(project, "network", NETWORK + 'variable "x" {}', variables={"x": output("service", "id")})
    estate.commit(project, service() | {"outputs": {"id": ref("web")}})
    assert (
        "service/default -> network/default -> service/default"
        in project.run("validate", folder="service", status=1).stderr
    )


def test_a_delete_waits_for_a_root_module_that_read_the_object(project, cloud):
    def queues(name):
        return config("queues", {"setting": parameter(name, "x")}, outputs={"id": ref("setting")})

    estate.ship(project, queues("old"))
    applied = root_module(project, "service", 'variable "id" {}', variables={"id": output("queues", "id")})
    project.git("update-ref", "refs/gitstate/applied/service/default", applied)
    head = estate.commit(project, queues("new"))
    assert stages(project) == [("queues/default", 0), ("service/default", 1)]
    assert project.reconcile(folder="queues").codes("warning") == ["delete_waits"]
    project.git("update-ref", "refs/gitstate/applied/service/default", head)
    assert project.reconcile(folder="queues").changes == ["delete setting"]


BY_TAGS = 'data "aws_vpc" "it" {\n  tags = { Name = "main" }\n}\n'
BY_FILTER = """
variable "name" { default = "ma" }
locals { full = "${var.name}in" }
data "aws_vpc" "it" {
  filter {
    name   = "tag:Name"
    values = [local.full]
  }
}
"""
MERGED = 'locals { tags = { Team = "a" } }\n' + VPC.replace('{ Name = "main" }', 'merge(local.tags, { Name = "main" })')
LOOKUP = {"net": {"type": "aws.vpc", "lookup": True, "key": {"tags": {"Name": "main"}}}}


def declare(project, name, what):
    if isinstance(what, str):
        root_module(project, name, what)
    else:
        estate.commit(project, config(name, what, providers={"aws": {"region": "us-east-1"}}))


@pytest.mark.parametrize(
    ("producer", "consumer"),
    [({"net": vpc("main")}, BY_TAGS), ({"net": vpc("main")}, BY_FILTER), (VPC, BY_TAGS), (MERGED, LOOKUP)],
)
def test_a_written_key_shows_a_dependency(project, producer, consumer):
    project.commit_files({"README": ""})
    declare(project, "service", consumer)
    declare(project, "network", producer)
    assert stages(project, "HEAD~2..HEAD") == IN_ORDER
    declare(project, "network", "locals {}" if isinstance(producer, str) else {"news": topic("news")})
    assert codes(project) == ["lookup_broken"]


@pytest.mark.parametrize(
    "consumer",
    [
        BY_TAGS.replace("main", "other"),
        BY_TAGS.replace('"main"', 'lower("MAIN")'),
        BY_TAGS.replace("  tags", '  region = "eu-west-1"\n  tags'),
        'variable "own" { default = true }\n' + BY_TAGS.replace("  tags", "  count = var.own ? 0 : 1\n  tags"),
    ],
)
def test_a_data_block_that_may_mean_another_object_shows_none(project, consumer):
    project.commit_files({"README": ""})
    declare(project, "service", consumer)
    declare(project, "network", {"net": vpc("main")})
    assert [stage for _, stage in stages(project, "HEAD~2..HEAD")] == [0, 0]


def test_an_object_that_a_data_block_finds_is_not_deleted(project, aws):
    declare(project, "network", {"news": topic("news"), "other": topic("other")})
    project.reconcile(folder="network")
    declare(project, "service", 'data "aws_sns_topic" "it" { name = "news" }')
    declare(project, "network", {"other": topic("other")})
    assert project.reconcile(folder="network", status=1).codes() == ["used_by_project"]


def test_with_no_record_a_root_module_uses_an_object_while_any_has_its_mark(project, aws):
    providers = {"aws": {"region": "us-east-1"}}
    estate.ship(project, config("network", {"news": topic("news")}, providers=providers, outputs={"id": ref("news")}))
    code = 'variable "id" {}\n' + resource("aws_sqs_queue", "jobs", name="jobs")
    root_module(project, "service", code, variables={"id": output("network", "id")})
    url = aws.client("sqs").create_queue(QueueName="jobs", tags={"gitstate:owner": "service/default"})["QueueUrl"]
    destroy = partial(project.run, "destroy", "--yes", "--format", "json", folder="network")
    assert destroy(status=1).codes() == ["used_by_project"]
    aws.client("sqs").delete_queue(QueueUrl=url)
    assert destroy().changes == ["delete news"]


@pytest.mark.parametrize(("name", "status"), [('"news-2"', 0), ('"news"', 1), ('lower("NEWS")', 1)])
def test_a_delete_goes_ahead_if_a_root_module_writes_out_another_name(project, aws, name, status):
    declare(project, "network", {"news": topic("news"), "other": topic("other")})
    project.reconcile(folder="network")
    project.write(
        {
            "network/gitstate.yaml": config(
                "network", {"other": topic("other")}, providers={"aws": {"region": "us-east-1"}}
            )
        }
    )
    root_module(project, "service", resource("aws_sns_topic", "it", f"name = {name}"))
    project.reconcile(folder="network", status=status)
    assert len(aws.inventory()) == 1 + status
