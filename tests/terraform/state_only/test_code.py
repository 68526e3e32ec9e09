"""What the code alone says of a value: whether it is a name or a credential, and whether it can be had again."""

import json

import pytest

from gitstate.terraform.rebuild.state_only.adoption import pins_from
from gitstate.terraform.rebuild.state_only.flows import flows_in
from gitstate.terraform.rebuild.state_only.read_back import Wanted, found_in
from gitstate.terraform.rebuild.state_only.refusals import refusals
from tests.terraform.estate import resource
from tests.terraform.state_only.roots import code_of

X = "random_string.x.result"
BUCKET = resource("aws_s3_bucket", "b", f'bucket = "b-${{{X}}}"')
MODULE = {
    "m/main.tf": 'variable "all" {}\n'
    + resource(
        "aws_db_instance", "d", "for_each = var.all", "identifier = each.value.name", "password = each.value.word"
    )
}


def parameter(value):
    return resource("aws_ssm_parameter", "p", f"value = {value}")


def call(name, word):
    return f'module "m" {{\nsource = "./m"\nall = {{ a = {{ name = {name}, word = {word} }} }}\n}}\n'


@pytest.mark.parametrize(
    "users, nature",
    [
        (BUCKET, "name"),
        (BUCKET + parameter(X), "name"),
        (f'output "suffix" {{ value = {X} }}', "name"),
        (f'output "app_key" {{ value = {X} }}', "derived"),
        (BUCKET + resource("aws_efs_file_system", "f", f"creation_token = {X}"), "name"),
        (
            BUCKET
            + resource("aws_secretsmanager_secret_version", "s", f"secret_string = jsonencode({{ host = {X} }})"),
            "name",
        ),
        (call(X, '"fixed"'), "name"),
        (call('"fixed"', X), "derived"),
        (f'output "o" {{\nvalue = {X}\nsensitive = true\n}}', "derived"),
        (resource("aws_instance", "i", f"user_data = base64encode({X})"), "derived"),
        (resource("aws_lb_listener_rule", "r", f"condition {{\nhttp_header {{\nvalues = [{X}]\n}}\n}}"), "derived"),
        (resource("terraform_data", "d", f"input = {X}") + call('"a"', "terraform_data.d.output"), "derived"),
        (f'module "far" {{\nsource = "a/b/c"\napi_key = {X}\n}}', "derived"),
        (parameter(f"base64encode(jsonencode({{ a = {X} }}))"), "derived"),
        (parameter(f'jsonencode({{ id = {X}, other = lower("A") }})'), "stored"),
        (f'locals {{ url = "pg://u:${{{X}}}@db" }}\n' + parameter("local.url"), "stored"),
        (resource("kubernetes_secret_v1", "s", f"data = {{ a = {X} }}"), "stored"),
    ],
)
def test_where_a_value_goes_says_what_it_is(project, users, nature):
    code = code_of(project, resource("random_string", "x"), users, **MODULE)
    assert flows_in(code).nature("random_string.x") == nature


@pytest.mark.parametrize(
    "block, nature",
    [("random_pet.passphrase", "stored"), ("random_integer.pin", "derived"), ("random_pet.release", "name")],
)
def test_a_label_makes_a_credential_even_of_what_is_easy_to_guess(project, block, nature):
    assert flows_in(code_of(project, resource(*block.split(".")), parameter(f"{block}.id"))).nature(block) == nature


def test_what_cannot_be_had_again_is_refused_by_address(project):
    code = code_of(
        project,
        resource("random_string", "x") + BUCKET + resource("aws_db_instance", "d", f"password = {X}"),
        resource("tls_private_key", "shown")
        + resource("aws_key_pair", "k", "public_key = tls_private_key.shown.public_key_openssh"),
        resource("tls_private_key", "kept") + parameter("tls_private_key.kept.private_key_pem"),
        resource("tls_self_signed_cert", "c"),
        resource("aws_iam_access_key", "printed") + 'output "o" { value = aws_iam_access_key.printed }',
        resource("aws_iam_access_key", "unused") + 'output "id" { value = aws_iam_access_key.unused.id }',
        resource("random_id", "timed", "keepers = { at = timestamp() }"),
        resource("random_id", "late", "keepers = { id = aws_s3_bucket.b.arn }"),
        resource("random_id", "written", "keepers = { id = aws_s3_bucket.b.bucket }"),
        'variable "s" { sensitive = true }\n' + resource("random_id", "telling", "keepers = { s = var.s }"),
        resource("random_password", "hashed") + 'output "h" { value = random_password.hashed.bcrypt_hash }',
        resource("random_password", "unstored"),
        resource("time_static", "now"),
        resource("terraform_data", "first", "input = timestamp()", "lifecycle {\nignore_changes = [input]\n}"),
        'output "since" { value = terraform_data.first.output }',
    )
    found = refusals(code)
    assert {name: each.code for name, each in found.items() if each.severity == "warning"} == {
        "random_id.late": "value_unpinned",
        "random_password.unstored": "secret_needed",
        "time_static.now": "value_unpinned",
    }
    assert sorted(name for name, each in found.items() if each.severity == "error" and each.remedy) == [
        "aws_iam_access_key.printed",
        "random_id.telling",
        "random_id.timed",
        "random_password.hashed",
        "random_string.x",
        "terraform_data.first",
        "tls_private_key.shown",
        "tls_self_signed_cert.c",
    ]


def test_adoption_pins_no_credential_and_loses_none(project):
    passwords = {"kept": 'a<b"c&hush', "stale": "hush-2", "alone": "hush-3"}
    code = code_of(
        project,
        resource("random_string", "x") + BUCKET,
        *(resource("random_password", name) for name in passwords),
        *(resource("aws_db_instance", name, f"password = random_password.{name}.result") for name in passwords),
        parameter("jsonencode([random_password.kept.result, random_password.stale.result])"),
    )
    recorded = [(f"random_password.{name}", "random_password", {"result": text}) for name, text in passwords.items()]
    recorded += [
        ("aws_ssm_parameter.p", "aws_ssm_parameter", {"value": '["a\\u003cb\\"c\\u0026hush","by hand"]'}),
        ("random_string.x", "random_string", {"length": 3, "upper": True, "keepers": None, "result": "abc"}),
    ]
    text, refused = pins_from(code, "prod", recorded)
    assert json.loads(text)["environments"] == {
        "prod": {"random_string.x": {"arguments": {"length": 3}, "value": "abc"}}
    }
    assert [each.address for each in refused] == ["random_password.stale", "random_password.alone"]


@pytest.mark.parametrize(
    "declared, stored, values",
    [
        ("pg://MARK1:MARK2@db", "pg://a:b:c@d\n@db", ["a:b", "c@d\n"]),
        ('{"a":["MARK1"],"b":1}', '{"b": 2, "a": ["\\u003c\\"\\u003e"]}', ['<">']),
        ({"token": "MARK2"}, {"token": "[1]", "other": "x"}, ["[1]"]),
        ("MARK1", "of another length", []),
        ("MARK2:MARK2", "a:b:c", []),
        ("MARK2", "MARK2", []),
        ("x MARK2", None, []),
    ],
)
def test_a_credential_is_read_only_where_there_is_no_doubt(declared, stored, values):
    markers = {"MARK1": Wanted("a", "result", 3), "MARK2": Wanted("b", "result", None)}
    assert [value for _, value in found_in(declared, stored, markers)] == values
