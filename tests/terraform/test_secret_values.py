"""Secret values that Terraform code gives: which are data, and when a write-only one must be sent again."""

from tests.terraform.estate import OWNER, apply, commit, plan, problems, resource

VARIABLES = 'variable "old" {\n  sensitive = true\n}\nvariable "new" {\n  sensitive = true\n}\n'


def parameter(name, *lines):
    return resource("aws_ssm_parameter", name, *lines, name=name, type="SecureString")


def secret(name, *lines):
    version = resource(
        "aws_secretsmanager_secret_version", name, f"secret_id = aws_secretsmanager_secret.{name}.id", *lines
    )
    return resource("aws_secretsmanager_secret", name, name=name) + version


def test_secret_values(project, warm, aws, monkeypatch):
    def code(source="var.old", more=""):
        return VARIABLES + "".join(
            [
                parameter("plain", "value = var.old"),
                parameter("filled", 'value = "placeholder"', "lifecycle { ignore_changes = [value] }"),
                parameter("moved", f"value_wo = {source}", "value_wo_version = 1"),
                parameter("unread", "value_wo = var.new", "value_wo_version = 1"),
                secret("known", 'secret_string = "from-the-code"'),
                secret("unseen", "secret_string_wo = var.new", "secret_string_wo_version = 1"),
                secret("rotated", "secret_string_wo = var.new", "secret_string_wo_version = 1"),
                more,
            ]
        )

    monkeypatch.setenv("TF_VAR_old", "old-password")
    monkeypatch.setenv("TF_VAR_new", "new-password")
    commit(project, code())
    apply(project)
    aws.client("ssm").put_parameter(Name="filled", Value="typed-by-hand", Type="SecureString", Overwrite=True)
    aws.client("secretsmanager").put_secret_value(SecretId="rotated", SecretString="typed-by-hand")

    unsent = [("write_only_unsent", "aws_ssm_parameter.moved")]
    commit(project, code("var.new"))
    assert problems(plan(project, status=1)) == unsent
    commit(project, code("local.same", "locals {\n  same = var.old\n}\n"))
    assert plan(project).changes == []
    monkeypatch.setenv("TF_VAR_old", "rotated-password")
    assert problems(plan(project, status=1)) == unsent

    monkeypatch.setenv("TF_VAR_old", "old-password")
    commit(project, VARIABLES)
    refused = plan(project, "--allow-mass-delete", status=1)
    assert problems(refused) == [
        ("holds_data", "aws_secretsmanager_secret.rotated"),
        ("holds_data", "aws_ssm_parameter.filled"),
    ]
    assert "typed-by-hand" not in refused.stdout + refused.stderr


def test_a_commit_that_edits_a_write_only_value_anywhere_must_raise_its_version(project, warm, aws):
    def code(word, *more):
        users = {"ann": word, "bob": "same", **dict.fromkeys(more, "new")}
        entries = "".join(f'    {name} = {{ password = "{text}", team = "{word}" }}\n' for name, text in users.items())
        version = "value_wo_version = 1"
        looped = "for_each = local.users", "name = each.key", "value_wo = each.value.password", version
        project.write({"token.txt": word})
        return "".join(
            [
                f'locals {{\n  word = "{word}"\n  users = {{\n{entries}  }}\n}}\n',
                parameter("local", "value_wo = local.word", version),
                parameter("file", 'value_wo = file("token.txt")', version),
                parameter("entry", "value_wo = local.users.bob.password", version),
                resource("aws_ssm_parameter", "each", *looped, type="SecureString"),
            ]
        )

    commit(project, code("first"))
    apply(project)
    commit(project, code("second", "cyd"))
    unsent = [("write_only_unsent", f"aws_ssm_parameter.{name}") for name in ('each["ann"]', "file", "local")]
    assert problems(plan(project, status=1)) == unsent


def test_a_database_gets_the_password_that_the_run_sends_elsewhere(project, warm, aws, monkeypatch):
    size = {"engine": "postgres", "instance_class": "db.t3.micro", "username": "shop"}
    database = resource(
        "aws_db_instance", "shop", "allocated_storage = 20", "password = var.new", identifier="shop", **size
    )
    commit(project, VARIABLES + database + parameter("copy", "value = jsonencode({ password = var.new })"))
    marks = [{"Key": "gitstate:owner", "Value": OWNER}]
    aws.client("rds").create_db_instance(
        DBInstanceIdentifier="shop",
        Engine="postgres",
        DBInstanceClass="db.t3.micro",
        AllocatedStorage=20,
        MasterUsername="shop",
        MasterUserPassword="old-password",
        Tags=marks,
    )
    aws.client("ssm").put_parameter(Name="copy", Value='{"password":"old-password"}', Type="SecureString", Tags=marks)
    project.git("update-ref", f"refs/gitstate/applied/{OWNER}", "HEAD")

    def sends(password):
        monkeypatch.setenv("TF_VAR_old", "unused")
        monkeypatch.setenv("TF_VAR_new", password)
        return any("password" in change["diff"] for change in plan(project).document["changes"])

    assert (sends("old-password"), sends("new-password")) == (False, True)
