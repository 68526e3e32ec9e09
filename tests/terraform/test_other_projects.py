"""Projects that depend on each other, where one or both are root modules. These run OpenTofu."""

import json

import pytest

from tests.support import estate
from tests.support.estate import config, output
from tests.support.resources import declaration, expression, ref, vpc, vpc_ids
from tests.terraform.estate import apply, commit, names, plan, resource, topic

TOKEN = 'hunter2 "${a}" %{b} \\n é'


def network(project, name="main", block=0, subnets=1):
    module = f"""
variable "name" {{}}
resource "aws_vpc" "this" {{
  cidr_block = "10.{block}.0.0/16"
  tags       = {{ Name = var.name }}
}}
resource "aws_subnet" "private" {{
  count      = {subnets}
  vpc_id     = aws_vpc.this.id
  cidr_block = cidrsubnet(aws_vpc.this.cidr_block, 8, count.index)
  tags       = {{ Name = "${{var.name}}-${{count.index}}" }}
}}
output "vpc_id" {{ value = try(aws_vpc.this.id, null) }}
output "private_subnets" {{ value = aws_subnet.private[*].id }}
"""
    project.write({"network/vpc/main.tf": module})
    code = f'module "vpc" {{\n  source = "./vpc"\n  name = "{name}"\n}}\n'
    code += "".join(f'output "{each}" {{ value = module.vpc.{each} }}\n' for each in ("vpc_id", "private_subnets"))
    return commit(project, code, folder="network", name="network")


def native(name, resources, **top):
    return config(name, resources, providers={"aws": {"region": "us-east-1"}}, **top)


def web(name="web"):
    return declaration("aws.security_group", {"name": name, "vpc_id": output("network", "vpc_id")}, {}, {})


def setting(name, value):
    return declaration("aws.ssm_parameter", {"name": name}, {"type": "String", "value": value}, {})


def groups(aws):
    found = aws.client("ec2").describe_security_groups()["SecurityGroups"]
    return {each["GroupName"]: each["VpcId"] for each in found if each["GroupName"] != "default"}


def value(aws, name):
    return aws.client("ssm").get_parameter(Name=name, WithDecryption=True)["Parameter"]["Value"]


def reading(project, code, **variables):
    top = "terraform: " + json.dumps({"variables": variables})
    return commit(project, code, top, folder="service", name="service")


@pytest.mark.long
def test_a_native_service_lives_on_a_terraform_network(project, warm, aws):
    network(project)
    subnet = setting("subnet", output("network", "private_subnets[0]"))
    estate.commit(project, native("service", {"web": web(), "subnet": subnet}))
    refused = project.reconcile(folder="service", status=1)
    assert (set(refused.codes()), groups(aws)) == ({"not_produced"}, {})
    apply(project, folder="network")
    project.reconcile(folder="service")
    first = vpc_ids(aws)["main"]
    assert groups(aws) == {"web": first}
    assert value(aws, "subnet").startswith("subnet-")

    network(project, "core")
    assert project.plan(folder="service").changes == []
    assert {each.split()[0] for each in apply(project, folder="network").changes} == {"update"}
    assert project.run("drift", "--detailed-exitcode", "--format=json", folder="service").changes == []

    estate.commit(project, native("service", {"api": web("api")}))
    done = project.reconcile("--allow-mass-delete", folder="service")
    assert sorted(done.changes) == ["create api", "delete subnet", "delete web"]
    assert groups(aws) == {"api": first}


def test_a_service_moves_to_a_new_network_before_the_old_one_goes(project, warm, aws):
    network(project)
    estate.commit(project, native("service", {"web": web()}))
    apply(project, folder="network")
    project.reconcile(folder="service")

    network(project, "core", block=1)
    assert project.plan(folder="service").changes == ["create web", "delete web"]
    assert apply(project, "--allow-mass-delete", folder="network").codes("warning") == ["delete_waits"]
    assert groups(aws) == {"web": vpc_ids(aws)["main"]}
    project.reconcile(folder="service")
    apply(project, folder="network")
    assert (groups(aws), list(vpc_ids(aws))) == ({"web": vpc_ids(aws)["core"]}, ["core"])
    destroyed = project.run("tf", "destroy", "--yes", "--format=json", folder="network", status=1)
    assert "used_by_project" in destroyed.codes()


