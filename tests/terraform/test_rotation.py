"""A root module that takes a secret which another project rotates. These run OpenTofu."""

from tests.support import estate
from tests.support.estate import output
from tests.support.resources import declaration, ref
from tests.terraform.estate import apply, plan, problems, resource
from tests.terraform.test_other_projects import native, reading, value

VARIABLE = 'variable "token" { sensitive = true }\n'


def rotate_to(project, version):
    properties = {"type": "SecureString", "generate": {"version": version}}
    token = declaration("aws.ssm_parameter", {"name": "token"}, properties, {})
    estate.ship(project, native("vault", {"token": token}, outputs={"token": ref("token", "value")}))


def test_a_write_only_argument_isnt_left_behind(project, warm, aws):
    def service(version):
        lines = "value_wo = var.token", f"value_wo_version = {version}"
        code = VARIABLE + resource("aws_ssm_parameter", "unread", *lines, name="unread", type="SecureString")
        reading(project, code, token=output("vault", "token"))

    rotate_to(project, 1)
    service(1)
    apply(project, folder="service")
    project.commit_files({"README": "Unrelated"})
    assert problems(plan(project, folder="service")) == []
    rotate_to(project, 2)
    project.commit_files({"README": "Unrelated again"})
    refused = apply(project, folder="service", status=1)
    assert problems(refused) == [("write_only_unsent", "aws_ssm_parameter.unread")]
    assert "another project has changed the secret in var.token" in refused.stdout
    service(2)
    apply(project, folder="service")
    assert value(aws, "unread") == value(aws, "token")


def test_a_database_gets_the_new_password(project, warm, aws):
    size = {"engine": "postgres", "instance_class": "db.t3.micro", "username": "shop"}
    lines = "allocated_storage = 20", "password = var.token"
    rotate_to(project, 1)
    code = VARIABLE + resource("aws_db_instance", "shop", *lines, identifier="shop", **size)
    reading(project, code, token=output("vault", "token"))
    aws.client("rds").create_db_instance(
        DBInstanceIdentifier="shop",
        Engine="postgres",
        DBInstanceClass="db.t3.micro",
        AllocatedStorage=20,
        MasterUsername="shop",
        MasterUserPassword=value(aws, "token"),
        Tags=[{"Key": "gitstate:owner", "Value": "service/default"}],
    )
    project.git("update-ref", "refs/gitstate/applied/service/default", "HEAD")

    def is_sent():
        return any("password" in change["diff"] for change in plan(project, folder="service").document["changes"])

    assert not is_sent()
    rotate_to(project, 2)
    assert is_sent()
