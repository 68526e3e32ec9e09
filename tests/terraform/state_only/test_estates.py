"""State-only values beside real objects, from a takeover on."""

import base64
import json
import subprocess
import sys

import pytest

from tests.support import estate as projects
from tests.support.postgres.server import SUPERUSER_PASSWORD
from tests.terraform import estate
from tests.terraform.estate import apply, plan, resource
from tests.terraform.servers.test_postgres import REQUIRED
from tests.terraform.state_only.roots import VALUES, commit
from tests.terraform.test_adopt import adopt, plainly
from tests.terraform.test_other_projects import native, value, web

pytestmark = pytest.mark.long

TENANT = """
variable "name" {}
variable "generation" {}
resource "random_pet" "suffix" {}
resource "random_password" "db" {
  length           = 24
  override_special = "<>&"
  keepers          = { generation = var.generation }
}
resource "aws_db_instance" "db" {
  identifier          = "${var.name}-${random_pet.suffix.id}"
  engine              = "postgres"
  instance_class      = "db.t3.micro"
  allocated_storage   = 20
  username            = "shop"
  password            = random_password.db.result
  skip_final_snapshot = true
}
resource "aws_ssm_parameter" "url" {
  name  = "/${var.name}/url"
  type  = "SecureString"
  value = jsonencode({ url = "pg://shop:${random_password.db.result}@${aws_db_instance.db.address}" })
}
"""


def test_an_adopted_estate_keeps_its_names_its_passwords_and_what_has_run(project, warm, aws, tmp_path_factory):
    log = tmp_path_factory.mktemp("log") / "log"

    def code(generation):
        says = f'provisioner "local-exec" {{\ncommand = "echo ran >> {log}"\n}}'
        return (
            'module "tenant" {\nsource = "./tenant"\nfor_each = toset(["a"])\nname = each.key\n'
            + f"generation = {generation}\n}}\n"
            + resource("aws_vpc", "main", cidr_block="10.0.0.0/16")
            + resource("null_resource", "register", "triggers = { vpc = aws_vpc.main.id }", says)
        )

    project.write({"tenant/main.tf": TENANT})
    ids = plainly(project, warm, code(1))
    url = aws.client("ssm").get_parameter(Name="/a/url", WithDecryption=True)["Parameter"]["Value"]
    password = json.loads(url)["url"].removeprefix("pg://shop:")[:24]
    adopt(project, "--project", "shop")
    pins = (project.path / VALUES).read_text()
    assert ids["suffix"][0] in pins and password not in pins
    project.commit_files({})
    assert apply(project).changes == []
    aws.client("ec2").delete_vpc(VpcId=ids["main"][0])
    project.commit_files({"main.tf": code(2)})
    result = project.run("tf", "plan", "HEAD~1..HEAD")
    assert password not in result.stdout
    assert sorted(plan(project, "HEAD~1..HEAD").changes) == [
        "create aws_vpc.main",
        'replace module.tenant["a"].random_password.db',
        "replace null_resource.register",
        'update module.tenant["a"].aws_db_instance.db',
        'update module.tenant["a"].aws_ssm_parameter.url',
    ]
    assert log.read_text() == "ran\n"


def test_a_role_can_log_in_after_a_kill_before_its_password_was_stored(
    project, tofu, postgres_server, control_plane, tmp_path_factory
):
    postgres_server.reset()
    pid = tmp_path_factory.mktemp("kill") / "pid"
    settings = (
        f'host = "127.0.0.1"\nport = {postgres_server.port}\npassword = "{SUPERUSER_PASSWORD}"\nsslmode = "disable"'
    )
    login = f'host = "{control_plane.url}"\ntoken = "{control_plane.token}"\ncluster_ca_certificate = file("ca.pem")'
    kill = f'provisioner "local-exec" {{\ncommand = "if [ -e {pid} ]; then kill -9 $(cat {pid}); sleep 60; fi"\n}}'
    commit(
        project,
        f'{REQUIRED}provider "postgresql" {{\n{settings}\n}}\nprovider "kubernetes" {{\n{login}\n}}\n',
        resource("random_password", "app", "length = 20"),
        resource("postgresql_role", "app", "login = true", "password = random_password.app.result", name="app"),
        resource("terraform_data", "kill", "depends_on = [postgresql_role.app]", kill),
        resource(
            "kubernetes_secret_v1",
            "app",
            'metadata { name = "stored-password" }',
            "data = { password = random_password.app.result }",
            "depends_on = [terraform_data.kill]",
        ),
        **{"ca.pem": control_plane.servers.authority.read_text()},
    )
    with subprocess.Popen([sys.executable, "-m", "gitstate", "tf", "apply", "--yes"], cwd=project.path) as run:
        pid.write_text(str(run.pid))
    assert (run.returncode, list(postgres_server.roles())) == (-9, ["app"])
    pid.unlink()
    apply(project)
    assert plan(project).changes == []
    password = base64.b64decode(control_plane.get("secrets/default/stored-password")["data"]["password"]).decode()
    postgres_server.connect(user="app", password=password).close()


def test_a_removed_block_gives_a_one_shot_its_last_provisioner(project, tofu, tmp_path_factory):
    log = tmp_path_factory.mktemp("log") / "log"
    commit(project, resource("null_resource", "a", 'triggers = { v = "one" }'))
    apply(project)
    last = f'provisioner "local-exec" {{\nwhen = destroy\ncommand = "echo ${{self.triggers.v}} > {log}"\n}}'
    commit(project, f"removed {{\nfrom = null_resource.a\nlifecycle {{\ndestroy = true\n}}\n{last}\n}}\n")
    assert (apply(project).changes, log.read_text()) == (["delete null_resource.a"], "one\n")


def test_a_run_whose_deletes_wait_is_not_repeated(project, warm, aws, log):
    def network(number):
        code = (
            resource("aws_vpc", f"v{number}", f'tags = {{ Name = "v{number}" }}', cidr_block=f"10.{number}.0.0/16")
            + f'output "vpc_id" {{ value = aws_vpc.v{number}.id }}\n'
            + resource("terraform_data", "migrate", f"triggers_replace = {number}", log.says(number))
            + resource("random_password", "db", "length = 20", f"keepers = {{ v = {number} }}")
            + resource("aws_ssm_parameter", "db", "value = random_password.db.result", name="db", type="SecureString")
        )
        estate.commit(project, code, folder="network", name="network")
        return apply(project, "--allow-mass-delete", folder="network")

    network(1)
    projects.commit(project, native("service", {"web": web()}))
    project.reconcile(folder="service")
    assert network(2).codes("warning") == ["delete_waits"]
    password = value(aws, "db")
    project.reconcile(folder="service")
    assert apply(project, "--allow-mass-delete", folder="network").changes == ["delete aws_vpc.v1"]
    assert (log.news(), value(aws, "db")) == (["1", "2"], password)