def test_a_terraform_service_lives_on_a_native_network(project, warm, aws):
    def net(name):
        return native("network", {"net": vpc(name)}, outputs={"vpc_id": ref("net")})

    def service(name):
        code = 'variable "vpc" { type = string }\n' + resource(
            "aws_security_group", name, "vpc_id = var.vpc", name=name
        )
        reading(project, code, vpc=output("network", "vpc_id"))

    estate.commit(project, net("main"))
    service("web")
    planned = plan(project, "HEAD~1..HEAD", folder="service")
    assert planned.change("create", "aws_security_group.web")["diff"]["vpc_id"]["unknown"]
    assert apply(project, folder="service", status=1).codes() == ["not_produced"]
    project.reconcile(folder="network")
    apply(project, folder="service")

    estate.commit(project, net("core"))
    project.reconcile(folder="network")
    service("api")
    assert sorted(apply(project, folder="service").changes) == [
        "create aws_security_group.api",
        "delete aws_security_group.web",
    ]
    assert groups(aws) == {"api": vpc_ids(aws)["core"]}
    assert "used_by_project" in project.run("destroy", "--yes", "--format=json", folder="network", status=1).codes()


def test_a_plan_counts_ids_that_are_not_known_yet(project, warm, aws):
    network(project, subnets=2)
    lines = "count = length(var.ids)", "insecure_value = var.ids[count.index]"
    code = resource("aws_ssm_parameter", "id", *lines, name="subnet-${count.index}", type="String")
    reading(project, 'variable "ids" { type = list(string) }\n' + code, ids=output("network", "private_subnets"))
    assert plan(project, folder="service").changes == [f"create aws_ssm_parameter.id[{n}]" for n in (0, 1)]


def test_a_secret_passes_between_root_modules_unseen(project, warm, aws, monkeypatch):
    code = 'variable "token" { sensitive = true }\n'
    code += resource("aws_ssm_parameter", "token", "value = var.token", name="first", type="SecureString")
    code += 'output "login" {\n  value = { token = aws_ssm_parameter.token.value }\n  sensitive = true\n}\n'
    top = "terraform: " + json.dumps({"variables": {"token": expression("secrets.TOKEN")}})
    commit(project, code, top, folder="network", name="network")
    with monkeypatch.context() as patch:
        patch.setenv("GITSTATE_SECRET_TOKEN", TOKEN)
        results = [apply(project, folder="network")]

    code = 'variable "login" { sensitive = true }\n'
    code += resource("aws_ssm_parameter", "copy", "value = var.login.token", name="second", type="SecureString")
    reading(project, code, login=output("network", "login"))
    estate.commit(project, native("worker", {"copy": setting("third", output("network", "login.token"))}))
    results += [apply(project, folder="service"), project.reconcile(folder="worker")]
    assert [value(aws, name) for name in ("first", "second", "third")] == [TOKEN] * 3
    assert not any("hunter2" in each.stdout + each.stderr for each in results)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (
            'data "external" "x" { program = ["true"] }\noutput "vpc_id" { value = data.external.x.id }',
            "data.external.x",
        ),
        (topic("news") + 'output "vpc_id" { value = aws_sns_topic.news.owner }', None),
    ],
)
def test_an_output_that_cannot_be_used_says_why(project, warm, aws, code, words):
    commit(project, code, folder="network", name="network")
    estate.commit(project, native("service", {"web": web()}))
    if words is None:
        apply(project, folder="network")
    result = project.plan(folder="service", status=1)
    assert (words or "no id or name") in result.stderr
    assert names(aws, owner="service/default") == []


def test_a_data_block_follows_the_project_that_declares_its_object(project, warm, aws):
    def both(tag, name):
        project.write({"network/gitstate.yaml": native("network", {"net": vpc(tag)})})
        code = f'data "aws_vpc" "it" {{\n  filter {{\n    name = "tag:Name"\n    values = ["{tag}"]\n  }}\n}}\n'
        reading(project, code + resource("aws_security_group", name, "vpc_id = data.aws_vpc.it.id", name=name))

    both("main", "web")
    refused = apply(project, folder="service", status=1)
    assert refused.codes() == ["not_produced"]
    assert plan(project, folder="service").change("create", "aws_security_group.web")["diff"]["vpc_id"]["unknown"]
    project.run("reconcile", "--all", "--yes")
    both("core", "api")
    project.run("reconcile", "--all", "--yes")
    assert groups(aws) == {"api": vpc_ids(aws)["core"]}


def test_a_commit_in_which_an_output_never_worked_blocks_no_reader(project, warm, aws):
    def publish(text):
        commit(project, f'output "vpc_id" {{ value = {text} }}', folder="network", name="network")

    start = project.commit_files({"README": ""})
    publish("local.misspelled")
    estate.commit(project, native("worker", {"it": setting(output("network", "vpc_id"), "x")}))
    reading(
        project, 'variable "id" {}\n' + resource("aws_sns_topic", "it", "name = var.id"), id=output("network", "vpc_id")
    )
    publish('"fixed"')
    assert project.plan(f"{start}..HEAD", folder="worker").changes == ["create it"]
    assert plan(project, f"{start}..HEAD", folder="service").changes == ["create aws_sns_topic.it"]
